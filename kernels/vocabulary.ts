// The loop of services/url-router/vocabulary.ts: it puts a text's words, three-word phrases and passages into a one-hash
// Bloom filter, and counts those that are new.
import { Tally, Wording } from "../services/url-router/vocabulary-terms";

/** The caller copies a host's filter here, and the text. A character may take four bytes. */
export const filter = memory.data((1 << Wording.filterBitsMax) / 8, 4);
export const text = memory.data(4 * Wording.textCharsMax + 4, 4);
export const tallies = memory.data(4 * Tally.count, 4);

const phraseSeed = 0x2545f491;
let shift = 0;

function mix(hash: i32, value: i32): i32 {
  return (hash ^ value) * 0x01000193;
}

function count(tally: Tally, amount: i32): i32 {
  const total = load<i32>(tallies + 4 * tally) + amount;
  store<i32>(tallies + 4 * tally, total);
  return total;
}

/** Returns 1 if it is new. */
function add(hash: i32): i32 {
  const index = ((hash ^ (hash >>> 15)) * <i32>0x9e3779b1) >>> shift;
  const byte = <i32>load<u8>(filter + (index >>> 3));
  const isNew = ~(byte >> (index & 7)) & 1;
  store<u8>(filter + (index >>> 3), byte | (1 << (index & 7)));
  count(Tally.setBits, isNew);
  return isNew;
}

/** Phrases leave out numbers and end with their line, so neither another date nor another order of items is new. */
export function read(bytes: i32, filterBits: i32): void {
  shift = 32 - filterBits;
  let word = 0;
  let last = 0;
  let lastButOne = 0;
  let passage = 0;
  let passageWords = 0;
  let hasDigit = false;
  for (let at = 0, chars = 0; at <= bytes && chars <= Wording.textCharsMax; chars++) {
    let code = at < bytes && chars < Wording.textCharsMax ? <i32>load<u8>(text + at) : 10;
    at++;
    if (code >= 0xc0) {
      const trailBytes = code < 0xe0 ? 1 : code < 0xf0 ? 2 : 3;
      code &= 0x3f >> trailBytes;
      for (const end = at + trailBytes; at < end; at++) code = (code << 6) | (<i32>load<u8>(text + at) & 0x3f);
    }
    const isDigit = <u32>(code - 48) < 10;
    if (<u32>((code | 32) - 97) < 26 || isDigit || code > 0xbf) {
      word = mix(word === 0 ? <i32>0x811c9dc5 : word, code | 32);
      hasDigit = hasDigit || isDigit;
      // In scripts without spaces, each character is a word.
      if (code < 0xe00) continue;
    }
    if (word !== 0) count(hasDigit ? Tally.newNumbers : Tally.newWords, add(word));
    if (word !== 0 && !hasDigit) {
      const phrases = count(Tally.phrases, 1);
      const newPhrases = count(
        Tally.newPhrases,
        last === 0 ? 0 : add(mix(mix(mix(phraseSeed, lastButOne), last), word)),
      );
      lastButOne = last;
      last = word;
      passage = mix(passageWords === 0 ? phraseSeed : passage ^ (passage >>> 15), word);
      passageWords = (passageWords + 1) % Wording.passageWords;
      if (passageWords === 0) count(Tally.newPassages, add(passage));
      if (newPhrases > Wording.plainlyFreshPhrases && 2 * newPhrases > phrases) return;
    }
    if (code === 10 || code === 9) last = lastButOne = passageWords = 0;
    word = 0;
    hasDigit = false;
  }
}
