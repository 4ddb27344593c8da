import { StoreDamagedError } from "../../storage/store-errors.js";
import { BufferedCursor } from "../buffered-cursor.js";
import { type Cursor, PositionLostError } from "../log.js";
import { type Batch, weightOf } from "./batch.js";
import { nextReadLimit, type Partition } from "./partition.js";

const tailBytesMax = 16 * 1024 * 1024;
const endRecords = 2;

interface Reader {
  cursor: BufferedCursor;
  readsDisk: boolean;
  readLimit: number;
}

/** A partition's readers, and its newest batches for as long as one of them has had no room for them. */
interface Feed {
  partition: Partition;
  readers: Set<Reader>;
  tail: Batch[];
  tailBytes: number;
}

/** Fills the cursors: from memory while they keep up, from the store when they have fallen behind the tail. */
export class Feeds {
  readonly #feeds = new Map<Partition, Feed>();
  #tailBytes = 0;
  /** The last few records of each changelog, which every look at the progress reads. */
  readonly #ends = new Map<Partition, Batch>();

  follow(partition: Partition, from: number, onProgress: () => void): Cursor {
    const feed = this.#feeds.get(partition) ?? { partition, readers: new Set(), tail: [], tailBytes: 0 };
    this.#feeds.set(partition, feed);
    // The reader is not called back from within its own call.
    const fillSoon = () => queueMicrotask(() => this.#fill(feed));
    const onClose = () => {
      feed.readers.delete(reader);
      this.#prune(feed);
    };
    const cursor = new BufferedCursor(from, { onProgress, onRoom: fillSoon, onClose });
    const reader = { cursor, readsDisk: false, readLimit: nextReadLimit([]) };
    const { start, end } = partition.state;
    if (from >= start && from <= end) {
      feed.readers.add(reader);
      fillSoon();
    } else {
      queueMicrotask(() => cursor.fail(new PositionLostError(partition.place, from, { start, end })));
    }
    return cursor;
  }

  publish(partition: Partition, batches: readonly Batch[]): void {
    const last = batches.at(-1);
    if (last && partition.spec.keep === "latest")
      this.#ends.set(partition, { ...last, records: last.records.slice(-endRecords) });
    const feed = this.#feeds.get(partition);
    if (!feed || feed.readers.size === 0) return;
    for (const batch of batches) {
      feed.tail.push(batch);
      feed.tailBytes += weightOf(batch);
      this.#tailBytes += weightOf(batch);
    }
    this.#fill(feed);
    while (this.#tailBytes > tailBytesMax) {
      this.#dropOldest([...this.#feeds.values()].reduce((a, b) => (b.tailBytes > a.tailBytes ? b : a)));
    }
  }

  hasReaderBehind(partition: Partition): boolean {
    const readers = this.#feeds.get(partition)?.readers ?? [];
    return [...readers].some(({ cursor }) => cursor.fetchFrom < partition.state.end);
  }

  failAll(error: Error): void {
    for (const feed of this.#feeds.values()) for (const reader of feed.readers) this.#fail(feed, reader, error);
  }

  #fill(feed: Feed): void {
    for (const reader of feed.readers) {
      const { cursor } = reader;
      if (reader.readsDisk || !cursor.hasRoom) continue;
      const last = this.#ends.get(feed.partition);
      if (last && cursor.fetchFrom >= (last.records[0]?.offset ?? last.end)) cursor.deliver(last.records, last.end);
      if (cursor.fetchFrom < (feed.tail[0]?.records[0]?.offset ?? feed.partition.state.end)) {
        void this.#fillFromDisk(feed, reader);
        continue;
      }
      for (const { records, end } of feed.tail) {
        if (!cursor.hasRoom) break;
        cursor.deliver(records, end);
      }
    }
    this.#prune(feed);
  }

  async #fillFromDisk(feed: Feed, reader: Reader): Promise<void> {
    const { partition } = feed;
    const from = reader.cursor.fetchFrom;
    const to = partition.state.end;
    reader.readsDisk = true;
    try {
      const batches = await partition.read(from, to, reader.readLimit);
      if (from < partition.state.start) throw new PositionLostError(partition.place, from, partition.state);
      // If the end has moved, a compaction may have merged the records into a later batch.
      if (batches.length === 0 && to === partition.state.end) {
        throw new StoreDamagedError(`The log has lost the records of ${partition.place.topic} from offset ${from}.`);
      }
      reader.readLimit = nextReadLimit(batches);
      for (const { records, end } of batches) reader.cursor.deliver(records, end);
    } catch (error) {
      this.#fail(feed, reader, error instanceof Error ? error : new Error(String(error)));
    }
    reader.readsDisk = false;
    this.#fill(feed);
  }

  #fail(feed: Feed, reader: Reader, error: Error): void {
    if (feed.readers.delete(reader)) reader.cursor.fail(error);
  }

  #prune(feed: Feed): void {
    let needed = Infinity;
    for (const { cursor } of feed.readers) needed = Math.min(needed, cursor.fetchFrom);
    while (feed.tail[0] && feed.tail[0].end <= needed) this.#dropOldest(feed);
  }

  #dropOldest(feed: Feed): void {
    const batch = feed.tail.shift();
    const bytes = batch ? weightOf(batch) : 0;
    feed.tailBytes -= bytes;
    this.#tailBytes -= bytes;
  }
}
