// Finds the words of the source, as hashes. In scripts without spaces, each two neighbouring characters are a word.
import { addressOf, bitsOf, bitsWithin, Code, codeAt, isIdeograph, isLetter } from "./source";

const foundMax = 1024;
/** What `findWords` has found: for each word its hash, and then its length. */
export const found = memory.data(8 * (foundMax + 2), 8);
export let foundCount = 0;
export let foundSentenceEnds = 0;
/** The last character, if it may begin a word of two. */
let openIdeograph = 0;

/** For each length up to eight, the power of 31 for each character of a word, and then the hash before them. */
const factors = memory.data(9 * 64, 16);
for (let chars = 0; chars <= 8; chars++) {
  let power = 1;
  for (let at = chars - 1; at >= 0; at--, power *= 31) store<i32>(factors + 64 * chars + 4 * at, power);
  store<i32>(factors + 64 * chars, power, 32);
}

/** Returns where it stopped, which is before the end if it found very many. Call it with `goesOn` from there. */
export function findWords(start: i32, end: i32, goesOn: bool): i32 {
  let ideograph = goesOn ? openIdeograph : 0;
  let count = 0;
  let sentenceEnds = 0;
  let at = start;
  for (; at < end && count < foundMax; at++) {
    const wordStart = at;
    let hash = 0;
    let chars = 0;
    do {
      const codes = v128.load(addressOf(at));
      chars = ctz(~(wordPartsIn(codes) & bitsWithin(end - at)));
      hash = hashOn(hash, codes, chars);
      at += chars;
    } while (chars === 8);
    note(count, hash, at - wordStart);
    count += <i32>(at > wordStart);
    if (at === end) break;
    const code = codeAt(at);
    sentenceEnds +=
      <i32>(code === 46) | <i32>(code === 0x3002) | <i32>(code === Code.query) | <i32>(code === Code.bang);
    // The name of a character reference is no word.
    if (code === Code.ampersand) while (at + 1 < end && isNamePart(codeAt(at + 1))) at++;
    if (isIdeograph(code)) {
      if (ideograph !== 0) note(count++, (ideograph << 16) | code, 3);
      ideograph = code;
    } else ideograph &= -(<i32>(code === Code.space));
    if (codeAt(at + 1) === Code.space) at += ctz(~bitsOf(v128.load(addressOf(at + 1)), Code.space));
  }
  openIdeograph = ideograph;
  foundCount = count;
  foundSentenceEnds = sentenceEnds;
  return at;
}

function note(index: i32, hash: i32, length: i32): void {
  store<i32>(found + 8 * index, hash);
  store<i32>(found + 8 * index, length, 4);
}

/** `hash * 31 + (code | 32)` for each of the first so many of eight characters. */
function hashOn(hash: i32, codes: v128, chars: i32): i32 {
  const row = factors + 64 * chars;
  const lower = v128.or(codes, i16x8.splat(32));
  const four = i32x4.add(
    i32x4.mul(i32x4.extend_low_i16x8_u(lower), v128.load(row)),
    i32x4.mul(i32x4.extend_high_i16x8_u(lower), v128.load(row, 16)),
  );
  const two = i32x4.add(four, i32x4.shuffle(four, four, 2, 3, 0, 1));
  return hash * load<i32>(row, 32) + i32x4.extract_lane(two, 0) + i32x4.extract_lane(two, 1);
}

function wordPartsIn(codes: v128): i32 {
  const isLatin = i16x8.lt_u(i16x8.sub(v128.or(codes, i16x8.splat(32)), i16x8.splat(97)), i16x8.splat(26));
  return i16x8.bitmask(v128.or(isLatin, i16x8.lt_u(i16x8.sub(codes, i16x8.splat(0xc0)), i16x8.splat(0x2000 - 0xc0))));
}

function isNamePart(code: i32): bool {
  return code === 35 || (code >= 48 && code <= 57) || isLetter(code);
}
