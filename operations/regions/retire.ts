// Retires a region. Each step is on the log or can be repeated, so the command may be stopped and given again.
// 1. The region stops its requests for good. Its bridge takes no new domain, and holds the URLs of those that it has.
// 2. Once all that was fetched has been stored, the frontier's rows go to the heirs.
// 3. Once the heirs have them, the bridge gives each domain to its heir, and passes on what it held.
// 4. Once every heir has heard that, nothing more will come, and the region can be switched off.

import { blockHosts, steer } from "../../domain/control.js";
import { regionCounts } from "../../domain/regions.js";
import { recordsFor } from "../../runtime/chunks.js";
import { systemClock as clock, sleep } from "../../runtime/clock.js";
import { UsageError } from "../../runtime/errors.js";
import type { LogClient } from "../../runtime/log/log.js";
import { ProgressReader } from "../../runtime/progress.js";
import { topics } from "../../schemas/topics.js";
import { bridge } from "../../services/bridge/service.js";
import { fetcher } from "../../services/fetcher/service.js";
import { frontier } from "../../services/frontier/service.js";
import { renderer } from "../../services/renderer/service.js";
import { services } from "../../services/topology.js";
import type { Context } from "../context.js";
import { inWorkingFolder } from "../export/target.js";
import { isOnKafka, reachCrawl, using } from "../reach.js";
import { waitUntilSealed } from "../status/look.js";
import { statusReader } from "../status/status.js";
import { situationOf } from "../why/waits.js";
import { peerStateInWords } from "../wording/regions.js";
import { bequestsOf } from "./bequests.js";
import { overviewOf, type RegionOverview } from "./overview.js";
import { PeerWatch } from "./peer-watch.js";

const lookMs = 500;

export type RetirementStep = "draining" | "bequeathing" | "handingOver";

export interface Retirement {
  region: string;
  heirs: string[];
  /** URLs that this command has put into the heirs' queues. */
  queued: number;
}

interface Retiring {
  log: LogClient;
  peers: PeerWatch;
  region: string;
  heirs: string[];
  signal: AbortSignal;
}

/** `region` must be the region's own name, since this cannot be undone. */
export async function retireRegion(
  context: Required<Context>,
  region: string,
  onStep: (step: RetirementStep) => void,
): Promise<Retirement> {
  if (!isOnKafka(context.settings)) throw new UsageError("retire needs the region's --brokers HOST:PORT.");
  const retire = async (log: LogClient, peers: PeerWatch) => {
    const status = await statusReader(log)();
    const overview = overviewOf(status);
    if (!overview) throw new UsageError("This crawl has no regions.");
    if (overview.name !== region) throw new UsageError(`This is the region ${overview.name}, and not ${region}.`);
    const { heirs, isBequeathed } = status.steering.retirement ?? (await begin(log, overview, peers));
    const retiring = { log, peers, region, heirs, signal: context.signal };
    let queued = 0;
    if (!isBequeathed) {
      onStep("draining");
      await drain(retiring);
      onStep("bequeathing");
      queued = await bequeath(retiring);
      await steer(log, "bequeathed");
    }
    onStep("handingOver");
    for (const heir of heirs) {
      await until(retiring, async () => {
        const { counts } = await peers.statusOf(heir);
        return counts[regionCounts.retired + region] === log.partitions && !counts[regionCounts.unsent + region];
      });
    }
    await waitUntilSealed(context, { onWait() {}, onLook() {} }, { isAlone: true });
    // The last renders need the heirs to fetch for them, so their pages have histories only now.
    if (status.services.some(({ name }) => name === renderer.name)) await bequeath(retiring);
    return { region, heirs, queued };
  };
  return using(reachCrawl(context, "write"), (log) => PeerWatch.during(context, log, (peers) => retire(log, peers)));
}

async function until({ signal }: Retiring, condition: () => Promise<boolean>): Promise<void> {
  while (!(await condition())) {
    await sleep(clock, lookMs, signal);
    signal.throwIfAborted();
  }
}

async function drain(retiring: Retiring): Promise<void> {
  const { log, region } = retiring;
  const [readStatus, reader] = [statusReader(log), new ProgressReader(log, services)];
  await until(retiring, async () => !(await readStatus()).counts[regionCounts.active + region]);
  await until(retiring, async () => (await reader.look()).isIdle);
}

/** Returns how many queued URLs were sent, once the heirs have read them. */
async function bequeath(retiring: Retiring): Promise<number> {
  const { log, peers, heirs } = retiring;
  const { settings, steering } = await situationOf(log);
  const blocked = steering.blocks.map(({ pattern }) => pattern);
  if (blocked.length > 0) for (const heir of heirs) await blockHosts(await peers.logOf(heir), blocked);
  let queued = 0;
  const withUnreadPauses = new Set<string>();
  await inWorkingFolder(undefined, async (folder) => {
    const estate = { ...retiring, scope: settings.scope, clock, folder };
    for await (const { heir, partition, bequest } of bequestsOf(estate)) {
      // The fetcher must know a host's pause before the frontier can order any of its URLs.
      if (bequest.hosts.length > 0) withUnreadPauses.add(heir);
      else if (withUnreadPauses.delete(heir)) await untilRead(retiring, heir);
      await (await peers.logOf(heir)).append(recordsFor(topics.regionsBequests, partition, null, bequest));
      queued += bequest.queued.length;
    }
  });
  for (const heir of heirs) await untilRead(retiring, heir);
  return queued;
}

async function untilRead(retiring: Retiring, heir: string): Promise<void> {
  const reading = [frontier, fetcher].map(({ name }) => ({ name, inputs: { bequests: topics.regionsBequests } }));
  const reader = new ProgressReader(await retiring.peers.logOf(heir), reading);
  await until(retiring, async () => (await reader.look()).tasks.every(({ lag }) => lag === 0));
}

/** The region stops for good, so whatever would keep the heirs from taking over is refused first. */
async function begin(log: LogClient, overview: RegionOverview, peers: PeerWatch) {
  const others = overview.peers.filter(({ state }) => state !== "retired");
  if (others.length === 0) throw new UsageError("No other region is left to take its domains.");
  const refusal = (name: string, cause: string) =>
    new UsageError(`Nothing was retired, because of the region ${name} (${cause}).`);
  const stray = others.find(({ state }) => state !== "linked");
  if (stray) throw refusal(stray.name, peerStateInWords(stray));
  const heirs = others.map(({ name }) => name);
  for (const heir of heirs) if ((await peers.statusOf(heir)).steering.retirement) throw refusal(heir, "being retired");
  const needed = [bridge, frontier, fetcher].map(({ name }) => name);
  for (const name of [overview.name, ...heirs]) {
    const workers = await (name === overview.name ? log : await peers.logOf(name)).memberCounts(needed);
    if (!workers.every(Boolean)) throw refusal(name, "not running");
  }
  await steer(log, "retire", { names: heirs });
  return { heirs, isBequeathed: false };
}
