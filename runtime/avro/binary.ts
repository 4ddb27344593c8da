// Avro's primitive types, written to and read from a buffer.
import { bufferOver, type Utf8Buffer } from "../bytes.js";

/** Below this, a loop in JavaScript beats a call into Node. */
const shortChars = 24;
/** Larger bytes are views of the record. A small view could keep a large record alive in a cache. */
const copiedBytesMax = 1024;

const blockBytes = { least: 1024, most: 128 * 1024 };

export function invalid(expected: string, value: unknown): never {
  throw new TypeError(`Expected ${expected}, but got ${typeof value === "string" ? "other text" : String(value)}.`);
}

const sizeOfLength = (length: number) =>
  length < 64 ? 1 : length < 8192 ? 2 : length < 2 ** 20 ? 3 : length < 2 ** 27 ? 4 : 5;

/** A value that is still in Avro. It keeps its whole record alive, so it belongs in no cache. */
export class Encoded<T> {
  #decoded: { value: T } | undefined;

  constructor(
    readonly buffer: Buffer,
    readonly start: number,
    readonly end: number,
    private readonly read: (reader: Reader) => T,
  ) {}

  get value(): T {
    this.#decoded ??= { value: this.read(new Reader(this.buffer, this.start)) };
    return this.#decoded.value;
  }
}

/** Writes records one after the other into a block of memory, and takes a new block when one no longer fits. */
export class Writer {
  buffer: Buffer;
  at = 0;
  /** Where the record that is being written begins. */
  #start = 0;
  #memory: ArrayBuffer;

  constructor(memory: ArrayBuffer) {
    this.#memory = memory;
    this.buffer = bufferOver(memory, 0, memory.byteLength);
  }

  /** Whether its block was made for one large record, which no later one should keep alive. */
  get isOversized(): boolean {
    return this.buffer.length > blockBytes.most;
  }

  begin(header: Buffer): void {
    this.#reserve(header.length);
    const { buffer, at } = this;
    for (let index = 0; index < header.length; index++) buffer[at + index] = header[index] as number;
    this.at += header.length;
  }

  end(): Buffer {
    const record = bufferOver(this.#memory, this.#start, this.at - this.#start);
    this.#start = this.at;
    return record;
  }

  boolean(value: boolean): void {
    if (typeof value !== "boolean") invalid("a boolean", value);
    this.#reserve(1);
    this.buffer[this.at++] = value ? 1 : 0;
  }

  /** The branch of a union, or the symbol of an enum, below 64. */
  choice(index: number): void {
    if (this.at === this.buffer.length) this.#reserve(1);
    this.buffer[this.at++] = 2 * index;
  }

  encoded({ buffer, start, end }: Encoded<unknown>): void {
    this.#reserve(end - start);
    if (end - start > shortChars) this.at += buffer.copy(this.buffer, this.at, start, end);
    else for (let at = start; at < end; at++) this.buffer[this.at++] = buffer[at] as number;
  }

  int(value: number): void {
    if (value !== (value | 0)) invalid("an int", value);
    this.#reserve(5);
    let rest = ((value << 1) ^ (value >> 31)) >>> 0;
    for (; rest > 0x7f; rest >>>= 7) this.buffer[this.at++] = rest | 0x80;
    this.buffer[this.at++] = rest;
  }

  long(value: number): void {
    if (value === (value | 0)) {
      this.int(value);
      return;
    }
    if (!Number.isSafeInteger(value)) invalid("a long", value);
    this.#reserve(10);
    // The sign goes in beside the first six bits, since doubling the whole could round it.
    const size = value < 0 ? -value - 1 : value;
    this.buffer[this.at++] = 0x80 | ((size % 64) * 2) | Number(value < 0);
    let rest = Math.floor(size / 64);
    for (; rest > 0x7f; rest = Math.floor(rest / 128)) this.buffer[this.at++] = (rest % 128) | 0x80;
    this.buffer[this.at++] = rest;
  }

  double(value: number): void {
    if (typeof value !== "number") invalid("a double", value);
    this.#reserve(8);
    this.at = this.buffer.writeDoubleLE(value, this.at);
  }

  bytes(value: Buffer): void {
    if (!Buffer.isBuffer(value)) invalid("bytes", value);
    this.int(value.length);
    this.#reserve(value.length);
    this.buffer.set(value, this.at);
    this.at += value.length;
  }

  /** The text is written once, behind a guess at the size of its length, and moved if the guess was wrong. */
  string(value: string): void {
    if (typeof value !== "string") invalid("a string", value);
    this.#reserve(10 + (value.length < 2 ** 16 ? 3 * value.length : Buffer.byteLength(value)));
    if (value.length < shortChars && this.#wroteAscii(value)) return;
    const start = this.at + sizeOfLength(value.length);
    const length = (this.buffer as Utf8Buffer).utf8Write(value, start);
    const trueStart = this.at + sizeOfLength(length);
    if (trueStart !== start) this.buffer.copyWithin(trueStart, start, start + length);
    this.int(length);
    this.at += length;
  }

  #wroteAscii(value: string): boolean {
    const { buffer, at } = this;
    for (let index = 0; index < value.length; index++) {
      const code = value.charCodeAt(index);
      if (code > 0x7f) return false;
      buffer[at + 1 + index] = code;
    }
    buffer[at] = 2 * value.length;
    this.at += 1 + value.length;
    return true;
  }

  #reserve(bytes: number): void {
    if (this.at + bytes > this.buffer.length) this.#grow(bytes);
  }

