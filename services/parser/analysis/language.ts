import { LanguageModel } from "./language-model.js";

const sample = { parts: 3, partChars: 160 };
/** A lone space is not matched, since it would be replaced with itself. */
const notWords = /https?:\/\/\S+|(?! [\p{L}\p{M}'’])[^\p{L}\p{M}'’]+/gu;
/** The same for text in which no letter is past ASCII. It is far quicker to compile and to run. */
const notAsciiWords = /https?:\/\/\S+|(?! [a-zA-Z'’])[^a-zA-Z'’]+/g;
const mayBeOtherLetter = /[^\0-\xa9\u2000-\u206f]/;
/** Below this mean score the text is in none of the known languages, or is no prose. */
const scoreMin = 30;
const ngramsOfSureVerdict = 25;
/** The model knows the first of each pair for both. */
const kin: Record<string, string[]> = { no: ["nb", "nn"], ms: ["id"], hr: ["bs", "sr"], tl: ["fil"] };
const renamed: Record<string, string> = { iw: "he", in: "id", ji: "yi" };

let model: LanguageModel | undefined;

/**
 * The ISO 639 code of a text's language, or null. What its author `declared` decides when the text is too short, is in a
 * language that the model lacks, or fits that language almost as well as any: `languageOf("Bonjour", "fr-CA")` is "fr".
 */
export function languageOf(text: string, declared: string | null = null): string | null {
  const claim = primaryTag(declared);
  const part = sampleOf(text);
  const words = part
    .replace(mayBeOtherLetter.test(part) ? notWords : notAsciiWords, " ")
    .trim()
    .toLowerCase()
    .replaceAll("’", "'");
  if (words.length < 4 || (claim !== null && words.length < 12)) return claim;
  model ??= new LanguageModel();
  const { scores, count } = model.scores(words);
  const top = Math.max(...scores);
  const best = model.codes[scores.indexOf(top)] as string;
  const isDense = best === "zh" || best === "ja";
  if (top < (isDense ? scoreMin / 3 : scoreMin) || (count < 4 && !isDense)) return claim;
  if (claim === null) return best === "ms" && isIndonesian(words) ? "id" : best;
  if (kin[best]?.includes(claim)) return claim;
  const scoreOfClaim = scores[model.codes.indexOf(claim)];
  // A language that the model lacks scores poorly as whichever is nearest.
  if (scoreOfClaim === undefined) return best === "en" && top > scoreMin * 2.2 ? best : claim;
  if (scoreOfClaim >= top * (count < ngramsOfSureVerdict ? 0.5 : 0.85)) return claim;
  return best === "ms" && isIndonesian(words) ? "id" : best;
}

/** The model has Malay alone, but far more of the web is in Indonesian. These words are Malay's own. */
function isIndonesian(words: string): boolean {
  return !/\b(?:kerana|iaitu|bahawa|sahaja|kerajaan|mahu|syarikat|berkenaan)\b/.test(words);
}

/** Parts from all along the text, so that a quotation or a listing does not decide. */
function sampleOf(text: string): string {
  const { parts, partChars } = sample;
  if (text.length <= parts * partChars) return text;
  const step = Math.floor(text.length / parts);
  let joined = text.slice(0, partChars);
  for (let part = 1; part < parts; part++) joined += ` ${text.slice(part * step, part * step + partChars)}`;
  return joined;
}

function primaryTag(declared: string | null): string | null {
  const tag = /^\s*([a-z]{2,3})(?:$|[-_,;\s])/i.exec(declared ?? "")?.[1]?.toLowerCase();
  return tag === undefined || ["und", "zxx", "mul"].includes(tag) ? null : (renamed[tag] ?? tag);
}
