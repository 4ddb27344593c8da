import type { Network } from "../../domain/network.js";
import type { Clock } from "../../runtime/clock.js";
import type { Slots } from "../../runtime/concurrency.js";
import type { Order } from "../../schemas/fetches.js";
import type { HostPace, WaitingOrder } from "../../schemas/tables/fetcher.js";
import type { Settings } from "../../settings/settings.js";
import { hostOf } from "../../web/url.js";
import { type Attempt, attempt } from "./attempt.js";
import { type AddressLimit, Throttle } from "./capacity.js";
import { conclude } from "./conclusion.js";
import { needsProbe, outageFailureOf } from "./health.js";
import type { InFlight } from "./in-flight.js";
import { startTimeOf } from "./pace.js";
import { probeFor } from "./request.js";
import { type Result, returned, unfetched, unwantedView } from "./results.js";
import type { Session } from "./session.js";

/** A crash repeats the uncommitted requests, so a host that is paced has few. */
const uncommittedMax = { paced: 5, unpaced: 256 };

/** An order, with the key of its row. */
export interface Job extends WaitingOrder {
  key: string;
  metStaleConnection: boolean;
  /** It is not tried again while the network is down. Others are, since an answer would show that it is not. */
  metOutage?: boolean;
}

/** What a task gives its lanes. */
export interface LaneContext {
  clock: Clock;
  slots: Slots;
  addresses: AddressLimit;
  inFlight: InFlight;
  network: Pick<Network, "isDown">;
  settingsFor(host: string): Settings;
  isRecalled(host: string, order: Order): boolean;
  /** Writes the result in a coming step, and calls back once that is committed. The job is null if it stays. */
  report(lane: Lane, job: Job | null, result: Result, onCommit: () => void): void;
  fail(error: unknown): void;
}

/** One host's requests. Invariant: none starts before `startTimeOf` it, nor before its row is committed. */
export class Lane {
  readonly host: string;
  readonly session: Session;
  pace: HostPace;
  /** How many of the host's orders are rows, as of the present step. */
  rowCount = 0;
  readonly #context: LaneContext;
  readonly #throttle: Throttle;
  readonly #queue: Job[] = [];
  #inFlightCount = 0;
  /** Those in flight too. */
  #uncommittedCount = 0;
  #cancelTimer: (() => void) | undefined;

  constructor(host: string, pace: HostPace, session: Session, context: LaneContext) {
    this.host = host;
    this.pace = pace;
    this.session = session;
    this.#context = context;
    this.#throttle = new Throttle(null, context.clock);
  }

  /** Takes a job whose row is committed. */
  enqueue(job: Job): void {
    this.#queue.push(job);
    this.#advance();
  }

  /** The crawl has been steered, or the network has changed. */
  reconsider(): void {
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
    this.#advance();
  }

  close(): void {
    this.#cancelTimer?.();
    this.#throttle.close();
  }

  readonly #advance = (): void => {
    this.#dropUnwanted();
    if (this.#isReady()) this.#context.slots.ask(this.#claim);
  };

  /** A lane takes one slot at a turn, and then goes behind the others. */
  readonly #claim = (): boolean => {
    this.#dropUnwanted();
    const job = this.#isReady() ? this.#queue.shift() : undefined;
    if (!job) return false;
    this.#fetch(job).catch((error) => this.#context.fail(error));
    this.#advance();
    return true;
  };

  /** Whether the first job may start now. If not, `#advance` is called when that may have changed. */
  #isReady(): boolean {
    const [job] = this.#queue;
    if (!job || this.#cancelTimer || (job.metOutage && this.#context.network.isDown)) return false;
    const { order } = job.resolved;
    const { clock, inFlight, addresses, settingsFor } = this.#context;
    const settings = settingsFor(this.host);
    const { politeness } = settings;
    const connections =
      this.pace.health || this.session.sessionRequestBefore(order.target, settings) ? 1 : politeness.connections;
    const isPaced = order.pauseMs > 0 || this.pace.pauseMs > 0;
    const limit = Math.max(isPaced ? uncommittedMax.paced : uncommittedMax.unpaced, connections);
    if (this.#inFlightCount >= connections || this.#uncommittedCount >= limit) return false;
    if (!inFlight.mayStart(this.#advance)) return false;
    const waitMs = startTimeOf(order, this.pace) - clock.now();
    const addressLimit = Math.max(politeness.connectionsPerAddress, politeness.connections);
    if (waitMs <= 0) return addresses.hasRoom(addressOf(job), addressLimit, this.#advance);
    this.#cancelTimer = clock.after(waitMs, () => {
      this.#cancelTimer = undefined;
      this.#advance();
    });
    return false;
  }

  /** Settles, with no request and no pause, the orders that steering or the session recalls, and those of an origin that was given up. */
  #dropUnwanted(): void {
    const { clock, isRecalled, report, settingsFor } = this.#context;
    for (let job = this.#queue[0]; job; job = this.#queue[0]) {
      const { order } = job.resolved;
      const { health, notBefore } = this.pace;
      const settings = settingsFor(this.host);
      const why = unwantedView(order, settings) ?? this.session.takeFailureOf(order.target, settings, clock.now());
      const isReturned = why !== null || isRecalled(this.host, order);
      const failure = !isReturned && health && outageFailureOf(health, order, clock.now());
      if (!isReturned && !failure) return;
      this.#queue.shift();
      report(this, job, failure ? unfetched(order, failure, notBefore) : returned(order, notBefore, why), () => {});
    }
  }

  async #fetch(job: Job): Promise<void> {
    const { clock, inFlight, slots, addresses, settingsFor } = this.#context;
    const settings = settingsFor(this.host);
    const isProbe = needsProbe(this.pace.health, job.resolved.order);
    const sessionRequest = isProbe ? null : this.session.sessionRequestBefore(job.resolved.order.target, settings);
    addresses.take(addressOf(job));
    this.#inFlightCount++;
    this.#uncommittedCount++;
    this.#throttle.bytesPerSecond = settings.politeness.bytesPerSecond;
    try {
      const mayReuseConnection = !job.metStaleConnection;
      const means = { clock, inFlight, settings, session: this.session, throttle: this.#throttle, mayReuseConnection };
      const resolved = isProbe ? probeFor(job.resolved) : job.resolved;
      const made = await attempt(resolved, { ...means, sessionRequest });
      this.#inFlightCount--;
      const done = () => this.#forget(made);
      const request = {
        order: resolved.order,
        isProbe: isProbe || sessionRequest !== null,
        arrivedAt: job.arrivedAt,
        owedMs: this.#throttle.owedMs,
        settings,
      };
      const { pace, result } = conclude(this.pace, made, request);
      if (result) Object.assign(result, made.amends);
      this.pace = pace;
      job.metStaleConnection ||= made.result.kind === "void" && made.result.cause === "stale-connection";
      job.metOutage = made.result.kind === "void" && made.result.cause === "no-network";
      const isSettled = result?.kind === "attempt";
      if (!isSettled) this.#queue.unshift(job);
      if (result) this.#context.report(this, isSettled ? job : null, result, done);
      else done();
    } finally {
      addresses.release(addressOf(job));
      slots.release();
    }
    this.#advance();
  }

  /** The attempt's result is committed, or it has none. */
  #forget(made: Attempt): void {
    made.releaseBody();
    this.#uncommittedCount--;
    this.#advance();
  }
}

/** The one that is tried first. A name that only the proxy resolves stands for itself. */
const addressOf = ({ resolved }: Job) => resolved.addresses[0] ?? hostOf(resolved.order.target.url);
