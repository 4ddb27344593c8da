// The rows of elements, runs and attributes that a page becomes. The builder has made room for all that it can have.
import {
  AttributeColumn,
  Context,
  ElementColumn,
  Gap,
  Hashed,
  RunColumn,
  Trait,
} from "../../services/parser/html/vocabulary";
import { addressOf, bitsOf, bitsWithin, Code, codeAt, isIdeograph } from "./source";
import { hashOf } from "./span-hash";
import { Tag } from "./tags";

export let elementCount = 0;
export let runCount = 0;
export let attributeCount = 0;
/** What parts the next run from the last. */
export let gap = Gap.line;
let elements: usize = 0;
let runs: usize = 0;
let attributes: usize = 0;

export function beginTables(elementsAt: usize, runsAt: usize, attributesAt: usize): void {
  elements = elementsAt;
  runs = runsAt;
  attributes = attributesAt;
  elementCount = runCount = attributeCount = 0;
  gap = Gap.line;
}

export function ofElement(element: i32, column: ElementColumn): i32 {
  return load<i32>(elements + 4 * (element * ElementColumn.count + column));
}

export function setElement(element: i32, column: ElementColumn, value: i32): void {
  store<i32>(elements + 4 * (element * ElementColumn.count + column), value);
}

export function ofAttribute(attribute: i32, column: AttributeColumn): i32 {
  return load<i32>(attributes + 4 * (attribute * AttributeColumn.count + column));
}

export function addAttribute(nameStart: i32, nameEnd: i32, valueStart: i32, valueEnd: i32): void {
  const row = attributes + 4 * AttributeColumn.count * attributeCount++;
  store<i32>(row + 4 * AttributeColumn.nameStart, nameStart);
  store<i32>(row + 4 * AttributeColumn.nameLength, nameEnd - nameStart);
  store<i32>(row + 4 * AttributeColumn.valueStart, valueStart);
  store<i32>(row + 4 * AttributeColumn.valueEnd, valueEnd);
  const chars = valueEnd - valueStart;
  if (chars <= Hashed.charsMax) store<u64>(row + 4 * AttributeColumn.lowHash, hashOf(addressOf(valueStart), chars));
}

/** It gets those from `first` on. */
export function giveAttributes(element: i32, first: i32): void {
  let bits = 0;
  for (let attribute = first; attribute < attributeCount; attribute++) {
    // A shift takes five bits, in which the two cases of a letter are alike.
    bits |=
      1 <<
      (codeAt(ofAttribute(attribute, AttributeColumn.nameStart)) + ofAttribute(attribute, AttributeColumn.nameLength));
  }
  setElement(element, ElementColumn.attributeStart, first);
  setElement(element, ElementColumn.attributeEnd, attributeCount);
  setElement(element, ElementColumn.attributeBits, bits);
}

export function addElement(tag: Tag, parent: i32, context: i32, attributeStart: i32): i32 {
  const element = elementCount++;
  setElement(element, ElementColumn.tag, tag.id);
  setElement(element, ElementColumn.nameLength, tag.nameLength);
  setElement(element, ElementColumn.traits, tag.traits);
  setElement(element, ElementColumn.context, context);
  setElement(element, ElementColumn.parent, parent);
  setElement(element, ElementColumn.runStart, runCount);
  giveAttributes(element, attributeStart);
  widenGapFor(element);
  return element;
}

export function endElement(element: i32): void {
  setElement(element, ElementColumn.runEnd, runCount);
  widenGapFor(element);
}

export function breakLine(): void {
  gap = Gap.line;
}

function widenGapFor(element: i32): void {
  const traits = ofElement(element, ElementColumn.traits);
  if (!(traits & (Trait.block | Trait.cell | Trait.box))) return;
  const own = traits & Trait.block ? Gap.line : traits & Trait.cell ? Gap.cell : Gap.space;
  // A block that is not drawn breaks no line, but its words must not run together.
  const isUnseen = ofElement(element, ElementColumn.context) & (Context.unrendered | Context.hidden | Context.inert);
  gap = max(gap, isUnseen ? Gap.space : own);
}

/** Measures the text and adds its run, unless it is blank and may be dropped. */
export function addRun(element: i32, start: i32, end: i32, dropsBlank: bool): void {
  const isLiteral = ofElement(element, ElementColumn.traits) & Trait.literal;
  // Scripts and styles are long, and nobody asks for their size.
  const isMeasured = !isLiteral || !(ofElement(element, ElementColumn.context) & Context.unrendered);
  let size = 0;
  let ampersands = 0;
  let first = end;
  let last = -1;
  for (let at = start; at < end && (isMeasured || size === 0); at += 8) {
    const codes = v128.load(addressOf(at));
    const within = bitsWithin(end - at);
    const drawn = i16x8.bitmask(i16x8.gt_u(codes, i16x8.splat(<i16>Code.space))) & within;
    if (drawn === 0) continue;
    const dense = i16x8.bitmask(i16x8.lt_u(i16x8.sub(codes, i16x8.splat(0x3000)), i16x8.splat(<i16>(0xd7b0 - 0x3000))));
    size += popcnt(drawn) + 2 * popcnt(dense & within);
    ampersands |= bitsOf(codes, Code.ampersand) & within;
    first = min(first, at + ctz(drawn));
    last = at + 31 - clz(drawn);
  }
  if (size === 0 && dropsBlank) return;
  const isSized = isMeasured && size > 0;
  const extent = isSized ? (last + 1 - first) * (isIdeograph(codeAt((first + last + 1) >> 1)) ? 3 : 1) : 0;
  const row = runs + 4 * RunColumn.count * runCount++;
  store<i32>(row + 4 * RunColumn.element, element);
  store<i32>(row + 4 * RunColumn.start, start);
  store<i32>(row + 4 * RunColumn.end, end);
  store<i32>(row + 4 * RunColumn.gap, gap);
  store<i32>(row + 4 * RunColumn.isEncoded, <i32>(ampersands !== 0 && !isLiteral));
  store<i32>(row + 4 * RunColumn.size, isSized ? size : 0);
  store<i32>(row + 4 * RunColumn.extent, extent);
  store<i32>(row + 4 * RunColumn.lastCode, isSized ? codeAt(last) : 0);
  gap = Gap.none;
}
