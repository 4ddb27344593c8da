// Attributes are found by the keys of their names, and their values are judged by the caller.
import { AttributeColumn, Chains, ElementColumn, Question } from "../../services/parser/html/vocabulary";
import { addressOf, codeAt, hasNameAt, keyOf } from "./source";
import { hashOfSpan } from "./span-hash";
import {
  attributeCount,
  attributeRow,
  cell,
  chains,
  newAttributeRow,
  ofAttribute,
  ofElement,
  setCell,
  setElement,
} from "./tables";

declare function answerTo(question: Question, start: i32, end: i32): i32;

const slotBits = 15;
/** A slot has the rest of a value's hash, and then the answer. A value displaces any other that has its slot. */
const answers = memory.data(8 << slotBits, 8);

/** Returns its bit. */
export function addAttribute(nameStart: i32, nameEnd: i32, valueStart: i32, valueEnd: i32): i32 {
  const row = newAttributeRow();
  setCell(row, AttributeColumn.nameStart, nameStart);
  setCell(row, AttributeColumn.nameLength, nameEnd - nameStart);
  setCell(row, AttributeColumn.valueStart, valueStart);
  setCell(row, AttributeColumn.valueEnd, valueEnd);
  store<u64>(row + 4 * AttributeColumn.lowKey, keyOf(addressOf(nameStart), nameEnd - nameStart));
  return 1 << (codeAt(nameStart) + nameEnd - nameStart);
}

/** It gets those from `first` on. */
export function giveAttributes(element: i32, first: i32): void {
  let bits = 0;
  for (let attribute = first; attribute < attributeCount; attribute++) {
    const row = attributeRow(attribute);
    const letter = cell(row, AttributeColumn.lowKey) & 31;
    const nameLength = cell(row, AttributeColumn.nameLength);
    const chain = Chains.ofTags + ((letter + 32 * nameLength) & (Chains.ofAttributes - 1));
    bits |= 1 << (letter + nameLength);
    setCell(row, AttributeColumn.element, element);
    setCell(row, AttributeColumn.previousAlike, cell(chains, chain));
    setCell(chains, chain, attribute);
  }
  setElement(element, ElementColumn.attributeStart, first);
  setElement(element, ElementColumn.attributeEnd, attributeCount);
  setElement(element, ElementColumn.attributeBits, bits);
}

/** The bit that an element has in `attributeBits` if it may have that attribute. */
export function bitOf(name: string): i32 {
  return 1 << (<i32>load<u16>(changetype<usize>(name)) + name.length);
}

/** The first of these attributes that has the name, or -1. */
export function attributeAmong(first: i32, end: i32, name: string): i32 {
  for (let attribute = first; attribute < end; attribute++) {
    const row = attributeRow(attribute);
    if (cell(row, AttributeColumn.nameLength) !== name.length) continue;
    if (load<u64>(row + 4 * AttributeColumn.lowKey) !== keyOf(changetype<usize>(name), name.length)) continue;
    if (name.length <= 8 || hasNameAt(cell(row, AttributeColumn.nameStart), name)) return attribute;
  }
  return -1;
}

export function attributeOf(element: i32, name: string): i32 {
  if (!(ofElement(element, ElementColumn.attributeBits) & bitOf(name))) return -1;
  return attributeAmong(
    ofElement(element, ElementColumn.attributeStart),
    ofElement(element, ElementColumn.attributeEnd),
    name,
  );
}

export function valueStartOf(attribute: i32): i32 {
  return ofAttribute(attribute, AttributeColumn.valueStart);
}

export function valueEndOf(attribute: i32): i32 {
  return ofAttribute(attribute, AttributeColumn.valueEnd);
}

/** 0 if there is no such attribute. A site repeats its values on every page, so most answers are remembered. */
export function ask(question: Question, attribute: i32): i32 {
  return attribute < 0 ? 0 : answerFor(question, valueStartOf(attribute), valueEndOf(attribute));
}

function answerFor(question: Question, start: i32, end: i32): i32 {
  const hash = hashOfSpan(start, end) + <u64>(question + 1) * 0x9e3779b97f4a7c15;
  const slot = answers + 8 * <usize>(hash >> (64 - slotBits));
  const rest = (hash << slotBits) >> 16;
  if (load<u64>(slot) >> 16 !== rest) store<u64>(slot, (rest << 16) | <u64>answerTo(question, start, end));
  return load<u16>(slot);
}
