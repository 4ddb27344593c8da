import assert from "node:assert/strict";
import { test } from "node:test";
import { dragline, pagesIn } from "../support/dragline.js";
import { temporaryFolder } from "../support/folders.js";
import { anchors, article } from "../support/prose.js";
import { sampleOf } from "../support/soak.js";
import { virtualCrawl } from "../support/virtual-crawl.js";
import { serveSite } from "../support/web-server.js";
import { calendarAndShop, crawlArchive, everyPathSites, siteWith, traps } from "./trap-sites.js";

test("with default settings, the command ends a calendar and a shop with all the real pages, and names both", async (t) => {
  const { real, web } = calendarAndShop();
  const site = await serveSite(({ path }) => web(new URL(path, "http://a.test")));
  t.after(() => site.close());
  const out = temporaryFolder(t);
  const { status, stderr } = await dragline(["crawl", site.url(), "--delay", "0", "--out", out], {
    timeoutMs: 900_000,
  });
  assert.equal(status, 0, stderr);
  const paths = new Set(pagesIn(out).map(({ url }) => url.replace(site.url(), "/")));
  assert.deepEqual(
    real.filter((path) => !paths.has(path)),
    [],
  );
  assert.match(stderr, /Stopped as a trap: 127\.0\.0\.1\/calendar\//);
  assert.match(stderr, /Stopped as a trap: 127\.0\.0\.1\/shop\?\*/);
});

const sampled = [
  "a session in the path",
  "filters on pages that count their visitors",
  "a numbered list with no last page",
];
for (const [name, trap] of sampleOf(traps, sampled)) {
  test(`${name}: it is put last and then stopped, with the reason`, async (t) => {
    const { real, web } = siteWith(trap);
    const crawl = await virtualCrawl(t, web, { seeds: ["http://a.test/"] });
    await crawl.untilIdle({ requestsMax: real.length + 2500 });
    const paths = crawl.urls().map((url) => url.replace("http://a.test", ""));
    t.diagnostic(`${paths.length - real.length} trap pages`);
    assert.deepEqual(
      real.filter((path) => !paths.includes(path)),
      [],
    );
    assert.ok(paths.findLastIndex((path) => real.includes(path)) < real.length + 120);
    assert.ok(
      (await crawl.rejections()).some(({ rule, detail }) => rule === "trap" && /bring nothing new/.test(detail)),
    );
  });
}

for (const [name, web] of Object.entries(everyPathSites)) {
  test(`a site with one page at every path ends within a few hundred requests: ${name}`, async (t) => {
    const crawl = await virtualCrawl(t, web, { seeds: ["http://a.test/"] });
    await crawl.untilIdle({ requestsMax: 400 });
    t.diagnostic(`${crawl.requests.length} requests`);
    assert.ok((await crawl.driver.counts())["urls.left.trap"] > 0);
  });
}

test("an 800-page archive of bare links to posts is crawled to its end", async (t) => {
  await crawlArchive(t, (number) => `<h1>Archive</h1>${anchors([`/post/${number}`])}`);
});

test("a tree of pages that differ only in a number is no trap", async (t) => {
  const web = ({ pathname }) => {
    const id = Number(pathname.slice(1));
    return `<p>This is item ${id}.</p>${anchors(
      [1, 2, 3]
        .map((n) => 3 * id + n)
        .filter((n) => n < 1200)
        .map((n) => `/${n}`),
    )}`;
  };
  const crawl = await virtualCrawl(t, web, { seeds: ["http://a.test/"], settings: { "politeness.delay": 0 } });
  await crawl.untilIdle();
  assert.equal(crawl.urls().length, 1200);
});

test("a trap that is taken up gets a new allowance, and an exemption fetches what was set aside", async (t) => {
  const web = ({ pathname }) => {
    const day = Number(/^\/day\/(\d+)$/.exec(pathname)?.[1]);
    if (day) return day === 2700 ? article("the fair") : `<p>Nothing is planned.</p>${anchors([`/day/${day + 1}`])}`;
    return pathname === "/" ? article("home", ["/day/100"]) : undefined;
  };
  const crawl = await virtualCrawl(t, web, { seeds: ["http://a.test/"] });
  await crawl.untilIdle();
  const first = crawl.urls().length;
  await crawl.driver.control("retry", null, { causes: ["trap"] });
  await crawl.untilIdle();
  assert.ok(crawl.urls().length > 1.9 * first);
  assert.deepEqual(await crawl.left(), { trap: 1 });
  await crawl.driver.restart({ settings: { "traps.exempt": "/day/" } });
  await crawl.untilIdle();
  assert.deepEqual([crawl.urls().at(-1), await crawl.left()], ["http://a.test/day/2700", {}]);
});

test("traps.exempt lets a pattern through", async (t) => {
  const { web } = siteWith(traps["a calendar by date"]);
  const settings = { "traps.exempt": "date=2026", "politeness.delay": 0 };
  const crawl = await virtualCrawl(t, web, { seeds: ["http://a.test/"], settings });
  await crawl.untilIdle();
  assert.equal(crawl.urls().filter((url) => url.includes("date=2026")).length, 365);
});
