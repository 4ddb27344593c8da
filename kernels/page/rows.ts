// Fills the rows of elements and runs as the builder meets them.
import { Context, ElementColumn, Gap, RunColumn, Trait } from "../../services/parser/html/vocabulary";
import { giveAttributes } from "./attributes";
import { addressOf, Code, codeAt, isIdeograph, sixteenBits } from "./source";
import {
  cell,
  chains,
  elementCount,
  newElementRow,
  newRunRow,
  ofElement,
  runCount,
  setCell,
  setElement,
} from "./tables";
import { Tag } from "./tags";

/** What parts the next run from the last. */
export let gap = Gap.line;

export function addElement(tag: Tag, parent: i32, context: i32, attributeStart: i32): i32 {
  const element = elementCount;
  const row = newElementRow();
  setCell(row, ElementColumn.tag, tag.id);
  setCell(row, ElementColumn.nameLength, tag.nameLength);
  setCell(row, ElementColumn.traits, tag.traits);
  setCell(row, ElementColumn.context, context);
  setCell(row, ElementColumn.parent, parent);
  setCell(row, ElementColumn.runStart, runCount);
  setCell(row, ElementColumn.previousAlike, tag.id >= 0 ? cell(chains, tag.id) : 0);
  if (tag.id >= 0) setCell(chains, tag.id, element);
  giveAttributes(element, attributeStart);
  widenGapFor(tag.traits, context);
  return element;
}

export function endElement(element: i32): void {
  setElement(element, ElementColumn.runEnd, runCount);
  widenGapFor(ofElement(element, ElementColumn.traits), ofElement(element, ElementColumn.context));
}

export function breakLine(): void {
  gap = Gap.line;
}

function widenGapFor(traits: i32, context: i32): void {
  const ofInline = select(Gap.cell, <i32>((traits & Trait.box) !== 0) * Gap.space, traits & Trait.cell);
  const own = select(Gap.line, ofInline, traits & Trait.block);
  // A block that is not drawn breaks no line, but its words must not run together.
  gap = max(gap, select(min(own, Gap.space), own, context & Context.unseen));
}

function denseIn(codes: v128): v128 {
  return i16x8.lt_u(i16x8.sub(codes, i16x8.splat(0x3000)), i16x8.splat(<i16>(0xd7b0 - 0x3000)));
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
  for (let at = start; at < end && (isMeasured || size === 0); at += 16) {
    const low = v128.load(addressOf(at));
    const high = v128.load(addressOf(at), 16);
    const within = (1 << min(end - at, 16)) - 1;
    // As bytes, with 255 for any character past Latin-1.
    const bytes = i8x16.narrow_i16x8_u(i16x8.min_u(low, i16x8.splat(255)), i16x8.min_u(high, i16x8.splat(255)));
    const drawn = ~i8x16.bitmask(i8x16.le_u(bytes, i8x16.splat(<i8>Code.space))) & within;
    size += popcnt(drawn);
    if (i8x16.bitmask(bytes) & within) size += 2 * popcnt(sixteenBits(denseIn(low), denseIn(high)) & within);
    ampersands |= i8x16.bitmask(i8x16.eq(bytes, i8x16.splat(<i8>Code.ampersand))) & within;
    first = min(first, select(at + ctz(drawn), end, drawn));
    last = select(at + 31 - clz(drawn), last, drawn);
  }
  if (size === 0 && dropsBlank) return;
  const isSized = isMeasured && size > 0;
  const extent = isSized ? (last + 1 - first) * (isIdeograph(codeAt((first + last + 1) >> 1)) ? 3 : 1) : 0;
  const row = newRunRow();
  setCell(row, RunColumn.element, element);
  setCell(row, RunColumn.start, start);
  setCell(row, RunColumn.end, end);
  setCell(row, RunColumn.gap, gap);
  setCell(row, RunColumn.isEncoded, <i32>(ampersands !== 0 && !isLiteral));
  setCell(row, RunColumn.size, isSized ? size : 0);
  setCell(row, RunColumn.extent, extent);
  setCell(row, RunColumn.lastCode, isSized ? codeAt(last) : 0);
  gap = Gap.none;
}
