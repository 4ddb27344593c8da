import { sharedTerms } from "./shared-terms.js";

const bounds = { readChars: 2500, candidates: 8, sentences: 3, chars: 400 };
/** After a full stop, but not that of an initial or a common abbreviation. */
const sentenceEnd =
  /[.!?](?<!\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|No|Gov|Sen|Rep|Gen|Inc|vs|e\.g|i\.e)\.)["'”’)»]?(?=\s+[^\sa-z\d]|\s*$)|[。！？।؟][」』”]?/g;
const breakInSentence = /\n(?=[a-z])(?<=[^\n]{50}[a-z,] ?\r?\n)/y;
const denseScript = /[\u3040-\u9fff\uac00-\ud7af]/;

/**
 * Up to three whole sentences of a text, in their order, within 400 characters: the early ones that share most words
 * with the title and with the others. A text that has no sentences gives its start.
 */
export function summaryOf(text: string, title: string | null = null): string | null {
  const start = text.slice(0, bounds.readChars);
  const sentences = sentencesOf(start, title);
  if (sentences.length === 0) return shortened(start.replace(/\s+/g, " ").trim()) || null;
  const wholeChars = sentences.reduce((sum, { length }) => sum + length + 1, -1);
  if (sentences.length <= bounds.sentences && wholeChars <= bounds.chars) return sentences.join(" ");
  const ranked: { at: number; score: number }[] = [];
  sharedTerms(sentences, title ?? "").forEach(({ count, shared }, at) => {
    ranked.push({ at, score: at === 0 ? Number.MAX_VALUE : (1 + shared) / Math.sqrt((count + 4) * (at + 1)) });
  });
  const chosen: number[] = [];
  let room = bounds.chars;
  for (const { at } of ranked.sort((a, b) => b.score - a.score)) {
    const { length } = sentences[at] as string;
    if (chosen.length === bounds.sentences || (chosen.length > 0 && length > room)) continue;
    chosen.push(at);
    room -= length + 1;
  }
  return shortened(sentences.filter((_, at) => chosen.includes(at)).join(" "));
}

function sentencesOf(text: string, title: string | null): string[] {
  const sentences: string[] = [];
  for (let start = 0; start < text.length; ) {
    let line = "";
    let end = lineEnd(text, start);
    // Plain text and PDFs break their lines within sentences.
    for (; isBrokenAt(text, start, end); end = lineEnd(text, start)) {
      line += `${text.slice(start, text[end - 1] === "\r" ? end - 1 : end)} `;
      start = end + 1;
    }
    line += text.slice(start, end);
    start = end + 1;
    let from = 0;
    for (sentenceEnd.lastIndex = 0; line.length >= 10 && sentenceEnd.test(line); ) {
      const sentence = line.slice(from, sentenceEnd.lastIndex).trim();
      from = sentenceEnd.lastIndex;
      const isLongEnough = sentence.length >= 30 || (sentence.length >= 10 && denseScript.test(sentence));
      if (!isLongEnough || sentence === title || /[\t{}]/.test(sentence) || sentences.includes(sentence)) continue;
      if (sentences.push(sentence) === bounds.candidates) return sentences;
    }
  }
  return sentences;
}

function lineEnd(text: string, start: number): number {
  const end = text.indexOf("\n", start);
  return end < 0 ? text.length : end;
}

function isBrokenAt(text: string, start: number, end: number): boolean {
  breakInSentence.lastIndex = end;
  return end - start > 50 && breakInSentence.test(text);
}

function shortened(text: string): string {
  if (text.length <= bounds.chars) return text;
  const space = text.lastIndexOf(" ", bounds.chars - 1);
  return `${text.slice(0, space > bounds.chars / 2 ? space : bounds.chars - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}
