import type { PageModel } from "../../html/model.js";
import { pageKernel } from "../../html/page-kernel.js";
import type { WordCount } from "../../html/vocabulary.js";

/** The repetition in a stretch of text. The counts are the kernel's, so making a new one ends the last. */
export class WordCounts {
  readonly #kernel = pageKernel();

  constructor() {
    this.clear();
  }

  clear(): void {
    this.#kernel.exports.clearCounts();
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

  /** Reads a part of a page's source, and returns how many words there have been in all. */
  readPart(model: PageModel, start: number, end: number): number {
    return this.#kernel.hold(model).exports.countWords(start, end);
  }
}
