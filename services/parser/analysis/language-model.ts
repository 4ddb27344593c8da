// The n-gram scores of the package eld, packed in a kernel's memory. Importing its table as the module that it is would
// cost each thread tens of megabytes, so the file is read as text. A test holds the verdicts to eld's own.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Address, Kernel } from "../../../runtime/kernel.js";

/** See kernels/language.ts. */
interface Exports {
  room: Address;
  symbols: Address;
  sums: Address;
  readTable(start: number, end: number): number;
  addScores(words: number, end: number, room: number): number;
}

export class LanguageModel {
  readonly codes: string[];
  private readonly kernel = new Kernel<Exports>("language");
  private readonly sumsAt = this.kernel.exports.sums.value >> 2;
  /** The address behind the table. */
  private readonly wordsAt: number;

  constructor() {
    const { kernel } = this;
    const { room, symbols, readTable } = kernel.exports;
    const folder = packageFolder();
    const dictionary = readFileSync(join(folder, "dictionary.js"), "utf8");
    const quoted = dictionary.slice(dictionary.indexOf("= [")).matchAll(/'\\?(.)'/g);
    kernel.numbers.set(
      Array.from(quoted, (match) => (match[1] as string).charCodeAt(0)).slice(0, 256),
      symbols.value >> 2,
    );
    const source = readFileSync(join(folder, "ngrams", "extrasmall.js"));
    const start = source.indexOf("ngrams:{");
    const languages = source.toString("utf8", source.indexOf("languages:{"), start).matchAll(/'(\w+)'/g);
    this.codes = Array.from(languages, (match) => match[1] as string);
    kernel.reserve(room.value + source.length);
    const length = source.copy(kernel.bytes, room.value, start + "ngrams:{".length);
    this.wordsAt = readTable(room.value, room.value + length);
  }

  /** The mean score of the words' n-grams in each language. The words are in lower case, with single spaces. */
  scores(words: string): { scores: number[]; count: number } {
    const { kernel, wordsAt, sumsAt } = this;
    kernel.reserve(wordsAt + 41 * (3 * words.length + 1));
    const end = wordsAt + kernel.bytes.write(words, wordsAt);
    const count = kernel.exports.addScores(wordsAt, end, end);
    const scores: number[] = [];
    for (let at = 0; at < this.codes.length; at++) scores.push((kernel.numbers[sumsAt + at] as number) / count);
    return { scores, count };
  }
}

/** The package exports its entries to `import` alone, and none of its data. */
function packageFolder(): string {
  return fileURLToPath(new URL("..", import.meta.resolve("eld")));
}
