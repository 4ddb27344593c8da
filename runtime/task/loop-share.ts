import { setImmediate as nextTurn } from "node:timers/promises";
import type { Clock } from "../clock.js";

/** With no pauses to keep, short turns only let the requests run ahead of the rest, whose work then waits and goes cold. */
const turnMsMax = { paced: 3, unpaced: 10 };

/**
 * Keeps the tasks from holding up the event loop. A reply that is read late makes its host's pause end late, and a
 * timer that fires late adds to that, so every long turn of the loop is lost to a polite crawl twice.
 */
export class LoopShare {
  readonly #clock: Clock;
  readonly #turnMsMax: number;
  readonly #waiting: (() => void)[] = [];
  /** When the tasks began to work in this turn of the loop. */
  #workedSince: number | undefined;

  constructor(clock: Clock, isPaced = true) {
    this.#clock = clock;
    this.#turnMsMax = isPaced ? turnMsMax.paced : turnMsMax.unpaced;
  }

  /** Await it before each piece of work. Once the tasks have had their share of a turn, they wait for a later one. */
  giveWay(): Promise<void> | undefined {
    const now = this.#clock.now();
    if (this.#workedSince === undefined) void this.#beginTurn(now);
    else if (now - this.#workedSince >= this.#turnMsMax) return new Promise((resolve) => this.#waiting.push(resolve));
    return undefined;
  }

  async #beginTurn(now: number): Promise<void> {
    this.#workedSince = now;
    await nextTurn();
    // The first may come before the sockets have been read again.
    if (this.#waiting.length > 0) await nextTurn();
    for (let resume = this.#waiting.shift(); resume; resume = this.#waiting.shift()) {
      this.#workedSince = this.#clock.now();
      resume();
      await nextTurn();
    }
    this.#workedSince = undefined;
  }
}
