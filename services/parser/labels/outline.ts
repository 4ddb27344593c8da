// What the labels need to know of a page, from one walk over its elements and one over its runs.

import type { AnalysedHtml } from "../html/analyse-html.js";
import type { Element, PageModel, Run } from "../html/model.js";
import { oneLine } from "../html/text.js";
import { ValueCache } from "../html/value-cache.js";
import { Context, Gap, Trait } from "../html/vocabulary.js";

/** Where an element stands, as bits. */
export const Place = { link: 1, furniture: 2, code: 4, heading: 8, control: 16 } as const;
export const unseen = Context.unrendered | Context.hidden | Context.inert;

export interface Outline {
  /** By `Element.index`: bits of `Place`. */
  places: Uint8Array;
  /** By run: the characters that could be drawn, in the runs before it. */
  charsBefore: Uint32Array;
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
  styles: Element[];
  inputs: Element[];
  images: number;
  hasCode: boolean;
  hasOuterStyles: boolean;
}

const numberSign = 35;
const headingsMax = 3;
const paragraphCharsMin = 100;
const furnitureName =
  /(?:^|\s)(?:(?:site|main|page|global|top|primary)[-_]?)?(?:nav|navbar|navigation|menu|header|masthead|banner|footer|contentinfo|sidebar|complementary|breadcrumbs?|cookie[\w-]{0,20})(?:\s|$)/i;

export function outlineOf({ model }: AnalysedHtml): Outline {
  const outline: Outline = {
    places: new Uint8Array(model.elements.length),
    charsBefore: new Uint32Array(model.runs.length + 1),
    visibleChars: 0,
    plainChars: 0,
    linkChars: 0,
    proseChars: 0,
    rowChars: 0,
    passageChars: 0,
    links: 0,
    linkedHeadings: 0,
    headings: [],
    scripts: [],
    styles: [],
    inputs: [],
    images: 0,
    hasCode: false,
    hasOuterStyles: false,
  };
  for (const element of model.elements) {
    if (!element.parent || element.context & Context.inert) continue;
    outline.places[element.index] = visit(outline, model, element, outline.places[element.parent.index] ?? 0);
  }
  measure(outline, model);
  return outline;
}

/** Notes the element, and returns its place. */
function visit(outline: Outline, model: PageModel, element: Element, place: number): number {
  const isOwn = !(place & Place.furniture) && !(element.context & unseen);
  if (element.traits & Trait.heading) {
    if (isOwn && place & Place.link) outline.linkedHeadings++;
    const isWanted = isOwn || (element.tag === "h1" && !(element.context & unseen));
    if (isWanted && outline.headings.length < headingsMax) outline.headings.push(element);
    return place | Place.heading;
  }
  switch (element.tag) {
    case "a": {
      const first = model.firstCodeOf(element, "href");
      if (first === undefined || first === numberSign) return place;
      if (isOwn) outline.links++;
      if (isOwn && place & Place.heading) outline.linkedHeadings++;
      return place | Place.link;
    }
    case "div":
    case "ul":
      return isOwn && isNamedFurniture(model, element) ? place | Place.furniture : place;
    case "header":
      return element.parent?.tag === "article" ? place : place | Place.furniture;
    case "nav":
    case "footer":
    case "aside":
      return place | Place.furniture;
    case "main":
      return place & ~Place.furniture;
    case "pre":
    case "code":
      return place | Place.code;
    case "select":
    case "button":
      return place | Place.control;
    case "script":
      outline.scripts.push(element);
      break;
    case "style":
      if (!(element.context & Context.foreign) && element.parent?.tag !== "noscript") outline.styles.push(element);
      break;
    case "input":
    case "textarea":
      outline.inputs.push(element);
      break;
    case "img":
    case "video":
    case "audio":
      if (isOwn) outline.images++;
      break;
    case "link":
      outline.hasOuterStyles ||= /stylesheet/i.test(model.attribute(element, "rel") ?? "");
  }
  return place;
}

const namesFurniture = new ValueCache((names) => furnitureName.test(names));

function isNamedFurniture(model: PageModel, element: Element): boolean {
  if (element.attributeEnd === element.attributeStart) return false;
  const isNamed = (name: string) => model.lookUp(element, name, namesFurniture) === true;
  return isNamed("class") || isNamed("id") || isNamed("role");
}

function measure(outline: Outline, { runs }: PageModel): void {
  let [index, total, plain, linked, code, passage] = [0, 0, 0, 0, 0, 0];
  const endLine = () => {
    if (plain - code >= paragraphCharsMin) outline.proseChars += plain - code;
    if (linked > 0 && plain < paragraphCharsMin) outline.rowChars += plain;
    passage = linked > 0 && plain < paragraphCharsMin && linked > plain / 5 ? 0 : passage + plain;
    outline.passageChars = Math.max(outline.passageChars, passage);
    outline.plainChars += plain;
    outline.linkChars += linked;
    outline.hasCode ||= code > 0;
    plain = linked = code = 0;
  };
  for (const { element, start, end, gap, extent } of runs) {
    const place = outline.places[element.index] ?? 0;
    // In a preformatted listing, each link begins a row.
    const startsRow = element.context & Context.preformatted && place & Place.link;
    if (gap === Gap.line || start === end || startsRow) endLine();
    const chars = element.context & (Context.unrendered | Context.inert) ? 0 : extent;
    total += chars;
    outline.charsBefore[++index] = total;
    if (element.context & Context.hidden) continue;
    outline.visibleChars += chars;
    if (place & (Place.furniture | Place.control)) continue;
    if (place & Place.link) linked += chars;
    else plain += chars;
    if ((place & (Place.link | Place.code)) === Place.code) code += chars;
  }
  endLine();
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
    const run = model.runs[at];
    if (!run || !isWanted(run.element)) continue;
    text += (run.gap === Gap.none ? "" : " ") + model.text(run, Math.min(run.end, run.start + 2 * charsMax));
  }
  return oneLine(text).slice(0, charsMax);
}

/** The content of a script or style element, unless it is empty. */
export function rawRunOf({ runs }: PageModel, { runStart, runEnd }: Element): Run | undefined {
  return runStart < runEnd ? runs[runStart] : undefined;
}
