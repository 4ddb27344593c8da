import { Hashed } from "../../services/parser/html/vocabulary";
import { addressOf } from "./source";

/** The caller fills these with random bytes, so that no page can be written to collide with another's values. */
export const hashKeyBytes = 2 * Hashed.charsMax + 16;
export const hashKeys = memory.data(2 * Hashed.charsMax + 16, 16);

/** NH, the hash of UMAC: a sum of the products of keyed halves, four characters at a step. */
function hashOf(address: usize, chars: i32): u64 {
  let sum = <u64>chars * load<u64>(hashKeys + hashKeyBytes - 8);
  for (let at = 0; at < chars; at += 4) {
    let four = load<u64>(address + 2 * at);
    if (chars - at < 4) four &= ((<u64>1) << (16 * (chars - at))) - 1;
    const key = load<u64>(hashKeys + 2 * at);
    sum += <u64>(<u32>four + <u32>key) * <u64>(<u32>(four >> 32) + <u32>(key >> 32));
  }
  return (sum ^ (sum >> 32)) * 0x9e3779b97f4a7c15;
}

/** For a part of the source of any length. Its high bits are the best. */
export function hashOfSpan(start: i32, end: i32): u64 {
  let hash: u64 = 0;
  for (let at = start; at < end; at += Hashed.charsMax) {
    hash = (rotl<u64>(hash, 29) ^ hashOf(addressOf(at), min(end - at, Hashed.charsMax))) * 0xd6e8feb86659fd93;
  }
  return hash;
}

/** A double holds 53 bits of it. */
export function hashOfPart(start: i32, end: i32): f64 {
  return <f64>(<i64>(hashOfSpan(start, end) >> 11));
}
