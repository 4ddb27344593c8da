// The verdicts on cloaking, for those who read the log.
import { LRUCache } from "lru-cache";
import { hostCloaks, isCloaking } from "../domain/cloaking.js";
import { gauges } from "../domain/counters.js";
import type { LogClient } from "../runtime/log/log.js";
import { partitionOf } from "../runtime/log/partitioner.js";
import { readTopic } from "../runtime/read-topic.js";
import type { CloakingVerdict } from "../schemas/cloaking.js";
import { topics } from "../schemas/topics.js";
import { hashOfKey, hostOf, keyOf } from "../web/url.js";
import type { CrawlStatus } from "./status/status.js";

const examplesMax = 5;
/** On a host with more checked pages than this, one that was checked twice may count twice. */
const knownPagesMax = 100_000;

/** A crawl that never checked has no such topic on Kafka. */
export const hasChecked = ({ counts }: Pick<CrawlStatus, "counts">) => Boolean(counts[gauges.tasksChecking]);

export type Verdict = Omit<CloakingVerdict, "checkedAt"> & { checkedAt: string };

export const verdictOf = (stored: CloakingVerdict): Verdict => ({
  ...stored,
  checkedAt: new Date(stored.checkedAt).toISOString(),
});

export interface HostVerdicts {
  /** How many pages have a verdict, and for how many the latest is cloaking. */
  checked: number;
  accused: number;
  cloaks: boolean;
  /** The latest few that were. */
  examples: Verdict[];
}

async function* verdictsOf(log: LogClient, host: string): AsyncGenerator<Verdict> {
  for await (const records of readTopic(log, topics.pagesCloaking, partitionOf(host, log.partitions))) {
    for (const { key, value } of records) if (key === host) yield verdictOf(value);
  }
}

export async function verdictsOn(log: LogClient, host: string): Promise<HostVerdicts | null> {
  const tally = { checked: 0, accused: 0, examples: [] as Verdict[] };
  const known = new LRUCache<string, number>({ max: knownPagesMax });
  for await (const one of verdictsOf(log, host)) {
    const key = hashOfKey(keyOf(one.url));
    const [before, latest] = [known.get(key), Number(isCloaking(one.verdict))];
    known.set(key, latest);
    tally.checked += Number(before === undefined);
    tally.accused += latest - (before ?? 0);
    if (before) tally.examples = tally.examples.filter(({ url }) => keyOf(url) !== keyOf(one.url));
    if (latest) tally.examples = [...tally.examples, one].slice(-examplesMax);
  }
  return tally.checked > 0 ? { ...tally, cloaks: hostCloaks(tally) } : null;
}

export async function latestVerdictOn(log: LogClient, key: string): Promise<Verdict | null> {
  let latest: Verdict | null = null;
  for await (const one of verdictsOf(log, hostOf(key))) if (keyOf(one.url) === key) latest = one;
  return latest;
}
