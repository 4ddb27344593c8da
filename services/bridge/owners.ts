// Takes each URL to its domain's owner, and decides on the owners for which this region is the arbiter.
// Invariant: whatever is parked has an open case, and a case has a timer unless it waits for a word that will set one.

import { domainOfUrl, heirOf, item, regionCounts } from "../../domain/regions.js";
import { keyAfter, sortable } from "../../runtime/table.js";
import { Timers } from "../../runtime/table-queue.js";
import type { DomainOwner, Item, Probe, ProbeResult } from "../../schemas/regions.js";
import type { CaseReview, OpenCase } from "../../schemas/tables/bridge.js";
import { hashOfKey, originOf } from "../../web/url.js";
import { arbiterOf, nextStepOf } from "./choice.js";
import { type BridgeTask, nextNumber, rowsPerStepMax } from "./edges.js";
import type { Membership } from "./membership.js";

const openCases = "regions.cases";

/** Hands an item to a region, which may be this one. `from` is the region that it last came from. */
export type Pass = (to: string, item: Item, from: string) => void;

export const domainOfItem = ({ url, rules, link }: Item) =>
  link?.domain ?? domainOfUrl(url?.url ?? rules?.origin ?? "");

export class Owners {
  readonly #reviews: Timers<CaseReview>;

  constructor(
    private readonly task: BridgeTask,
    private readonly membership: Membership,
    private readonly pass: Pass,
    private readonly ask: (region: string, probe: Probe) => void,
  ) {
    this.#reviews = new Timers(task.tables.reviews);
  }

  /** Takes URLs, rules and links of one domain. */
  async route(domain: string, items: readonly Item[], from: string): Promise<void> {
    const { name, active } = this.membership;
    const owner = await this.task.tables.owners.get(hashOfKey(domain));
    const to = this.#destinationOf(domain, owner);
    for (const one of items) {
      // A link alone must not get a domain an owner, so until it has one, every region counts the link.
      if (one.link) for (const region of owner ? [owner.region] : active) this.pass(region, one, from);
      else if (to !== null) this.pass(to, one, from);
      else {
        this.task.tables.parked.put(`${hashOfKey(domain)}/${sortable(nextNumber(this.task))}`, { from, item: one });
        this.task.count(regionCounts.undecided + name, Number(one.url !== null));
        await this.#open(domain, one, from);
      }
    }
  }

  async learn(ownership: DomainOwner): Promise<void> {
    const { task } = this;
    const key = hashOfKey(ownership.domain);
    const known = await task.tables.owners.get(key);
    if (known && known.moves >= ownership.moves) return;
    task.tables.owners.put(key, ownership);
    if (known) task.count(regionCounts.domains + known.region, -1);
    task.count(regionCounts.domains + ownership.region);
    const open = await task.tables.cases.get(key);
    if (open) this.#save(open, 0);
  }

  async takeResult(from: string, { domain, address, connectMs }: ProbeResult): Promise<void> {
    const open = await this.task.tables.cases.get(hashOfKey(domain));
    if (!open) return;
    if (connectMs !== null) open.connectMs = { ...open.connectMs, [from]: Math.round(connectMs * 10) / 10 };
    open.address ??= address;
    open.isAwaiting &&= open.asked.at(-1) !== from;
    this.#save(open, 0);
  }

  /** Does a step's share of what is due, and returns whether anything is left to do or to wait for. */
  async advance(): Promise<boolean> {
    const { task, membership } = this;
    await this.#handOver();
    await this.#reviewAll();
    let rowsLeft = rowsPerStepMax;
    for (const { domain } of await this.#reviews.takeDue(task.clock.now(), rowsPerStepMax)) {
      const open = await task.tables.cases.get(hashOfKey(domain));
      if (open) rowsLeft -= await this.#review({ ...open, timer: null }, Math.max(rowsLeft, 1));
    }
    const { stage, reviewFrom, moveFrom } = membership.own;
    const isSweeping = reviewFrom !== null || moveFrom !== null;
    task.wakeAt(isSweeping ? task.clock.now() : ((await this.#reviews.nextAt()) ?? Number.POSITIVE_INFINITY));
    return isSweeping || stage === "leaving" || task.countOf(openCases) > 0;
  }

  /** Null if the domain's URLs must wait here. */
  #destinationOf(domain: string, owner: DomainOwner | undefined): string | null {
    const { name, active, own, isAgreed } = this.membership;
    if (owner) return owner.region === name && own.stage !== "active" ? null : owner.region;
    if (own.stage === "active" ? !isAgreed : active.length === 0) return null;
    const arbiter = arbiterOf(domain, this.task.settings.regions.rules, active);
    return arbiter === name ? null : arbiter;
  }

  async #open(domain: string, { url }: Item, finder: string): Promise<void> {
    if (await this.task.tables.cases.get(hashOfKey(domain))) return;
    const origin = url && url.refusal === null ? originOf(url.url) : null;
    this.task.count(openCases);
    this.#save({ domain, finder, origin, asked: [], isAwaiting: false, address: null, connectMs: {}, timer: null }, 0);
  }

  #save(open: OpenCase, reviewAt: number | null): void {
    const { domain } = open;
    if (open.timer !== null) this.#reviews.cancel(open.timer);
    const timer = reviewAt === null ? null : this.#reviews.set(reviewAt, hashOfKey(domain), { domain });
    this.task.tables.cases.put(hashOfKey(domain), { ...open, timer });
  }

