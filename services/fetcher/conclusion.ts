import { obeysRobots } from "../../domain/candidate.js";
import { isForBrowser } from "../../domain/cloaking.js";
import type { Order } from "../../schemas/fetches.js";
import type { HostPace } from "../../schemas/tables/fetcher.js";
import type { Settings } from "../../settings/settings.js";
import type { Attempt } from "./attempt.js";
import { backOffMsOf, healthAfter, troubleOf } from "./health.js";
import { longestOf, paceAfter, retryAfterMsOf, usualPauseOf } from "./pace.js";
import type { Result } from "./results.js";

const outOfFilesWaitMs = 1000;

interface Request {
  /** A probe's order has the URL that was asked for. */
  order: Order;
  isProbe: boolean;
  arrivedAt: number;
  /** What the host's limit on bytes asks for. */
  owedMs: number;
  settings: Settings;
}

/** What a request means: the host's new pace, and the result to record. There is none if it never left this machine. */
export function conclude(before: HostPace, made: Attempt, request: Request): { pace: HostPace; result: Result | null } {
  const { order, isProbe, settings } = request;
  const { result, startedAt, endedAt: now, heldMs } = made;
  const durationMs = Math.max(now - startedAt - heldMs, 0);
  const usual = usualPauseOf(order, durationMs, settings.politeness);
  const exchange = result.kind === "response" ? result.exchange : null;
  const failure = result.kind === "failure" ? result.failure : null;
  const retryAfterMs = exchange ? retryAfterMsOf(exchange, now) : 0;
  const resultOf = (
    kind: Result["kind"],
    pauseMs: number,
    pauseCause: Result["pauseCause"],
    pace: HostPace,
  ): Result => ({
    kind,
    order,
    exchange,
    failure,
    retryAfterMs,
    connections: settings.politeness.connections,
    obeysRobots: obeysRobots(order.target, settings),
    startedAt,
    durationMs,
    heldMs,
    waitedMs: Math.max(startedAt - request.arrivedAt, 0),
    pauseMs,
    pauseCause,
    notBefore: pace.notBefore,
  });
  if (result.kind === "void") {
    // The host may have seen the request, so it gets its pause all the same.
    const pause = longestOf(usual, { ms: backOffMsOf(before.health, order.pauseMs, settings), cause: "backOff" });
    if (result.cause === "out-of-files")
      return { pace: paceAfter(before, now, pause.ms, outOfFilesWaitMs), result: null };
    const pace = paceAfter(before, now, pause.ms);
    return { pace, result: resultOf("void", pause.ms, pause.cause, pace) };
  }
  const trouble = troubleOf(exchange?.status, failure);
  const isOverlapping = before.repliedAt > startedAt;
  // The pages do not go through the views' proxy, and must not wait for it.
  const isOwnProxy = failure?.code === "proxy-failed" && settings.cloaking.proxy !== null && isForBrowser(order.target);
  const health = isOwnProxy
    ? before.health
    : healthAfter(before.health, { order, isProbe, trouble, isOverlapping, now }, settings);
  // In an outage it is the outage that spaces the probes, and a pause would only keep the pages from failing.
  const backOffMs = health?.outage ? 0 : backOffMsOf(health, order.pauseMs, settings);
  const pause = longestOf(usual, { ms: request.owedMs, cause: "bandwidth" }, { ms: backOffMs, cause: "backOff" });
  const wait = longestOf(pause, { ms: retryAfterMs, cause: "retryAfter" });
  const pace = paceAfter(before, now, pause.ms, wait.ms);
  pace.health = health;
  return { pace, result: resultOf(isProbe ? "probe" : "attempt", pause.ms, wait.cause, pace) };
}
