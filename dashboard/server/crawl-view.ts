import { counters, gauges, notes } from "../../domain/counters.js";
import { leftCauses, setAsideCauses } from "../../domain/left-causes.js";
import { meaningOf, remedyFor } from "../../domain/remedies.js";
import { scriptNeeds } from "../../domain/rendering.js";
import { setValuesOf } from "../../domain/steering.js";
import { overviewOf } from "../../operations/regions/overview.js";
import { type Look, stateOf } from "../../operations/status/look.js";
import { countsUnder, failuresOf, isAtPageLimit, tallyOf } from "../../operations/status/tally.js";
import { checksInWords, verdictMeanings } from "../../operations/wording/cloaking.js";
import { regionRemarks } from "../../operations/wording/regions.js";
import { counted } from "../../operations/wording/words.js";
import type { CrawlView } from "../page/view.js";
import type { History } from "./history.js";
import type { RecentPages } from "./recent-pages.js";

const namesMax = 5;

function someOf(names: string[]): string {
  const more = names.length > namesMax ? ` and ${names.length - namesMax} more` : "";
  return (
    names
      .slice(0, namesMax)
      .map((name) => name.slice(0, 200))
      .join(", ") + more
  );
}

function checksIn({ status }: Look): CrawlView["checks"] {
  const checks = checksInWords(status);
  if (!checks) return null;
  const meanings: Record<string, string> = { ...verdictMeanings, undecided: "a view failed or was refused" };
  const undecided = status.notes.findLast(({ kind }) => kind === notes.checkUndecided);
  const remarks = [`Cloaking: ${checks.headline}`, checks.waiting, undecided && `No verdict on ${undecided.text}`];
  return {
    accused: checks.accused,
    verdicts: checks.verdicts.map(([name, count]) => ({ name, meaning: meanings[name] ?? "", count, remedy: null })),
    remarks: remarks.flatMap((remark) => (remark ? `${remark}.` : [])),
  };
}

function remarksOn(look: Look): string[] {
  const { status, workers } = look;
  const { steering } = status;
  const { deadLetters } = tallyOf(status);
  const absent = status.services.filter((_, index) => !workers[index]).map(({ name }) => name);
  const isUnmanned = absent.length === workers.length;
  const values = Object.entries(setValuesOf(steering)).map(
    ([key, raw]) => `${key}=${typeof raw === "string" ? raw : JSON.stringify(raw)}`,
  );
  return [
    ...regionRemarks(overviewOf(status)),
    steering.pausedAt !== null && !steering.retirement && "Paused: no request is begun until the crawl is resumed.",
    isAtPageLimit(status) && "The page limit is reached. A higher --max-pages lets the crawl go on.",
    isUnmanned && !status.isIdle && "The crawl is not running. Its work waits until it is started again.",
    !isUnmanned && absent.length > 0 && `Nothing runs ${absent.join(", ")}.`,
    steering.blocks.length > 0 && `Blocked: ${someOf(steering.blocks.map(({ pattern }) => pattern))}.`,
    values.length > 0 && `Set: ${someOf(values)}.`,
    deadLetters > 0 && `${counted(deadLetters, "record")} could not be handled: see \`dragline dead-letters\`.`,
  ].filter((remark) => remark !== false);
}

function causesIn({ status }: Look): Pick<CrawlView, "errors" | "skips" | "setAside" | "scripts"> {
  const setAside = setAsideCauses.map((name) => ({
    name,
    ...leftCauses[name],
    count: status.counts[gauges.urlsLeft + name] ?? 0,
  }));
  const rendered = countsUnder(status.counts, counters.pagesRendered).reduce((sum, [, count]) => sum + count, 0);
  const scripts = [
    { name: "rendered", meaning: "its scripts were run", remedy: null, count: rendered },
    ...Object.entries(scriptNeeds).map(([name, terms]) => ({
      name,
      ...terms,
      count: status.counts[gauges.pagesNeeding + name] ?? 0,
    })),
  ];
  return {
    scripts: scripts.filter(({ count }) => count > 0),
    errors: failuresOf(status).map(({ code, meaning, count }) => ({ name: code, meaning, count, remedy: null })),
    skips: countsUnder(status.counts, counters.rejectedBy).map(([name, count]) => ({
      name,
      meaning: meaningOf(name) ?? "",
      count,
      remedy: remedyFor(name).remedy,
    })),
    setAside: setAside.filter(({ count }) => count > 0),
  };
}

export interface Known {
  id: string;
  history: History;
  recent: RecentPages;
}

export function crawlViewOf(look: Look, { id, history, recent }: Known): CrawlView {
  const { status, workers } = look;
  const { steering, counts } = status;
  const state = stateOf(look);
  return {
    id,
    committedAt: Math.ceil(status.committedAt ?? 0),
    state,
    isPaused: steering.pausedAt !== null,
    hasWorkers: workers.some(Boolean),
    remarks: remarksOn(look),
    totals: { ...tallyOf(status), changed: counts[`${counters.pagesWithChange}changed`] ?? 0 },
    pagesPerSecond: state === "running" ? history.pagesPerSecond : 0,
    samples: history.samples,
    watchedSince: history.first?.at ?? 0,
    services: status.services.map((service, index) => ({ ...service, workers: workers[index] ?? 0 })),
    ...causesIn(look),
    checks: checksIn(look),
    retriable: counts[`${gauges.urlsLeft}error`] ?? 0,
    pages: recent.pages,
  };
}
