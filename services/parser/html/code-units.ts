const spareCapacityMax = 1024 * 1024;
let spare: CodeUnits | null = null;

/** What `toString` calls once it has checked its arguments. */
interface WideBuffer extends Buffer {
  ucs2Slice(from: number, to: number): string;
}

/** Unlike a slice, the string keeps no longer text alive, and takes one byte a character if it can. */
export function textIn(bytes: Buffer, from: number, to: number): string {
  return (bytes as WideBuffer).ucs2Slice(from, to);
}

/** A page's source as UTF-16. Making one string of it would cost more than making those of its parts that are read. */
export class CodeUnits {
  readonly codes: Uint16Array;
  readonly bytes: Buffer;

  private constructor(capacity: number) {
    this.bytes = Buffer.allocUnsafeSlow(2 * capacity);
    this.codes = new Uint16Array(this.bytes.buffer, 0, capacity);
  }

  static withRoomFor(chars: number): CodeUnits {
    const units = spare && spare.codes.length >= chars ? spare : new CodeUnits(chars);
    if (units === spare) spare = null;
    return units;
  }

  /** Lets the next text have this memory, which would otherwise wait for the collector. It must not be read again. */
  release(): void {
    if (this.codes.length <= spareCapacityMax && this.codes.length > (spare?.codes.length ?? 0)) spare = this;
  }
}
