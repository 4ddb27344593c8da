// What is compared of a view: its words and phrases, the other sites that it links to, and the paths within its own.
import type { ViewReading } from "../../schemas/cloaking.js";
import { domainOf } from "../../web/scope.js";
import { hostOf, pathOf } from "../../web/url.js";

export const kinds = ["terms", "sites", "paths"] as const;
export type Kind = (typeof kinds)[number];
export type Features = Record<Kind, Set<string>>;

const unspaced = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
/** The segmenter is slow on long strings, so it gets a piece at a time. */
const piece = new RegExp(String.raw`([${unspaced}]{1,200})|(?:(?![${unspaced}])[\p{L}\p{N}\p{M}])+`, "gu");
const segmenter = new Intl.Segmenter("en", { granularity: "word" });

/** Whatever has a digit is left out, as counters, dates and tokens have. */
export function wordsOf(line: string): string[] {
  const words: string[] = [];
  const plain = line.toLowerCase().replace(/[\u00ad\u200b]/g, "");
  for (const [word, run] of plain.matchAll(piece)) {
    if (run) for (const { segment } of segmenter.segment(run)) words.push(segment);
    else if (!/\p{N}/u.test(word)) words.push(word);
  }
  return words;
}

/** Words, and phrases of three. */
export function termsOf(line: string): string[] {
  const words = wordsOf(line);
  return words.concat(words.slice(2).map((word, at) => `${words[at]} ${words[at + 1]} ${word}`));
}

export const siteOf = (url: string) => domainOf(hostOf(url));
/** A site's mobile and desktop hosts have the same paths. */
export const placeOf = (url: string) => pathOf(url).replace(/[?;#].*/, "");

export function featuresOf(lines: readonly string[], links: readonly string[], { target }: ViewReading): Features {
  const features: Features = { terms: new Set(lines.flatMap(termsOf)), sites: new Set(), paths: new Set() };
  const own = siteOf(target.url);
  for (const link of links) {
    const site = siteOf(link);
    if (site === own) features.paths.add(placeOf(link));
    else features.sites.add(site);
  }
  return features;
}

/** Keeps in `own` what the other has too, or else what it lacks. */
export function retain(own: Features, other: Features, isShared: boolean): void {
  for (const kind of kinds) for (const one of own[kind]) if (other[kind].has(one) !== isShared) own[kind].delete(one);
}

/** The trades that cloak most. A difference that has their words counts sooner, and has no excuse. */
const spamWord = new RegExp(
  [
    "^(?:viagra|cialis|levitra|kamagra|sildenafil|tadalafil|tramadol|xanax|pills|pharmacy|prescription|cheap|payday|loans",
    "casinos?|jackpots?|slots|spins|poker|roulette|betting|gambling|bonus|togel|gacor|judi|bahis|apuestas|cassino",
    "porno?|xxx|escorts?|hookup|replicas?|rolex|forex",
    "казино|ставки|слоты|займы?|порно|виагра|赌场|博彩|彩票|百家乐|娱乐城|色情|カジノ|激安|コピー|카지노|바카라|토토|บาคาร่า|คาสิโน|สล็อต)$",
  ].join("|"),
);
const spamWordsMin = { count: 2, share: 0.03 };

/** Whether these terms read like spam. An article that only mentions a casino does not. */
export function isPitch(terms: Iterable<string>): boolean {
  const words = new Set([...terms].filter((term) => !term.includes(" ")));
  const count = [...words].filter((word) => spamWord.test(word)).length;
  return count >= Math.max(spamWordsMin.count, spamWordsMin.share * words.size);
}

export const namesSpam = (address: string) => wordsOf(address).some((word) => spamWord.test(word));
