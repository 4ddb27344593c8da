// Counts words where they stand in the source, by their hashes. In scripts without spaces, each two neighbouring
// characters are a word.
import { WordCount } from "../../services/parser/html/vocabulary";
import { addressOf, bitsOf, bitsWithin, Code, codeAt, isIdeograph, isLetter } from "./source";

const slotBits = 13;

function slotOf(hash: i32): usize {
  return <usize>((hash * <i32>0x9e3779b1) >>> (32 - slotBits));
}

function step(hash: i32, code: i32): i32 {
  return hash * 31 + (code | 32);
}

/** Counts of hashes in a fixed table. Two that share a slot displace each other, which can only lower a count. */
@unmanaged
class Tally {
  round: i32;
  top: i32;

  clear(): void {
    this.round++;
    this.top = 0;
  }

  /** Returns the hash's count. With a weight of 0 it changes nothing and returns 0, and that takes no branch. */
  add(hash: i32, weight: i32): i32 {
    // A slot is the round and the hash, and then the count. One more takes what has no weight.
    const slot = changetype<usize>(this) + 8 + 12 * select<usize>(slotOf(hash), 1 << slotBits, weight);
    const key = ((<u64>this.round) << 32) | <u32>hash;
    const count = (1 + select<i32>(load<i32>(slot, 8), 0, load<u64>(slot) === key)) & -weight;
    store<u64>(slot, key);
    store<i32>(slot, count, 8);
    this.top = max(this.top, count);
    return count;
  }
}

const singles = changetype<Tally>(memory.data(20 + (12 << slotBits), 8));
const pairs = changetype<Tally>(memory.data(20 + (12 << slotBits), 8));
const functionHashes = memory.data(4 << slotBits, 4);
/** More than any stretch has whose pairs are judged. */
const pairsMax = 4096;
/** Of each two keywords in a row. Few texts repeat enough for these to be tallied. */
const pairHashes = memory.data(4 * (pairsMax + 1), 4);
/** For each length up to eight, the power of 31 that `step` gives each character, and then the hash before them. */
const factors = memory.data(9 * 64, 16);
for (let chars = 0; chars <= 8; chars++) {
  let power = 1;
  for (let at = chars - 1; at >= 0; at--, power *= 31) store<i32>(factors + 64 * chars + 4 * at, power);
  store<i32>(factors + 64 * chars, power, 32);
}

let words = 0;
let keywords = 0;
let repeats = 0;
let sentenceEnds = 0;
let pairCount = 0;
let previous = 0;

export function defineFunctionWord(start: i32, end: i32): void {
  let hash = 0;
  for (let at = start; at < end; at++) hash = step(hash, codeAt(at));
  store<i32>(functionHashes + 4 * slotOf(hash), hash);
}

export function clearCounts(): void {
  words = keywords = repeats = sentenceEnds = pairCount = previous = 0;
  singles.clear();
}

export function wordCount(which: WordCount): i32 {
  if (which === WordCount.words) return words;
  if (which === WordCount.keywords) return keywords;
  if (which === WordCount.repeats) return repeats;
  if (which === WordCount.sentenceEnds) return sentenceEnds;
  if (which === WordCount.topSingle) return singles.top;
  pairs.clear();
  for (let pair = 0; pair < pairCount; pair++) pairs.add(load<i32>(pairHashes + 4 * pair), 1);
  return pairs.top;
}

/** Returns how many words there have been since the counts were cleared. It avoids branches, which words would foil. */
export function countWords(start: i32, end: i32): i32 {
  let ideograph = 0;
  for (let at = start; at < end; at++) {
    const wordStart = at;
    let hash = 0;
    let chars = 0;
    do {
      const codes = v128.load(addressOf(at));
      chars = ctz(~(wordPartsIn(codes) & bitsWithin(end - at)));
      hash = steps(hash, codes, chars);
      at += chars;
    } while (chars === 8);
    add(hash, at - wordStart);
    const code = select<i32>(codeAt(at), Code.space, at < end);
    sentenceEnds +=
      <i32>(code === 46) | <i32>(code === 0x3002) | <i32>(code === Code.query) | <i32>(code === Code.bang);
    // The name of a character reference is no word.
    if (code === Code.ampersand) while (at + 1 < end && isNamePart(codeAt(at + 1))) at++;
    if (isIdeograph(code)) {
      if (ideograph !== 0) add((ideograph << 16) | code, 3);
      ideograph = code;
    } else ideograph = select(ideograph, 0, code === Code.space);
    if (codeAt(at + 1) === Code.space) at += ctz(~bitsOf(v128.load(addressOf(at + 1)), Code.space));
  }
  return words;
}

/** `step` for the first so many of eight characters. */
function steps(hash: i32, codes: v128, chars: i32): i32 {
  const row = factors + 64 * chars;
  const lower = v128.or(codes, i16x8.splat(32));
  const four = i32x4.add(
    i32x4.mul(i32x4.extend_low_i16x8_u(lower), v128.load(row)),
    i32x4.mul(i32x4.extend_high_i16x8_u(lower), v128.load(row, 16)),
  );
  const two = i32x4.add(four, i32x4.shuffle(four, four, 2, 3, 0, 1));
  return hash * load<i32>(row, 32) + i32x4.extract_lane(two, 0) + i32x4.extract_lane(two, 1);
}

/** With a length of 0 there is no word, and nothing changes. */
function add(hash: i32, length: i32): void {
  const isKeyword = <i32>(length >= 3) & <i32>(load<i32>(functionHashes + 4 * slotOf(hash)) !== hash);
  words += <i32>(length > 0);
  keywords += isKeyword;
  repeats += <i32>(singles.add(hash, isKeyword) > 2);
  store<i32>(pairHashes + 4 * pairCount, previous * 0x01000193 + hash);
  pairCount += isKeyword & <i32>(previous !== 0) & <i32>(pairCount < pairsMax);
  previous = select(hash & -isKeyword, previous, length > 0);
}

function wordPartsIn(codes: v128): i32 {
  const isLatin = i16x8.lt_u(i16x8.sub(v128.or(codes, i16x8.splat(32)), i16x8.splat(97)), i16x8.splat(26));
  return i16x8.bitmask(v128.or(isLatin, i16x8.lt_u(i16x8.sub(codes, i16x8.splat(0xc0)), i16x8.splat(0x2000 - 0xc0))));
}

function isNamePart(code: i32): bool {
  return code === 35 || (code >= 48 && code <= 57) || isLetter(code);
}
