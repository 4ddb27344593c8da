// The page as UTF-16, at the start of the free memory. Scans take up to 32 characters at a step and may read past its
// end. A kernel must allocate nothing, since the heap would begin at the same place.

export const source: usize = (__heap_base + 15) & ~15;
export let length = 0;

export enum Code {
  tab = 9,
  lineFeed = 10,
  carriageReturn = 13,
  space = 32,
  bang = 33,
  quote = 34,
  numberSign = 35,
  ampersand = 38,
  apostrophe = 39,
  dash = 45,
  slash = 47,
  semicolon = 59,
  less = 60,
  equals = 61,
  greater = 62,
  query = 63,
}

/** Puts a `>` behind the source, at which any scan for the end of a tag stops. */
export function setSourceLength(chars: i32): void {
  length = chars;
  store<u16>(addressOf(chars), Code.greater);
}

export function addressOf(at: i32): usize {
  return source + ((<usize>at) << 1);
}

export function codeAt(at: i32): i32 {
  return load<u16>(addressOf(at));
}

/** A bit for each of the eight characters that is this one. */
export function bitsOf(codes: v128, code: i32): i32 {
  return i16x8.bitmask(i16x8.eq(codes, i16x8.splat(<i16>code)));
}

/** A bit for each lane of two comparisons. */
export function sixteenBits(first: v128, second: v128): i32 {
  return i8x16.bitmask(i8x16.narrow_i16x8_s(first, second));
}

/** A bit for each of eight characters that lies before the end, when so many are left. */
export function bitsWithin(charsLeft: i32): i32 {
  return (1 << min(charsLeft, 8)) - 1;
}

/** Where the next of these two characters is, or else the source's end. */
export function findEither(one: i32, other: i32, from: i32): i32 {
  for (let at = from; at < length; at += 8) {
    const codes = v128.load(addressOf(at));
    const bits = bitsOf(codes, one) | bitsOf(codes, other);
    if (bits !== 0) return min(at + ctz(bits), length);
  }
  return length;
}

export function find(code: i32, from: i32): i32 {
  return findBefore(code, from, length);
}

/** Where the next such character is, or else `end`. */
export function findBefore(code: i32, from: i32, end: i32): i32 {
  const wanted = i16x8.splat(<i16>code);
  // Most searches then end in their first step, which the processor foresees.
  for (let at = from; at < end; at += 32) {
    const address = addressOf(at);
    const low = sixteenBits(i16x8.eq(v128.load(address), wanted), i16x8.eq(v128.load(address, 16), wanted));
    const high = sixteenBits(i16x8.eq(v128.load(address, 32), wanted), i16x8.eq(v128.load(address, 48), wanted));
    const bits = low | (high << 16);
    if (bits !== 0) return min(at + ctz(bits), end);
  }
  return end;
}

export function hasAt(at: i32, text: string): bool {
  if (at + text.length > length) return false;
  for (let index = 0; index < text.length; index++) if (codeAt(at + index) !== text.charCodeAt(index)) return false;
  return true;
}

/** The name is of lower-case letters, and the source may have them in either case. */
export function hasNameAt(at: i32, name: string): bool {
  if (at + name.length > length) return false;
  for (let index = 0; index < name.length; index++)
    if ((codeAt(at + index) | 32) !== name.charCodeAt(index)) return false;
  return true;
}

/** As HTML has it. */
export function isSpace(code: i32): bool {
  return (<i32>(code <= Code.space) & <i32>(<u64>0x100003600 >> code)) !== 0;
}

export function isLetter(code: i32): bool {
  return <u32>((code | 32) - 97) < 26;
}

export function endsName(code: i32): bool {
  return code <= Code.greater && (code === Code.greater || code === Code.slash || isSpace(code));
}

/** The first eight characters of a name, in lower case, a byte each. One past Latin-1 becomes 255. */
export function keyOf(address: usize, chars: i32): u64 {
  const codes = i16x8.min_u(v128.load(address), i16x8.splat(255));
  const isCapital = i16x8.lt_u(i16x8.sub(codes, i16x8.splat(65)), i16x8.splat(26));
  const lower = v128.or(codes, v128.and(isCapital, i16x8.splat(32)));
  return <u64>i64x2.extract_lane(i8x16.narrow_i16x8_u(lower, lower), 0) & (~(<u64>0) >> (64 - 8 * min(chars, 8)));
}

export function isIdeograph(code: i32): bool {
  return code >= 0x3040 && code <= 0xd7af;
}
