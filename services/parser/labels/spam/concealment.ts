// Finds the parts of a page that a reader does not see. Whether that is deceit is for hidden.ts to judge.

import { type Element, inDocumentOrder, type PageModel } from "../../html/model.js";
import { ValueCache } from "../../html/value-cache.js";
import { Context, ElementColumn } from "../../html/vocabulary.js";
import type { Outline } from "../outline.js";
import { Cascade } from "./cascade.js";
import { looksAlike, Paint, paintOf, type Style, styleOf } from "./declarations.js";
import { styleSheetOf } from "./style-sheet.js";

export interface Concealed {
  root: Element;
  /** Drawn so that it cannot be seen, by colour, size or position. What is merely switched off has many honest uses. */
  isDisguised: boolean;
}

/** What an element hands down to its children. */
interface Look {
  colour: number;
  background: number;
  /** False if a style sheet that was not read may have painted behind it. */
  isBackgroundSure: boolean;
  isTiny: boolean;
  /** An ancestor keeps it from view, whatever its own style. */
  isGone: boolean;
  part: Concealed | null;
}

/** Smaller elements with no outward link could not hide enough to matter, so their styles are not worked out. */
const charsMin = 40;
const oldStyleTags = new Set(["font", "body", "table", "tr", "td", "th"]);

export function findConcealed(model: PageModel, outline: Outline, links: readonly Element[]) {
  const styles = model.all("style").filter(({ parent }) => parent?.tag !== "noscript");
  const sheet = styleSheetOf(model, styles);
  const suspects = sheet.isEmpty ? selfStyled(model) : [model.elementAt(0)];
  if (suspects.length === 0) return null;
  const cascade = sheet.isEmpty ? null : new Cascade(model, sheet);
  const hasUnreadStyles =
    sheet.isPartial || model.withTags(["link"]).some((link) => /stylesheet/i.test(model.attribute(link, "rel") ?? ""));
  const holdsLink = new Uint8Array(model.elementCount);
  for (const link of links) {
    for (let at: Element | null = link; at && !holdsLink[at.index]; at = at.parent) holdsLink[at.index] = 1;
  }
  const page: Look = {
    colour: hasUnreadStyles ? Paint.unknown : 0,
    background: 0xffffff,
    isBackgroundSure: !hasUnreadStyles,
    isTiny: false,
    isGone: false,
    part: null,
  };
  const { charsBefore } = outline;
  const looks = new Array<Look | undefined>(model.elementCount);
  let isAny = false;

  /** Its parent has been visited. Returns false if it is too slight to look at, and so is all that it holds. */
  function visit(index: number): boolean {
    const parentIndex = model.ofElement(index, ElementColumn.parent);
    let look = parentIndex < 0 ? page : (looks[parentIndex] as Look);
    looks[index] = look;
    const chars =
      (charsBefore[model.ofElement(index, ElementColumn.runEnd)] as number) -
      (charsBefore[model.ofElement(index, ElementColumn.runStart)] as number);
    if (look.isGone || !(chars >= charsMin || holdsLink[index] || (look.part && chars > 0))) return false;
    const element = model.elementAt(index);
    const style = styleFor(model, cascade, element);
    if (hasUnreadStyles && look.isBackgroundSure && element.attributeEnd > element.attributeStart) {
      if (model.attribute(element, "class") ?? model.attribute(element, "id"))
        look = { ...look, isBackgroundSure: false };
    }
    // A link has a colour of its own.
    if (element.tag === "a" && look.colour !== Paint.unknown)
      look = lookOf(element, look, { colour: Paint.unknown, ...style });
    else if (style || element.context & Context.hidden) look = lookOf(element, look, style ?? {});
    isAny ||= look.part !== null;
    looks[index] = look;
    return true;
  }

  for (const suspect of suspects) {
    if (looks[suspect.index]) continue;
    const above: Element[] = [];
    for (let at = suspect.parent; at && !looks[at.index]; at = at.parent) above.push(at);
    for (const ancestor of above.reverse()) visit(ancestor.index);
    for (let index = suspect.index; index < suspect.end; index++) {
      if (visit(index)) continue;
      const look = looks[index];
      for (const end = model.ofElement(index, ElementColumn.end); index + 1 < end; ) looks[++index] = look;
    }
  }
  return isAny ? { sheet, partAt: (index: number) => looks[index]?.part ?? null } : null;
}

/** With no style sheet, only these and what they hold can be kept from view. */
function selfStyled(model: PageModel): Element[] {
  const styled = model
    .withAttribute("style")
    .filter((element) => element.context & Context.hidden || mayConceal(model.lookUp(element, "style", inlineStyles)));
  const hidden =
    model.image.contexts & Context.hidden
      ? [...model.withAttribute("hidden"), ...model.withTags(["noscript", "dialog"], 0)]
      : [];
  const painted = ["text", "background", "bgcolor"].flatMap((name) => model.withAttribute(name));
  return inDocumentOrder([...styled, ...hidden, ...painted, ...model.withTags(["font"], 0)]);
}

function mayConceal(style: Style | null | undefined): boolean {
  return Object.values(style ?? {}).some((value) => value !== false);
}

const inlineStyles = new ValueCache((written) => (written === "" ? null : styleOf(written)));

function styleFor(model: PageModel, cascade: Cascade | null, element: Element): Style | null {
  const ruled = cascade?.styleOf(element) ?? null;
  if (element.attributeEnd === element.attributeStart) return ruled;
  const inline = model.lookUp(element, "style", inlineStyles);
  const old = oldStyleTags.has(element.tag) ? oldStyleOf(model, element) : null;
  return inline || old ? { ...old, ...ruled, ...inline } : ruled;
}

function oldStyleOf(model: PageModel, element: Element): Style | null {
  const colour = model.attribute(element, element.tag === "font" ? "color" : "text");
  const background = model.attribute(element, "background") ? "image" : model.attribute(element, "bgcolor");
  if (!colour && !background) return null;
  return { ...(colour && { colour: paintOf(colour) }), ...(background && { background: paintOf(background) }) };
}

function lookOf(element: Element, outer: Look, style: Style): Look {
  const paints = style.background !== undefined && style.background !== Paint.transparent;
  const look: Look = {
    colour: style.colour ?? outer.colour,
    background: paints ? (style.background ?? Paint.unknown) : outer.background,
    isBackgroundSure: paints || outer.isBackgroundSure,
    isTiny: style.isTiny ?? outer.isTiny,
    isGone: false,
    part: null,
  };
  const isOff =
    style.isRemoved || style.isInvisible || element.context & Context.hidden || (style.isCollapsed && style.clips);
  // A page that hides its whole body shows it again by script.
  look.isGone = element.tag !== "body" && element.tag !== "html" && Boolean(isOff || style.isOffScreen);
  const blendsIn = looksAlike(look.colour, look.background);
  const isClear = look.colour === Paint.transparent && look.background !== Paint.unknown;
  const isDisguised = Boolean(style.isOffScreen) || look.isTiny || isClear || (blendsIn && look.isBackgroundSure);
  if (look.isGone) look.part = { root: element, isDisguised };
  else if (isDisguised || blendsIn) look.part = outer.part ?? { root: element, isDisguised };
  return look;
}
