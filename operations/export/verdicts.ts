// Joins the verdicts on cloaking to an export.
import { hostCloaks, isCloaking } from "../../domain/cloaking.js";
import { UsageError } from "../../runtime/errors.js";
import { topics } from "../../schemas/topics.js";
import { hostOf, keyOf } from "../../web/url.js";
import { hasChecked, type Verdict, verdictOf } from "../cloaking.js";
import { historyOf } from "../history.js";
import type { Catalog } from "./catalog.js";
import { inBatches, type ScratchTable } from "./scratch-table.js";
import { type Version, weightOf } from "./versions.js";

const batchWeight = 1024 * 1024;
const nameOf = (url: string) => `${hostOf(url)} ${keyOf(url)}`;
const checkingSources = ({ sources }: Catalog) => sources.filter(({ status }) => hasChecked(status));

/** The latest verdict on each page, host by host. */
export async function latestVerdicts(catalog: Catalog): Promise<ScratchTable<Verdict>> {
  const verdicts = catalog.table<Verdict>();
  for (const { place } of checkingSources(catalog)) {
    for await (const stored of historyOf(place, topics.pagesCloaking)) {
      await verdicts.put(nameOf(stored.url), verdictOf(stored));
    }
  }
  return verdicts;
}

/** Leaves out the pages that cloak. Only a sample is checked, so a page with no verdict is judged by its host. */
export async function* withoutCloaking(versions: AsyncIterable<Version>, catalog: Catalog): AsyncGenerator<Version> {
  if (checkingSources(catalog).length === 0)
    throw new UsageError(
      "This crawl has not checked for cloaking. Run it again with cloaking.enabled=on and --refresh.",
    );
  const verdicts = await latestVerdicts(catalog);
  const hosts = catalog.table<boolean>();
  let tally = { host: "", checked: 0, accused: 0 };
  for await (const [, { url, verdict }] of verdicts.entries(1000)) {
    if (tally.host !== hostOf(url)) tally = { host: hostOf(url), checked: 0, accused: 0 };
    tally.checked++;
    tally.accused += Number(isCloaking(verdict));
    await hosts.put(tally.host, hostCloaks(tally));
  }
  for await (const batch of inBatches(versions, batchWeight, weightOf)) {
    const own = await verdicts.getMany(batch.map(({ page }) => nameOf(page.url)));
    const ofHosts = await hosts.getMany(batch.map(({ page }) => hostOf(page.url)));
    yield* batch.filter((_, at) => !(own[at] ? isCloaking(own[at].verdict) : ofHosts[at]));
  }
}
