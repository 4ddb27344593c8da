import { randomFillSync } from "node:crypto";
import { decodeHTML, decodeHTMLAttribute } from "entities/decode";
import { Kernel } from "../../../runtime/kernel.js";
import type { PageModel, Run } from "./model.js";
import type { PageExports } from "./page-exports.js";
import type { PageImage } from "./page-image.js";
import { knownTags, traitsByTag } from "./tags.js";
import type { Question } from "./vocabulary.js";

/** What `toString` and `write` call once they have checked their arguments. */
interface WideBuffer extends Buffer {
  ucs2Slice(from: number, to: number): string;
  ucs2Write(text: string, at: number): number;
}

/** The kernel reads and writes up to 64 bytes at a step, and so a little past the end of anything. */
const marginBytes = 128;
/** Enough for nearly any page, since growing has V8 collect its heap. What is not touched takes no memory. */
const usualBytes = 48 * 1024 * 1024;
/** The memory that a larger page has touched can be given back only with its kernel. */
const usualCharsMax = 4 * 1024 * 1024;
export const usualImageBytesMax = 16 * 1024 * 1024;

const judges = new Map<Question, (value: string) => number | boolean>();
/** The same in each of the thread's kernels, since caches outlive them. */
let hashKeys: Buffer | undefined;
let current: PageKernel | undefined;

/** Says how to answer a question of the kernel. The answer must depend on the value alone, since it is remembered. */
export function answer(question: Question, judge: (value: string) => number | boolean): void {
  judges.set(question, judge);
}

/** Its memory holds one page's source and tables, and behind them the room for whatever is being made of it. */
export class PageKernel extends Kernel<PageExports> {
  readonly sourceAt = this.exports.source.value;
  roomAt = this.sourceAt;
  /** The page that it holds, if its source is one. */
  tenant: PageImage | null = null;
  hasHeldHugePage = false;
  /** Hears of each stretch that `readStretches` has counted. */
  onStretch: (() => void) | null = null;
  readonly #lessons = new Set<(kernel: PageKernel) => void>();

  constructor() {
    super("page", {
      attributes: {
        answerTo: (question: Question, start: number, end: number) =>
          Number(judges.get(question)?.(decodedValue(this.slice(start, end)))),
      },
      references: {
        decodeInto: (address: number, start: number, end: number) =>
          this.put(decodeHTML(this.slice(start, end)), address),
      },
      stretches: { judgeStretch: () => this.onStretch?.() },
    });
    this.reserve(usualBytes);
    hashKeys ??= randomFillSync(Buffer.alloc(this.exports.hashKeyBytes.value));
    this.bytes.set(hashKeys, this.exports.hashKeys.value);
    knownTags.forEach((tag, id) => {
      this.setSource(tag);
      this.exports.defineTag(id, traitsByTag.get(tag) ?? 0);
    });
  }

  /** Runs what fills a lasting table of the kernel, unless it has run on this one. */
  learn(lesson: (kernel: PageKernel) => void): this {
    if (!this.#lessons.has(lesson)) lesson(this);
    this.#lessons.add(lesson);
    return this;
  }

  /** Takes text, or valid UTF-8. Returns its length in characters. */
  setSource(source: string | Buffer): number {
    this.tenant?.leave();
    if (typeof source === "string") return this.settle(this.put(source, this.sourceAt));
    const from = this.sourceAt + 2 * source.length + marginBytes;
    this.reserveRoom(from + source.length);
    this.bytes.set(source, from);
    return this.settle(this.exports.decodeUtf8(from, from + source.length));
  }

  /** Takes so many characters in its memory for the source. */
  settle(chars: number): number {
    this.exports.setSourceLength(chars);
    this.hasHeldHugePage ||= chars > usualCharsMax;
    this.roomAt = (this.sourceAt + 2 * chars + marginBytes) & ~15;
    return chars;
  }

  /** Writes other text at an address, and returns its length. */
  put(text: string, address: number): number {
    this.reserveRoom(address + 2 * text.length);
    (this.bytes as WideBuffer).ucs2Write(text, address);
    return text.length;
  }

  /** An address as the place that it would have in a longer source. */
  placeOf(address: number): number {
    return (address - this.sourceAt) >> 1;
  }

  slice(start: number, end: number): string {
    return this.textAt(this.sourceAt + 2 * start, this.sourceAt + 2 * end);
  }

  /** Unlike a slice of a string, it keeps no longer text alive, and takes one byte a character if it can. */
  textAt(from: number, to: number): string {
    return (this.bytes as WideBuffer).ucs2Slice(from, to);
  }

  reserveRoom(end: number): void {
    this.reserve(end + marginBytes);
  }
}

export function decodedValue(written: string): string {
  return written.includes("&") ? decodeHTMLAttribute(written) : written;
}

/** The thread's kernel. Nothing that is begun on it may wait, since another page may come meanwhile. */
export function pageKernel(): PageKernel {
  current ??= new PageKernel();
  return current;
}

/** Tells a script or a style that the thread has met before, for less than its string would cost. */
export function hashOfRun(model: PageModel, { start, end }: Run): number {
  return model.image.kernel.exports.hashOfPart(start, end);
}

/** The page is done with, and must not be read again. */
export function release(model: PageModel): void {
  model.image.discard();
  dropKernelIfHuge();
}

/** Call it between pages. */
export function dropKernelIfHuge(): void {
  if (current?.hasHeldHugePage) current = undefined;
}
