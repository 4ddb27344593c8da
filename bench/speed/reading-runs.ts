// What the commands that read a crawl cost as it grows. One small host is really crawled. Its records are then written
// to a log again and again under other names of the same length, which is far cheaper than crawling them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { logFolderOf } from "../../operations/crawl-folder.js";
import { openKafka, reachCrawl, using } from "../../operations/reach.js";
import { openEmbeddedLog } from "../../runtime/log/embedded/embedded-log.js";
import { changelogOf } from "../../runtime/service.js";
import { topics } from "../../schemas/topics.js";
import { frontier } from "../../services/frontier/service.js";
import { topicSpecs } from "../../services/topology.js";
import { defaultSettings, withOverrides } from "../../settings/settings.js";
import { readAll } from "../../test/runtime/log/reading.js";
import { dragline } from "./crawlers.js";
import type { Broker } from "./kafka-runs.js";
import { costOf, type Figures, type Run, wholeCrawl } from "./runs.js";
import { scaled } from "./works.js";

const logger = pino({ level: "silent" });
const original = "127.1.0.1";
const nameOf = (copy: number) => `h${String(copy).padStart(3, "0")}.test`;
const isCopied = ({ name, keep }) =>
  (keep === "history" && name !== topics.urlsIn.name) || name === changelogOf(frontier);

function recordsOf(out: string) {
  return using(reachCrawl({ out, logger, settings: defaultSettings }, "read"), async (log) => {
    const kept = topicSpecs().filter(({ keep }) => keep !== "until-read");
    const read = async (spec) =>
      (await readAll(log, { topic: spec.name, partition: 0 })).map(({ key, value }) => {
        return { topic: spec.name, partition: 0, key, value, isCopied: isCopied(spec) };
      });
    return (await Promise.all(kept.map(read))).flat();
  });
}

function renamed(record, host: string) {
  const value = record.value && Buffer.from(record.value.toString("latin1").replaceAll(original, host), "latin1");
  // A row whose key is a hash needs a key of its own too, or compaction would keep one for all the copies.
  const isHashed = record.key?.includes("/") && !record.key.includes(original);
  return { ...record, key: isHashed ? record.key + host : (record.key?.replaceAll(original, host) ?? null), value };
}

/** Each has its arguments, and a pattern for what it prints. */
const commandsFor = (url: string, folder: string, pages: number) => ({
  export: [["export", "--format", "jsonl", "--into", "/dev/null"], `${pages.toLocaleString("en")} pages`],
  why: [["why", url, "--json"], '"state":\\s*"fetched"'],
  audit: [["audit"], "no violation"],
  replay: [
    ["replay", "pages", "--into", join(folder, `again-${pages}`)],
    `Replayed ${pages.toLocaleString("en")} pages`,
  ],
});

/** On the broker if there is one, in a single partition. */
export async function readingRun(run: Run, broker?: Broker): Promise<Figures> {
  const { work, folder, options } = run;
  await wholeCrawl({ ...run, crawler: "dragline" });
  const records = await recordsOf(join(folder, "out"));
  const [out, prefix] = [join(folder, "copies"), `reading${Date.now()}.`];
  const kafka = { "kafka.brokers": broker?.address, "kafka.prefix": prefix, "kafka.partitions": 1 };
  const where = broker ? Object.entries(kafka).map(([key, value]) => `--set=${key}=${value}`) : [];
  const open = () =>
    broker
      ? openKafka({ out, logger, settings: withOverrides(defaultSettings, kafka) }, { createTopics: true })
      : openEmbeddedLog({ directory: logFolderOf(out), topics: topicSpecs(), retentionMs: null });

  const figures: Figures = {};
  let hosts = 0;
  try {
    for (const [size, hostsMax] of Object.entries({ Small: 100, Large: 1000 })) {
      await using(open(), async (log) => {
        for (; hosts < scaled(hostsMax, options.scale); hosts++) {
          const copies = () => records.filter(({ isCopied }) => isCopied).map((one) => renamed(one, nameOf(hosts)));
          await log.append(hosts === 0 ? records : copies());
        }
      });
      const pages = hosts * work.urls.length;
      for (const [name, [args, expected]] of Object.entries(commandsFor(work.urls.at(-1), folder, pages))) {
        const logFile = join(folder, `${name}-${pages}.log`);
        const { megabytes, cpuSeconds } = await costOf(dragline([...args, "--out", out, ...where]), run, logFile);
        if (!new RegExp(expected).test(readFileSync(logFile, "utf8")))
          throw new Error(`${name} did not say ${expected}`);
        const figure = name + size;
        Object.assign(figures, { pages, [`${figure}Megabytes`]: megabytes, [`${figure}Seconds`]: cpuSeconds });
        console.error(`${name} of ${pages} pages: ${Math.round(megabytes)} MB, ${cpuSeconds.toFixed(1)} s of CPU`);
      }
    }
    return figures;
  } finally {
    broker?.deleteTopics(prefix);
  }
}
