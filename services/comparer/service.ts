// Finds the pages that are one thing for the crawler and another for people.
// 1. The url-router sends the pages that it has picked. Each waits as a row, since a host has one check at a time.
// 2. A check asks for one view after another, on urls.routed like any URL. The parser sends its reading of each.
// 3. The verdict goes to pages.cloaking, and the url-router hears whether the page cloaks.
// What the views have shown is kept in memory alone, so a task's next owner begins the open checks anew.

import { checkEndings, isCloaking } from "../../domain/cloaking.js";
import { counters, gauges, notes } from "../../domain/counters.js";
import { type CrawlTask, crawlService } from "../../domain/crawl-service.js";
import { blockOn } from "../../domain/steering.js";
import { sortable, table } from "../../runtime/table.js";
import { PickedPage, type ViewReading } from "../../schemas/cloaking.js";
import { topics } from "../../schemas/topics.js";
import type { Candidate } from "../../schemas/urls.js";
import { hashOfKey, hostOf } from "../../web/url.js";
import { Check, type Ending } from "./check.js";

const openChecksMax = 128;
/** After this, a view is taken to be lost, as it is when it has become a dead letter. */
const patienceMs = 60 * 60_000;

const edges = {
  inputs: { checks: topics.cloakingChecks },
  outputs: { routed: topics.urlsRouted, verdicts: topics.pagesCloaking, told: topics.urlsNearer },
  tables: { pages: table(PickedPage) },
};

interface OpenCheck {
  check: Check;
  row: string;
  askedAt: number;
}

/** A host's rows begin with this. */
const prefixOf = (url: string) => `${hashOfKey(hostOf(url))}/`;

class Checks {
  /** By the prefix of their host. */
  readonly #open = new Map<string, OpenCheck>();
  /** Where the search for waiting hosts goes on. Null while every host that has a row has an open check. */
  #searchFrom: string | null = "";
  #hasPassedOver = false;

  constructor(private readonly task: CrawlTask<typeof edges.outputs, typeof edges.tables>) {}

  add(page: PickedPage, offset: number): void {
    const prefix = prefixOf(page.target.url);
    const row = prefix + sortable(offset);
    this.task.tables.pages.put(row, page);
    this.#countWaiting(1);
    if (this.#open.has(prefix) || !this.#mayAsk(page.target.url)) return;
    if (this.#open.size < openChecksMax) this.#begin(row, page);
    else this.#hasPassedOver = true;
  }

  async read(reading: ViewReading): Promise<void> {
    const open = this.#open.get(prefixOf(reading.target.via ?? reading.target.url));
    if (open?.check.asked.key !== reading.target.key) return;
    const step = open.check.take(reading);
    if ("ask" in step) this.#ask(open);
    else await this.#end(open, step);
  }

  /** The time that a crawl is paused does not count. */
  restartClocks(): void {
    for (const open of this.#open.values()) open.askedAt = this.task.clock.now();
  }

  /** The pages of a host that was blocked were passed over. */
  searchAgain(): void {
    this.#hasPassedOver = true;
  }

  async advance(): Promise<void> {
    const { clock, settings, steering, tables } = this.task;
    if (!settings.cloaking.enabled) return;
    for (const [prefix, open] of [...this.#open]) {
      const { page, asked } = open.check;
      const isOverdue = steering.pausedAt === null && clock.now() >= open.askedAt + patienceMs;
      // A blocked host's check gives up its place, and begins anew once the host is unblocked.
      if (!this.#mayAsk(page.target.url)) this.#open.delete(prefix);
      else if (!this.#mayAsk(asked.url)) await this.#end(open, { undecided: "it redirects to a blocked host" });
      else if (isOverdue) await this.#end(open, { undecided: "a view did not come within an hour" });
    }
    while (this.#open.size < openChecksMax && (this.#searchFrom !== null || this.#hasPassedOver)) {
      if (this.#searchFrom === null) this.#hasPassedOver = false;
      const [next] = await tables.pages.scan({ from: this.#searchFrom ?? "" }, 1);
      const prefix = next && prefixOf(next.value.target.url);
      this.#searchFrom = prefix ? `${prefix}~` : null;
      if (next && prefix && !this.#open.has(prefix) && this.#mayAsk(next.value.target.url))
        this.#begin(next.key, next.value);
    }
    if (steering.pausedAt === null)
      for (const { askedAt } of this.#open.values()) this.task.wakeAt(askedAt + patienceMs);
  }

  #begin(row: string, page: PickedPage): void {
    const open = { check: new Check(page, `${row.split("/").at(-1)}@${this.task.clock.now()}`), row, askedAt: 0 };
    this.#open.set(prefixOf(page.target.url), open);
    this.#ask(open);
  }

  /** If not, the host's pages wait as rows. */
  #mayAsk(url: string): boolean {
    return this.task.settings.cloaking.enabled && !blockOn(this.task.steering, hostOf(url));
  }

  #ask(open: OpenCheck): void {
    const { clock, outputs, settingsVersion } = this.task;
    const { asked } = open.check;
    open.askedAt = clock.now();
    outputs.routed.emit(hostOf(asked.url), { settingsVersion, urls: [asked] });
  }

  #countWaiting(change: number): void {
    this.task.gauge(gauges.checksWaiting, Math.max(this.task.countOf(gauges.checksWaiting) + change, 0));
  }

  async #end({ check, row }: OpenCheck, ending: Ending): Promise<void> {
    const { task } = this;
    const { url } = check.page.target;
    const [host, prefix] = [hostOf(url), prefixOf(url)];
    const word: Candidate = { ...check.asked, url };
    if ("undecided" in ending) {
      task.count(`${counters.pagesChecked}undecided`);
      task.note(notes.checkUndecided, `${url}: ${ending.undecided}`);
      word.refusal = checkEndings.undecided;
    } else {
      const { verdict } = ending.finding;
      task.count(counters.pagesChecked + verdict);
      task.outputs.verdicts.emit(host, { url, ...ending.finding, checkedAt: task.clock.now() });
      if (isCloaking(verdict)) task.note(notes.cloaking, `${url}: ${verdict}`);
      word.refusal = isCloaking(verdict) ? checkEndings.accused : null;
    }
    task.outputs.told.emit(host, { settingsVersion: task.settingsVersion, urls: [word] });
    this.#countWaiting(-1);
    task.tables.pages.delete(row);
    this.#open.delete(prefix);
    const [next] = await task.tables.pages.scan({ prefix }, 1);
    // While other hosts wait, this one takes its turn among them.
    if (next && this.#searchFrom === null && !this.#hasPassedOver) this.#begin(next.key, next.value);
    else if (next) this.#hasPassedOver = true;
  }
}

export const comparer = crawlService({
  name: "comparer",
  ...edges,
  readsSteeringFirst: true,
  async start(task) {
    const checks = new Checks(task);
    await checks.advance();
    return {
      on: {
        async checks(records) {
          for (const { value, offset } of records) {
            if (value.page) checks.add(value.page, offset);
            if (value.view) await checks.read(value.view);
          }
        },
      },
      control({ kind }) {
        if (kind === "resume") checks.restartClocks();
        if (kind === "unblock") checks.searchAgain();
      },
      tick: () => checks.advance(),
    };
  },
});
