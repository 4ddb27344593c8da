import { type Cuts, limits } from "../limits.js";
import { textIn } from "./code-units.js";
import type { Element, PageModel, Run } from "./model.js";
import { pageKernel } from "./page-kernel.js";
import { Context, Gap } from "./vocabulary.js";

const untidySpace = /[\t\n\f\r][ \t\n\f\r]*| [ \t\n\f\r]+/g;

/** All that a reader sees: a line for each block, a tab between cells, and preformatted text as written. */
export function visibleText(model: PageModel, cuts: Cuts): string {
  const unseen = Context.unrendered | Context.hidden | Context.inert;
  return layOut(model, model.runs, ({ element }) => !(element.context & unseen), cuts);
}

/** The text of the runs that `isWanted` picks. The gaps of the others still count. */
export function layOut(model: PageModel, runs: readonly Run[], isWanted: (run: Run) => boolean, cuts: Cuts): string {
  const kernel = pageKernel().hold(model);
  const { beginText, widenGap, writeWords, writePreformatted, writeLineBreak } = kernel.exports;
  const textAt = kernel.roomAt;
  let textEnd = textAt;
  let gap: number = Gap.none;
  beginText(textAt);
  for (let at = 0; at < runs.length && textEnd - textAt <= 2 * limits.textCharsMax; at++) {
    const run = runs[at] as Run;
    gap = Math.max(gap, run.gap);
    if (!isWanted(run)) continue;
    const isPreformatted = run.element.context & Context.preformatted;
    const isBreak = run.element.tag === "br";
    if (isBreak && !isPreformatted) gap = Gap.line;
    if (gap !== Gap.none) widenGap(gap);
    gap = Gap.none;
    let { start, end } = run;
    const roomEnd = textEnd + 2 * (end - start + 10);
    kernel.reserveRoom(roomEnd);
    if (run.isEncoded) {
      // No reference is shorter than what it stands for.
      start = kernel.placeOf(roomEnd);
      end = start + kernel.put(model.text(run), roomEnd);
    }
    if (!isPreformatted) textEnd = writeWords(start, end);
    else textEnd = isBreak ? writeLineBreak() : writePreformatted(start, end, Number(run.gap === Gap.line));
  }
  return cuts.text(textIn(kernel.bytes, textAt, textEnd), limits.textCharsMax).trimEnd();
}

export function oneLine(text: string): string {
  return text === "" ? text : text.replace(untidySpace, " ").trim();
}

/** The text of an element on one line, even if it is hidden. `runEnd` can end it early. */
export function lineOf(model: PageModel, element: Element, cuts: Cuts, runEnd = element.runEnd): string {
  const runs = model.runs.slice(element.runStart, runEnd);
  const isWanted = (run: Run) => run.element === element || !(run.element.context & Context.unrendered);
  return oneLine(layOut(model, runs, isWanted, cuts));
}

export function titleOf(model: PageModel, cuts: Cuts): string | null {
  const [title] = model.all("title");
  return (title && cuts.text(lineOf(model, title, cuts), limits.titleCharsMax)) || null;
}
