// The loop of web/fingerprint.ts: it hashes each run of four words into a bin, which keeps its smallest hash.
import { MinHash, WordCode } from "../web/fingerprint-terms";

declare function codeOf(codePoint: i32): i32;

/** By UTF-16 code unit. 0 until `codeOf` has been asked, and always for a surrogate. */
const wordCodes = memory.data(4 << 16, 4);
/** The caller writes the text here, a stretch at a time. */
export const stretch = memory.data(2 * MinHash.stretchChars, 2);
const wordHashes = memory.data(4 * (MinHash.stretchChars + 2), 4);
export const minima = memory.data(4 * MinHash.binCount, 4);

let wordCount = 0;
let unendedWord = 0;
let lastButTwo = 0;
let lastButOne = 0;
let last = 0;
let smallest = 0;
let smallestAgain = 0;

export function begin(): void {
  for (let bin = 0; bin < MinHash.binCount; bin++) store<i32>(minima + 4 * bin, MinHash.empty);
  wordCount = unendedWord = lastButTwo = lastButOne = last = smallestAgain = 0;
  smallest = MinHash.empty;
}

/** A stretch must not end within a surrogate pair. */
export function readStretch(chars: i32): void {
  const end = stretch + 2 * chars;
  let word = unendedWord;
  let to = wordHashes;
  for (let at = stretch; at < end; at += 2) {
    let code = load<i32>(wordCodes + 4 * <usize>load<u16>(at));
    if (code === 0) {
      const unit = <i32>load<u16>(at);
      const next = at + 2 < end ? <i32>load<u16>(at, 2) : 0;
      const isPair = (unit & 0xfc00) === 0xd800 && (next & 0xfc00) === 0xdc00;
      if (isPair) at += 2;
      code = codeOf(isPair ? ((unit - 0xd7c0) << 10) | (next & 0x3ff) : unit);
      if ((unit & 0xf800) !== 0xd800) store<i32>(wordCodes + 4 * unit, code);
    }
    if (code === WordCode.ignored) continue;
    // With masks, since a branch would be mispredicted at the end of every word.
    const inWord = (WordCode.separator - code) >> 31;
    store<i32>(to, word);
    to += (<i32>(word !== 0) & ~inWord) << 2;
    word = ((word ^ code) * 0x01000193 + 1) & inWord;
    if (code >= WordCode.endsWord) {
      store<i32>(to, word);
      to += 4;
      word = 0;
    }
  }
  unendedWord = word;
  addWords(to);
}

/** Returns the number of words. */
export function finish(): i32 {
  store<i32>(wordHashes, unendedWord);
  if (unendedWord !== 0) addWords(wordHashes + 4);
  return wordCount;
}

/** A second hash of the smallest run. The first has many leading zeros, so unrelated texts would share it. */
export function secondHash(): i32 {
  return smallestAgain;
}

function addWords(end: usize): void {
  for (let at = wordHashes; at < end; at += 4) {
    const word = load<i32>(at);
    if (++wordCount >= 4) {
      const hash = mix(word + last * <i32>0x9e3779b1 + lastButOne * 0x7feb352d + lastButTwo * <i32>0x846ca68b) >>> 1;
      const bin = minima + 4 * (hash & (MinHash.binCount - 1));
      store<i32>(bin, min(load<i32>(bin), hash));
      if (hash < smallest) {
        smallest = hash;
        smallestAgain = mix(mix(mix(mix(lastButTwo) ^ lastButOne) ^ last) ^ word);
      }
    }
    lastButTwo = lastButOne;
    lastButOne = last;
    last = mix(word);
  }
}

/** MurmurHash3's last step. */
export function mix(value: i32): i32 {
  const once = (value ^ (value >>> 16)) * <i32>0x85ebca6b;
  const twice = (once ^ (once >>> 13)) * <i32>0xc2b2ae35;
  return twice ^ (twice >>> 16);
}
