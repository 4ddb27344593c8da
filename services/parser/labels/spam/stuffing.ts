import type { PageModel } from "../../html/model.js";
import { Gap, WordCount } from "../../html/vocabulary.js";
import { type Outline, Place, unseen } from "../outline.js";
import { type Sign, sign } from "./sign.js";
import { WordCounts } from "./words.js";

/** Text is judged in stretches, so that a stuffed footer is not diluted by an honest article. */
const stretchWords = 100;
const pieceChars = 1000;
/** Shorter lines are rows and labels, which repeat for honest reasons. */
const lineCharsMin = 50;
const skippedPlaces = Place.link | Place.code | Place.control;

export function stuffingSigns(model: PageModel, { places, charsBefore, hasCode }: Outline): Sign[] {
  const { runs } = model;
  const counts = new WordCounts();
  let [stretches, stuffed, weight] = [0, 0, 0];
  const judge = () => {
    const found = stuffingOf(counts);
    stretches++;
    if (found > 0) stuffed++;
    weight = Math.max(weight, found);
    counts.clear();
  };
  for (let first = 0, next = 1; first < runs.length; first = next++) {
    while (next < runs.length && (runs[next]?.gap ?? 0) < Gap.cell) next++;
    const lineChars = (charsBefore[next] ?? 0) - (charsBefore[first] ?? 0);
    const isCell = runs[first]?.gap === Gap.cell;
    if (lineChars < (isCell ? 3 : 1) * lineCharsMin) continue;
    let linkChars = 0;
    for (let at = first; at < next; at++) {
      const isLink = (places[runs[at]?.element.index ?? 0] ?? 0) & Place.link;
      if (isLink) linkChars += (charsBefore[at + 1] ?? 0) - (charsBefore[at] ?? 0);
    }
    // So do the notes beside the links of an index.
    if (linkChars > lineChars / 6) continue;
    if (lineChars > 6 * lineCharsMin && counts.of(WordCount.words) >= stretchWords / 2) judge();
    for (let at = first; at < next; at++) {
      const run = runs[at];
      if (!run || run.element.context & unseen || (places[run.element.index] ?? 0) & skippedPlaces) continue;
      for (let start = run.start; start < run.end; start += pieceChars) {
        if (counts.readPart(model, start, Math.min(start + pieceChars, run.end)) >= stretchWords) judge();
      }
    }
  }
  judge();
  // A reference manual must call a thing by its name every time.
  if (hasCode && weight < 0.7) return [];
  // In a long text, a stretch or two may be a refrain or a run of like definitions.
  const isRare = stuffed < stretches / (weight >= 0.7 ? 12 : 3);
  return sign("keyword-stuffing", isRare ? (weight >= 0.7 ? 0.3 : 0) : weight);
}

/** How surely the words were written for a search engine, from 0 to 1. */
export function stuffingOf(counts: WordCounts): number {
  const words = counts.of(WordCount.words);
  if (words < 24) return 0;
  const [repeats, top] = [counts.of(WordCount.repeats), counts.of(WordCount.topSingle)];
  const isBareList = counts.of(WordCount.keywords) > 0.8 * words && counts.of(WordCount.sentenceEnds) < words / 30;
  if (isBareList && top >= 6 && (top > 0.14 * words || repeats > 0.45 * words)) return 0.8;
  if (top >= 10 && top > 0.25 * words) return 0.7;
  const topPair = repeats > 0.18 * words ? counts.of(WordCount.topPair) : 0;
  return topPair >= 6 && topPair > 0.075 * words ? 0.55 : 0;
}
