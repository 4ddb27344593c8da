// 1. Measure the page's lines, and read what its markup hints of each element.
// 2. Set aside the noise: menus, notices, advertising and the like.
// 3. Find the core, where the prose is thickest.
// 4. Trim an article's core to its body. Widen any other to the whole of the page's own content.
import type { Cuts } from "../../limits.js";
import type { Metadata } from "../metadata.js";
import type { Element, PageModel, Run } from "../model.js";
import { layOut, visibleText } from "../text.js";
import { articleLines } from "./article.js";
import { findCore, isNoisy } from "./core.js";
import { type Genre, genreOf } from "./genre.js";
import { findHeadline } from "./headline.js";
import { Hint } from "./hints.js";
import { findNoise } from "./noise.js";
import { markOtherStories } from "./other-stories.js";
import { holds, type Line, Outline, unseen } from "./outline.js";
import { wholeExtent } from "./whole.js";

/** The main text, and its place in the model. */
export interface MainText {
  /** All visible text, if none was found. */
  text: string;
  isFound: boolean;
  /** It was cut down to the body of an article. */
  isArticle: boolean;
  /** The element that holds all of it. */
  root: Element;
  /** By `Element.index`: 1 if the element is part of it. */
  includes: Uint8Array;
  /** The same by the place of a run in the model. */
  includesRun: Uint8Array;
  /** The heading that names the page. An article's text leaves it out. */
  headline: Element | null;
  outline: Outline;
}

interface Choice {
  root: Element;
  noise: Uint8Array;
  lines: Line[];
  isArticle?: boolean;
}

/** With less prose than this, a page that does not call itself an article is not taken for one. */
const scoreOfArticle = 600;
const scoreOfPost = 300;
const scoreOfStub = 120;

export function findMainText(model: PageModel, metadata: Metadata, cuts: Cuts): MainText {
  const outline = new Outline(model);
  const headline = findHeadline(outline, metadata.titles, cuts);
  const choice = choose(outline, genreOf(outline, metadata, headline), headline);
  if (choice.lines.length > 0) {
    const place = placeOf(outline, choice);
    let at = choice.root.runStart;
    const runs = model.runs.slice(at, choice.root.runEnd);
    const text = layOut(model, runs, () => place.includesRun[at++] === 1, cuts);
    if (text !== "")
      return {
        text,
        isFound: true,
        isArticle: choice.isArticle === true,
        root: choice.root,
        ...place,
        headline,
        outline,
      };
  }
  const noise = Uint8Array.from(model.elements, ({ context }) => (context & unseen ? 1 : 0));
  const place = placeOf(outline, { root: outline.root, noise, lines: outline.lines });
  return {
    text: visibleText(model, cuts),
    isFound: false,
    isArticle: false,
    root: outline.root,
    ...place,
    headline,
    outline,
  };
}

function choose(outline: Outline, genre: Genre, headline: Element | null): Choice {
  if (genre === "article" || genre === "unknown") {
    const noise = findNoise(outline, "article", headline);
    markOtherStories(outline, noise, headline);
    const core = findCore(outline, noise, headline);
    const isNamed = genre === "article" || (core !== null && outline.has(core.element, Hint.articleBody));
    if (core && core.score >= (isNamed ? scoreOfStub : scoreOfArticle)) {
      return {
        root: core.element,
        noise,
        lines: articleLines(outline, noise, core.element, headline),
        isArticle: true,
      };
    }
    // Where there is no article, the comments are what the page is for.
    return choose(outline, core && core.score >= scoreOfPost ? "reference" : "thread", headline);
  }
  const noise = findNoise(outline, genre, headline);
  const own = headline && !noise[headline.index] ? headline : null;
  const root = wholeExtent(outline, noise, findCore(outline, noise, headline)?.element ?? null, own);
  return { root, noise, lines: outline.lines.filter((line) => holds(root, line) && !isNoisy(outline, noise, line)) };
}

function placeOf(
  { model, lines: all }: Outline,
  { root, noise, lines }: Choice,
): Pick<MainText, "includes" | "includesRun"> {
  const { runs, elements } = model;
  const includesRun = new Uint8Array(runs.length).fill(1, root.runStart, root.runEnd);
  let next = 0;
  for (const line of all) {
    if (line === lines[next]) next++;
    else includesRun.fill(0, line.runStart, line.runEnd);
  }
  const keptBefore = new Uint32Array(runs.length + 1);
  for (let at = 0; at < runs.length; at++) {
    if (noise[(runs[at] as Run).element.index]) includesRun[at] = 0;
    keptBefore[at + 1] = (keptBefore[at] as number) + (includesRun[at] as number);
  }
  const includes = new Uint8Array(elements.length);
  includes[root.index] = 1;
  for (const element of elements) {
    const { index, parent } = element;
    if (!parent || !includes[parent.index] || noise[index]) continue;
    if (element.runStart === element.runEnd || keptBefore[element.runEnd] !== keptBefore[element.runStart])
      includes[index] = 1;
  }
  return { includes, includesRun };
}
