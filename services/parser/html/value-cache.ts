const slotCount = 4096;

/** Remembers what a function makes of attributes' values, such as class names. It is asked by hash, with no string. */
export class ValueCache<Value> {
  /** Keeping the text to compare would cost two misses of the processor's cache. */
  private readonly hashes = new Float64Array(slotCount);
  /** A value displaces any other that has its slot, which bounds the cache. */
  private readonly values = new Array<Value | undefined>(slotCount).fill(undefined);

  constructor(readonly compute: (value: string) => Value) {}

  get(hash: number): Value | undefined {
    const slot = hash & (slotCount - 1);
    return this.hashes[slot] === hash ? this.values[slot] : undefined;
  }

  add(hash: number, text: string): Value {
    const slot = hash & (slotCount - 1);
    const value = this.compute(text);
    this.hashes[slot] = hash;
    this.values[slot] = value;
    return value;
  }
}
