import { LRUCache } from "lru-cache";
import { gauges } from "../../domain/counters.js";
import { blockOn } from "../../domain/steering.js";
import { sortable } from "../../runtime/table.js";
import { TableQueue, Timers } from "../../runtime/table-queue.js";
import type { FrontierTotals, HostState, HostTurn, QueuedUrl } from "../../schemas/tables/frontier.js";
import type { FrontierTask } from "./edges.js";
import { lateness, rankOf } from "./rank.js";
import { expectHostMove, type HostStage, hostStageOf } from "./states.js";

const cachedQueuesMax = 2048;
/** The rows that are kept in memory, shared among the hosts. A few fast hosts then seldom need a scan. */
const headRows = { least: 16, most: 1024, inAll: 16_384 };
/** A host whose time is this near is taken as ready: its order waits in the fetcher for the rest. */
const readyAheadMs = 2000;
/** Turns that are due at once are dated back by up to this much, by priority, which puts them in that order. */
const headStartMsMax = 7 * 24 * 3600 * 1000;
type TimedStage = Exclude<HostStage, "idle" | "held">;

export function newHost(name: string): HostState {
  const counts = { queued: 0, unfinished: 0, outstanding: 0, done: 0, errors: 0, lastError: null, failuresInRow: 0 };
  const pace = { pauseMs: 0, retryAfterMs: 0, pauseCause: null, durationMs: 0, notBefore: 0, mark: 0, openPages: 0 };
  const inPass = { refreshes: 0, pages: 0, bytes: 0 };
  const standing = { priority: 0, typicalLogScore: 0, isPaidUp: false, hasVerdicts: false };
  return { name, ...counts, ...pace, ...inPass, ...standing, turn: null };
}

/**
 * Mercator's back queues: a queue on disk for each host, and an index by time of the hosts that can take an order.
 * Invariant: a host with queued rows has a turn, or awaits an outcome, robots.txt rules or a render, which will give it one.
 */
export class Hosts {
  readonly #task: FrontierTask;
  readonly #totals: FrontierTotals;
  readonly #queues = new LRUCache<string, TableQueue<QueuedUrl>>({ max: cachedQueuesMax });
  /** A host that is capped or blocked goes by when it was last found so, in `totals.sequence`. */
  readonly #turns: Record<TimedStage, Timers<HostTurn>>;

