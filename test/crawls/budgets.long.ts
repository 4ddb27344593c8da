import assert from "node:assert/strict";
import { test } from "node:test";
import { sampleOf } from "../support/soak.js";
import { virtualCrawl } from "../support/virtual-crawl.js";
import { countOn, crawlBesideFarm, openWeb, sites } from "./open-web.js";

const shapes = {
  "on one partition at a delay of 1s": { partitions: 1, delay: "1s" },
  "on four partitions with no delay": { partitions: 4, delay: "0" },
};
for (const [name, shape] of sampleOf(shapes, ["on one partition at a delay of 1s"])) {
  test(`endless hostnames get at most 5% of 4,000 pages, ${name}`, (t) => crawlBesideFarm(t, shape));
}

test("a domain's share grows with the domains that link to it, and a seed's own is not held back", async (t) => {
  const web = openWeb((site) => (site === 0 ? ["poorfarm", "richfarm"] : ["richfarm"]));
  const settings = { "scope.kind": "all", "limits.pages": 1500, "analysis.enabled": "off" };
  const crawl = await virtualCrawl(t, web, { seeds: [sites[0]], settings });
  await crawl.untilIdle();
  assert.ok(countOn(crawl.urls(), "richfarm.test") > 1.5 * countOn(crawl.urls(), "poorfarm.test"));

  const seeded = await virtualCrawl(t, web, {
    seeds: [sites[0], "http://a.poorfarm.test/"],
    settings: { ...settings, "limits.pages": 500 },
  });
  await seeded.untilIdle();
  assert.ok(countOn(seeded.urls(), "poorfarm.test") > 200);
});
