// The loops over a page's characters, for services/parser/html/page-kernel.ts.
export { read, readingBytes } from "./page/builder";
export { setSourceLength, source } from "./page/source";
export { hashKeyBytes, hashKeys, hashOfPart } from "./page/span-hash";
export { defineTag } from "./page/tags";
export { beginText, widenGap, writeLineBreak, writePreformatted, writeWords } from "./page/text-writer";
export { decodeUtf8 } from "./page/utf8";
export { clearCounts, countWords, defineFunctionWord, wordCount } from "./page/word-counts";
