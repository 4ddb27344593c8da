// Counts words where they stand in the source, by their hashes. In scripts without spaces, each two neighbouring
// characters are a word.
import { WordCount } from "../../services/parser/html/vocabulary";
import { Code, codeAt, isIdeograph, isLetter } from "./source";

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

  add(hash: i32): i32 {
    // A slot is the round and the hash, and then the count.
    const slot = changetype<usize>(this) + 8 + 12 * slotOf(hash);
    const key = ((<u64>this.round) << 32) | <u32>hash;
    const count = 1 + select<i32>(load<i32>(slot, 8), 0, load<u64>(slot) === key);
    store<u64>(slot, key);
    store<i32>(slot, count, 8);
    this.top = max(this.top, count);
    return count;
  }
}

const singles = changetype<Tally>(memory.data(8 + (12 << slotBits), 8));
const pairs = changetype<Tally>(memory.data(8 + (12 << slotBits), 8));
const functionHashes = memory.data(4 << slotBits, 4);
/** More than any stretch has whose pairs are judged. */
const pairsMax = 4096;
/** Of each two keywords in a row. Few texts repeat enough for these to be tallied. */
const pairHashes = memory.data(4 * pairsMax, 4);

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
  for (let pair = 0; pair < pairCount; pair++) pairs.add(load<i32>(pairHashes + 4 * pair));
  return pairs.top;
}

/** Returns how many words there have been since the counts were cleared. */
export function countWords(start: i32, end: i32): i32 {
  let ideograph = 0;
  for (let at = start; at < end; at++) {
    const wordStart = at;
    let hash = 0;
    for (; at < end && isWordPart(codeAt(at)); at++) hash = step(hash, codeAt(at));
    if (at > wordStart) add(hash, at - wordStart);
    const code = at < end ? codeAt(at) : Code.space;
    if (code === Code.space) continue;
    if (code === 46 || code === 0x3002 || code === Code.query || code === Code.bang) sentenceEnds++;
    // The name of a character reference is no word.
    else if (code === Code.ampersand) while (at + 1 < end && isNamePart(codeAt(at + 1))) at++;
    const isIdeographic = isIdeograph(code);
    if (isIdeographic && ideograph !== 0) add((ideograph << 16) | code, 3);
    ideograph = isIdeographic ? code : 0;
  }
  return words;
}

function add(hash: i32, length: i32): void {
  words++;
  if (length < 3 || load<i32>(functionHashes + 4 * slotOf(hash)) === hash) {
    previous = 0;
    return;
  }
  keywords++;
  repeats += <i32>(singles.add(hash) > 2);
  if (previous !== 0 && pairCount < pairsMax) store<i32>(pairHashes + 4 * pairCount++, previous * 0x01000193 + hash);
  previous = hash;
}

function isWordPart(code: i32): bool {
  return isLetter(code) || (code >= 0xc0 && code < 0x2000);
}

function isNamePart(code: i32): bool {
  return code === 35 || (code >= 48 && code <= 57) || isLetter(code);
}
