// A page as two flat lists in document order: its elements, and its runs of text. Both point into the source, so an
// attribute or a script that nobody asks for is never copied or decoded.
import { decodeHTML, decodeHTMLAttribute } from "entities/decode";
import { type CodeUnits, textIn } from "./code-units.js";
import type { ListedTag } from "./tags.js";
import type { ValueCache } from "./value-cache.js";
import { AttributeColumn, Context, Hashed, Trait } from "./vocabulary.js";

export interface Element {
  /** Its place in `elements`. A parent comes before its children. */
  readonly index: number;
  /** In lower case. */
  readonly tag: string;
  /** Bits of `Trait`. */
  readonly traits: number;
  /** Bits of `Context`. */
  readonly context: number;
  /** Null for the root, which is always `html`. There is no `head`. */
  readonly parent: Element | null;
  /** The runs inside it are `runs[runStart]` up to `runs[runEnd]`. */
  readonly runStart: number;
  readonly runEnd: number;
  /** Its rows in the table of attributes. */
  readonly attributeStart: number;
  readonly attributeEnd: number;
  /** A bit for each of their names, by its length and first letter. Most questions are about one that is absent. */
  readonly attributeBits: number;
}

/** Text with no tag in it. A `br` has an empty one. White space at the start of a line or cell has none. */
export interface Run {
  readonly element: Element;
  readonly start: number;
  readonly end: number;
  readonly gap: number;
  /** It has an `&` that may begin a character reference. */
  readonly isEncoded: boolean;
  /** Its characters as written, without white space. One of Chinese, Japanese or Korean counts as three. */
  readonly size: number;
  /** The same with the white space between them. Neither is measured for a script or a style. */
  readonly extent: number;
  /** Its last character that is not white space. */
  readonly lastCode: number;
}

export class PageModel {
  private byTag: Record<ListedTag, Element[]> | undefined;

  constructor(
    readonly units: CodeUnits,
    /** Of the source. */
    readonly length: number,
    readonly elements: readonly Element[],
    readonly runs: readonly Run[],
    /** Rows of `AttributeColumn`. */
    private readonly attributes: Int32Array,
  ) {}

  /** A part of the source, as it is written. */
  slice(start = 0, end = this.length): string {
    return textIn(this.units.bytes, 2 * start, 2 * Math.min(end, this.length));
  }

  /** The decoded value of an attribute, whose name is given in lower case: `model.attribute(element, "class")`. */
  attribute(element: Element, name: string): string | undefined {
    const row = this.rowOf(element, name);
    return row < 0 ? undefined : this.valueIn(row);
  }

  has(element: Element, name: string): boolean {
    return this.rowOf(element, name) >= 0;
  }

  /** The first character of an attribute's value as it is written, which costs no string. NaN if it is empty. */
  firstCodeOf(element: Element, name: string): number | undefined {
    const row = this.rowOf(element, name);
    if (row < 0) return undefined;
    const start = this.attributes[row + AttributeColumn.valueStart] as number;
    return start === this.attributes[row + AttributeColumn.valueEnd] ? Number.NaN : this.units.codes[start];
  }

  /** What the cache makes of an attribute's decoded value. */
  lookUp<Value>(element: Element, name: string, cache: ValueCache<Value>): Value | undefined {
    const row = this.rowOf(element, name);
    if (row < 0) return undefined;
    const { attributes } = this;
    const chars =
      (attributes[row + AttributeColumn.valueEnd] as number) - (attributes[row + AttributeColumn.valueStart] as number);
    if (chars > Hashed.charsMax) return cache.compute(this.valueIn(row));
    const lowHash = attributes[row + AttributeColumn.lowHash] as number;
    const highHash = attributes[row + AttributeColumn.highHash] as number;
    return cache.get(lowHash, highHash) ?? cache.add(lowHash, highHash, this.valueIn(row));
  }

  /** Where in the source the element's attributes begin, if it has any. */
  placeOf({ attributeStart }: Element): number {
    return this.attributes[attributeStart * AttributeColumn.count + AttributeColumn.nameStart] ?? 0;
  }

  /** The run's text, with character references decoded and white space as written. `end` can end it early. */
  text(run: Run, end = run.end): string {
    const text = this.slice(run.start, end);
    return run.isEncoded ? decodeHTML(text) : text;
  }

  /** The elements with that tag, outside templates, SVG and MathML. */
  all(tag: ListedTag): readonly Element[] {
    if (!this.byTag) {
      this.byTag = { base: [], figcaption: [], link: [], meta: [], title: [] };
      const lists: Record<string, Element[]> = this.byTag;
      for (const element of this.elements) {
        if (element.traits & Trait.listed && !(element.context & (Context.inert | Context.foreign)))
          lists[element.tag]?.push(element);
      }
    }
    return this.byTag[tag];
  }

  /** Where the attribute's row begins, or -1. */
  private rowOf(element: Element, name: string): number {
    return element.attributeBits & (1 << (name.charCodeAt(0) + name.length)) ? this.search(element, name) : -1;
  }

  private search({ attributeStart, attributeEnd }: Element, name: string): number {
    const { attributes } = this;
    for (let index = attributeStart; index < attributeEnd; index++) {
      const row = index * AttributeColumn.count;
      if (attributes[row + AttributeColumn.nameLength] !== name.length) continue;
      if (hasNameAt(this.units.codes, attributes[row + AttributeColumn.nameStart] as number, name)) return row;
    }
    return -1;
  }

  private valueIn(row: number): string {
    const { attributes } = this;
    return decodedValue(
      this.slice(attributes[row + AttributeColumn.valueStart], attributes[row + AttributeColumn.valueEnd]),
    );
  }
}

export function decodedValue(written: string): string {
  return written.includes("&") ? decodeHTMLAttribute(written) : written;
}

function hasNameAt(codes: Uint16Array, start: number, name: string): boolean {
  for (let at = 0; at < name.length; at++) {
    const code = codes[start + at] as number;
    if ((code >= 65 && code <= 90 ? code + 32 : code) !== name.charCodeAt(at)) return false;
  }
  return true;
}
