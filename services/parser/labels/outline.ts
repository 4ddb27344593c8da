// What the labels need to know of a page, from the kernel's walk over its elements and its runs.

import type { AnalysedHtml } from "../html/analyse-html.js";
import type { Element, PageModel, Run } from "../html/model.js";
import { answer } from "../html/page-kernel.js";
import { Room } from "../html/room.js";
import { knownTags, tableByTag } from "../html/tags.js";
import { oneLine } from "../html/text.js";
import { Context, Gap, Question } from "../html/vocabulary.js";
import { Figure, Part } from "./vocabulary.js";

export interface Outline {
  /** By `Element.index`: bits of `Place`. */
  places: Uint8Array;
  /** By run: the characters that could be drawn, in the runs before it. */
  charsBefore: Int32Array;
  /** Visible characters. All but the first count leave out menus, headers, footers and the like. */
  visibleChars: number;
  plainChars: number;
  linkChars: number;
  /** Those of `plainChars` that are in lines long enough to be paragraphs. */
  proseChars: number;
  /** Those in short lines beside a link, such as a date, a size or a price. */
  rowChars: number;
  /** The most that come in a row, with no row of links between them. */
  passageChars: number;
  links: number;
  linkedHeadings: number;
  /** The first few. */
  headings: Element[];
  scripts: Element[];
  images: number;
  hasCode: boolean;
}

const partsByTag = tableByTag(new Uint8Array(knownTags.length), [
  [Part.heading, "h1 h2 h3 h4 h5 h6"],
  [Part.anchor, "a"],
  [Part.container, "div ul"],
  [Part.header, "header"],
  [Part.furniture, "nav footer aside"],
  [Part.main, "main"],
  [Part.code, "pre code"],
  [Part.control, "select button"],
  [Part.image, "img video audio"],
]);
const furnitureName =
  /(?:^|\s)(?:(?:site|main|page|global|top|primary)[-_]?)?(?:nav|navbar|navigation|menu|header|masthead|banner|footer|contentinfo|sidebar|complementary|breadcrumbs?|cookie[\w-]{0,20})(?:\s|$)/i;

answer(Question.isFurniture, (names) => furnitureName.test(names));
answer(Question.isFragment, (href) => href.startsWith("#"));

export function outlineOf({ model }: AnalysedHtml): Outline {
  const room = new Room(model);
  const placesAt = room.take(model.elementCount);
  const charsBeforeAt = room.take(4 * (model.runCount + 1));
  const { kernel } = room;
  kernel.exports.findPlaces(room.give(partsByTag), placesAt);
  const figuresAt = kernel.exports.measurePlaces(placesAt, charsBeforeAt) >> 2;
  const figure = (name: Figure) => kernel.numbers[figuresAt + name] as number;
  const headings: Element[] = [];
  for (let at = 0; at < figure(Figure.headingCount); at++) headings.push(model.elementAt(figure(Figure.headings + at)));
  return {
    places: room.bytesAt(placesAt, model.elementCount),
    charsBefore: room.numbersAt(charsBeforeAt, model.runCount + 1),
    visibleChars: figure(Figure.visibleChars),
    plainChars: figure(Figure.plainChars),
    linkChars: figure(Figure.linkChars),
    proseChars: figure(Figure.proseChars),
    rowChars: figure(Figure.rowChars),
    passageChars: figure(Figure.passageChars),
    links: figure(Figure.links),
    linkedHeadings: figure(Figure.linkedHeadings),
    headings,
    scripts: model.withTags(["script"]),
    images: figure(Figure.images),
    hasCode: figure(Figure.codeChars) > 0,
  };
}

/** The start of an element's text, on one line. */
export function textStart(
  model: PageModel,
  { runStart, runEnd }: Element,
  charsMax: number,
  isWanted = (element: Element) => !(element.context & Context.unrendered),
): string {
  let text = "";
  for (let at = runStart; at < runEnd && text.length < charsMax; at++) {
    const run = model.runAt(at);
    if (!isWanted(run.element)) continue;
    text += (run.gap === Gap.none ? "" : " ") + model.text(run, Math.min(run.end, run.start + 2 * charsMax));
  }
  return oneLine(text).slice(0, charsMax);
}

/** The content of a script or style element, unless it is empty. */
export function rawRunOf(model: PageModel, { runStart, runEnd }: Element): Run | undefined {
  return runStart < runEnd ? model.runAt(runStart) : undefined;
}