  constructor(task: FrontierTask, totals: FrontierTotals) {
    this.#task = task;
    this.#totals = totals;
    const timersOf = (stage: TimedStage) => new Timers(task.tables.turns, `${stage}/`);
    this.#turns = {
      ready: timersOf("ready"),
      starved: timersOf("starved"),
      capped: timersOf("capped"),
      blocked: timersOf("blocked"),
    };
  }

  /** One state for each name, shared by repeats. It is saved with the step, so the caller may change it. */
  async load(names: readonly string[]): Promise<(name: string) => HostState> {
    const unique = [...new Set(names)];
    const rows = await this.#task.tables.hosts.getMany(unique);
    const hosts = new Map(unique.map((name, index) => [name, rows[index] ?? newHost(name)]));
    const { refreshes } = this.#totals;
    for (const [name, host] of hosts) {
      if (host.refreshes !== refreshes) Object.assign(host, { refreshes, pages: 0, bytes: 0 });
      this.#task.tables.hosts.put(name, host);
    }
    return (name) => {
      const host = hosts.get(name);
      if (!host) throw new Error(`The host ${name} was not loaded.`);
      return host;
    };
  }

  queueOf(host: HostState): TableQueue<QueuedUrl> {
    let queue = this.#queues.get(host.name);
    if (!queue) {
      const options = { prefix: `${host.name}/`, isEmpty: host.queued === 0 };
      queue = new TableQueue(this.#task.tables.queue, options);
      this.#queues.set(host.name, queue);
    }
    const share = Math.floor(headRows.inAll / Math.max(this.#task.countOf(gauges.hostsQueued), this.#queues.size));
    queue.headRowsMax = Math.min(Math.max(share, headRows.least), headRows.most);
    return queue;
  }

  /** Returns the row's key. */
  enqueue(host: HostState, entry: QueuedUrl): string {
    const { seed } = entry.target;
    const rank = rankOf(entry, this.#task.settings);
    const key = `${host.name}/${rank}${sortable(this.#totals.sequence++, 10)}`;
    this.queueOf(host).push(key, entry);
    host.priority = host.queued++ === 0 ? seed.priority : Math.max(host.priority, seed.priority);
    return key;
  }

  dequeue(host: HostState, key: string): void {
    this.queueOf(host).remove(key);
    host.queued--;
  }

  /** Counts pages that come to the host, or are done with. */
  addUnfinished(host: HostState, change: number): void {
    const wasBusy = host.unfinished > 0;
    const pages = Math.max(change, -host.unfinished);
    host.unfinished += pages;
    this.#task.count(gauges.urlsQueued, pages);
    this.#task.count(gauges.hostsQueued, Number(host.unfinished > 0) - Number(wasBusy));
  }

  /** Gives the host a turn, unless it has one or nothing to do. `isFirst` puts it ahead of all that are ready. */
  schedule(host: HostState, { isFirst = false } = {}): void {
    if (host.queued === 0) return;
    const now = this.#task.clock.now();
    const readyAt = host.notBefore - readyAheadMs;
    // Its visit will only note the block, and need not wait for its pause.
    if (blockOn(this.#task.steering, host.name)) this.#move(host, "ready", 0);
    else if (hostStageOf(host) !== "ready" || isFirst) {
      this.#move(host, "ready", readyAt > now ? readyAt : isFirst ? 0 : this.#datedBack(host, now));
    }
  }

  awaitsLimit(host: HostState): boolean {
    const stage = hostStageOf(host);
    return stage === "starved" || stage === "capped";
  }

  starve(host: HostState): void {
    this.#move(host, "starved", this.#datedBack(host, this.#task.clock.now()));
  }

  postpone(host: HostState, until: number): void {
    this.#move(host, "ready", until);
  }

  cap(host: HostState): void {
    this.#move(host, "capped", this.#totals.sequence);
  }

  block(host: HostState): void {
    this.#move(host, "blocked", this.#totals.sequence);
  }

  /** Keeps the host back until its domain's budget allows more. */
  hold(host: HostState, domain: string): void {
    this.#move(host, "held", domain);
  }

  async takeHeld(domain: string, limit: number): Promise<{ hosts: HostState[]; hasMore: boolean }> {
    const rows = await this.#task.tables.turns.scan({ prefix: `held/${domain}/` }, limit + 1);
    return { hosts: await this.#release(rows.slice(0, limit).map(({ value }) => value)), hasMore: rows.length > limit };
  }

  /** Those that were so by the time that `totals.sequence` had this value. */
  async takeCappedOrBlocked(limit: number, sequence: number): Promise<HostState[]> {
    const capped = await this.#turns.capped.takeDue(sequence, limit);
    return this.#release([...capped, ...(await this.#turns.blocked.takeDue(sequence, limit - capped.length))]);
  }

  async takeReady(limit: number, dueBy: number): Promise<HostState[]> {
    return this.#release(await this.#turns.ready.takeDue(dueBy, limit));
  }

  async takeStarved(limit: number): Promise<HostState[]> {
    return this.#release(await this.#turns.starved.takeDue(this.#task.clock.now(), limit));
  }

  nextReadyAt(): Promise<number | null> {
    return this.#turns.ready.nextAt();
  }

  async isAnyStarved(): Promise<boolean> {
    return (await this.#turns.starved.nextAt()) !== null;
  }

  #datedBack(host: HostState, now: number): number {
    return Math.floor(now - headStartMsMax * (1 - lateness(host.priority)));
  }

  async #release(turns: readonly HostTurn[]): Promise<HostState[]> {
    const names = turns.map(({ host }) => host);
    const hosts = names.map(await this.load(names));
    for (const host of hosts) this.#move(host, "idle", 0);
    return hosts;
  }

  /** Replaces the host's turn. `place` is the time of the new one, or for a host that is held, its domain. */
  #move(host: HostState, to: HostStage, place: number | string): void {
    const { turns } = this.#task.tables;
    const from = hostStageOf(host);
    expectHostMove(host, to);
    if (host.turn !== null && from !== "idle") {
      if (from === "held") turns.delete(host.turn);
      else this.#turns[from].cancel(host.turn);
    }
    host.turn = null;
    this.#count(from, -1);
    this.#count(to, 1);
    if (to === "idle") return;
    const id = sortable(this.#totals.sequence++, 10);
    if (to === "held") {
      host.turn = `held/${place}/${id}`;
      turns.put(host.turn, { host: host.name });
    } else host.turn = this.#turns[to].set(Number(place), id, { host: host.name });
  }

  #count(stage: HostStage, amount: number): void {
    if (stage === "capped" || stage === "blocked" || stage === "held") this.#totals.hostsSetAside += amount;
    if (stage === "capped") this.#task.count(gauges.hostsAtLimit, amount);
    if (stage === "blocked") this.#task.count(gauges.hostsBlocked, amount);
  }
}
