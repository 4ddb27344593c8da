// Counts the words of a page's prose in stretches, so that a stuffed footer is not diluted by an honest article.
import { Context, ElementColumn, Gap, RunColumn, WordCount } from "../../services/parser/html/vocabulary";
import { Place } from "../../services/parser/labels/vocabulary";
import { cell, ofElement, ofRun, runCount } from "./tables";
import { clearCounts, countWords, wordCount } from "./word-counts";

/** The caller may read the counts. */
declare function judgeStretch(): void;

const stretchWords = 100;
const pieceChars = 1000;
/** Shorter lines are rows and labels, which repeat for honest reasons. */
const lineCharsMin = 50;

/** Takes what `findPlaces` and `measurePlaces` have filled. */
export function readStretches(places: usize, charsBefore: usize): void {
  clearCounts();
  for (let first = 0, next = 1; first < runCount; first = next++) {
    while (next < runCount && ofRun(next, RunColumn.gap) < Gap.cell) next++;
    const lineChars = cell(charsBefore, next) - cell(charsBefore, first);
    if (lineChars < (ofRun(first, RunColumn.gap) === Gap.cell ? 3 : 1) * lineCharsMin) continue;
    let linkChars = 0;
    for (let run = first; run < next; run++) {
      const chars = cell(charsBefore, run + 1) - cell(charsBefore, run);
      linkChars += select(chars, 0, load<u8>(places + ofRun(run, RunColumn.element)) & Place.link);
    }
    // So do the notes beside the links of an index.
    if (linkChars > lineChars / 6) continue;
    if (lineChars > 6 * lineCharsMin && wordCount(WordCount.words) >= stretchWords / 2) endStretch();
    for (let run = first; run < next; run++) readRun(run, places);
  }
  endStretch();
}

function readRun(run: i32, places: usize): void {
  const element = ofRun(run, RunColumn.element);
  if (ofElement(element, ElementColumn.context) & Context.unseen) return;
  if (load<u8>(places + element) & (Place.link | Place.code | Place.control)) return;
  const end = ofRun(run, RunColumn.end);
  for (let start = ofRun(run, RunColumn.start); start < end; start += pieceChars) {
    if (countWords(start, min(start + pieceChars, end)) >= stretchWords) endStretch();
  }
}

function endStretch(): void {
  judgeStretch();
  clearCounts();
}
