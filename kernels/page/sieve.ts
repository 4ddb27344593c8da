// Tells cheaply that the source has none of some marks, by their first eight characters. It looks at four characters
// in every five, since wherever a mark begins, one such look falls within its first eight.
import { addressOf, length } from "./source";

const stride = 5;
const slotBits = 17;
/** A bit for the hash of each four characters in a mark's start, and one for that of all eight. */
const sieve = memory.data(1 << (slotBits - 3), 8);

function slotOf(codes: u64): i32 {
  return <i32>((codes * 0x9e3779b97f4a7c15) >> (64 - slotBits));
}

function slotOfEight(address: usize): i32 {
  return slotOf(load<u64>(address) ^ rotl<u64>(load<u64>(address, 8), 8));
}

function has(slot: i32): bool {
  return ((load<u8>(sieve + (slot >> 3)) >> <u8>(slot & 7)) & 1) !== 0;
}

function add(slot: i32): void {
  store<u8>(sieve + (slot >> 3), <i32>load<u8>(sieve + (slot >> 3)) | (1 << (slot & 7)));
}

/** The mark is at that address, and has eight characters or more. */
export function addToSieve(address: usize): void {
  for (let offset = 0; offset < stride; offset++) add(slotOf(load<u64>(address + 2 * offset)));
  add(slotOfEight(address));
}

/** False if the source surely has none of the marks. */
export function passesSieve(): bool {
  for (let at = stride - 1; at + 4 <= length; at += stride) {
    if (!has(slotOf(load<u64>(addressOf(at))))) continue;
    for (let offset = 0; offset < stride; offset++) if (has(slotOfEight(addressOf(at - offset)))) return true;
  }
  return false;
}
