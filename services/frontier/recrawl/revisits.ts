import { counters, gauges } from "../../../domain/counters.js";
import { isReported, type Prospect, renderProspectOf, renderTermsOf } from "../../../domain/rendering.js";
import { keyAfter, type Row } from "../../../runtime/table.js";
import { Timers } from "../../../runtime/table-queue.js";
import type { Findings } from "../../../schemas/fetches.js";
import type { Version } from "../../../schemas/standing.js";
import type { FrontierTotals, HostState } from "../../../schemas/tables/frontier.js";
import type { PageHistory, Revisit } from "../../../schemas/tables/recrawl.js";
import type { Candidate } from "../../../schemas/urls.js";
import { settingsForHost } from "../../../settings/settings.js";
import { hashOfKey, hostOf } from "../../../web/url.js";
import type { FrontierTask } from "../edges.js";
import type { Hosts } from "../hosts.js";
import { historyAfter, intervalMsOf, isLetGo, weightOf } from "./interval.js";

const rowsPerStepMax = 1000;

/** Each fetched page's history, and when it is due again: in the next pass, or by its timer under recrawl.mode. */
export class Revisits {
  readonly #task: FrontierTask;
  readonly #totals: FrontierTotals;
  readonly #hosts: Hosts;
  readonly #timers: Timers<Revisit>;

  constructor(task: FrontierTask, totals: FrontierTotals, hosts: Hosts) {
    this.#task = task;
    this.#totals = totals;
    this.#hosts = hosts;
    this.#timers = new Timers(task.tables.revisits);
  }

