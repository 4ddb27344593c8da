// Which elements are no part of the main text, wherever it turns out to be.

import type { Element } from "../model.js";
import { Trait } from "../vocabulary.js";
import type { Genre } from "./genre.js";
import { Hint } from "./hints.js";
import { holds, isProse, type Outline, type Sums, unseen, Within } from "./outline.js";

/** By element: 1 if it or an ancestor is noise. */
export function findNoise(outline: Outline, genre: Genre, headline: Element | null): Uint8Array {
  const { model, root } = outline;
  const sure = genre === "thread" ? Hint.chrome : Hint.chrome | Hint.comments;
  const likely =
    Hint.clutter | Hint.advertising | (genre === "article" ? Hint.apparatus : genre === "thread" ? Hint.signature : 0);
  const allProse = outline.sums((line) => (isProse(line) ? line.size : 0));
  const landmark = outline.blocks.find((block) => outline.has(block, Hint.main) && allProse.of(block) > 0);
  const wrapsPage = (element: Element) =>
    (landmark !== undefined && element.index <= landmark.index && holds(element, landmark)) ||
    (headline !== null && holds(element, headline) && allProse.of(element) > allProse.of(root) * 0.3);

  const noise = new Uint8Array(model.elements.length);
  const mark = (isNoise: (element: Element) => boolean) => {
    for (const element of model.elements) {
      if (element.parent && (noise[element.parent.index] || isNoise(element))) noise[element.index] = 1;
    }
  };
  const isLocalContents = (element: Element) =>
    genre === "reference" && outline.has(element, Hint.contents) && element.parent === headline?.parent;
  mark(
    (element) =>
      (element.context & unseen) !== 0 ||
      (outline.has(element, sure) && !wrapsPage(element) && !isLocalContents(element)),
  );

  const prose = outline.sums((line) => (isProse(line) && !noise[line.block.index] ? line.size : 0));
  const body = namedBody(outline, prose);
  const isMisnamed = (element: Element) =>
    wrapsPage(element) ||
    prose.of(element) > Math.max(prose.of(root) / 2, 300) ||
    (body !== null && holds(element, body));
  const isPageHeader = (element: Element) =>
    element.tag === "header" && !(headline && holds(element, headline)) && element.runEnd <= (headline?.runStart ?? 0);
  const pagers = genre === "article" ? new Set() : pagersOf(outline);
  mark(
    (element) =>
      pagers.has(element) ||
      ((outline.has(element, likely) || isPageHeader(element)) && !isMisnamed(element) && !isPhrase(element)),
  );
  return noise;

  /** A few words within a sentence belong to it, whatever their class is. */
  function isPhrase(element: Element): boolean {
    if (element.traits & (Trait.block | Trait.cell) || outline.has(element, Hint.advertising)) return false;
    const run = model.runs[element.runStart];
    const isInParagraph = element.parent?.tag === "p" && element.runEnd - element.runStart === 1;
    return isInParagraph && run !== undefined && run.gap === 0 && run.end - run.start < 40;
  }
}

/** The largest element that is called an article's body, if it has much of the prose. */
function namedBody(outline: Outline, prose: Sums): Element | null {
  let body: Element | null = null;
  for (const block of outline.blocks) {
    if (outline.has(block, Hint.articleBody) && prose.of(block) >= (body ? prose.of(body) : 0)) body = block;
  }
  return body && prose.of(body) > prose.of(outline.root) / 4 ? body : null;
}

const pagerWords = /^\W*(?:prev(?:ious)?|next|up|home)(?: page| topic| chapter)?\W*$/i;
const pagerSizeMax = 260;

/** The small blocks around links to the previous and the next page. */
function pagersOf(outline: Outline): Set<Element> {
  const { model } = outline;
  const bulk = outline.sums((line) => {
    const isText = outline.isWithin(line.block, Within.heading) || (isProse(line) && line.block.tag === "p");
    return isText ? pagerSizeMax + 1 : line.size;
  });
  const seen = new Set<Element>();
  const pagers = new Set<Element>();
  for (const line of outline.lines) {
    const run = model.runs[line.runStart];
    if (!run || line.linkSize === 0 || line.linkSize > 16 || line.size > 40) continue;
    const words = model.runs.slice(line.runStart, line.runEnd).filter(({ element }) => element.tag === "a");
    for (const word of words) {
      if (word.end - word.start > 40 || !pagerWords.test(model.text(word))) continue;
      let block = line.block;
      for (let steps = 0; steps < 8 && block.parent && bulk.of(block.parent) <= pagerSizeMax; steps++)
        block = block.parent;
      if (seen.has(block) && block.parent && bulk.of(block) <= pagerSizeMax) pagers.add(block);
      seen.add(block);
    }
  }
  return pagers;
}
