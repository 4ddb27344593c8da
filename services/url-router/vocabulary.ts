import { type Address, Kernel } from "../../runtime/kernel.js";
import { Tally, Wording } from "./vocabulary-terms.js";

/** See kernels/vocabulary.ts. */
interface Exports {
  filter: Address;
  text: Address;
  tallies: Address;
  read(bytes: number, filterBits: number): void;
}

/** What was new in a page. The phrases and passages are those of its text alone. */
export interface News {
  phrases: number;
  newPhrases: number;
  newPassages: number;
  /** In the text or the title. */
  hasNewNumber: boolean;
  /** A word anywhere, or a number in a picture's URL. */
  hasNewWord: boolean;
}

let kernel: Kernel<Exports> | undefined;

/** The words and three-word phrases that a host has shown, in a one-hash Bloom filter. */
export class Vocabulary {
  readonly #bits: Uint8Array;
  readonly #bitsPower: number;
  #setBits = 0;

  constructor(bitsPower: number) {
    this.#bits = new Uint8Array(2 ** bitsPower / 8);
    this.#bitsPower = bitsPower;
  }

  get bytes(): number {
    return this.#bits.length;
  }

  /** With more than a quarter of its bits set, it would take too much of what is new for old. */
  get isFull(): boolean {
    return this.#setBits > 2 * this.#bits.length;
  }

  /** Learns a page's words. The text is UTF-8. */
  read(text: Buffer, title: string | null, pictureUrls: readonly string[]): News {
    kernel ??= new Kernel("vocabulary");
    const { exports, bytes, numbers } = kernel;
    const [filterAt, textAt, talliesAt] = [exports.filter.value, exports.text.value, exports.tallies.value >> 2];
    const tally = (name: Tally) => numbers[talliesAt + name] as number;
    const textBytesMax = 4 * Wording.textCharsMax;
    numbers.fill(0, talliesAt, talliesAt + Tally.count);
    bytes.set(this.#bits, filterAt);

    exports.read(text.copy(bytes, textAt, 0, textBytesMax), this.#bitsPower);
    const [phrases, newPhrases, newPassages] = [
      tally(Tally.phrases),
      tally(Tally.newPhrases),
      tally(Tally.newPassages),
    ];
    numbers[talliesAt + Tally.newPhrases] = 0;
    if (title !== null) exports.read(bytes.write(title, textAt, textBytesMax), this.#bitsPower);
    const newNumbers = tally(Tally.newNumbers);
    for (const url of pictureUrls) exports.read(bytes.write(url, textAt, textBytesMax), this.#bitsPower);

    bytes.copy(this.#bits, 0, filterAt, filterAt + this.#bits.length);
    this.#setBits += tally(Tally.setBits);
    const hasNewWord = tally(Tally.newWords) > 0 || tally(Tally.newNumbers) > newNumbers;
    return { phrases, newPhrases, newPassages, hasNewNumber: newNumbers > 0, hasNewWord };
  }

  /** Apart from the page's words, which have the link's among them already. */
  learnName(text: string): boolean {
    return this.learn(text.toLowerCase().match(/(?<![\p{L}\d])\p{L}{3,}(?![\p{L}\d])/gu) ?? []);
  }

  /** Whether any of them is new. */
  learn(names: readonly string[]): boolean {
    const hashOf = (name: string) =>
      Array.from(name).reduce((hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 0x01000193), 1);
    return names.filter((name) => this.#add(hashOf(name))).length > 0;
  }

  #add(hash: number): boolean {
    const index = Math.imul(hash ^ (hash >>> 15), 0x9e3779b1) >>> (32 - this.#bitsPower);
    const byte = this.#bits[index >>> 3] as number;
    const bit = 1 << (index & 7);
    if (byte & bit) return false;
    this.#bits[index >>> 3] = byte | bit;
    this.#setBits++;
    return true;
  }
}