  get #isWatching(): boolean {
    return this.#task.settings.recrawl.mode !== "off";
  }

  /** Sweeps the histories again if the settings that plan revisits have changed. A wider scope renews lost timers. */
  followSettings(): void {
    const { recrawl, hosts, scope } = this.#task.settings;
    const terms = this.#isWatching ? hashOfKey(JSON.stringify([recrawl, hosts, scope])) : "";
    if (terms !== "" && terms !== this.#totals.recrawlTerms) this.#totals.sweepFrom = "";
    this.#totals.recrawlTerms = terms;
    const renderTerms = renderTermsOf(this.#task.settings);
    const hasChanged = renderTerms !== this.#totals.renderTerms;
    this.#totals.renderTerms = renderTerms;
    if (hasChanged) this.renderAgain();
  }

  /** Visits the pages again that a render may now add to. */
  renderAgain(): void {
    if (this.#totals.renderTerms !== "")
      Object.assign(this.#totals, { renderTermsAt: this.#task.clock.now(), sweepFrom: "" });
  }

  beginPass(): void {
    const { pass, refreshes } = this.#totals;
    Object.assign(this.#totals, { pass: pass + 1, refreshes: refreshes + 1, sweepFrom: "", isSweepRefresh: true });
  }

  async record(visits: readonly Findings[]): Promise<void> {
    const hashes = visits.map(({ target }) => hashOfKey(target.key));
    const rows = await this.#task.tables.histories.getMany(hashes);
    const histories = new Map<string, PageHistory>();
    for (const [index, findings] of visits.entries()) {
      const hash = hashes[index] as string;
      const known = histories.get(hash) ?? rows[index];
      const history = historyAfter(known, findings);
      histories.set(hash, history);
      this.#countNeed(known, -1);
      this.#countNeed(history, 1);
      // It was still on its way when the sweep went by.
      if (history.target.previous?.need === "likely" && this.#awaitsRender(history)) this.#totals.sweepFrom = "";
    }
    if (this.#isWatching) await this.#plan([...histories]);
    else for (const [hash, history] of histories) this.#task.tables.histories.put(hash, history);
  }

  /** Takes a retired region's pages. It may have counted more passes, which must not keep them out of the next. */
  async inherit(histories: readonly PageHistory[]): Promise<void> {
    const known = await this.#task.tables.histories.getMany(histories.map(({ target }) => hashOfKey(target.key)));
    const taken = histories.flatMap((history, index): [string, PageHistory][] => {
      const pass = Math.min(history.pass, this.#totals.pass);
      return known[index] ? [] : [[hashOfKey(history.target.key), { ...history, pass, timer: null }]];
    });
    for (const [hash, history] of taken) {
      this.#task.tables.histories.put(hash, history);
      this.#countNeed(history, 1);
    }
    if (this.#isWatching) await this.#plan(taken);
  }

  /** Takes pages that come again, brings forward those that a listing calls changed, and gives the others' versions. */
  async meetAgain(targets: readonly Candidate[]): Promise<Map<Candidate, Version | null>> {
    const isAsked = ({ entry }: Candidate) => entry === "always" || entry === "again";
    const relevant = targets.filter((target) => isAsked(target) || (this.#isWatching && target.listing?.modifiedAt));
    const rows = await this.#task.tables.histories.getMany(relevant.map(({ key }) => hashOfKey(key)));
    const versions = new Map<Candidate, Version | null>();
    const prompted = new Set<string>();
    for (const [index, target] of relevant.entries()) {
      const history = rows[index];
      if (!history) continue;
      if (isAsked(target)) versions.set(target, history.target.previous);
      const isNewer = (target.listing?.modifiedAt ?? 0) > (history.target.listing?.modifiedAt ?? history.fetchedAt);
      if (!isNewer || !this.#isWatching || prompted.has(target.key)) continue;
      prompted.add(target.key);
      const { minInterval } = settingsForHost(this.#task.settings, hostOf(target.url)).recrawl;
      const listed = { ...history, target: { ...history.target, listing: target.listing } };
      this.#setTimer(hashOfKey(target.key), listed, history.fetchedAt + minInterval);
    }
    return versions;
  }

  /** A page that was due gets no visit this time, and so no receipt to plan the next from. */
  async passOver({ key, url }: Candidate): Promise<void> {
    const history = this.#isWatching && (await this.#task.tables.histories.get(hashOfKey(key)));
    if (!history) return;
    const { recrawl } = settingsForHost(this.#task.settings, hostOf(url));
    const intervalMs = Math.max(intervalMsOf(history, 1, recrawl), (this.#task.clock.now() - history.fetchedAt) / 4);
    this.#setTimer(hashOfKey(key), history, this.#task.clock.now() + Math.min(intervalMs, recrawl.maxInterval));
  }

  /** The pages to be queued now. It asks for a step when more will be due. */
  async takeDue(): Promise<Candidate[]> {
    const due = await this.#sweep();
    if (this.#totals.sweepFrom !== null) this.#task.wakeAt(this.#task.clock.now());
    if (!this.#isWatching) return due;
    const { clock, tables } = this.#task;
    const hashes = (await this.#timers.takeDue(clock.now(), rowsPerStepMax)).map(({ keyHash }) => keyHash);
    for (const history of await tables.histories.getMany(hashes)) {
      if (!history) continue;
      // No page is visited twice in a pass.
      this.#totals.pass = Math.max(this.#totals.pass, history.pass + 1);
      due.push(this.#visitOf(history, "revisit"));
    }
    this.#task.wakeAt((await this.#timers.nextAt()) ?? Number.POSITIVE_INFINITY);
    return due;
  }

  async #sweep(): Promise<Candidate[]> {
    const totals = this.#totals;
    if (totals.sweepFrom === null) return [];
    const rows = await this.#task.tables.histories.scan({ from: totals.sweepFrom }, rowsPerStepMax);
    const stale = totals.isSweepRefresh ? rows.filter(({ value }) => value.pass < totals.pass) : [];
    const unrendered = rows.filter((row) => this.#awaitsRender(row.value) && !stale.includes(row));
    const due = [
      ...stale.map(({ value }) => this.#visitOf(value, "refresh")),
      ...unrendered.map((row) => this.#takeForRender(row)),
    ];
    if (this.#isWatching) await this.#plan(rows.map(({ key, value }) => [key, value]));
    const last = rows.length === rowsPerStepMax ? rows.at(-1) : undefined;
    totals.sweepFrom = last ? keyAfter(last.key) : null;
    totals.isSweepRefresh &&= last !== undefined;
    return due;
  }

  /** A 304 would leave nothing to render. */
  #visitOf({ target }: PageHistory, entry: "refresh" | "revisit"): Candidate {
    const { previous } = target;
    const isWanted = previous !== null && this.#prospectOf(target) !== "none";
    return { ...target, entry, previous: isWanted ? { ...previous, etag: null, lastModified: null } : previous };
  }

  #prospectOf(target: Candidate): Prospect {
    return this.#totals.renderTerms === "" ? "none" : renderProspectOf(target, this.#task.settings);
  }

  #awaitsRender({ target, fetchedAt }: PageHistory): boolean {
    return fetchedAt < this.#totals.renderTermsAt && this.#prospectOf(target) === "good";
  }

  /** Its time moves on, so that a sweep that begins again does not visit it twice. */
  #takeForRender({ key, value: history }: Row<PageHistory>): Candidate {
    this.#totals.pass = Math.max(this.#totals.pass, history.pass + 1);
    history.fetchedAt = this.#totals.renderTermsAt;
    this.#task.tables.histories.put(key, history);
    return this.#visitOf(history, "revisit");
  }

  #countNeed(history: PageHistory | undefined, amount: number): void {
    const need = history?.target.previous?.need;
    if (isReported(need)) this.#task.count(gauges.pagesNeeding + need, amount);
  }

  async #plan(histories: readonly [hash: string, history: PageHistory][]): Promise<void> {
    const hostNamed = await this.#hosts.load(histories.map(([, { target }]) => hostOf(target.url)));
    for (const [hash, history] of histories) {
      const host = hostNamed(hostOf(history.target.url));
      const { recrawl } = settingsForHost(this.#task.settings, host.name);
      const weight = weightOf(history, host.typicalLogScore);
      const intervalMs = Math.max(intervalMsOf(history, weight, recrawl), roomMsOf(host));
      const isKept = !isLetGo(history, weight, recrawl);
      if (!isKept && history.timer !== null) this.#task.count(counters.pagesLetGo);
      this.#setTimer(hash, history, isKept ? history.fetchedAt + intervalMs : null);
    }
  }

  #setTimer(keyHash: string, history: PageHistory, at: number | null): void {
    if (history.timer !== null) this.#timers.cancel(history.timer);
    const timer = at === null ? null : this.#timers.set(at, keyHash, { keyHash });
    this.#task.tables.histories.put(keyHash, { ...history, timer });
  }
}

/** Revisits go first in a host's queue. While it has a backlog they may take half of its time, or no new page would. */
function roomMsOf({ queued, pages, pauseMs, durationMs }: HostState): number {
  return queued > 0 ? 2 * pages * (pauseMs + durationMs) : 0;
}
