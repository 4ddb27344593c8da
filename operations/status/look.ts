import { sealFiles } from "../../domain/control.js";
import { systemClock as clock, sleep } from "../../runtime/clock.js";
import { messageOf } from "../../runtime/errors.js";
import { type LogClient, LogUnavailableError } from "../../runtime/log/log.js";
import { services } from "../../services/topology.js";
import { isAbsence, isOnKafka, reachCrawl, retrying, using, type Whereabouts, withCrawl } from "../reach.js";
import { type PeerObstacle, PeerWatch, peerObstacleOf } from "../regions/peer-watch.js";
import { type CrawlStatus, type StuckTask, statusReader } from "./status.js";
import { tallyOf } from "./tally.js";

/** A look at Kafka asks after every partition, so looks are rare until the end is near. */
const lookMs = { least: 100, most: 1000 };
const rateSampleMs = 1000;
const reopenMs = 500;
const sealRepeatMs = 5000;
/** Workers that are starting may have more to do than the log shows, as under a raised limit. */
const workersWaitMs = 10_000;

export interface Look {
  status: CrawlStatus;
  /** How many processes run each service, in the order of `status.services`. */
  workers: number[];
}

/** Returns a function that looks at the crawl. Keep it: later looks read only what has changed. */
export function lookReader(log: LogClient): () => Promise<Look> {
  const readStatus = statusReader(log);
  return async () => {
    const workers = await log.memberCounts(services.map(({ name }) => name));
    const status = await readStatus();
    const optional = status.services.slice(services.length).map(({ name }) => name);
    return { workers: optional.length > 0 ? [...workers, ...(await log.memberCounts(optional))] : workers, status };
  };
}

/** Of the services that some process runs. */
export function stuckTasksOf({ status, workers }: Look): StuckTask[] {
  return status.stuck.filter(({ service }) => workers[status.services.findIndex(({ name }) => name === service)]);
}

export function stateOf({ status, workers }: Look): "running" | "paused" | "idle" | "stopped" {
  if (status.steering.pausedAt !== null && !status.steering.retirement) return "paused";
  if (status.isIdle && status.committedAt !== null) return "idle";
  return workers.some(Boolean) ? "running" : "stopped";
}

/** A crawl that was stopped while it waited still has the gauge. */
export const waitsForNetwork = (look: Look) => stateOf(look) === "running" && tallyOf(look.status).waitsForNetwork;

export type Report = Look & { rates: { pagesPerSecond: number; bytesPerSecond: number } };
const atRest = (look: Look): Report => ({ ...look, rates: { pagesPerSecond: 0, bytesPerSecond: 0 } });

/** The state of a crawl, running or not, with its rates. */
export function reportOn(where: Whereabouts): Promise<Report> {
  return withCrawl(where, "read", measure);
}

/** Rates take two looks, so only a crawl that is at work gets the second. */
async function measure(log: LogClient): Promise<Report> {
  const lookNow = lookReader(log);
  const first = await lookNow();
  if (stateOf(first) !== "running") return atRest(first);
  const firstAt = clock.now();
  await sleep(clock, rateSampleMs);
  const second = await lookNow();
  const [was, is] = [tallyOf(first.status), tallyOf(second.status)];
  const perSecond = (amount: number) => Math.round((amount * 10_000) / (clock.now() - firstAt)) / 10;
  const rates = { pagesPerSecond: perSecond(is.done - was.done), bytesPerSecond: perSecond(is.bytes - was.bytes) };
  return { ...second, rates };
}

/** What is being waited for, when that is not just the crawl's own work. */
export type Obstacle =
  | PeerObstacle
  | { kind: "unreachable"; message: string }
  | { kind: "stuck"; look: Look }
  | { kind: "paused"; at: number }
  | { kind: "stopped" }
  | { kind: "unmanned"; services: string[] };

interface Listener {
  onWait(obstacle: Obstacle): void;
  onLook(look: Look): void;
}

/**
 * Waits for the crawl to appear, to become idle and to seal its files, through restarts and outages. Unless `isAlone`,
 * that holds for all its regions.
 */
export async function waitUntilSealed(
  where: Whereabouts,
  listener: Listener,
  { isAlone = false } = {},
): Promise<Report> {
  const isPassing = (error: unknown) => {
    const mayPass = isAbsence(error) || error instanceof LogUnavailableError;
    if (mayPass) listener.onWait({ kind: "unreachable", message: messageOf(error) });
    return mayPass;
  };
  const watchAll = (log: LogClient) =>
    isAlone ? watch(log, where, listener) : PeerWatch.during(where, log, (peers) => watch(log, where, listener, peers));
  for (;;) {
    const look = await retrying(() => using(reachCrawl(where, "read"), watchAll), isPassing);
    if (look) return atRest(look);
    await sleep(clock, reopenMs);
  }
}

/** Undefined if the log must be opened again: an embedded one at rest shows nothing that is added later. */
async function watch(
  log: LogClient,
  where: Whereabouts,
  listener: Listener,
  peers?: PeerWatch,
): Promise<Look | undefined> {
  const lookNow = lookReader(log);
  const isEmbedded = !isOnKafka(where.settings);
  const patientUntil = clock.now() + (isEmbedded ? 0 : workersWaitMs);
  for (let sealAt = 0; ; ) {
    const look = await lookNow();
    const { status, workers } = look;
    const absent = status.services.filter((_, index) => !workers[index]).map(({ name }) => name);
    const hasRun = status.committedAt !== null;
    const isOver = status.isIdle && (!peers || (await peers.areAtRest(status)));
    if (isOver && status.isSealed && hasRun && (absent.length === 0 || clock.now() >= patientUntil)) return look;
    const { pausedAt } = status.steering;
    if (absent.length === workers.length) listener.onWait({ kind: "stopped" });
    else if (absent.length > 0) listener.onWait({ kind: "unmanned", services: absent });
    else if (pausedAt !== null && !status.steering.retirement) listener.onWait({ kind: "paused", at: pausedAt });
    else {
      if (stuckTasksOf(look).length > 0) listener.onWait({ kind: "stuck", look });
      const peer = peerObstacleOf(status) ?? (status.isIdle && peers?.obstacle);
      if (peer) listener.onWait(peer);
      listener.onLook(look);
    }
    if (isEmbedded && absent.length > 0) return undefined;
    if (isOver && !status.isSealed && clock.now() >= sealAt) {
      await (isEmbedded ? using(reachCrawl(where, "write"), sealFiles) : sealFiles(log));
      sealAt = clock.now() + sealRepeatMs;
    }
    const left = status.services.reduce((sum, { lag }) => sum + lag, tallyOf(status).queued);
    where.signal?.throwIfAborted();
    await sleep(
      clock,
      absent.length > 0 || (status.isIdle && !isOver) ? reopenMs : Math.min(lookMs.least + left / 2, lookMs.most),
    );
  }
}