  #grow(bytes: number): void {
    const begun = this.at - this.#start;
    const usual = Math.min(Math.max(2 * this.buffer.length, blockBytes.least), blockBytes.most);
    const block = Buffer.allocUnsafeSlow(Math.max(usual, 2 * begun + bytes + blockBytes.least));
    this.buffer.copy(block, 0, this.#start, this.at);
    this.#memory = block.buffer;
    this.buffer = block;
    this.#start = 0;
    this.at = begun;
  }
}

export class Reader {
  readonly buffer: Buffer;
  at: number;

  constructor(buffer: Buffer, at: number) {
    this.buffer = buffer;
    this.at = at;
  }

  boolean(): boolean {
    return this.buffer[this.#take(1)] !== 0;
  }

  long(): number {
    const first = this.buffer[this.at] as number;
    // Past the end it is undefined, and the long way round reports that.
    if (!(first < 0x80)) return this.#longerNumber();
    this.at++;
    return (first >> 1) ^ -(first & 1);
  }

  #longerNumber(): number {
    const first = this.buffer[this.#take(1)] as number;
    let size = (first & 0x7f) >> 1;
    for (let byte = first, scale = 64; byte > 0x7f; scale *= 128) {
      byte = this.buffer[this.#take(1)] as number;
      size += (byte & 0x7f) * scale;
      if (!(size <= Number.MAX_SAFE_INTEGER)) throw new RangeError("The record has a number that is too large.");
    }
    return first & 1 ? -size - 1 : size;
  }

  int(): number {
    const value = this.long();
    return value === (value | 0) ? value : invalid("an int", value);
  }

  double(): number {
    return this.buffer.readDoubleLE(this.#take(8));
  }

  bytes(): Buffer {
    const start = this.skipBytes();
    const view = this.buffer.subarray(start, this.at);
    return view.length > copiedBytesMax ? view : Buffer.from(view);
  }

  string(): string {
    const start = this.skipBytes();
    return start === this.at ? "" : (this.buffer as Utf8Buffer).utf8Slice(start, this.at);
  }

  /** Passes bytes or a string, and returns where their content began. */
  skipBytes(): number {
    return this.#take(this.long());
  }

  encoded<T>(skip: (reader: Reader) => void, read: (reader: Reader) => T): Encoded<T> {
    const start = this.at;
    skip(this);
    return new Encoded(this.buffer, start, this.at, read);
  }

  /** The branch of a union, or the symbol of an enum. */
  choice(count: number): number {
    const index = this.long();
    return index >= 0 && index < count ? index : invalid(`one of ${count} choices`, index);
  }

  /** How many items the next block of an array or a map has. */
  block(): number {
    const count = this.long();
    // A negative count is followed by the block's size.
    if (count < 0) this.long();
    if (Math.abs(count) > this.buffer.length - this.at) throw new RangeError("The record is cut short.");
    return Math.abs(count);
  }

  #take(bytes: number): number {
    const start = this.at;
    if (bytes < 0 || start + bytes > this.buffer.length) throw new RangeError("The record is cut short.");
    this.at += bytes;
    return start;
  }
}

/** The bytes of a nullable string, for a reader that may not need all of it. */
export function utf8Of({ buffer, start, end }: Encoded<string | null>): Buffer | null {
  const reader = new Reader(buffer, start);
  return reader.choice(2) === 0 ? null : buffer.subarray(reader.skipBytes(), end);
}
