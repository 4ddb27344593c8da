// Joins this region to the others. All have the same number of partitions, so the tasks of one partition see all that
// concerns its domains, and talk only to each other.
// 1. Each URL that the url-filter allows comes here. That of a domain which this region owns goes on to dedup.
// 2. That of another region's goes to the outbox, and from there to the peer, whose url-filter judges it again.
// 3. That of a domain with no owner goes to the domain's arbiter, and is parked there until the owner is chosen.
// 4. Every region is told of every owner, and keeps them all.

import { emitByHost } from "../../domain/candidate.js";
import { crawlService } from "../../domain/crawl-service.js";
import { isRobotsFile, isView } from "../../domain/purposes.js";
import { inScopeOf, item, type Region, regionCounts, withAsker } from "../../domain/regions.js";
import { isResent } from "../../domain/resend.js";
import type { Capture } from "../../schemas/fetches.js";
import type { Parcel } from "../../schemas/regions.js";
import type { Candidate } from "../../schemas/urls.js";
import { hostOf } from "../../web/url.js";
import { checkRegions } from "./check.js";
import { couriers } from "./couriers.js";
import { edges } from "./edges.js";
import { Membership } from "./membership.js";
import { Outbox } from "./outbox.js";
import { domainOfItem, Owners, type Pass } from "./owners.js";
import { Probes } from "./probes.js";

function asOwn(capture: Capture): Capture {
  const { request } = capture.target;
  return { ...capture, mark: 0, target: { ...capture.target, request: request && { ...request, region: null } } };
}

export const bridge = crawlService({
  name: "bridge",
  ...edges,
  readsSteeringFirst: true,
  check: async (settings) => checkRegions(settings),
  async start(task, environment) {
    const { outputs } = task;
    const { name } = environment.region as Region;
    task.gauge(regionCounts.tasks + name, 1);
    const outbox = await Outbox.open(task, name, environment.use(couriers));
    const membership = await Membership.open(task, outbox, name);
    const kept = { allowed: [] as Candidate[], routed: [] as Candidate[], hops: [] as Candidate[] };

    const pass: Pass = (to, one, from) => {
      const { url, rules, link, reply } = one;
      if (to !== name) outbox.send(to, url ? item({ url: withAsker(url, name) }) : one);
      else if (url) kept[isRobotsFile(url) ? "hops" : from === name ? "allowed" : "routed"].push(url);
      else if (rules) outputs.rules.emit(hostOf(rules.origin), rules);
      else if (link) outputs.links.emit(link.domain, link);
      // The parser reads a view for the comparer, as if it had been fetched here. The store passes over it.
      else if (reply && isView(reply.target)) outputs.views.emit(hostOf(reply.target.url), asOwn(reply));
      else if (reply) outputs.replies.emit(hostOf(reply.target.url), { page: null, resource: reply, verdict: null });
    };
    const owners: Owners = new Owners(task, membership, pass, (region, probe) =>
      region === name ? probes.add(name, probe) : outbox.send(region, item({ probe })),
    );
    const probes = new Probes(task, environment, membership, (asker, result) =>
      asker === name ? owners.takeResult(name, result) : outbox.send(asker, item({ result })),
    );

    async function open(parcel: Parcel): Promise<void> {
      const { from } = parcel;
      for (const one of parcel.items) {
        const { url, link, reply, ownership, greeting, probe, result } = one;
        if (url) task.count(regionCounts.received + from);
        if (greeting) membership.hear(from, greeting);
        else if (ownership) await owners.learn(ownership);
        else if (probe) probes.add(from, probe);
        else if (result) await owners.takeResult(from, result);
        else if (link || reply) pass(name, one, from);
        else {
          const taken = url ? item({ url: inScopeOf(parcel.scope, url, task.settings) }) : one;
          await owners.route(domainOfItem(one), [taken], from);
        }
      }
    }

    return {
      accepts: { found: ({ settingsVersion }) => settingsVersion <= task.settingsVersion },
      on: {
        async parcels(records) {
          for (const record of records)
            if (isResent(record) || membership.admit(record.value)) await open(record.value);
        },
        async found(records) {
          for (const { items } of records.map(({ value }) => value)) {
            const [first] = items;
            if (first?.reply) pass(first.reply.target.request?.region ?? name, first, name);
            else if (first) await owners.route(domainOfItem(first), items, name);
          }
        },
      },
      control: () => membership.follow(),
      async tick() {
        const hasCases = await owners.advance();
        const hasProbes = await probes.start();
        const isBriefing = await membership.greet();
        if (isBriefing) task.wakeAt(task.clock.now());
        const unsent = await outbox.dispatch((peer) => membership.peer(peer).logId);
        for (const output of ["allowed", "routed", "hops"] as const)
          emitByHost(outputs[output], kept[output].splice(0), task.settingsVersion);
        task.setPending(unsent + Number(hasCases) + Number(hasProbes) + Number(isBriefing));
      },
    };
  },
});
