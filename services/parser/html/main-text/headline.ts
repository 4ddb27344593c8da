import type { Cuts } from "../../limits.js";
import type { Element } from "../model.js";
import { lineOf } from "../text.js";
import { Trait } from "../vocabulary.js";
import type { Outline } from "./outline.js";
import { Hint } from "./vocabulary.js";

const candidatesMax = 30;
const runsMax = 40;

/** The heading that names the page: the longest that its titles repeat, or else its first `h1`. */
export function findHeadline(outline: Outline, titles: string[], cuts: Cuts): Element | null {
  const said = titles.map(lettersOf).join(" ");
  const headings = outline.blocks.filter(
    (block) => block.traits & Trait.heading && block.runEnd - block.runStart < runsMax,
  );
  const first = headings.filter(({ tag }) => tag === "h1").slice(0, candidatesMax);
  const others = headings.filter(({ tag }) => tag === "h2" || tag === "h3").slice(0, candidatesMax);
  let best: Element | null = null;
  let bestScore = 0;
  for (const heading of [...first, ...others]) {
    const letters = lettersOf(lineOf(outline.model, heading, cuts));
    const isFirst = heading.tag === "h1";
    const isSaid =
      letters.length >= 2 &&
      said.includes(letters) &&
      (isFirst || letters.length * 4 > lettersOf(titles[0] ?? "").length);
    let score = isSaid ? letters.length * (isFirst ? 2 : 1) : isFirst && letters.length > 0 ? 12 : 0;
    if (score > 0 && isInChrome(outline, heading)) score /= 8;
    if (score > bestScore) [best, bestScore] = [heading, score];
  }
  return best;
}

function isInChrome(outline: Outline, heading: Element): boolean {
  let element: Element | null = heading;
  for (let steps = 0; element && steps < 6; steps++, element = element.parent) {
    if (outline.has(element, Hint.chrome | Hint.clutter)) return true;
  }
  return false;
}

/** For comparing texts whatever their case, quotes and dashes. */
export function lettersOf(text: string): string {
  return text
    .slice(0, 400)
    .toLowerCase()
    .replace(/[\s!-/:-@[-`{-¿\u2000-\u206f\u3000-\u303f]+/g, "");
}
