import type { Clock } from "../clock.js";

/** A command to every task need not wait, nor need the first hops of new seeds. */
const burst = { seconds: 1, commitsPerTask: 20 };
/** Below this share of the commits, a process's own hops would be what its tasks wait for. */
const shareMin = 1 / 3;
/** Even a busy process with one task commits this often in a second. */
const busyPerSecondMin = 12;
/** A lone page brings a task this many items, such as its outcome and its two receipts. */
const quietStepItemsMax = 3;
const gatherMs = { perItem: 2, most: 40 };

/** The tasks that a process has just now. */
export interface Holding {
  tasks: number;
  urgentTasks: number;
  /** The part of its services' partitions that it has. So more processes make few more commits. */
  share: number;
}

export interface BudgetOptions {
  commitsPerSecond: number;
  /** For each task of a busy process. An urgent one counts twice. */
  busyCommitsPerSecond: number;
  holding(): Holding;
}

/** Shares a process's commits a second among its tasks. A task that waits gathers a larger batch meanwhile. */
export class CommitBudget {
  readonly #clock: Clock;
  readonly #options: BudgetOptions;
  readonly #isRationed: boolean;
  readonly #urgent: (() => void)[] = [];
  readonly #ordinary: (() => void)[] = [];
  /** The turns that were taken and that time has not yet given back. */
  #owed = 0;
  #owedMax = 0;
  #countedAt: number;
  #wasUrgentLast = false;
  #cancelTimer: (() => void) | undefined;

  constructor(clock: Clock, options: BudgetOptions) {
    this.#clock = clock;
    this.#options = options;
    this.#isRationed = options.commitsPerSecond !== Number.POSITIVE_INFINITY;
    this.#countedAt = clock.now();
  }

  async turn(isUrgent: boolean): Promise<void> {
    if (!this.#isRationed) return;
    await new Promise<void>((resolve) => {
      (isUrgent ? this.#urgent : this.#ordinary).push(resolve);
      this.#serve();
    });
  }

  /** A commit costs as much as dozens of records. So a task whose step had many waits for more, and no other does. */
  gatherMsAfter(stepItems: number): number {
    if (!this.#isRationed) return 0;
    return Math.min(gatherMs.perItem * Math.max(stepItems - 1, 0), gatherMs.most);
  }

  /**
   * Counts a turn once for each item of its step, up to what leaves the process its busy rate. So a process that has
   * few items keeps its full rate, and one that has many makes fewer, fuller commits.
   */
  charge(stepItems: number): void {
    if (!this.#isRationed || stepItems <= quietStepItemsMax) return;
    const holding = this.#options.holding();
    const wanted = this.#options.busyCommitsPerSecond * (holding.tasks + holding.urgentTasks);
    const turnsMax = this.#perSecond(holding) / Math.max(wanted, busyPerSecondMin);
    this.#owed += Math.max(Math.min(stepItems, turnsMax) - 1, 0);
  }

  /** Gives back a turn that led to no commit. */
  refund(): void {
    if (!this.#isRationed) return;
    this.#owed--;
    this.#serve();
  }

  #perSecond({ share }: Holding): number {
    return this.#options.commitsPerSecond * Math.max(share, shareMin);
  }

  #serve(): void {
    const now = this.#clock.now();
    const holding = this.#options.holding();
    const perMs = this.#perSecond(holding) / 1000;
    const owedMax = Math.max(this.#options.commitsPerSecond * burst.seconds, holding.tasks * burst.commitsPerTask, 1);
    // Tasks that leave take their part of the debt along. Otherwise none could commit until the rest had paid it.
    const forgiven = Math.max(this.#owedMax - owedMax, 0);
    this.#owed = Math.max(this.#owed - forgiven - (now - this.#countedAt) * perMs, 0);
    this.#owedMax = owedMax;
    this.#countedAt = now;
    const isAwaited = () => this.#urgent.length + this.#ordinary.length > 0;
    for (; this.#owed + 1 <= owedMax && isAwaited(); this.#owed++) this.#nextInLine()?.();
    this.#cancelTimer?.();
    const untilTurnMs = Math.ceil((this.#owed + 1 - owedMax) / perMs);
    this.#cancelTimer = isAwaited() ? this.#clock.after(untilTurnMs, () => this.#serve()) : undefined;
  }

  /** Urgent tasks are fewer, so every other turn favours them. With more, a host's first links would wait for seconds. */
  #nextInLine(): (() => void) | undefined {
    this.#wasUrgentLast = this.#urgent.length > 0 && (this.#ordinary.length === 0 || !this.#wasUrgentLast);
    return (this.#wasUrgentLast ? this.#urgent : this.#ordinary).shift();
  }
}
