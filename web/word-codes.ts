// What each character counts as when texts are compared. It is asked as characters are met, so that a crawl of English
// pages never loads the Chinese dictionaries.
import { foldHan } from "./chinese.js";
import { WordCode } from "./fingerprint-terms.js";

const ideograph = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/u;
const unspacedLetter = /[\p{Script=Thai}\p{Script=Lao}\p{Script=Khmer}\p{Script=Myanmar}\p{Script=Tibetan}]/u;

const astralCodes = new Map<number, number>();
const astralCodesMax = 10_000;

/** The kernel remembers the answers, but for characters that take two code units. */
export function wordCodeOf(codePoint: number): number {
  const code = astralCodes.get(codePoint) ?? codeOf(String.fromCodePoint(codePoint));
  if (codePoint > 0xffff && astralCodes.size < astralCodesMax) astralCodes.set(codePoint, code);
  return code;
}

function codeOf(character: string): number {
  if (/[\u0300-\u036f]|[\u00ad\u2060]|\u200c|\u200d|\p{Variation_Selector}/u.test(character)) return WordCode.ignored;
  if (!/[\p{L}\p{N}\p{M}]/u.test(character)) return WordCode.separator;
  // Hangul and kana would lose more than an accent by being taken apart.
  const form = character.normalize(/[\p{Script=Hangul}\u3040-\u30ff]/u.test(character) ? "NFKC" : "NFKD");
  const plain = /\p{Script=Han}/u.test(form) ? foldHan(form) : form.toLowerCase();
  const code = plain.codePointAt(0) ?? WordCode.separator;
  // Scripts without spaces: an ideograph is a word, and in an alphabet a third of the letters end one.
  return ideograph.test(plain) || (unspacedLetter.test(plain) && code % 3 === 0) ? code | WordCode.endsWord : code;
}
