/**
 * An entry has the bits that its symbol takes in all (0 to 5), those of its code alone (8 to 11), one of these kinds,
 * and its value (from 16 on). A symbol that means nothing has no kind.
 */
export enum Entry {
  literal = 1 << 12,
  copy = 1 << 13,
  end = 1 << 14,
}

const codeBitsMax = 15;
const symbolsMax = 288;
/** A code's memory: the table, what each symbol means, the symbols sorted by code, and counts by length. */
const meaningsAt = 4 << 11;
const sortedAt = meaningsAt + 4 * symbolsMax;
const countsAt = sortedAt + 4 * symbolsMax;
const placesAt = countsAt + 4 * (codeBitsMax + 1);
export const huffmanBytes = placesAt + 4 * (codeBitsMax + 1);

/** A canonical Huffman code. Its table has the short codes, by their bits as they come in the stream. */
@unmanaged
export class Huffman {
  /** Returns the first value that the symbol cannot stand for. */
  define(symbol: i32, base: i32, extraBits: i32, kind: Entry): i32 {
    this.set(meaningsAt, symbol, (base << 16) | kind | extraBits);
    return base + (1 << extraBits);
  }

  /** Takes a byte for each symbol's length. False unless the codes use every pattern of bits exactly once. */
  build(lengths: usize, symbolCount: i32, tableBits: i32): bool {
    if (!this.sort(lengths, symbolCount)) return false;
    const table = changetype<usize>(this);
    let sorted = this.get(countsAt, 0);
    let code = 0;
    this.set(0, 0, 0);
    for (let length = 1; length <= tableBits; length++) {
      // The shorter codes hold whatever the next bit is.
      const half = <usize>(2 << length);
      for (let at: usize = 0; at < half; at += 16) v128.store(table + half + at, v128.load(table + at));
      for (let left = this.get(countsAt, length); left > 0; left--) {
        this.set(0, code, this.entryOf(sorted++, length));
        // Adds one to a code whose bits are in reverse.
        const bit = 1 << (31 - clz(code ^ ((1 << length) - 1)));
        code = (code & (bit - 1)) | bit;
      }
    }
    return true;
  }

  /** 0 if the code is too long for the table. */
  shortEntryFor(bits: u64, tableBits: i32): i32 {
    return load<i32>(changetype<usize>(this) + 4 * (<i32>bits & ((1 << tableBits) - 1)));
  }

  longEntryFor(bits: i32): i32 {
    let sorted = this.get(countsAt, 0);
    let rank = 0;
    for (let length = 1; length <= codeBitsMax; length++) {
      const count = this.get(countsAt, length);
      rank = 2 * rank + ((bits >> (length - 1)) & 1);
      if (rank < count) return this.entryOf(sorted + rank, length);
      rank -= count;
      sorted += count;
    }
    return 0;
  }

  private sort(lengths: usize, symbolCount: i32): bool {
    for (let length = 0; length <= codeBitsMax; length++) this.set(countsAt, length, 0);
    for (let symbol = 0; symbol < symbolCount; symbol++) this.advance(countsAt, load<u8>(lengths + symbol));
    let patterns = 0;
    for (let length = 0, place = 0; length <= codeBitsMax; length++) {
      this.set(placesAt, length, place);
      place += this.get(countsAt, length);
      if (length > 0) patterns += this.get(countsAt, length) << (codeBitsMax - length);
    }
    for (let symbol = 0; symbol < symbolCount; symbol++)
      this.set(sortedAt, this.advance(placesAt, load<u8>(lengths + symbol)), symbol);
    return patterns === 1 << codeBitsMax;
  }

  private entryOf(sorted: i32, length: i32): i32 {
    return this.get(meaningsAt, this.get(sortedAt, sorted)) + (length << 8) + length;
  }

  private advance(list: i32, index: i32): i32 {
    const value = this.get(list, index);
    this.set(list, index, value + 1);
    return value;
  }

  private get(list: i32, index: i32): i32 {
    return load<i32>(changetype<usize>(this) + list + 4 * index);
  }

  private set(list: i32, index: i32, value: i32): void {
    store<i32>(changetype<usize>(this) + list + 4 * index, value);
  }
}
