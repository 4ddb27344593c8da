import type { PageModel } from "../../html/model.js";
import { WordCount } from "../../html/vocabulary.js";
import type { Outline } from "../outline.js";
import { type Sign, sign } from "./sign.js";
import { readStretches, type WordCounts } from "./words.js";

export function stuffingSigns(model: PageModel, outline: Outline): Sign[] {
  let [stretches, stuffed, weight] = [0, 0, 0];
  readStretches(model, outline, (counts) => {
    const found = stuffingOf(counts);
    stretches++;
    if (found > 0) stuffed++;
    weight = Math.max(weight, found);
  });
  // A reference manual must call a thing by its name every time.
  if (outline.hasCode && weight < 0.7) return [];
  // In a long text, a stretch or two may be a refrain or a run of like definitions.
  const isRare = stuffed < stretches / (weight >= 0.7 ? 12 : 3);
  return sign("keyword-stuffing", isRare ? (weight >= 0.7 ? 0.3 : 0) : weight);
}

/** How surely the words were written for a search engine, from 0 to 1. */
export function stuffingOf(counts: WordCounts): number {
  const words = counts.of(WordCount.words);
  if (words < 24) return 0;
  const top = counts.of(WordCount.topSingle);
  const repeats = counts.of(WordCount.repeats);
  const isBareList = counts.of(WordCount.keywords) > 0.8 * words && counts.of(WordCount.sentenceEnds) < words / 30;
  if (isBareList && top >= 6 && (top > 0.14 * words || repeats > 0.45 * words)) return 0.8;
  if (top >= 10 && top > 0.25 * words) return 0.7;
  const topPair = repeats > 0.18 * words ? counts.of(WordCount.topPair) : 0;
  return topPair >= 6 && topPair > 0.075 * words ? 0.55 : 0;
}
