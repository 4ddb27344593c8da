import { randomFillSync } from "node:crypto";
import { type Address, Kernel } from "../../../runtime/kernel.js";
import { functionWords } from "../labels/spam/function-words.js";
import { textIn } from "./code-units.js";
import { decodedValue, type PageModel, type Run } from "./model.js";
import { traitsByTag } from "./tags.js";

/** See kernels/page.ts. A place in the source is counted in characters, and an address in bytes. */
interface Exports {
  source: Address;
  hashKeys: Address;
  hashKeyBytes: Address;
  setSourceLength(chars: number): void;
  decodeUtf8(from: number, to: number): number;
  defineTag(id: number, traits: number): void;
  readingBytes(nodesMax: number, attributesMax: number, depthMax: number): number;
  read(room: number, isXml: number, nodesMax: number, attributesMax: number, depthMax: number): number;
  hashOfPart(start: number, end: number): number;
  beginText(address: number): void;
  widenGap(gap: number): void;
  writeWords(start: number, end: number): number;
  writePreformatted(start: number, end: number, opensLine: number): number;
  writeLineBreak(): number;
  defineFunctionWord(start: number, end: number): void;
  clearCounts(): void;
  countWords(start: number, end: number): number;
  wordCount(which: number): number;
}

/** The kernel reads and writes sixteen bytes at a step, and so a little past the end of anything. */
const marginBytes = 64;
/** Enough for nearly any page, since growing has V8 collect its heap. What is not touched takes no memory. */
const usualBytes = 48 * 1024 * 1024;
/** The memory that a larger page has touched can be given back only with its kernel. */
const usualCharsMax = 4 * 1024 * 1024;
const hidingStyle = /(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*hidden)/i;

export const knownTags = [...traitsByTag.keys()];
/** The same in each of the thread's kernels, since caches outlive them. */
let hashKeys: Buffer | undefined;
let current: PageKernel | undefined;

/** Its memory holds one page's source, and behind that the room for whatever is being made of it. */
export class PageKernel extends Kernel<Exports> {
  readonly sourceAt = this.exports.source.value;
  /** The address behind the source. */
  roomAt = this.sourceAt;
  /** The page whose source it holds, if that is one. */
  tenant: PageModel | null = null;
  hasHeldHugePage = false;

  constructor() {
    const valueAt = (start: number, end: number): string => decodedValue(this.slice(start, end));
    super("page", {
      builder: {
        hiddenHides: (start: number, end: number) => valueAt(start, end) !== "until-found",
        styleHides: (start: number, end: number) => hidingStyle.test(valueAt(start, end)),
      },
    });
    this.reserve(usualBytes);
    hashKeys ??= randomFillSync(Buffer.alloc(this.exports.hashKeyBytes.value));
    this.bytes.set(hashKeys, this.exports.hashKeys.value);
    for (const [id, tag] of knownTags.entries()) {
      this.setSource(tag);
      this.exports.defineTag(id, traitsByTag.get(tag) ?? 0);
    }
    for (const word of functionWords) this.exports.defineFunctionWord(0, this.setSource(word));
  }

  /** Takes text, or valid UTF-8. Returns its length in characters. */
  setSource(source: string | Buffer): number {
    if (typeof source === "string") return this.#settle(this.put(source, this.sourceAt));
    const from = this.sourceAt + 2 * source.length + marginBytes;
    this.reserveRoom(from + source.length);
    this.bytes.set(source, from);
    return this.#settle(this.exports.decodeUtf8(from, from + source.length));
  }

  /** Makes the page its source again, if another has been since. */
  hold(model: PageModel): this {
    if (this.tenant === model) return this;
    this.reserveRoom(this.sourceAt + 2 * model.length);
    model.units.bytes.copy(this.bytes, this.sourceAt, 0, 2 * model.length);
    this.#settle(model.length);
    this.tenant = model;
    return this;
  }

  /** Writes other text at an address, and returns its length. */
  put(text: string, address: number): number {
    this.reserveRoom(address + 2 * text.length);
    this.bytes.write(text, address, "utf16le");
    return text.length;
  }

  /** An address as the place that it would have in a longer source. */
  placeOf(address: number): number {
    return (address - this.sourceAt) >> 1;
  }

  slice(start: number, end: number): string {
    return textIn(this.bytes, this.sourceAt + 2 * start, this.sourceAt + 2 * end);
  }

  reserveRoom(end: number): void {
    this.reserve(end + marginBytes);
  }

  #settle(chars: number): number {
    this.exports.setSourceLength(chars);
    this.hasHeldHugePage ||= chars > usualCharsMax;
    this.roomAt = (this.sourceAt + 2 * chars + marginBytes) & ~15;
    this.tenant = null;
    return chars;
  }
}

/** The thread's kernel. Nothing that is begun on it may wait, since another page may come meanwhile. */
export function pageKernel(): PageKernel {
  current ??= new PageKernel();
  return current;
}

/** Tells a script or a style that the thread has met before, for less than its string would cost. */
export function hashOfRun(model: PageModel, { start, end }: Run): number {
  return pageKernel().hold(model).exports.hashOfPart(start, end);
}

/** The page is done with, and must not be read again. */
export function release(model: PageModel): void {
  model.units.release();
  if (current?.tenant === model) current.tenant = null;
  dropKernelIfHuge();
}

/** Call it between pages. */
export function dropKernelIfHuge(): void {
  if (current?.hasHeldHugePage) current = undefined;
}
