// Every URL in scope that the crawl knows of and has no whole capture of, with why, and how to get it.

import { candidate, isGuessedSitemap } from "../../../domain/candidate.js";
import { leftCauses } from "../../../domain/left-causes.js";
import { hasStage } from "../../../domain/purposes.js";
import { hopsOutsideAfter } from "../../../domain/reach.js";
import { refusalIn } from "../../../domain/refusals.js";
import { remedyFor, whyUnfollowed } from "../../../domain/remedies.js";
import { isReported, scriptNeeds } from "../../../domain/rendering.js";
import { judgeBy, ruleNamed, scopeRules } from "../../../domain/rules.js";
import { steeredSettingsOf } from "../../../domain/steering.js";
import { everyPartition } from "../../../runtime/log/partitioner.js";
import { readTopic } from "../../../runtime/read-topic.js";
import type { Page } from "../../../schemas/pages.js";
import { topics } from "../../../schemas/topics.js";
import type { Candidate } from "../../../schemas/urls.js";
import { heldRows } from "../../../services/bridge/view.js";
import { frontierChanges, stateKeyOf } from "../../../services/frontier/view.js";
import { isOutage, isPassingStatus } from "../../../web/failures.js";
import { keyOf } from "../../../web/url.js";
import { historyOf } from "../../history.js";
import { reachCrawl, using } from "../../reach.js";
import { heldCountOf } from "../../regions/overview.js";
import type { Catalog } from "../catalog.js";
import { laidOut, type Row } from "../rows.js";
import { count, type Job } from "../selection.js";
import type { Source } from "../sources.js";

const columns = ["url", "cause", "via", "remedy", "detail"];

type Lack = { url: string; cause: string; via: string | null; remedy: string | null; detail: string };
/** What is known of one URL, from the weakest word to the strongest. A `whole` capture lacks only its scripts. */
const sources = ["link", "rejection", "bridge", "line", "frontier", "whole", "scripts"] as const;

const refetch = 'give it to `dragline seed` as {"url": "…", "refetch": true}';

const isOwed = (target: Candidate) => hasStage(target) && !isGuessedSitemap(target);

export const missing = (job: Job) => laidOut({ columns, rows: rows(job) }, job.layout);

async function* rows(job: Job): AsyncGenerator<Row> {
  const { catalog, filter } = job.selection;
  const facts = catalog.table<Lack | false>();
  const add = (source: (typeof sources)[number], url: string, lack: Lack | false) =>
    facts.put(`${keyOf(url)} ${sources.indexOf(source)}`, lack);
  for (const source of catalog.sources) {
    for await (const lack of unfollowedLinks(source)) await add("link", lack.url, lack);
    for await (const lack of refusedLinks(source)) await add("rejection", lack.url, lack);
    for await (const lack of inBridge(catalog, source)) await add("bridge", lack.url, lack);
    // A retired region's rows are its heirs' now.
    if (source.status.steering.retirement?.isBequeathed) continue;
    for await (const lack of inFrontier(catalog, source))
      await add(lack.cause === "scripts" ? "scripts" : "frontier", lack.url, lack);
  }
  for (const of of ["unlisted", "pages"] as const) {
    for await (const { page, attempt, isLive } of catalog.versions({ of })) {
      const lack = lackIn(isLive ? page : attempt);
      // A redirect to another spelling says nothing of the page itself.
      if (page.location !== null && page.error === null && keyOf(page.location) === keyOf(page.url)) continue;
      if (!lack) await add("whole", page.url, false);
      else if (of === "pages") await add("line", page.url, lack);
    }
  }
  // A key's facts lie together, and the last is the strongest.
  let last: { key: string; lack: Lack | false } | undefined;
  function* finished(): Generator<Row> {
    if (!last?.lack || !filter.allowsHost(last.lack)) return;
    count(job, "urls");
    yield last.lack;
  }
  for await (const [name, lack] of facts.entries(1000)) {
    const key = name.slice(0, name.lastIndexOf(" "));
    if (key !== last?.key) yield* finished();
    last = { key, lack };
  }
  yield* finished();
}

/** A redirect, a 404 and a document that could not be read are whole answers. */
function lackIn({ url, via, status, error, truncated }: Page): Lack | null {
  const lack = (cause: string, detail: string, remedy: string | null) => ({ url, via, cause, remedy, detail });
  if (status === null && error) {
    if (isOutage(error)) return lack("outage", error.message, "`dragline retry`");
    const refusal = refusalIn(error);
    if (refusal) return lack(refusal.rule, refusal.detail, remedyFor(refusal.rule).remedy);
    return lack(error.code, error.message, "mend the cause, and give it to `dragline seed`");
  }
  if (status === null || status === 404 || status === 410) return null;
  if (status >= 500 || isPassingStatus(status)) return lack("error", `HTTP ${status}`, "`dragline retry`");
  if (status >= 400) return lack("denied", `HTTP ${status}`, `get access, and ${refetch}`);
  if (truncated === "length" || truncated === "time") {
    return lack("truncated", `it was cut (${truncated})`, `raise fetch.maxBody or fetch.timeout, and ${refetch}`);
  }
  return truncated === null ? null : lack("cut", "its body broke off", refetch);
}

