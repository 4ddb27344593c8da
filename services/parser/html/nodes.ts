// The objects that stand for rows of a page's tables.
import type { PageModel } from "./model.js";
import { ElementColumn, RunColumn } from "./vocabulary.js";

export class Element {
  /** Its place in document order. Those inside it follow, up to `end`. */
  declare readonly index: number;
  declare readonly end: number;
  /** In lower case. */
  declare readonly tag: string;
  /** Bits of `Trait`. */
  declare readonly traits: number;
  /** Bits of `Context`. */
  declare readonly context: number;
  /** The runs inside it are those from `runStart` up to `runEnd`. */
  declare readonly runStart: number;
  declare readonly runEnd: number;
  /** Its rows in the table of attributes. */
  declare readonly attributeStart: number;
  declare readonly attributeEnd: number;
  /** A bit for each of their names, by its length and first letter. Most questions are about one that is absent. */
  declare readonly attributeBits: number;
  /** -1 for the root. */
  declare readonly parentIndex: number;
  declare private readonly model: PageModel;

  // The fields are only declared, since V8 would otherwise write each twice and forget that it holds a small integer.
  constructor(model: PageModel, index: number, tag: string, numbers: Int32Array, row: number) {
    this.index = index;
    this.end = numbers[row + ElementColumn.end] as number;
    this.tag = tag;
    this.traits = numbers[row + ElementColumn.traits] as number;
    this.context = numbers[row + ElementColumn.context] as number;
    this.runStart = numbers[row + ElementColumn.runStart] as number;
    this.runEnd = numbers[row + ElementColumn.runEnd] as number;
    this.attributeStart = numbers[row + ElementColumn.attributeStart] as number;
    this.attributeEnd = numbers[row + ElementColumn.attributeEnd] as number;
    this.attributeBits = numbers[row + ElementColumn.attributeBits] as number;
    this.parentIndex = numbers[row + ElementColumn.parent] as number;
    this.model = model;
  }

  /** Null for the root, which is always `html`. There is no `head`. */
  get parent(): Element | null {
    return this.parentIndex < 0 ? null : this.model.elementAt(this.parentIndex);
  }

  /** The same under another tag. */
  as(tag: string): Element {
    return Object.create(this, { tag: { value: tag } });
  }
}

/** Text with no tag in it. A `br` has an empty one. White space at the start of a line or cell has none. */
export interface Run {
  readonly index: number;
  readonly element: Element;
  readonly start: number;
  readonly end: number;
  readonly gap: number;
  /** It has an `&` that may begin a character reference. */
  readonly isEncoded: boolean;
  /** Its characters as written, without white space. One of Chinese, Japanese or Korean counts as three. */
  readonly size: number;
  /** Its last character that is not white space. Neither is measured for a script or a style. */
  readonly lastCode: number;
}

export function runIn(model: PageModel, index: number, numbers: Int32Array, row: number): Run {
  return {
    index,
    element: model.elementAt(numbers[row + RunColumn.element] as number),
    start: numbers[row + RunColumn.start] as number,
    end: numbers[row + RunColumn.end] as number,
    gap: numbers[row + RunColumn.gap] as number,
    isEncoded: numbers[row + RunColumn.isEncoded] === 1,
    size: numbers[row + RunColumn.size] as number,
    lastCode: numbers[row + RunColumn.lastCode] as number,
  };
}
