import type { PageModel } from "../../html/model.js";
import { type PageKernel, pageKernel } from "../../html/page-kernel.js";
import { Room } from "../../html/room.js";
import type { WordCount } from "../../html/vocabulary.js";
import type { Outline } from "../outline.js";
import { functionWords } from "./function-words.js";

function learnFunctionWords(kernel: PageKernel): void {
  const start = kernel.placeOf(kernel.roomAt);
  for (const word of functionWords) kernel.exports.defineFunctionWord(start, start + kernel.put(word, kernel.roomAt));
}

/** The repetition in a stretch of text. The counts are the kernel's, so making a new one ends the last. */
export class WordCounts {
  readonly #kernel: PageKernel;

  constructor(kernel = pageKernel()) {
    this.#kernel = kernel.learn(learnFunctionWords);
    kernel.exports.clearCounts();
  }

  of(which: WordCount): number {
    return this.#kernel.exports.wordCount(which);
  }

  read(text: string): this {
    const kernel = this.#kernel;
    const start = kernel.placeOf(kernel.roomAt);
    kernel.exports.countWords(start, start + kernel.put(text, kernel.roomAt));
    return this;
  }
}

/** Shows `judge` the counts of each stretch of a page's prose, which has about a hundred words. */
export function readStretches(
  model: PageModel,
  { places, charsBefore }: Outline,
  judge: (counts: WordCounts) => void,
): void {
  const { kernel } = model.image;
  const counts = new WordCounts(kernel);
  const room = new Room(model);
  kernel.onStretch = () => judge(counts);
  kernel.exports.readStretches(room.give(places), room.give(charsBefore));
  kernel.onStretch = null;
}
