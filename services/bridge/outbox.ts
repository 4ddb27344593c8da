// What waits for a peer is a row until the peer's log has it, so no outage is too long. A parcel may then be sent twice,
// and its number lets the peer take it once.

import { regionCounts, unreachableNote } from "../../domain/regions.js";
import { recordsFor } from "../../runtime/chunks.js";
import { sleep } from "../../runtime/clock.js";
import { messageOf } from "../../runtime/errors.js";
import { prefixRange } from "../../runtime/storage/key-value.js";
import { type Row, sortable } from "../../runtime/table.js";
import { TableQueue } from "../../runtime/table-queue.js";
import type { Item } from "../../schemas/regions.js";
import type { OutgoingPiece } from "../../schemas/tables/bridge.js";
import { topics } from "../../schemas/topics.js";
import type { Couriers } from "./couriers.js";
import { type BridgeTask, nextNumber } from "./edges.js";

const headRowsMax = 32;
const loadBytesMax = 512 * 1024;
const retryMs = 1000;

export class Outbox {
  readonly #fresh = new Map<string, Item[]>();
  readonly #queues = new Map<string, TableQueue<OutgoingPiece>>();
  readonly #underWay = new Set<string>();

  private constructor(
    private readonly task: BridgeTask,
    private readonly name: string,
    private readonly couriers: Couriers,
  ) {}

  static async open(task: BridgeTask, name: string, couriers: Couriers): Promise<Outbox> {
    const outbox = new Outbox(task, name, couriers);
    for (let from = ""; ; ) {
      const [row] = await task.tables.outbox.scan({ from }, 1);
      if (!row) return outbox;
      const peer = row.key.slice(0, row.key.indexOf("/"));
      outbox.#queueFor(peer);
      from = prefixRange(`${peer}/`).to;
    }
  }

  send(peer: string, item: Item): void {
    const items = this.#fresh.get(peer);
    if (items) items.push(item);
    else this.#fresh.set(peer, [item]);
  }

  /** Ends a step: makes a parcel for each peer, and sets off what can go. Returns how many parcels wait. */
  async dispatch(logIdOf: (peer: string) => string | null): Promise<number> {
    const { task } = this;
    let unsent = 0;
    for (const peer of new Set([...this.#queues.keys(), ...this.#fresh.keys()])) {
      this.#pack(peer);
      const count = task.countOf(regionCounts.unsent + peer);
      unsent += count;
      if (count === 0 || this.#underWay.has(peer)) continue;
      const load = await this.#nextLoad(this.#queueFor(peer));
      this.#underWay.add(peer);
      // A region that was named by mistake never answered, so it has been sent nothing that matters.
      const isDropped = !Object.hasOwn(task.settings.regions.peers, peer) && !task.countOf(regionCounts.waiting + peer);
      if (isDropped) task.post(() => this.#forget(peer, load));
      else task.afterCommit(() => this.#deliver(peer, load, () => logIdOf(peer)).catch((error) => task.fail(error)));
    }
    return unsent;
  }

  #queueFor(peer: string): TableQueue<OutgoingPiece> {
    const queue =
      this.#queues.get(peer) ?? new TableQueue(this.task.tables.outbox, { prefix: `${peer}/`, headRowsMax });
    this.#queues.set(peer, queue);
    return queue;
  }

  #pack(peer: string): void {
    const { task } = this;
    const items = this.#fresh.get(peer);
    if (!items) return;
    this.#fresh.delete(peer);
    const { scope } = task.settings;
    const parcel = { from: this.name, logId: task.logId, number: nextNumber(task), scope, items };
    const urls = items.filter(({ url }) => url).length;
    const records = recordsFor(topics.regionsIn, task.partition, null, parcel);
    for (const [index, { value }] of records.entries()) {
      const piecesLeft = records.length - 1 - index;
      const piece = { value: value as Buffer, piecesLeft, urls: piecesLeft === 0 ? urls : 0 };
      this.#queueFor(peer).push(`${peer}/${sortable(parcel.number)}/${sortable(index, 4)}`, piece);
    }
    task.count(regionCounts.unsent + peer);
    task.count(regionCounts.waiting + peer, urls);
  }

  /** Whole parcels only, since a parcel's chunks must be committed together. */
  async #nextLoad(queue: TableQueue<OutgoingPiece>): Promise<Row<OutgoingPiece>[]> {
    await queue.fill();
    await queue.fill(1 + (queue.head[0]?.value.piecesLeft ?? 0));
    let [count, bytes] = [0, 0];
    for (const [index, { value }] of queue.head.entries()) {
      bytes += value.value.length;
      if (count > 0 && bytes > loadBytesMax) break;
      if (value.piecesLeft === 0) count = index + 1;
    }
    return queue.head.slice(0, count);
  }

  async #deliver(peer: string, load: Row<OutgoingPiece>[], logIdNow: () => string | null): Promise<void> {
    const { task } = this;
    const { signal, partition, partitions } = task;
    const records = load.map(({ value }) => ({
      topic: topics.regionsIn.name,
      partition,
      key: null,
      value: value.value,
    }));
    for (let lastReason = ""; !signal.aborted; await sleep(task.clock, retryMs, signal)) {
      try {
        await this.couriers.carry(peer, { records, partitions, logId: logIdNow() });
        return task.post(() => this.#forget(peer, load));
      } catch (error) {
        const reason = messageOf(error);
        if (reason !== lastReason && !signal.aborted) task.post(() => this.#report(peer, reason));
        lastReason = reason;
      }
    }
  }

  #report(peer: string, reason: string): void {
    const { task } = this;
    task.logger.warn({ region: peer, reason }, "a region cannot be reached");
    task.gauge(regionCounts.unreachable + peer, 1);
    task.note(unreachableNote + peer, reason);
  }

  #forget(peer: string, load: Row<OutgoingPiece>[]): void {
    const { task } = this;
    for (const { key, value } of load) {
      this.#queueFor(peer).remove(key);
      if (value.piecesLeft === 0) task.count(regionCounts.unsent + peer, -1);
      task.count(regionCounts.waiting + peer, -value.urls);
      task.count(regionCounts.sent + peer, value.urls);
    }
    task.gauge(regionCounts.unreachable + peer, 0);
    this.#underWay.delete(peer);
  }
}
