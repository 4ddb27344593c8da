// Counts the words of a stretch of text, by their hashes.
import { WordCount } from "../../services/parser/html/vocabulary";
import { cell, setCell } from "./tables";
import { findWords, found, foundCount, foundSentenceEnds } from "./words";

const slotBits = 13;

function slotOf(hash: i32): i32 {
  return (hash * <i32>0x9e3779b1) >>> (32 - slotBits);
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

  /** Returns how many of the hashes had come twice before. */
  add(hashes: usize, hashCount: i32): i32 {
    const round = (<u64>this.round) << 32;
    let top = this.top;
    let repeated = 0;
    for (let at = 0; at < hashCount; at++) {
      // A slot is the round and the hash, and then the count.
      const slot = changetype<usize>(this) + 8 + 12 * slotOf(cell(hashes, at));
      const key = round | <u64>load<u32>(hashes + 4 * at);
      const count = 1 + (load<i32>(slot, 8) & -(<i32>(load<u64>(slot) === key)));
      store<u64>(slot, key);
      store<i32>(slot, count, 8);
      top = max(top, count);
      repeated += <i32>(count > 2);
    }
    this.top = top;
    return repeated;
  }
}

const singles = changetype<Tally>(memory.data(8 + (12 << slotBits), 8));
const pairs = changetype<Tally>(memory.data(8 + (12 << slotBits), 8));
const functionHashes = memory.data(4 << slotBits, 4);
/** More than any stretch has whose pairs are judged. */
const pairsMax = 4096;
/** Of each two keywords in a row. Few texts repeat enough for these to be tallied. */
const pairHashes = memory.data(4 * (pairsMax + 1), 4);

let words = 0;
let keywords = 0;
let repeats = 0;
let sentenceEnds = 0;
let pairCount = 0;
let previous = 0;

export function defineFunctionWord(start: i32, end: i32): void {
  findWords(start, end, false);
  setCell(functionHashes, slotOf(cell(found, 0)), cell(found, 0));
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
  pairs.add(pairHashes, pairCount);
  return pairs.top;
}

/** Returns how many words there have been since the counts were cleared. */
export function countWords(start: i32, end: i32): i32 {
  for (let at = start; at < end; ) {
    at = findWords(at, end, at > start);
    words += foundCount;
    sentenceEnds += foundSentenceEnds;
    const kept = keepKeywords();
    keywords += kept;
    repeats += singles.add(found, kept);
  }
  return words;
}

/** Leaves the hashes of the keywords at `found`, and returns how many. Branches here would be mispredicted. */
function keepKeywords(): i32 {
  let kept = 0;
  let last = previous;
  let nextPair = pairCount;
  for (let word = 0, count = foundCount; word < count; word++) {
    const hash = cell(found, 2 * word);
    const isKeyword = <i32>(cell(found, 2 * word + 1) >= 3) & <i32>(cell(functionHashes, slotOf(hash)) !== hash);
    setCell(found, kept, hash);
    kept += isKeyword;
    setCell(pairHashes, nextPair, last * 0x01000193 + hash);
    nextPair += isKeyword & <i32>(last !== 0) & <i32>(nextPair < pairsMax);
    last = hash & -isKeyword;
  }
  previous = last;
  pairCount = nextPair;
  return kept;
}
