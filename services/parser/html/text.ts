import { type Cuts, limits } from "../limits.js";
import type { Element, PageModel, Run } from "./model.js";
import { Room } from "./room.js";
import { Context } from "./vocabulary.js";

const untidySpace = /[\t\n\f\r][ \t\n\f\r]*| [ \t\n\f\r]+/g;
const hasUntidySpace = /[\t\n\f\r]| {2}/;

/** Which runs give their text. The gaps of the others still count. */
interface Choice {
  runStart: number;
  runEnd: number;
  /** From the first run on: 1 for each that is wanted. */
  wanted: Uint8Array | null;
  /** Bits of `Context`. They do not count against the owner's own runs. */
  skippedContexts: number;
  owner: number;
}

function textOf(model: PageModel, { runStart, runEnd, wanted, skippedContexts, owner }: Choice, cuts: Cuts): string {
  const room = new Room(model);
  const wantedAt = wanted ? room.give(wanted) : 0;
  const textAt = room.take(4 * model.length + 64);
  const { kernel } = room;
  const textEnd = kernel.exports.layOut(
    textAt,
    runStart,
    runEnd,
    wantedAt,
    skippedContexts,
    owner,
    limits.textCharsMax,
  );
  return cuts.text(kernel.textAt(textAt, textEnd), limits.textCharsMax).trimEnd();
}

/** All that a reader sees: a line for each block, a tab between cells, and preformatted text as written. */
export function visibleText(model: PageModel, cuts: Cuts): string {
  return textOf(
    model,
    { runStart: 0, runEnd: model.runCount, wanted: null, skippedContexts: Context.unseen, owner: -1 },
    cuts,
  );
}

/** The text of all these runs, seen or not. */
export function textOfRuns(
  model: PageModel,
  { runStart, runEnd }: Pick<Choice, "runStart" | "runEnd">,
  cuts: Cuts,
): string {
  return textOf(model, { runStart, runEnd, wanted: null, skippedContexts: 0, owner: -1 }, cuts);
}

/** The text of the runs from `runStart` on that have a 1. */
export function wantedText(model: PageModel, runStart: number, wanted: Uint8Array, cuts: Cuts): string {
  return textOf(model, { runStart, runEnd: runStart + wanted.length, wanted, skippedContexts: 0, owner: -1 }, cuts);
}

/** The text of those that `isWanted` picks among runs that follow each other. */
export function layOut(model: PageModel, runs: readonly Run[], isWanted: (run: Run) => boolean, cuts: Cuts): string {
  return wantedText(model, runs[0]?.index ?? 0, new Uint8Array(runs.map((run) => Number(isWanted(run)))), cuts);
}

export function oneLine(text: string): string {
  // A replacement costs several times a test, even if it finds nothing.
  return (hasUntidySpace.test(text) ? text.replace(untidySpace, " ") : text).trim();
}

/** The text of an element on one line, even if it is hidden. `runEnd` can end it early. */
export function lineOf(model: PageModel, element: Element, cuts: Cuts, runEnd = element.runEnd): string {
  const { runStart, index } = element;
  return oneLine(
    textOf(model, { runStart, runEnd, wanted: null, skippedContexts: Context.unrendered, owner: index }, cuts),
  );
}

export function titleOf(model: PageModel, cuts: Cuts): string | null {
  const title = model.all("title")[0];
  return (title && cuts.text(lineOf(model, title, cuts), limits.titleCharsMax)) || null;
}
