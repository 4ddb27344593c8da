// 1. Read seeds from urls.in, in whatever form they were sent. What is no seed becomes a dead letter.
// 2. Take the redirect, links, assets and sitemap entries of each judged page, less those that were routed lately.
//    Each gets a share of the page's score, and the page counts for or against its URL pattern.
// 3. After the rules have been widened, do the same for the pages in the log, a few at a time.
// 4. End the step with one batch for each host.

import { emitByHost } from "../../domain/candidate.js";
import { counters, gauges, notes } from "../../domain/counters.js";
import { crawlService } from "../../domain/crawl-service.js";
import { isView } from "../../domain/purposes.js";
import { item, throughBridge } from "../../domain/regions.js";
import { schemaRegistry } from "../../domain/schema-registry.js";
import { isFramed } from "../../runtime/avro/registry.js";
import type { Input } from "../../runtime/service.js";
import { undecoded } from "../../runtime/topic.js";
import type { DomainLink } from "../../schemas/domains.js";
import { topics } from "../../schemas/topics.js";
import type { Candidate } from "../../schemas/urls.js";
import { seedCandidate } from "./candidates.js";
import { Cloakers } from "./cloakers.js";
import { edges } from "./edges.js";
import { PageRouter } from "./page-router.js";
import { Rejudger } from "./rejudging.js";
import { describeInvalid, framedSeed, maskPasswords, maskPasswordsIn, type SentSeed, seedsIn } from "./seed-records.js";

/** A record that is no list of seeds at all must not become a flood of dead letters. */
const namedLinesMax = 100;

export const urlRouter = crawlService({
  name: "url-router",
  ...edges,
  async start(task, environment) {
    let routed: Candidate[] = [];
    const bridged = environment.region && throughBridge(task, (link: DomainLink) => [item({ link })]);
    const pages = new PageRouter(task, (candidate) => routed.push(candidate), bridged ?? task.outputs.domainLinks);
    const rejudger = await Rejudger.open(task);
    const cloakers = new Cloakers(task);
    const checksCloaking = task.settings.cloaking.enabled && !environment.replay;
    if (checksCloaking) task.gauge(gauges.tasksChecking, 1);

    function routeSeeds(record: Input<Buffer>, seeds: SentSeed[]): void {
      const invalid: SentSeed[] = [];
      for (const sent of seeds) {
        if (sent.reading.seed) {
          routed.push(seedCandidate(sent.reading.seed, task.settings));
          task.count(counters.seedsAccepted);
        } else invalid.push(sent);
      }
      if (invalid.length > 0) report(record, invalid);
    }

    function report(record: Input<Buffer>, invalid: SentSeed[]): void {
      task.count(counters.seedsInvalid, invalid.length);
      const key = record.key && maskPasswords(record.key);
      const isText = invalid.some(({ text }) => text !== null);
      const bury = (bytes: Buffer, error: string) =>
        task.deadLetter(undecoded(topics.urlsIn), { ...record, key, value: maskPasswordsIn(bytes, isText) }, error);
      for (const sent of invalid.slice(0, namedLinesMax)) {
        const value = sent.line === null ? record.value : Buffer.from(sent.text ?? "");
        const description = describeInvalid(sent);
        bury(value, description);
        task.note(notes.invalidSeed, description);
      }
      const unnamed = invalid.length - namedLinesMax;
      if (unnamed > 0) bury(record.value, `${unnamed} more lines are not seeds`);
    }

    return {
      on: {
        async seeds(records) {
          for (const record of records) {
            const { value } = record;
            const framed = isFramed(value) && (await framedSeed(value, environment.use(schemaRegistry)));
            routeSeeds(record, framed ? [framed] : seedsIn(value));
          }
        },
        async judged(records) {
          rejudger.endBefore(records[0]?.offset ?? 0);
          await pages.routeJudged(checksCloaking ? await cloakers.pickFrom(records) : records);
        },
        async nearer(records) {
          const targets = records.flatMap(({ value }) => value.urls);
          for (const view of targets.filter(isView)) for await (const page of cloakers.learn(view)) pages.endorse(page);
          await pages.routeNearer(targets.filter((target) => !isView(target)));
        },
      },
      control({ kind }) {
        if (kind === "set" || kind === "rejudge") pages.followSettings();
        if (kind === "rejudge") rejudger.begin();
      },
      async tick() {
        if (rejudger.isUnderWay) {
          const records = await rejudger.next();
          await pages.rejudge(checksCloaking ? await cloakers.weigh(records) : records);
        }
        task.setPending(Number(rejudger.isUnderWay));
        emitByHost(task.outputs.routed, routed, task.settingsVersion);
        routed = [];
      },
    };
  },
});
