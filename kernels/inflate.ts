// Inflates a sound DEFLATE stream (RFC 1951) in one go, for web/inflate.ts. Any other is left to zlib.
import { Entry, Huffman, huffmanBytes } from "./inflate/huffman";

/** The caller has the memory from here on. */
export const room: usize = (__heap_base + 15) & ~15;
/** What may be touched behind the input, and behind the output. */
export const marginBytes = 1024;

const refused = -1;
const blockBytesMin = 64;
const literalCount = 288;
const distanceCount = 32;
const literalBits = 11;
const distanceBits = 9;
const lengthBits = 7;

const literals = changetype<Huffman>(memory.data(huffmanBytes, 16));
const distances = changetype<Huffman>(memory.data(huffmanBytes, 16));
const codeLengths = changetype<Huffman>(memory.data(huffmanBytes, 16));
/** A repeat may write past the last, before it is refused. */
const lengths = memory.data(literalCount + distanceCount + 160, 16);
const orderOfLengths = memory.data<u8>([16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15]);

for (let symbol = 0; symbol < 256; symbol++) literals.define(symbol, symbol, 0, Entry.literal);
literals.define(256, 0, 0, Entry.end);
for (let at = 0, base = 3; at < 28; at++) base = literals.define(257 + at, base, max((at >> 2) - 1, 0), Entry.copy);
literals.define(285, 258, 0, Entry.copy);
for (let at = 0, base = 1; at < 30; at++) base = distances.define(at, base, max((at >> 1) - 1, 0), Entry.copy);
for (let symbol = 0; symbol < 19; symbol++) codeLengths.define(symbol, symbol, 0, Entry.literal);

/** In bits from the start of the memory. */
let position: usize = 0;
let inputEnd: usize = 0;
let outputStart: usize = 0;
let outputEnd: usize = 0;
let written: usize = 0;
let hasFixedCodes = false;

/** Returns how many bytes it wrote, or -1. */
export function inflate(input: usize, inputBytes: usize, output: usize, outputBytes: usize): i32 {
  position = 8 * input;
  inputEnd = 8 * (input + inputBytes);
  written = outputStart = output;
  outputEnd = output + outputBytes;
  let blocks: usize = 0;
  for (let isLast = false; !isLast; blocks++) {
    // A block's tables take longer to fill than zlib's, so a stream of blocks that hold next to nothing is left to it.
    if (blocks > 16 + (written - output) / blockBytesMin) return refused;
    isLast = take(1) === 1;
    const type = take(2);
    const isSound = type === 0 ? copyStored() : type < 3 && (type === 1 ? useFixedCodes() : readCodes()) && readBlock();
    if (!isSound || position > inputEnd || written > outputEnd) return refused;
  }
  return <i32>(written - output);
}

/** The address behind the stream that was last inflated. */
export function streamEnd(): usize {
  return (position + 7) >> 3;
}

/** At least 57 bits. */
function bitsAt(place: usize): u64 {
  return load<u64>(place >> 3) >> (place & 7);
}

function take(count: i32): i32 {
  const bits = <i32>bitsAt(position) & ((1 << count) - 1);
  position += count;
  return bits;
}

function copyStored(): bool {
  position = 8 * streamEnd();
  const count = <usize>take(16);
  if (<usize>take(16) !== (count ^ 0xffff) || position + 8 * count > inputEnd || written + count > outputEnd)
    return false;
  memory.copy(written, position >> 3, count);
  position += 8 * count;
  written += count;
  return true;
}

function useFixedCodes(): bool {
  if (hasFixedCodes) return true;
  memory.fill(lengths, 8, literalCount);
  memory.fill(lengths + 144, 9, 256 - 144);
  memory.fill(lengths + 256, 7, 280 - 256);
  memory.fill(lengths + literalCount, 5, distanceCount);
  hasFixedCodes = buildCodes(literalCount, distanceCount);
  return hasFixedCodes;
}

function readCodes(): bool {
  hasFixedCodes = false;
  const ofLiterals = 257 + take(5);
  const ofDistances = 1 + take(5);
  const ofLengths = 4 + take(4);
  for (let at = 0; at < 19; at++) store<u8>(lengths + load<u8>(orderOfLengths + at), at < ofLengths ? take(3) : 0);
  if (ofLiterals > 286 || ofDistances > 30 || !codeLengths.build(lengths, 19, lengthBits)) return false;
  let count = 0;
  while (count < ofLiterals + ofDistances) {
    const entry = codeLengths.shortEntryFor(bitsAt(position), lengthBits);
    const symbol = entry >> 16;
    position += entry & 63;
    if (symbol < 16) store<u8>(lengths + count++, symbol);
    else if (symbol === 16 && count === 0) return false;
    else {
      const length = i8x16.splat(symbol === 16 ? load<i8>(lengths + count - 1) : 0);
      const repeats = symbol === 18 ? 11 + take(7) : 3 + take(symbol - 14);
      for (let at = 0; at < repeats; at += 16) v128.store(lengths + count + at, length);
      count += repeats;
    }
  }
  return count === ofLiterals + ofDistances && position <= inputEnd && buildCodes(ofLiterals, ofDistances);
}

function buildCodes(ofLiterals: i32, ofDistances: i32): bool {
  return (
    literals.build(lengths, ofLiterals, literalBits) && distances.build(lengths + ofLiterals, ofDistances, distanceBits)
  );
}

function readBlock(): bool {
  const lastByte = (inputEnd >> 3) + 8;
  let to = written;
  let from = position >> 3;
  // Each turn fills the bits up to 56 or more, which is enough for a whole copy, and finds the next entry early.
  let bits = <u64>load<u8>(from++) >> (position & 7);
  let bitCount = 8 - <i32>(position & 7);
  bits |= load<u64>(from) << bitCount;
  let entry = literals.shortEntryFor(bits, literalBits);
  while (from <= lastByte && to <= outputEnd) {
    bits |= load<u64>(from) << bitCount;
    from += (63 - bitCount) >> 3;
    bitCount |= 56;
    if (entry & Entry.literal) {
      store<u8>(to++, entry >> 16);
      bits >>= entry;
      bitCount -= entry & 63;
      entry = literals.shortEntryFor(bits, literalBits);
    } else if (entry & Entry.copy) {
      const count = valueIn(entry, bits);
      bits >>= entry;
      let far = distances.shortEntryFor(bits, distanceBits);
      if (far === 0) far = distances.longEntryFor(<i32>bits);
      const distance = valueIn(far, bits);
      bits >>= far;
      bitCount -= (entry & 63) + (far & 63);
      entry = literals.shortEntryFor(bits, literalBits);
      if (!(far & Entry.copy) || distance > to - outputStart) return false;
      copyBack(to, distance, count);
      to += count;
    } else if (entry === 0) entry = literals.longEntryFor(<i32>bits);
    else {
      position = 8 * from - bitCount + (entry & 63);
      written = to;
      return (entry & Entry.end) !== 0;
    }
  }
  return false;
}

/** The entry's base, and the extra bits behind its code. */
function valueIn(entry: i32, bits: u64): usize {
  return <usize>(entry >> 16) + <usize>((bits & (((<u64>1) << (entry & 63)) - 1)) >> ((entry >> 8) & 15));
}

/** Where the two overlap, only the first `distance` bytes of each step are right, and the next step mends the rest. */
function copyBack(to: usize, distance: usize, count: usize): void {
  const step = min<usize>(distance, 16);
  v128.store(to, v128.load(to - distance));
  v128.store(to + step, v128.load(to + step - distance));
  for (let at = step + step; at < count; at += step) v128.store(to + at, v128.load(to + at - distance));
}
