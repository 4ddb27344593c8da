// A page's visible lines, measured. Sums run along the lines, so what any element holds is one subtraction.

import type { Element, PageModel } from "../model.js";
import { Room } from "../room.js";
import { Context, Trait } from "../vocabulary.js";
import { marksByTag } from "./hints.js";
import { Found, LineColumn } from "./vocabulary.js";

export interface Span {
  readonly runStart: number;
  readonly runEnd: number;
}

export interface Line extends Span {
  /** The innermost block or cell around its start. */
  readonly block: Element;
  /** Letters and the like, without white space. One of Chinese, Japanese or Korean counts as three. */
  readonly size: number;
  readonly linkSize: number;
  readonly endsSentence: boolean;
}

/** A figure for each line, summed. A line counts where it starts. */
export class Sums {
  constructor(
    private readonly before: readonly number[],
    /** By run. */
    private readonly linesBefore: Int32Array,
  ) {}

  of({ runStart, runEnd }: Span): number {
    const { before, linesBefore } = this;
    return (before[linesBefore[runEnd] as number] as number) - (before[linesBefore[runStart] as number] as number);
  }
}

export class Outline {
  /** By element: 1 if no reader sees it. */
  readonly unseen: Uint8Array;
  readonly lines: Line[];
  /** The visible elements that have a hint, and the headers. */
  readonly hinted: Element[];
  /** How many visible elements are or lie in code. */
  readonly codeElements: number;
  readonly root: Element;
  /** Bits of `Hint` and `Within`, by element. */
  private readonly marks: Uint16Array;
  private readonly linesBefore: Int32Array;
  private readonly blockIndexes: Int32Array;
  private madeBlocks: Element[] | undefined;

  constructor(readonly model: PageModel) {
    const { elementCount, runCount } = model;
    const room = new Room(model);
    const { kernel } = room;
    const marksAt = room.take(2 * elementCount);
    const unseenAt = room.take(elementCount);
    const blocksAt = room.take(4 * elementCount);
    const hintedAt = room.take(4 * elementCount);
    const linesBeforeAt = room.take(4 * (runCount + 1));
    const linesAt = room.take(4 * LineColumn.count * runCount);
    const found = kernel.exports.markElements(room.give(marksByTag), marksAt, unseenAt, blocksAt, hintedAt) >> 2;
    const lineCount = kernel.exports.findLines(marksAt, linesAt, linesBeforeAt);
    const { numbers } = kernel;
    this.root = model.elementAt(0);
    this.marks = room.shortsAt(marksAt, elementCount);
    this.unseen = room.bytesAt(unseenAt, elementCount);
    this.linesBefore = room.numbersAt(linesBeforeAt, runCount + 1);
    this.blockIndexes = room.numbersAt(blocksAt, numbers[found + Found.blocks] as number);
    this.hinted = elementsIn(model, numbers, hintedAt >> 2, numbers[found + Found.hinted] as number);
    this.codeElements = numbers[found + Found.codeElements] as number;
    this.lines = linesIn(model, numbers, linesAt >> 2, lineCount);
  }

  /** The visible blocks and cells that hold text. */
  get blocks(): Element[] {
    this.madeBlocks ??= elementsIn(this.model, this.blockIndexes, 0, this.blockIndexes.length);
    return this.madeBlocks;
  }

  has(element: Element, hints: number): boolean {
    return ((this.marks[element.index] as number) & hints) !== 0;
  }

  isWithin(element: Element, kinds: number): boolean {
    return ((this.marks[element.index] as number) & kinds) !== 0;
  }

  /** Those of `blocks` that have any of these hints. */
  blocksWith(hints: number): Element[] {
    return this.hinted.filter((element) => this.has(element, hints) && isTextBlock(element));
  }

  /** Sums a figure of each line. */
  sums(figureOf: (line: Line) => number): Sums {
    const { lines } = this;
    const before = new Array<number>(lines.length + 1);
    // A fraction makes it an array of doubles from the start, whatever the figures are.
    before[0] = 0.5;
    before[0] = 0;
    for (let at = 0; at < lines.length; at++) before[at + 1] = (before[at] as number) + figureOf(lines[at] as Line);
    return new Sums(before, this.linesBefore);
  }
}

function elementsIn(model: PageModel, numbers: Int32Array, first: number, count: number): Element[] {
  const elements: Element[] = [];
  for (let at = first; at < first + count; at++) elements.push(model.elementAt(numbers[at] as number));
  return elements;
}

function linesIn(model: PageModel, numbers: Int32Array, first: number, count: number): Line[] {
  const lines: Line[] = [];
  for (let row = first; lines.length < count; row += LineColumn.count) {
    lines.push({
      runStart: numbers[row + LineColumn.runStart] as number,
      runEnd: numbers[row + LineColumn.runEnd] as number,
      block: model.elementAt(numbers[row + LineColumn.block] as number),
      size: numbers[row + LineColumn.size] as number,
      linkSize: numbers[row + LineColumn.linkSize] as number,
      endsSentence: endsSentence[numbers[row + LineColumn.lastCode] as number] === 1,
    });
  }
  return lines;
}

/** By character. */
const endsSentence = new Uint8Array(0x10000);
for (const mark of '.!?:;"”»。！？」।؟') endsSentence[mark.charCodeAt(0)] = 1;

/** Gives a 1 to the element and all inside it. Where it has one already, so must they. */
export function cover(flags: Uint8Array, { index, end }: Element): void {
  if (!flags[index]) flags.fill(1, index, end);
}

/** Whether it is one of an outline's `blocks`. */
export function isTextBlock({ traits, context, runStart, runEnd }: Element): boolean {
  return (traits & (Trait.block | Trait.cell)) !== 0 && !(context & Context.unseen) && runEnd > runStart;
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
