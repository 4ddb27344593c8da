import { isGuessedSitemap } from "../../domain/candidate.js";
import { isForView } from "../../domain/cloaking.js";
import type { CrawlTask } from "../../domain/crawl-service.js";
import { isResource, isRobotsFile, isView } from "../../domain/purposes.js";
import { refusedBy } from "../../domain/refusals.js";
import { blockOn, orderTermsOf } from "../../domain/steering.js";
import type { Capture, Exchange, Order, Outcome } from "../../schemas/fetches.js";
import type { Cookie, Failure } from "../../schemas/urls.js";
import type { Settings } from "../../settings/settings.js";
import { deservesRetries, failure, isPassingStatus, returnCodes } from "../../web/failures.js";

/** What became of an order, before it is written as an outcome and perhaps a capture. */
export interface Result extends Omit<Outcome, "isFinal" | "status" | "bytes" | "mark" | "truncated"> {
  exchange: Exchange | null;
  failure: Failure | null;
  /** The Domain cookies that go on with the page's links, if there are any. */
  cookies?: Cookie[];
}

/** The result of an order for which no request is made. */
export function unfetched(order: Order, failure: Failure | null, notBefore: number): Result {
  const timing = { startedAt: null, durationMs: 0, heldMs: 0, waitedMs: 0, pauseMs: 0, pauseCause: null, notBefore };
  return {
    kind: "attempt",
    order,
    exchange: null,
    failure,
    retryAfterMs: 0,
    connections: 1,
    obeysRobots: true,
    ...timing,
  };
}

const endOfRequest = ({ code, message }: Failure) =>
  code === returnCodes.action ? refusedBy({ rule: code, detail: message }) : failure("unanswered", message);

export function returned(order: Order, notBefore: number, why: Failure | null = null): Result {
  // A render awaits the capture.
  if (why && isResource(order.target)) return unfetched(order, endOfRequest(why), notBefore);
  return { ...unfetched(order, why, notBefore), kind: "returned" };
}

/** A view may still be queued when a crawl is resumed without its checks. */
export function unwantedView({ target }: Order, { cloaking }: Settings): Failure | null {
  return isForView(target) && !cloaking.enabled ? failure("unanswered", "cloaking.enabled is off") : null;
}

export function isFinal({ kind, order, exchange, failure }: Result): boolean {
  if (kind !== "attempt") return false;
  // A view is only a check, and is not worth pressing a site for.
  if (order.failure || order.isLastAttempt || (order.attempt > 1 && isView(order.target))) return true;
  return exchange ? !mayPass(exchange, order) : !(failure && deservesRetries(order.target, failure));
}

function mayPass({ status, truncated }: Exchange, { target }: Order): boolean {
  // Many applications answer so for any path that they do not know.
  if (status === 500 && isGuessedSitemap(target)) return false;
  if (isPassingStatus(status)) return true;
  if (status < 300 && truncated === "disconnect") return true;
  if (!isRobotsFile(target)) return false;
  // A robots.txt that cannot be read shuts its whole origin, so more is worth another attempt.
  const isCutOff = status < 300 && truncated !== null && truncated !== "length";
  return isCutOff || (status >= 500 && status < 600);
}

export function outcomeOf(result: Result, byteWatermark: number): Outcome {
  return {
    kind: result.kind,
    order: result.order,
    isFinal: isFinal(result),
    status: result.exchange?.status ?? null,
    bytes: result.exchange?.body.length ?? 0,
    failure: result.failure,
    retryAfterMs: result.retryAfterMs,
    connections: result.connections,
    obeysRobots: result.obeysRobots,
    startedAt: result.startedAt,
    durationMs: result.durationMs,
    heldMs: result.heldMs,
    waitedMs: result.waitedMs,
    pauseMs: result.pauseMs,
    pauseCause: result.pauseCause,
    notBefore: result.notBefore,
    mark: byteWatermark,
    truncated: result.exchange && result.exchange.status < 300 ? result.exchange.truncated : null,
  };
}

export function captureOf(
  { order, startedAt, exchange, failure, cookies }: Result,
  now: number,
  byteWatermark: number,
): Capture {
  const { pass, robotsUsage } = order;
  const target = cookies ? { ...order.target, cookies } : order.target;
  return {
    target,
    pass,
    fetchedAt: startedAt ?? now,
    exchange,
    failure,
    robotsUsage,
    mark: byteWatermark,
    rendering: null,
  };
}

/** Returns the test for orders that go back unfetched, so that the frontier holds them or decides on them anew. */
export function recallTest(task: CrawlTask): (host: string, order: Order) => boolean {
  const startedAt = task.clock.now();
  return (host, { terms, settingsVersion, orderedAt }) => {
    if (task.steering.pausedAt !== null || blockOn(task.steering, host)) return true;
    // A later order stands even on other terms, or two processes with different flags would pass it to and fro.
    const isOlder = settingsVersion < task.settingsVersion || orderedAt <= startedAt;
    return isOlder && terms !== "" && terms !== orderTermsOf(task.settings);
  };
}
