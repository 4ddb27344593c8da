import { LRUCache } from "lru-cache";
import { AvroCodec } from "./avro/codec.js";
import type { RecordSchema } from "./avro/schema.js";
import type { RowReader } from "./storage/deferred-rows.js";
import { prefixRange, type Write } from "./storage/key-value.js";

export interface TableSpec<V> {
  codec: AvroCodec<V>;
  /** How many rows, and known absences, to keep decoded in memory. */
  cachedRows: number;
}

export function table<V>(schema: RecordSchema<V>, { cachedRows = 0 } = {}): TableSpec<V> {
  return { codec: new AvroCodec(schema), cachedRows };
}

export interface Row<V> {
  key: string;
  value: V;
}

/** The keys that start with `prefix`, from `from`, inclusive, up to `to`, exclusive. All three are optional. */
export interface Range {
  prefix?: string;
  from?: string;
  to?: string;
}

/**
 * A task's ordered rows. Reads see the step's own writes. Keys that are scanned must be ASCII, and a row must fit in
 * one log record. A value is encoded at the commit and may be cached, so `put` it again after changing it.
 */
export interface Table<V> {
  get(key: string): Promise<V | undefined>;
  getMany(keys: readonly string[]): Promise<(V | undefined)[]>;
  put(key: string, value: V): void;
  delete(key: string): void;
  scan(range: Range, limit: number): Promise<Row<V>[]>;
  /** The whole range, a page at a time. */
  pages(range?: Range): AsyncIterable<Row<V>[]>;
}

const pageRows = 1000;
const absent = Symbol("absent");

/** A table over a write buffer. Invariant: buffer and cache always hold a key's latest value, if they hold it at all. */
export class BufferedTable<V> implements Table<V> {
  readonly #store: RowReader;
  readonly #prefix: string;
  readonly #codec: AvroCodec<V>;
  readonly #cache: LRUCache<string, { value: V } | typeof absent> | undefined;
  readonly #onWrite: () => void;
  #buffer = new Map<string, V | undefined>();
  #sortedKeys: string[] | undefined;

  constructor(store: RowReader, prefix: string, { codec, cachedRows }: TableSpec<V>, onWrite: () => void) {
    this.#store = store;
    this.#prefix = prefix;
    this.#codec = codec;
    // By size rather than by count, since a count makes the cache allocate all its slots at once.
    this.#cache = cachedRows > 0 ? new LRUCache({ maxSize: cachedRows, sizeCalculation: () => 1 }) : undefined;
    this.#onWrite = onWrite;
  }

  async get(key: string): Promise<V | undefined> {
    return (await this.getMany([key]))[0];
  }

  async getMany(keys: readonly string[]): Promise<(V | undefined)[]> {
    const known = new Map<string, V | undefined>();
    const missing: string[] = [];
    for (const key of keys) {
      if (known.has(key) || this.#buffer.has(key)) continue;
      const cached = this.#cache?.get(key);
      known.set(key, cached === absent ? undefined : cached?.value);
      if (!cached) missing.push(key);
    }
    const found = missing.length > 0 ? await this.#store.getMany(missing.map((key) => this.#prefix + key)) : [];
    missing.forEach((key, index) => {
      if (this.#buffer.has(key)) return;
      const bytes = found[index];
      const value = bytes ? this.#codec.decode(bytes) : undefined;
      known.set(key, value);
      this.#remember(key, value);
    });
    return keys.map((key) => (this.#buffer.has(key) ? this.#buffer.get(key) : known.get(key)));
  }

  put(key: string, value: V): void {
    this.#write(key, value);
  }

  delete(key: string): void {
    this.#write(key, undefined);
  }

  async scan({ prefix = "", from = "", to }: Range, limit: number): Promise<Row<V>[]> {
    const whole = prefixRange(this.#prefix + prefix);
    const first = from > prefix ? from : prefix;
    const range = {
      from: this.#prefix + first,
      to: to !== undefined && this.#prefix + to < whole.to ? this.#prefix + to : whole.to,
    };
    if (range.from >= range.to) return [];
    const buffered = this.#bufferedKeys(first, (key) => this.#prefix + key < range.to);
    const deletedCount = buffered.filter((key) => this.#buffer.get(key) === undefined).length;
    const rows: Row<V>[] = [];
    for (const entry of await this.#store.scan(range, limit + deletedCount)) {
      const key = entry.key.slice(this.#prefix.length);
      if (!this.#buffer.has(key)) rows.push({ key, value: this.#codec.decode(entry.value) });
    }
    for (const key of buffered) {
      const value = this.#buffer.get(key);
      if (value !== undefined) rows.push({ key, value });
    }
    return rows.sort((a, b) => (a.key < b.key ? -1 : 1)).slice(0, limit);
  }

  async *pages(range: Range = {}): AsyncIterable<Row<V>[]> {
    for (let from = range.from ?? ""; ; ) {
      const rows = await this.scan({ ...range, from }, pageRows);
      const last = rows.at(-1);
      if (last) yield rows;
      if (!last || rows.length < pageRows) return;
      from = keyAfter(last.key);
    }
  }

  /** Adds the step's changes to the list. They stay visible until `forgetChanges`. */
  addChanges(changes: Write[], keyPrefix: string): void {
    this.#buffer.forEach((value, key) => {
      changes.push({ key: keyPrefix + key, value: value === undefined ? null : this.#codec.encode(value) });
    });
  }

  /** Called once the changes are in the task's state. */
  forgetChanges(): void {
    if (this.#buffer.size > 0) this.#buffer = new Map();
    this.#sortedKeys = undefined;
  }

  #write(key: string, value: V | undefined): void {
    this.#onWrite();
    if (this.#sortedKeys && !this.#buffer.has(key)) this.#sortedKeys = undefined;
    this.#buffer.set(key, value);
    this.#remember(key, value);
  }

  #remember(key: string, value: V | undefined): void {
    this.#cache?.set(key, value === undefined ? absent : { value });
  }

  #bufferedKeys(first: string, isInRange: (key: string) => boolean): string[] {
    this.#sortedKeys ??= [...this.#buffer.keys()].sort();
    const start = firstIndexWhere(this.#sortedKeys, (key) => key >= first);
    return this.#sortedKeys.slice(
      start,
      firstIndexWhere(this.#sortedKeys, (key) => !isInRange(key)),
    );
  }
}

/** The smallest key that sorts after this one. */
export function keyAfter(key: string): string {
  return `${key}\0`;
}

/** A whole number as a key part that sorts as the number does. */
export function sortable(value: number, digits = 12): string {
  return Math.min(Math.max(Math.ceil(value), 0), 16 ** digits - 1)
    .toString(16)
    .padStart(digits, "0");
}

/** Binary search, for a test that is false for a first part of the items and true for the rest. */
export function firstIndexWhere<T>(items: readonly T[], test: (item: T) => boolean): number {
  let low = 0;
  for (let high = items.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (test(items[middle] as T)) high = middle;
    else low = middle + 1;
  }
  return low;
}
