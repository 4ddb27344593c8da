// What a retired region hands over. It may come twice, so whatever this frontier knows already stands.

import { gauges } from "../../domain/counters.js";
import { leftCauses } from "../../domain/left-causes.js";
import { hasStage } from "../../domain/purposes.js";
import { inScopeOf } from "../../domain/regions.js";
import { scriptNeeds } from "../../domain/rendering.js";
import type { Bequest } from "../../schemas/regions.js";
import { admit } from "./admission.js";
import type { Frontier } from "./frontier.js";

export async function inherit(frontier: Frontier, bequest: Bequest): Promise<void> {
  const { task, hosts, urls, revisits } = frontier;
  for (const row of [...bequest.histories, ...bequest.left])
    row.target = inScopeOf(bequest.scope, row.target, task.settings);
  const queued = bequest.queued.map((target) => inScopeOf(bequest.scope, target, task.settings));
  const hostNamed = await hosts.load(bequest.hosts.map(({ name }) => name));
  for (const { name, waitMs, pages, bytes } of bequest.hosts) {
    const host = hostNamed(name);
    // This only plans the host's turn. The fetcher has read the same wait, and keeps to it.
    host.notBefore = Math.max(host.notBefore, task.clock.now() + waitMs);
    host.pages = Math.max(host.pages, pages);
    host.bytes = Math.max(host.bytes, bytes);
  }

  const known = await task.tables.urls.getMany(bequest.settled.map(({ hash }) => hash));
  for (const [index, { hash, ...state }] of bequest.settled.entries()) {
    if (!known[index]) urls.inherit(hash, state);
  }
  await revisits.inherit(bequest.histories);

  await urls.load([...bequest.left.map(({ target }) => target), ...queued]);
  for (const left of bequest.left) if (!urls.stateOf(left.target)) urls.inheritLeft(left);
  await admit(
    frontier,
    queued.filter((target) => !hasStage(target) || !urls.stateOf(target)),
  );
}

/** A retired region's frontier stands still, so that its rows can be read. They are its heirs' work now. */
export function standStill({ task }: Frontier): void {
  const left = Object.keys(leftCauses).map((cause) => gauges.urlsLeft + cause);
  const needs = Object.keys(scriptNeeds).map((need) => gauges.pagesNeeding + need);
  for (const gauge of [gauges.urlsQueued, gauges.hostsQueued, ...left, ...needs]) task.gauge(gauge, 0);
  task.setPending(0);
}