async function* unfollowedLinks({ place, status }: Source): AsyncGenerator<Lack> {
  const settings = steeredSettingsOf(place.settings, status.steering);
  const judge = judgeBy(settings, scopeRules);
  for await (const parsed of historyOf(place, topics.pagesJudged)) {
    const cause = whyUnfollowed(parsed);
    if (cause !== "nofollow" && cause !== "copy") continue;
    const { url: via, seed, depth } = parsed.target;
    const fields = { via, depth: depth + 1, hopsOutside: hopsOutsideAfter(parsed.target, settings.scope) };
    const detail =
      cause === "copy" ? "it is linked only from a mirror" : "it is linked only from pages that say nofollow";
    for (const { url } of parsed.page.links) {
      if (judge(candidate(url, seed, fields))) continue;
      yield { url, cause, via, remedy: remedyFor(cause).remedy, detail };
    }
  }
}

async function* refusedLinks({ place }: Source): AsyncGenerator<Lack> {
  for await (const { urls } of historyOf(place, topics.urlsRejected)) {
    for (const { url, via, rule, detail } of urls) {
      // The robots.txt that led to a guessed sitemap did not name it.
      if (ruleNamed(rule)?.definesCrawl || via?.endsWith("/robots.txt")) continue;
      yield { url, cause: rule, via, remedy: remedyFor(rule).remedy, detail };
    }
  }
}

function scriptLackOf(target: Candidate | undefined): Lack | null {
  const need = target?.previous?.need;
  if (!target || !isReported(need)) return null;
  return {
    url: target.url,
    via: target.via,
    cause: "scripts",
    remedy: scriptNeeds[need].remedy,
    detail: scriptNeeds[need].meaning,
  };
}

/** What a region holds for another, or until its domain has an owner. */
async function* inBridge(catalog: Catalog, { place, status }: Source): AsyncGenerator<Lack> {
  if (heldCountOf(status) === 0) return;
  const found = catalog.table<Lack[]>();
  const remedy = "let the crawl go on; `dragline status` tells which region it waits for";
  await using(reachCrawl(place, "read"), async (log) => {
    for (const partition of everyPartition(log.partitions)) {
      for await (const { key, urls, waitsFor } of heldRows(log, partition)) {
        const detail =
          waitsFor === null ? "its domain has no owner yet" : `it waits to be sent to the region ${waitsFor}`;
        const lacks = urls.filter(isOwed).map(({ url, via }) => ({ url, cause: "queued", via, remedy, detail }));
        await found.put(`${partition} ${key}`, lacks.length > 0 ? lacks : null);
      }
    }
  });
  for await (const [, lacks] of found.entries()) yield* lacks;
}

/** What is set aside or left, and what has yet to be fetched. */
async function* inFrontier(catalog: Catalog, { place }: Source): AsyncGenerator<Lack> {
  const found = catalog.table<Lack>();
  const waiting = (target: Candidate | undefined): Lack | null => {
    if (!target || !isOwed(target)) return null;
    const remedy = "let the crawl go on; `dragline why` tells what it waits for";
    return { url: target.url, cause: "queued", via: target.via, remedy, detail: "it has not had its turn" };
  };
  await using(reachCrawl(place, "read"), async (log) => {
    for (const partition of everyPartition(log.partitions)) {
      const ordered = new Set<string>();
      for await (const changes of frontierChanges(log, partition)) {
        for (const change of changes) {
          const name = `${partition} ${change.table} ${change.key}`;
          if (change.is("queue") || change.is("retries")) await found.put(name, waiting(change.row?.target));
          else if (change.is("histories")) await found.put(name, scriptLackOf(change.row?.target));
          else if (change.is("urls")) ordered[change.row?.stage === "ordered" ? "add" : "delete"](change.key);
          else if (change.is("left")) {
            const { target, cause, detail } = change.row ?? {};
            const lack = target &&
              cause && { url: target.url, via: target.via, cause, remedy: leftCauses[cause].remedy };
            await found.put(name, lack ? { ...lack, detail: detail ?? "" } : null);
          }
        }
      }
      if (ordered.size === 0) continue;
      // An order that is out has no row but its stage.
      for await (const batches of readTopic(log, topics.urlsNew, partition)) {
        for (const target of batches.flatMap(({ value }) => value.urls)) {
          if (ordered.delete(stateKeyOf(target))) await found.put(`ordered ${target.url}`, waiting(target));
        }
      }
    }
  });
  for await (const [, lack] of found.entries(1000)) yield lack;
}
