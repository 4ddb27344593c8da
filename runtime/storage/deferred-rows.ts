import type { Clock } from "../clock.js";
import { KeyFilter } from "./key-filter.js";
import type { Entry, KeyRange, KeyValueStore, Write } from "./key-value.js";

/** For all of a service's partitions together. */
const bounds = { rowsMax: 16_384, bytesMax: 4 * 1024 * 1024, filteredKeysMax: 1024 * 1024 };
const deferMsMax = 2000;

export type RowReader = Pick<KeyValueStore, "getMany" | "scan">;

/**
 * One task's rows in a store, with the latest writes held back in memory. Most rows change again or are deleted within
 * moments, and only their last value is then written. What a crash loses here is still in the changelog.
 *
 * Invariant: the store holds all the writes up to the end of some call of `write`, and none after it.
 */
export class DeferredRows implements RowReader {
  readonly #store: KeyValueStore;
  readonly #clock: Clock;
  readonly #share: number;
  #waiting = new Map<string, Buffer | null>();
  #waitingBytes = 0;
  #inFlight: Map<string, Buffer | null> | undefined;
  /** It stays rejected after a failure, which the next call then reports. */
  #lastFlush: Promise<void> = Promise.resolve();
  #hasFailed = false;
  #cancelTimer: (() => void) | undefined;
  /** Every key that the store has been sent, for as long as that is known. */
  #storedKeys: KeyFilter | undefined;

  constructor(store: KeyValueStore, clock: Clock, partitions: number) {
    this.#store = store;
    this.#clock = clock;
    this.#share = 1 / partitions;
  }

  /** Call it before any write. The range must hold every key that the task has, or will have. */
  async clear(range: KeyRange): Promise<void> {
    await this.#store.write([], [range]);
    this.#storedKeys = new KeyFilter(bounds.filteredKeysMax * this.#share);
  }

  async getMany(keys: readonly string[]): Promise<(Buffer | null)[]> {
    const values = keys.map((key) => this.#known(key));
    const unknown = keys.filter((_, index) => values[index] === undefined);
    const stored = unknown.length > 0 ? await this.#store.getMany(unknown) : [];
    let next = 0;
    return values.map((value) => (value === undefined ? (stored[next++] ?? null) : value));
  }

  async scan(range: KeyRange, limit: number): Promise<Entry[]> {
    await this.flush();
    return this.#store.scan(range, limit);
  }

  /** It waits only if the store has fallen behind. */
  async write(writes: readonly Write[]): Promise<void> {
    if (this.#hasFailed) await this.#lastFlush;
    for (const { key, value } of writes) {
      this.#waiting.set(key, value);
      this.#waitingBytes += value?.length ?? 0;
    }
    if (this.#waiting.size < bounds.rowsMax * this.#share && this.#waitingBytes < bounds.bytesMax * this.#share) {
      this.#cancelTimer ??= this.#clock.after(deferMsMax, () => void this.flush());
      return;
    }
    const earlier = this.#lastFlush;
    void this.flush();
    await earlier;
  }

  /** Resolves once the store has all that was written before. */
  flush(): Promise<void> {
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
    if (this.#waiting.size === 0) return this.#lastFlush;
    this.#lastFlush = this.#lastFlush.then(() => this.#send());
    this.#lastFlush.catch(() => {
      this.#hasFailed = true;
    });
    return this.#lastFlush;
  }

  /** Undefined if the store must be asked. */
  #known(key: string): Buffer | null | undefined {
    let value = this.#waiting.get(key);
    if (value === undefined) value = this.#inFlight?.get(key);
    return value === undefined && this.#storedKeys?.mayHave(key) === false ? null : value;
  }

  async #send(): Promise<void> {
    const rows = this.#waiting;
    if (rows.size === 0) return;
    this.#inFlight = rows;
    this.#waiting = new Map();
    this.#waitingBytes = 0;
    const writes: Write[] = [];
    rows.forEach((value, key) => {
      if (value !== null) this.#storedKeys?.add(key);
      if (value !== null || this.#storedKeys?.mayHave(key) !== false) writes.push({ key, value });
    });
    if (this.#storedKeys?.isFull) this.#storedKeys = undefined;
    await this.#store.write(writes);
    this.#inFlight = undefined;
  }
}
