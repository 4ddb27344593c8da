// The stack of open elements. Each entry knows its nearest ancestors of the kinds that stop a search, and each tag its
// innermost open element, so no question about the stack walks it. That keeps the pass linear at any depth.
import { ElementColumn, Trait } from "../../services/parser/html/vocabulary";
import { endElement } from "./rows";
import { elementCount, setElement } from "./tables";
import { known, Tag } from "./tags";

@unmanaged
class Opened {
  element: i32;
  tag: Tag;
  sameTagDepth: i32;
  /** The depths of the nearest scope, block, and block that parts list items, counting itself. */
  scopeDepth: i32;
  blockDepth: i32;
  listDepth: i32;
  /** Its end tag came while a block was open inside it. It leaves the stack when that block does. */
  hasEnded: bool;
}

export const openedBytes: usize = 32;

const a = known("a");
const address = known("address");
const button = known("button");
const dd = known("dd");
const div = known("div");
const dt = known("dt");
const h1 = known("h1");
const h2 = known("h2");
const h3 = known("h3");
const h4 = known("h4");
const h5 = known("h5");
const h6 = known("h6");
const li = known("li");
const noscript = known("noscript");
const ol = known("ol");
const optgroup = known("optgroup");
const option = known("option");
const p = known("p");
const rp = known("rp");
const rt = known("rt");
const table = known("table");
const tbody = known("tbody");
const td = known("td");
const template = known("template");
const tfoot = known("tfoot");
const th = known("th");
const thead = known("thead");
const tr = known("tr");
const ul = known("ul");

/** The root lies at depth 0, and stays. */
export let depth = 0;
let stack: usize = 0;

function openedAt(level: i32): Opened {
  return changetype<Opened>(stack + openedBytes * level);
}

export function topElement(): i32 {
  return openedAt(depth).element;
}

export function beginStack(room: usize, root: Tag): void {
  stack = room;
  depth = 0;
  memory.fill(stack, 0, openedBytes);
  openedAt(0).tag = root;
}

export function push(element: i32, tag: Tag): void {
  const below = openedAt(depth++);
  const top = openedAt(depth);
  const isStructural = (tag.traits & (Trait.block | Trait.scope)) !== 0;
  top.element = element;
  top.tag = tag;
  top.sameTagDepth = tag.innermost;
  top.scopeDepth = tag.traits & Trait.scope ? depth : below.scopeDepth;
  top.blockDepth = isStructural ? depth : below.blockDepth;
  top.listDepth = isStructural && tag !== div && tag !== p && tag !== address ? depth : below.listDepth;
  top.hasEnded = false;
  tag.innermost = depth;
}

/** Ends the open element at that depth, and all inside it. */
export function endFrom(level: i32): void {
  for (; depth > 0 && (depth >= level || openedAt(depth).hasEnded); depth--) {
    if (!openedAt(depth).hasEnded) end(openedAt(depth));
    setElement(topElement(), ElementColumn.end, elementCount);
  }
}

/** Ends what a start tag ends without saying so, as `<li>` does the item before it. */
export function endImpliedBy(tag: Tag): void {
  const top = openedAt(depth);
  if (tag.traits & Trait.tablePart) endTablePartsFor(tag);
  else if (tag === li) endWithin(tag, top.listDepth);
  else if (tag === dd || tag === dt) endBoth(dd, dt, top.listDepth);
  else if (tag === option) endWithin(tag, top.blockDepth);
  else if (tag === optgroup) endBoth(option, optgroup, top.blockDepth - 1);
  else if (tag === rt || tag === rp) endBoth(rt, rp, depth);
  else if (tag === a || tag === button) endByTag(tag);
  if (tag.traits & Trait.endsParagraph) endWithin(p, openedAt(depth).scopeDepth);
  if (tag.traits & openedAt(depth).tag.traits & Trait.heading) endFrom(depth);
}

/** Follows an end tag, unless it is a stray one. */
export function endByTag(tag: Tag): void {
  const innermost = tag.innermost;
  const traits = tag.traits;
  const scopeDepth = openedAt(depth).scopeDepth;
  const blockDepth = openedAt(depth).blockDepth;
  if (traits & Trait.heading) {
    endBoth(h1, h2, scopeDepth);
    endBoth(h3, h4, scopeDepth);
    endBoth(h5, h6, scopeDepth);
  } else if (innermost === 0) return;
  else if (innermost === depth || tag === template) endFrom(innermost);
  else if (traits & Trait.tablePart) endWithin(tag, table.innermost);
  else if (tag === li) endWithin(tag, max(scopeDepth, max(ul.innermost, ol.innermost)));
  else if (traits === 0 && tag !== noscript) endWithin(tag, blockDepth);
  else if (!(traits & Trait.formatting)) endWithin(tag, scopeDepth);
  else if (innermost > blockDepth) endFrom(innermost);
  else if (innermost > scopeDepth) end(openedAt(innermost));
}

function endTablePartsFor(tag: Tag): void {
  const tableDepth = table.innermost;
  if (tableDepth === 0 || tableDepth < template.innermost) return;
  if (tag === table) {
    if (openedAt(depth).scopeDepth === tableDepth) endFrom(tableDepth);
    return;
  }
  const isCell = tag === td || tag === th;
  const bodyDepth = isCell || tag === tr ? max(tbody.innermost, max(thead.innermost, tfoot.innermost)) : 0;
  endFrom(max(tableDepth, max(bodyDepth, isCell ? tr.innermost : 0)) + 1);
}

function end(opened: Opened): void {
  opened.hasEnded = true;
  opened.tag.innermost = opened.sameTagDepth;
  endElement(opened.element);
}

function endWithin(tag: Tag, depthMin: i32): void {
  if (tag.innermost > 0 && tag.innermost >= depthMin) endFrom(tag.innermost);
}

function endBoth(one: Tag, other: Tag, depthMin: i32): void {
  endWithin(one, depthMin);
  endWithin(other, depthMin);
}
