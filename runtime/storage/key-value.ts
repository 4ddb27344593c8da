/** Keys from `from`, inclusive, up to `to`, exclusive, in the order of their UTF-8 bytes. */
export interface KeyRange {
  from: string;
  to: string;
}

export interface Entry {
  key: string;
  value: Buffer;
}

/** A null value deletes the key. */
export interface Write {
  key: string;
  value: Buffer | null;
}

/** An ordered store on disk. It offers only batches, because a lone RocksDB call costs eight batched ones. */
export interface KeyValueStore {
  getMany(keys: readonly string[]): Promise<(Buffer | null)[]>;
  scan(range: KeyRange, limit: number, options?: { reverse?: boolean }): Promise<Entry[]>;
  /** Deletes the ranges, then makes the writes in order, all atomically. It keeps no buffer afterwards. */
  write(writes: readonly Write[], deletedRanges?: readonly KeyRange[]): Promise<void>;
  close(): Promise<void>;
}

/** Every key that starts with the prefix, whose last character must be ASCII. */
export function prefixRange(prefix: string): KeyRange {
  return { from: prefix, to: prefix.slice(0, -1) + String.fromCharCode(prefix.charCodeAt(prefix.length - 1) + 1) };
}
