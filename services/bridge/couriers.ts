// A transaction on a distant log takes several round trips, so all the tasks of a process share each one.

import type { Resource } from "../../domain/environment.js";
import type { Region } from "../../domain/regions.js";
import { type Clock, sleep } from "../../runtime/clock.js";
import { OperatorError } from "../../runtime/errors.js";
import type { LogClient, NewRecord } from "../../runtime/log/log.js";

/** A transaction's own bytes would otherwise outweigh the few URLs that it carries. */
const gapMs = 250;

/** Records for a peer's log, and what that log must be. */
export interface Load {
  records: readonly NewRecord[];
  partitions: number;
  /** The log from which the peer was last heard, if it has been. What went to another would never be read. */
  logId: string | null;
}

interface Route {
  log?: LogClient;
  /** The trip that has not left yet. */
  next?: { loads: Load[]; done: Promise<void> };
  /** Resolves when another trip may leave. */
  free: Promise<unknown>;
}

export class Couriers {
  readonly #routes = new Map<string, Route>();
  readonly #closing = new AbortController();

  constructor(
    private readonly region: Region,
    private readonly clock: Clock,
  ) {}

  carry(peer: string, load: Load): Promise<void> {
    const route = this.#routes.get(peer) ?? { free: Promise.resolve() };
    this.#routes.set(peer, route);
    if (!route.next) {
      const loads: Load[] = [];
      const done = route.free.then(() => this.#travel(peer, route, loads));
      const rest = () => sleep(this.clock, gapMs, this.#closing.signal);
      route.next = { loads, done };
      route.free = done.then(rest, rest);
    }
    route.next.loads.push(load);
    return route.next.done;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all(Array.from(this.#routes.values(), ({ log }) => log?.close()));
  }

  async #travel(peer: string, route: Route, loads: readonly Load[]): Promise<void> {
    route.next = undefined;
    this.#closing.signal.throwIfAborted();
    route.log ??= await this.region.reach(peer, this.#closing.signal);
    const { log } = route;
    try {
      this.#closing.signal.throwIfAborted();
      for (const { partitions, logId } of loads) {
        if (log.partitions !== partitions)
          throw new OperatorError(
            `It has ${log.partitions} partitions and this region ${partitions}. All need the same.`,
          );
        if (logId !== null && logId !== log.id)
          throw new OperatorError(
            "It last wrote from another log than the one at its brokers and prefix in regions.peers.",
          );
      }
      await log.append(loads.flatMap(({ records }) => records));
    } catch (error) {
      // The peer may come back with another log.
      route.log = undefined;
      await log.close();
      throw error;
    }
  }
}

export const couriers: Resource<Couriers> = {
  open: ({ region, clock }) => new Couriers(region as Region, clock),
  close: (value) => value.close(),
};
