// The loops over a page's characters, elements and runs, for services/parser/html/page-kernel.ts.
export { read, readingBytes } from "./page/builder";
export { listLinks } from "./page/links";
export { findLines, markElements } from "./page/main-outline";
export { placeMainText } from "./page/main-place";
export { findPlaces, measurePlaces } from "./page/places";
export { addToSieve, passesSieve } from "./page/sieve";
export { setSourceLength, source } from "./page/source";
export { hashKeyBytes, hashKeys, hashOfPart } from "./page/span-hash";
export { readStretches } from "./page/stretches";
export { openTables } from "./page/tables";
export { defineTag } from "./page/tags";
export { layOut } from "./page/text-layout";
export { decodeUtf8 } from "./page/utf8";
export { clearCounts, countWords, defineFunctionWord, wordCount } from "./page/word-counts";
