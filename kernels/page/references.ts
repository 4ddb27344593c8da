// Decodes the character references in a run. Nearly all are of a few kinds, and the caller knows the rest.
import { addressOf, Code, codeAt, findBefore, hasAt } from "./source";

declare function decodeInto(address: usize, start: i32, end: i32): i32;

/** Writes the decoded text at the address, and returns its length, which is never more than it was. */
export function decodeReferences(address: usize, start: i32, end: i32): i32 {
  let to = address;
  for (let at = start; at < end; ) {
    const mark = findBefore(Code.ampersand, at, end);
    for (let from = at; from < mark; from += 8) v128.store(to + 2 * (from - at), v128.load(addressOf(from)));
    to += 2 * (mark - at);
    if (mark === end) break;
    const last = findBefore(Code.semicolon, mark, end);
    const code = last === end ? 0 : codeAt(mark + 1) === Code.numberSign ? numbered(mark + 2, last) : named(mark + 1);
    if (code === 0) return decodeInto(address, start, end);
    store<u16>(to, code);
    to += 2;
    at = last + 1;
  }
  return <i32>((to - address) >> 1);
}

function named(at: i32): i32 {
  if (hasAt(at, "lt;")) return Code.less;
  if (hasAt(at, "gt;")) return Code.greater;
  if (hasAt(at, "amp;")) return Code.ampersand;
  if (hasAt(at, "quot;")) return Code.quote;
  return hasAt(at, "nbsp;") ? 0xa0 : 0;
}

/** 0 unless it is a decimal number that stands for its own code unit. */
function numbered(start: i32, end: i32): i32 {
  if (end - start > 5) return 0;
  let code = 0;
  for (let at = start; at < end; at++) {
    const digit = codeAt(at) - 48;
    if (<u32>digit > 9) return 0;
    code = 10 * code + digit;
  }
  return code < 0x80 || (code >= 0xa0 && code < 0xd800) ? code : 0;
}
