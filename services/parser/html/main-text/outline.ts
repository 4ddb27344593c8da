// A page's visible lines, measured. Sums run along the lines, so what any element holds is one subtraction.

import type { Element, PageModel, Run } from "../model.js";
import { Context, Gap, Trait } from "../vocabulary.js";
import { hintsOf } from "./hints.js";

export const unseen = Context.unrendered | Context.hidden | Context.inert;

/** What an element is or lies in, as bits. */
export const Within = { link: 1, code: 2, heading: 4, item: 8, cell: 16, quote: 32 } as const;
const withinByTag = new Map<string, number>([
  ...["pre", "code", "tt", "kbd", "samp"].map((tag) => [tag, Within.code] as const),
  ...["h1", "h2", "h3", "h4", "h5", "h6"].map((tag) => [tag, Within.heading] as const),
  ...["li", "dd", "dt"].map((tag) => [tag, Within.item] as const),
  ["td", Within.cell],
  ["th", Within.cell],
  ["blockquote", Within.quote],
]);

export interface Span {
  readonly runStart: number;
  readonly runEnd: number;
}

export interface Line extends Span {
  runEnd: number;
  /** The innermost block or cell around its start. */
  readonly block: Element;
  /** Letters and the like, without white space. One of Chinese, Japanese or Korean counts as three. */
  size: number;
  linkSize: number;
  endsSentence: boolean;
}

/** A figure for each line, summed. A line counts where it starts. */
export class Sums {
  constructor(
    private readonly before: readonly number[],
    /** By run. */
    private readonly linesBefore: Uint32Array,
  ) {}

  of({ runStart, runEnd }: Span): number {
    const { before, linesBefore } = this;
    return (before[linesBefore[runEnd] as number] as number) - (before[linesBefore[runStart] as number] as number);
  }
}

export class Outline {
  /** Bits of `Hint`, by element. */
  readonly hints: Uint16Array;
  readonly within: Uint8Array;
  readonly lines: Line[] = [];
  /** The visible blocks and cells that hold text. */
  readonly blocks: Element[] = [];
  readonly root: Element;
  private readonly linesBefore: Uint32Array;

  constructor(readonly model: PageModel) {
    this.root = model.elements[0] as Element;
    this.hints = new Uint16Array(model.elements.length);
    this.within = new Uint8Array(model.elements.length);
    this.linesBefore = new Uint32Array(model.runs.length + 1);
    this.readElements();
    this.readLines();
  }

  has(element: Element, hints: number): boolean {
    return ((this.hints[element.index] as number) & hints) !== 0;
  }

  isWithin(element: Element, kinds: number): boolean {
    return ((this.within[element.index] as number) & kinds) !== 0;
  }

  /** Sums a figure of each line. */
  sums(figureOf: (line: Line) => number): Sums {
    const { lines } = this;
    // A fraction makes it an array of doubles from the start, whatever the figures are.
    const before = new Array<number>(lines.length + 1).fill(0.5);
    before[0] = 0;
    for (let at = 0; at < lines.length; at++) before[at + 1] = (before[at] as number) + figureOf(lines[at] as Line);
    return new Sums(before, this.linesBefore);
  }

  private readElements(): void {
    const { model, within, hints } = this;
    for (const element of model.elements) {
      const { parent, index, tag } = element;
      if (!parent || element.context & unseen) continue;
      const above = within[parent.index] as number;
      const isLink = tag === "a" && model.has(element, "href");
      within[index] = above | (isLink ? Within.link : (withinByTag.get(tag) ?? 0));
      // Highlighted code has classes such as `comment`.
      if (!(above & Within.code) || tag === "button") hints[index] = hintsOf(model, element);
      if (element.traits & (Trait.block | Trait.cell) && element.runEnd > element.runStart) this.blocks.push(element);
    }
  }

  private readLines(): void {
    const { runs } = this.model;
    let line: Line | null = null;
    for (let at = 0; at < runs.length; at++) {
      const { element, gap, size, lastCode } = runs[at] as Run;
      this.linesBefore[at] = this.lines.length;
      if (gap >= Gap.cell || (element.tag === "br" && !(element.context & Context.preformatted))) line = null;
      if (size === 0 || element.context & unseen) continue;
      if (line === null) {
        line = { runStart: at, runEnd: at, block: blockAround(element), size: 0, linkSize: 0, endsSentence: false };
        this.lines.push(line);
      }
      line.runEnd = at + 1;
      line.size += size;
      line.endsSentence = endsSentence[lastCode] === 1;
      if (this.isWithin(element, Within.link)) line.linkSize += size;
    }
    this.linesBefore[runs.length] = this.lines.length;
  }
}

/** By character. */
const endsSentence = new Uint8Array(0x10000);
for (const mark of '.!?:;"”»。！？」।؟') endsSentence[mark.charCodeAt(0)] = 1;
const inlineDepthMax = 32;

function blockAround(element: Element): Element {
  let block = element;
  for (let steps = 0; steps < inlineDepthMax && block.parent && !(block.traits & (Trait.block | Trait.cell)); steps++) {
    block = block.parent;
  }
  return block;
}

export function isProse({ size, linkSize, endsSentence }: Line): boolean {
  return size - linkSize >= (endsSentence ? 35 : 80) && linkSize < size * 0.6;
}

export function holds(outer: Span, inner: Span): boolean {
  return outer.runStart <= inner.runStart && inner.runEnd <= outer.runEnd;
}

/** The innermost element around both. */
export function around(element: Element, other: Span): Element {
  let outer = element;
  while (outer.parent && !holds(outer, other)) outer = outer.parent;
  return outer;
}
