// Ways round the checks in Node's Buffer, which cost more than the work itself when the data is small.

/** What `write` and `toString` call once they have checked their arguments, as avsc does too. */
export interface Utf8Buffer extends Buffer {
  utf8Write(text: string, at: number): number;
  utf8Slice(from: number, to: number): string;
}

type BufferClass = new (memory: ArrayBufferLike, from: number, length: number) => Buffer;
/** The class of which `subarray` makes its views. */
const View = (Buffer as unknown as { [Symbol.species]: BufferClass })[Symbol.species];

export const bufferOver = (memory: ArrayBufferLike, from: number, length: number): Buffer =>
  new View(memory, from, length);
