import { bequestsOf } from "../../operations/regions/bequests.js";
import { overviewOf } from "../../operations/regions/overview.js";
import { LogUnavailableError } from "../../runtime/log/log.js";
import { topics } from "../../schemas/topics.js";
import { stopwatch } from "../../services/bridge/stopwatch.js";
import { browser } from "../../services/renderer/browsers.js";
import { inRegion, servicesOf } from "../../services/topology.js";
import { defaultSettings, withOverrides } from "../../settings/settings.js";
import { renderWithoutBrowser } from "../simulation/generated-web.js";
import { temporaryFolder } from "../support/folders.js";
import { VirtualClock } from "../support/virtual-clock.js";
import { virtualCrawl } from "../support/virtual-crawl.js";

export const peersOf = (name, names) =>
  Object.fromEntries(names.filter((other) => other !== name).map((other) => [other, { brokers: "unused.test:1" }]));

/**
 * Regions on one virtual clock, each with its own log, over a web that is a function.
 * `connectMs(region, address)` says how near a host is.
 */
export async function virtualRegions(t, web, names, { connectMs = (_region, _address) => 10, settings = {} } = {}) {
  const clock = new VirtualClock();
  const regions = {};
  const connections = [];
  /** `down` has the regions that no other can reach. With `losesAnswers`, an append arrives and still fails. */
  const links = { down: new Set(), losesAnswers: 0 };

  function clientOf(from, to) {
    const check = () => {
      if (!regions[to] || links.down.has(from) || links.down.has(to)) throw new LogUnavailableError("no route");
    };
    check();
    const { log } = regions[to].driver;
    async function append(records) {
      check();
      await log.append(records);
      if (links.losesAnswers-- > 0) throw new LogUnavailableError("no answer");
    }
    return { id: log.id, partitions: log.partitions, append, async close() {} };
  }

  async function add(name, all, own = {}) {
    const time = async (address) => {
      connections.push({ region: name, address });
      return connectMs(name, address);
    };
    const given = {
      "regions.name": name,
      "regions.peers": peersOf(name, all),
      "scope.kind": "all",
      ...settings,
      ...own,
    };
    regions[name] = await virtualCrawl(t, web, {
      clock,
      services: servicesOf({ settings: withOverrides(defaultSettings, given) }).map(inRegion),
      region: { name, reach: async (peer) => clientOf(name, peer) },
      settings: given,
      adapt: (substitutes) =>
        substitutes.set(stopwatch, { time }).set(browser, Promise.resolve({ render: renderWithoutBrowser })),
    });
  }
  for (const name of names) await add(name, names);

  async function advance(durationMs) {
    const until = clock.now() + durationMs;
    do for (const { driver } of [...Object.values(regions), ...Object.values(regions)]) await driver.settle();
    while (clock.fireNext(until));
  }
  return {
    regions,
    links,
    connections,
    add,
    advance,
    /** Sends the rows of a region that is being retired to its heirs, as the command does. */
    async bequeath(region, heirs) {
      const { log, settings } = regions[region].driver;
      const estate = { log, clock, region, heirs, scope: settings.scope, folder: temporaryFolder(t), signal: t.signal };
      for await (const { heir, bequest } of bequestsOf(estate)) {
        await regions[heir].driver.send(topics.regionsBequests, null, bequest);
      }
    },
    overview: async (name) => overviewOf(await regions[name].driver.progress()),
    /** Each page's line as "region URL", sorted. */
    async lines() {
      const pages = (await Promise.all(Object.values(regions).map((region) => region.pages()))).flat();
      return pages.map(({ region, url }) => `${region} ${url}`).sort();
    },
    async untilIdle() {
      for (let rounds = 0; rounds < 100; rounds++) {
        await advance(2000);
        const looks = await Promise.all(Object.values(regions).map(({ driver }) => driver.progress()));
        if (looks.every(({ isIdle }) => isIdle)) return;
      }
      throw new Error("The regions have stalled.");
    },
  };
}
