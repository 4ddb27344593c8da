/** Remembers what a function makes of attributes' values, such as class names. It is asked by hash, with no string. */
export class ValueCache<Value> {
  /** 64 bits of hash for each slot. Keeping the text to compare would cost two misses of the processor's cache. */
  private readonly hashes: Int32Array;
  /** A value displaces any other that has its slot, which bounds the cache. */
  private readonly values: (Value | undefined)[];

  constructor(
    readonly compute: (value: string) => Value,
    private readonly slotBits = 12,
  ) {
    this.hashes = new Int32Array(2 << slotBits);
    this.values = new Array(1 << slotBits).fill(undefined);
  }

  get(lowHash: number, highHash: number): Value | undefined {
    const slot = highHash >>> (32 - this.slotBits);
    return this.hashes[2 * slot] === lowHash && this.hashes[2 * slot + 1] === highHash ? this.values[slot] : undefined;
  }

  add(lowHash: number, highHash: number, text: string): Value {
    const slot = highHash >>> (32 - this.slotBits);
    const value = this.compute(text);
    this.hashes[2 * slot] = lowHash;
    this.hashes[2 * slot + 1] = highHash;
    this.values[slot] = value;
    return value;
  }
}
