// A page as two flat lists in document order: its elements, and its runs of text. Both are rows in the kernel's tables
// that point into the source, so no object is made and no text is decoded until somebody asks for it.
import { decodeHTML } from "entities/decode";
import { findAttribute, ofAttribute, ownersOf } from "./attributes.js";
import { Element, type Run, runIn } from "./nodes.js";
import type { PageImage } from "./page-image.js";
import { decodedValue } from "./page-kernel.js";
import { idOfTag, knownTags, type ListedTag } from "./tags.js";
import type { ValueCache } from "./value-cache.js";
import { AttributeColumn, Context, ElementColumn, Hashed, RunColumn } from "./vocabulary.js";

export type { Element, Run };

export class PageModel {
  /** Of the source. */
  readonly length: number;
  readonly elementCount: number;
  readonly runCount: number;
  /** By index: those that have been asked for. */
  private readonly made: (Element | undefined)[];
  private everyElement: Element[] | undefined;
  private everyRun: Run[] | undefined;

  constructor(readonly image: PageImage) {
    this.length = image.length;
    this.elementCount = image.elementCount;
    this.runCount = image.runCount;
    this.made = new Array(image.elementCount);
  }

  /** This and `runs` make an object for every row, which the reading of a usual page does without. */
  get elements(): readonly Element[] {
    this.everyElement ??= Array.from(this.made, (_, index) => this.elementAt(index));
    return this.everyElement;
  }

  get runs(): readonly Run[] {
    this.everyRun ??= this.runsIn(0, this.runCount);
    return this.everyRun;
  }

  /** The same object each time. */
  elementAt(index: number): Element {
    return this.made[index] ?? this.makeElement(index);
  }

  runAt(index: number): Run {
    const { image } = this;
    return runIn(this, index, image.kernel.numbers, image.runsAt + RunColumn.count * index);
  }

  runsIn(start: number, end: number): Run[] {
    const runs: Run[] = [];
    for (let index = start; index < end; index++) runs.push(this.runAt(index));
    return runs;
  }

  /** One number of an element or a run, for a loop that needs no more of most. */
  ofElement(index: number, column: ElementColumn): number {
    const { image } = this;
    return image.kernel.numbers[image.elementsAt + ElementColumn.count * index + column] as number;
  }

  ofRun(index: number, column: RunColumn): number {
    const { image } = this;
    return image.kernel.numbers[image.runsAt + RunColumn.count * index + column] as number;
  }

  /** The elements with any of these known tags, in document order. Those with a skipped context are left out. */
  withTags(tags: readonly string[], skippedContexts: number = Context.inert): Element[] {
    const { image } = this;
    const found: Element[] = [];
    for (const tag of tags) {
      let index = image.kernel.numbers[image.chainsAt + idOfTag(tag)] as number;
      for (; index > 0; index = this.ofElement(index, ElementColumn.previousAlike)) {
        if (!(this.ofElement(index, ElementColumn.context) & skippedContexts)) found.push(this.elementAt(index));
      }
    }
    return tags.length > 1 ? inDocumentOrder(found) : found.reverse();
  }

  /** The elements with that tag, outside templates, SVG and MathML. */
  all(tag: ListedTag): readonly Element[] {
    return this.withTags([tag], Context.inert | Context.foreign);
  }

  /** The elements with that attribute, in document order. */
  withAttribute(name: string): Element[] {
    const found: Element[] = [];
    for (const index of ownersOf(this.image, name)) found.push(this.elementAt(index));
    return inDocumentOrder(found);
  }

  /** A part of the source, as it is written. */
  slice(start = 0, end = this.length): string {
    return this.image.kernel.slice(start, Math.min(end, this.length));
  }

  /** The decoded value of an attribute, whose name is given in lower case: `model.attribute(element, "class")`. */
  attribute(element: Element, name: string): string | undefined {
    const attribute = findAttribute(this.image, element, name);
    return attribute < 0 ? undefined : this.valueAt(attribute);
  }

  has(element: Element, name: string): boolean {
    return findAttribute(this.image, element, name) >= 0;
  }

  /** The decoded value of the attribute in that row. */
  valueAt(attribute: number): string {
    const start = ofAttribute(this.image, attribute, AttributeColumn.valueStart);
    return decodedValue(this.image.kernel.slice(start, ofAttribute(this.image, attribute, AttributeColumn.valueEnd)));
  }

  /** What the cache makes of an attribute's decoded value. */
  lookUp<Value>(element: Element, name: string, cache: ValueCache<Value>): Value | undefined {
    const attribute = findAttribute(this.image, element, name);
    if (attribute < 0) return undefined;
    const start = ofAttribute(this.image, attribute, AttributeColumn.valueStart);
    const end = ofAttribute(this.image, attribute, AttributeColumn.valueEnd);
    if (end - start > Hashed.charsMax) return cache.compute(this.valueAt(attribute));
    const hash = this.image.kernel.exports.hashOfPart(start, end);
    return cache.get(hash) ?? cache.add(hash, this.valueAt(attribute));
  }

  /** Where in the source the element's attributes begin, if it has any. */
  placeOf({ attributeStart }: Element): number {
    return attributeStart < this.image.attributeCount
      ? ofAttribute(this.image, attributeStart, AttributeColumn.nameStart)
      : 0;
  }

  /** The run's text, with character references decoded and white space as written. `end` can end it early. */
  text(run: Run, end = run.end): string {
    const text = this.slice(run.start, end);
    return run.isEncoded ? decodeHTML(text) : text;
  }

  private makeElement(index: number): Element {
    const { kernel, elementsAt } = this.image;
    const row = elementsAt + ElementColumn.count * index;
    const id = kernel.numbers[row + ElementColumn.tag] as number;
    const tag =
      id >= 0 ? (knownTags[id] as string) : this.otherTag(~id, this.ofElement(index, ElementColumn.nameLength));
    const element = new Element(this, index, tag, kernel.numbers, row);
    this.made[index] = element;
    return element;
  }

  private otherTag(start: number, length: number): string {
    return this.slice(start, start + length).toLowerCase();
  }
}

/** Each once. */
export function inDocumentOrder(elements: Element[]): Element[] {
  if (elements.length < 2) return elements;
  return elements
    .sort((one, other) => one.index - other.index)
    .filter((element, at, all) => at === 0 || element !== all[at - 1]);
}
