import type { Entry, KeyRange, KeyValueStore, Write } from "../../runtime/storage/key-value.js";
import { firstIndexWhere } from "../../runtime/table.js";

/** One character for each UTF-8 byte, so that strings compare as RocksDB compares keys. */
const sortable = (key: string) => (Buffer.byteLength(key) === key.length ? key : Buffer.from(key).toString("latin1"));
const indexIn = (keys: string[], key: string) => firstIndexWhere(keys, (other) => other >= key);

/** A KeyValueStore for simulations. It uses no timers, and keeps its data when closed, so it can be opened again. */
export class MemoryStore implements KeyValueStore {
  readonly #entries = new Map<string, Entry>();
  #sorted: string[] = [];
  /** A log adds many keys between two scans, and putting each in its place would move all that follow. */
  #added: string[] = [];

  get #order(): string[] {
    if (this.#added.length > 32) this.#sorted = this.#sorted.concat(this.#added).sort();
    else for (const key of this.#added) this.#sorted.splice(indexIn(this.#sorted, key), 0, key);
    this.#added = [];
    return this.#sorted;
  }

  /** The bytes of all keys and values. */
  get bytes(): number {
    let bytes = 0;
    for (const [key, { value }] of this.#entries) bytes += key.length + value.length;
    return bytes;
  }

  async getMany(keys: readonly string[]): Promise<(Buffer | null)[]> {
    return keys.map((key) => this.#entries.get(sortable(key))?.value ?? null);
  }

  async scan(range: KeyRange, limit: number, { reverse = false } = {}): Promise<Entry[]> {
    const [from, to] = this.#span(range);
    const count = Math.max(Math.min(limit, to - from), 0);
    const keys = reverse ? this.#order.slice(to - count, to).reverse() : this.#order.slice(from, from + count);
    return keys.map((key) => ({ ...(this.#entries.get(key) as Entry) }));
  }

  async write(writes: readonly Write[], deletedRanges: readonly KeyRange[] = []): Promise<void> {
    for (const range of deletedRanges) {
      const [from, to] = this.#span(range);
      for (const key of this.#order.splice(from, to - from)) this.#entries.delete(key);
    }
    for (const { key, value } of writes) {
      const sorted = sortable(key);
      if (value === null) {
        if (this.#entries.delete(sorted)) this.#order.splice(indexIn(this.#order, sorted), 1);
      } else {
        if (!this.#entries.has(sorted)) this.#added.push(sorted);
        this.#entries.set(sorted, { key, value: Buffer.from(value) });
      }
    }
  }

  async close(): Promise<void> {}

  #span({ from, to }: KeyRange): [number, number] {
    return [indexIn(this.#order, sortable(from)), indexIn(this.#order, sortable(to))];
  }
}