  /** Returns how many parked rows it has passed on. */
  async #review(open: OpenCase, rowsMax: number): Promise<number> {
    const { task, membership } = this;
    const key = hashOfKey(open.domain);
    const owner = await task.tables.owners.get(key);
    const to = this.#destinationOf(open.domain, owner);
    if (to === null) {
      this.#save(open, !owner && membership.isAgreed ? await this.#arbitrate(open) : null);
      return 0;
    }
    const rows = await task.tables.parked.scan({ prefix: `${key}/` }, rowsMax + 1);
    for (const row of rows.slice(0, rowsMax)) {
      task.tables.parked.delete(row.key);
      task.count(regionCounts.undecided + membership.name, -Number(row.value.item.url !== null));
      this.pass(to, row.value.item, row.value.from);
    }
    if (rows.length > rowsMax) this.#save(open, 0);
    else {
      task.tables.cases.delete(key);
      task.count(openCases, -1);
    }
    return Math.min(rows.length, rowsMax);
  }

  /** Asks one region at a time, so that the host sees one connection at a time. Returns when to look again. */
  async #arbitrate(open: OpenCase): Promise<number | null> {
    const { task, membership } = this;
    const { name, active } = membership;
    const { rules, patience } = task.settings.regions;
    const now = task.clock.now();
    const isSilent = (region: string) =>
      region !== name && now >= (membership.peer(region).awaitedSince ?? Number.POSITIVE_INFINITY) + patience;
    let awaited = open.isAwaiting ? open.asked.at(-1) : undefined;
    if (awaited === undefined || !active.includes(awaited) || isSilent(awaited)) {
      const step = nextStepOf(open, { arbiter: name, rules, active, isSilent });
      if (!("ask" in step)) {
        await this.#announce({ domain: open.domain, ...step, moves: 0, connectMs: open.connectMs });
        return 0;
      }
      awaited = step.ask;
      Object.assign(open, { asked: [...open.asked, awaited], isAwaiting: true });
      this.ask(awaited, { domain: open.domain, origin: open.origin ?? "" });
    }
    if (awaited === name) return null;
    const peer = membership.peer(awaited);
    peer.awaitedSince ??= now;
    return peer.awaitedSince + patience;
  }

  async #announce(ownership: DomainOwner): Promise<void> {
    const { name, listeners } = this.membership;
    for (const peer of listeners) this.pass(peer, item({ ownership }), name);
    await this.learn(ownership);
  }

  /** While the regions do not agree, cases lie still. Afterwards any of them may have another arbiter. */
  async #reviewAll(): Promise<void> {
    const { own, isAgreed } = this.membership;
    if (own.stage === "active" && !isAgreed) own.reviewedEpoch = 0;
    else if (own.reviewedEpoch !== own.epoch) Object.assign(own, { reviewedEpoch: own.epoch, reviewFrom: "" });
    if (own.reviewFrom === null) return;
    const rows = await this.task.tables.cases.scan({ from: own.reviewFrom }, rowsPerStepMax);
    // A peer that has lost its log has lost the probes too, so whoever is awaited is asked again.
    for (const { value: open } of rows)
      this.#save({ ...open, asked: open.isAwaiting ? open.asked.slice(0, -1) : open.asked, isAwaiting: false }, 0);
    const last = rows[rowsPerStepMax - 1];
    own.reviewFrom = last ? keyAfter(last.key) : null;
  }

  /** Once the heirs have the queues, and no peer can give this region another domain, its domains go to the heirs. */
  async #handOver(): Promise<void> {
    const { task, membership } = this;
    const { own, name } = membership;
    const { retirement } = task.steering;
    if (own.stage !== "leaving" || !retirement?.isBequeathed || (own.moveFrom === null && !membership.isHeard)) return;
    const rows = await task.tables.owners.scan({ from: own.moveFrom ?? "" }, rowsPerStepMax);
    for (const { value } of rows.filter(({ value }) => value.region === name)) {
      const region = heirOf(value, retirement.heirs);
      await this.#announce({ ...value, region, by: "inheritance", moves: value.moves + 1 });
    }
    const last = rows[rowsPerStepMax - 1];
    own.moveFrom = last ? keyAfter(last.key) : null;
    if (!last) membership.follow("retired");
  }
}
