// Lists the elements that may lead to another page. Most repeat a target, and those cost the caller no string.
import { Context, ElementColumn, LinkColumn } from "../../services/parser/html/vocabulary";
import { attributeOf, valueEndOf, valueStartOf } from "./attributes";
import { Code, findBefore } from "./source";
import { hashOfSpan } from "./span-hash";
import { cell, elementCount, ofElement, setCell } from "./tables";
import { known } from "./tags";

const a = known("a");
const area = known("area");
const frame = known("frame");
const iframe = known("iframe");
const rowBytes: usize = 4 * LinkColumn.count;

/** Writes rows of `LinkColumn`, and returns how many. For each element, the room must hold a row and four numbers. */
export function listLinks(rows: usize): i32 {
  let count = 0;
  for (let element = 1; element < elementCount; element++) {
    const tag = ofElement(element, ElementColumn.tag);
    const isLinking = <i32>(tag === a.id) | <i32>(tag === area.id) | <i32>isFrame(tag);
    setCell(rows + rowBytes * count, LinkColumn.element, element);
    count += isLinking & <i32>!(ofElement(element, ElementColumn.context) & Context.inert);
  }
  const slots = rows + rowBytes * count;
  const slotBits = 33 - clz(count);
  memory.fill(slots, 0xff, 4 << slotBits);
  for (let link = 0; link < count; link++) {
    const row = rows + rowBytes * link;
    const element = cell(row, LinkColumn.element);
    const target = targetOf(element);
    setCell(row, LinkColumn.target, target);
    setCell(row, LinkColumn.rel, attributeOf(element, "rel"));
    if (target < 0) continue;
    const hash = hashOfSpan(valueStartOf(target), referenceEnd(valueStartOf(target), valueEndOf(target)));
    store<u64>(row + 4 * LinkColumn.lowHash, hash);
    let slot = <i32>(hash >> (64 - slotBits));
    while (cell(slots, slot) >= 0 && load<u64>(rows + rowBytes * cell(slots, slot) + 4 * LinkColumn.lowHash) !== hash) {
      slot = (slot + 1) & ((1 << slotBits) - 1);
    }
    if (cell(slots, slot) < 0) setCell(slots, slot, link);
    setCell(row, LinkColumn.firstAlike, cell(slots, slot));
  }
  return count;
}

function isFrame(tag: i32): bool {
  return (<i32>(tag === frame.id) | <i32>(tag === iframe.id)) !== 0;
}

function targetOf(element: i32): i32 {
  const target = attributeOf(element, isFrame(ofElement(element, ElementColumn.tag)) ? "src" : "href");
  const isForeign = ofElement(element, ElementColumn.context) & Context.foreign;
  return target < 0 && isForeign ? attributeOf(element, "xlink:href") : target;
}

/** Behind the `#`, unless that may be part of a character reference. */
function referenceEnd(start: i32, end: i32): i32 {
  const mark = findBefore(Code.numberSign, start, end);
  return mark < end && findBefore(Code.ampersand, start, mark) === mark ? mark + 1 : end;
}
