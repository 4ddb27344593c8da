// The n-gram scores of the package eld, packed into typed arrays. Importing its table as the module that it is would
// cost each thread tens of megabytes, so the file is read as text. A test holds the verdicts to eld's own.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const slotBits = 17;
/** eld stores each score less this. */
const scoreBase = 53;
const wordBytesMax = 70;
/** `place` is in `pairs`, or if negative in the source, and 0 in a free slot. */
const Slot = { key: 0, place: 1, lastText: 2, size: 3 } as const;

export class LanguageModel {
  readonly codes: string[];
  /** eld writes each byte of UTF-8 as one character. */
  private readonly symbols: number[];
  private readonly source: string;
  /** For each n-gram: its key, where its scores are, and the last text that had it. See `Slot`. */
  private readonly slots = new Int32Array(Slot.size << slotBits);
  /** Pairs of language and score, read from the source as n-grams are met. A score of 0 ends an n-gram's pairs. */
  private readonly pairs: Uint16Array;
  /** By language. */
  private readonly sums: Int32Array;
  private pairsEnd = 2;
  private textCount = 0;

  constructor() {
    const folder = packageFolder();
    const dictionary = readFileSync(join(folder, "dictionary.js"), "utf8");
    const quoted = dictionary.slice(dictionary.indexOf("= [")).matchAll(/'\\?(.)'/g);
    this.symbols = Array.from(quoted, (match) => (match[1] as string).charCodeAt(0));
    const source = readFileSync(join(folder, "ngrams", "extrasmall.js"), "utf8");
    const start = source.indexOf("ngrams:{");
    const languages = source.slice(source.indexOf("languages:{"), start).matchAll(/'(\w+)'/g);
    this.codes = Array.from(languages, (match) => match[1] as string);
    this.pairs = new Uint16Array(source.length);
    this.sums = new Int32Array(this.codes.length);
    this.source = source;
    this.readKeys(start + "ngrams:{".length);
  }

  /** The mean score of the words' n-grams in each language. The words are in lower case, with single spaces. */
  scores(words: string): { scores: number[]; count: number } {
    const keys = this.keysOf(Buffer.from(words));
    // Apart from their use, so that the processor waits for many slots at once.
    const found = keys.map((key) => this.slotOf(key));
    const { slots, pairs, sums } = this;
    this.textCount = (this.textCount % 2 ** 30) + 1;
    sums.fill(0);
    const unknown = new Set<number>();
    let knownCount = 0;
    for (let index = 0; index < found.length; index++) {
      const slot = found[index] as number;
      const place = slots[slot + Slot.place] as number;
      if (place === 0) unknown.add(keys[index] as number);
      if (place === 0 || slots[slot + Slot.lastText] === this.textCount) continue;
      slots[slot + Slot.lastText] = this.textCount;
      knownCount++;
      for (let at = place > 0 ? place : this.readPairs(slot); pairs[at + 1] !== 0; at += 2) {
        (sums[pairs[at] as number] as number) += pairs[at + 1] as number;
      }
    }
    const count = knownCount + unknown.size;
    return { scores: this.codes.map((_, at) => (sums[at] as number) / count), count };
  }

  private keysOf(bytes: Buffer): number[] {
    const keys: number[] = [];
    for (let start = 0, next = 0; start < bytes.length; start = ++next) {
      while (next < bytes.length && bytes[next] !== 32) next++;
      const end = Math.min(next, start + wordBytesMax);
      let at = start;
      for (; at + 4 < end; at += 3) keys.push(this.keyOf(bytes, at, at + 4, at === start));
      keys.push(mixed(this.keyOf(bytes, Math.max(end - 4, start), end, at === start), 32));
    }
    return keys;
  }

  private keyOf(bytes: Buffer, from: number, to: number, isFirst: boolean): number {
    let key = isFirst ? mixed(0, 32) : 0;
    for (let at = from; at < to; at++) key = mixed(key, this.symbols[bytes[at] as number] as number);
    return key;
  }

  /** Entries are written `' abc':{0:176,12:9},` and a key that is a plain name has no quotes. */
  private readKeys(start: number): void {
    const { source, slots } = this;
    for (let at = start; source.charCodeAt(at - 1) !== 125 && at < source.length; at++) {
      const isQuoted = source.charCodeAt(at) === 39;
      let key = 0;
      if (isQuoted) at++;
      for (; at < source.length && source.charCodeAt(at) !== (isQuoted ? 39 : 58); at++) {
        if (source.charCodeAt(at) === 92) at++;
        key = mixed(key, source.charCodeAt(at));
      }
      const slot = this.slotOf(key);
      slots[slot + Slot.key] = key;
      slots[slot + Slot.place] = -(at + (isQuoted ? 3 : 2));
      at = source.indexOf("}", at) + 1 || source.length;
    }
  }

  /** Returns their place in `pairs`. */
  private readPairs(slot: number): number {
    const { source, slots, pairs, pairsEnd: place } = this;
    for (
      let at = -(slots[slot + Slot.place] as number), number = 0, code = 0;
      code !== 125 && at < source.length;
      at++
    ) {
      code = source.charCodeAt(at);
      if (code >= 48 && code <= 57) number = number * 10 + code - 48;
      else {
        pairs[this.pairsEnd++] = code === 58 ? number : number + scoreBase;
        number = 0;
      }
    }
    this.pairsEnd += 2;
    slots[slot + Slot.place] = place;
    return place;
  }

  private slotOf(key: number): number {
    const { slots } = this;
    let slot = Slot.size * (Math.imul(key, 0x9e3779b1) >>> (32 - slotBits));
    while (slots[slot + Slot.place] !== 0 && slots[slot + Slot.key] !== key) slot = (slot + Slot.size) % slots.length;
    return slot;
  }
}

function mixed(key: number, code: number): number {
  return (Math.imul(key ^ code, 0x01000193) + 0x3779b1) | 0;
}

/** The package exports its entries to `import` alone, and none of its data. */
function packageFolder(): string {
  return fileURLToPath(new URL("..", import.meta.resolve("eld")));
}
