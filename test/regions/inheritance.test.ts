import assert from "node:assert/strict";
import { test } from "node:test";
import { ProgressReader } from "../../runtime/progress.js";
import { services } from "../../services/topology.js";
import { article, upTo } from "../support/prose.js";
import { virtualRegions } from "./virtual-regions.js";

test("the next nearest region inherits a Retry-After, the queue, the failures and the histories", async (t) => {
  let [isBusy, isBroken] = [true, true];
  const web = ({ href, pathname }) => {
    if (pathname === "/busy" && isBusy) return { status: 429, headers: { "Retry-After": "100" } };
    if (pathname === "/broken" && isBroken) return { status: 501 };
    const links = { "/": ["/broken", "/hub"], "/hub": ["/busy"], "/busy": ["/", "/hub", "/broken"] }[pathname];
    return links || ["/broken", "/late"].includes(pathname) ? article(href, links) : undefined;
  };
  const crawl = await virtualRegions(t, web, ["eu", "us", "asia"], {
    connectMs: (region) => ({ asia: 10, us: 50, eu: 90 })[region],
  });
  const { eu, us, asia } = crawl.regions;
  await eu.seed("http://a.test/");
  await crawl.advance(30_000);
  const refusal = asia.requests.at(-1);
  assert.equal(refusal.status, 429);
  isBusy = false;

  const heirs = ["eu", "us"];
  await asia.driver.control("retire", null, { names: heirs });
  await asia.driver.control("resume");
  await eu.seed("http://a.test/late");
  await crawl.advance(2000);
  // The command may be interrupted, and then sends everything again.
  await crawl.bequeath("asia", heirs);
  await crawl.bequeath("asia", heirs);
  await asia.driver.control("bequeathed");
  await crawl.untilIdle();
  assert.deepEqual([asia.requests.at(-1), eu.requests], [refusal, []]);
  assert.ok(us.requests[0].now >= refusal.now + 100_000);
  const pathsOfUs = () => us.urls().map((url) => new URL(url).pathname);
  assert.deepEqual(pathsOfUs().sort(), ["/busy", "/late"]);
  assert.deepEqual([await asia.left(), await us.left()], [{}, { error: 1 }]);
  const { state, domains, peers } = await crawl.overview("asia");
  assert.deepEqual([state, domains, peers.map((peer) => peer.domains)], ["retired", 0, [0, 1]]);

  isBroken = false;
  await us.driver.control("retry", null, { causes: ["error"] });
  await crawl.untilIdle();
  assert.deepEqual(pathsOfUs().slice(2), ["/broken"]);
  await us.driver.control("refresh");
  await crawl.untilIdle();
  const revisited = (await us.pages()).filter(({ pass }) => pass === 2);
  assert.deepEqual(
    revisited.map(({ change }) => change),
    Array(5).fill("same"),
  );
});

/** The region asia crawls a.test, and eu is its heir. */
async function withHeir(t, web, settings = {}) {
  const rules = { "regions.rules": { asia: "a.test", eu: "own.test" } };
  const crawl = await virtualRegions(t, web, ["eu", "asia"], { settings: { ...rules, ...settings } });
  const { eu, asia } = crawl.regions;
  return {
    ...crawl,
    eu,
    asia,
    async untilAsked(path) {
      await asia.seed("http://a.test/");
      while (!asia.requests.some(({ url }) => url.endsWith(path))) await crawl.advance(10);
    },
    /** Takes a tenth of a second, which lets a request that is under way end. */
    async retire() {
      await asia.driver.control("retire", null, { names: ["eu"] });
      await crawl.advance(100);
      assert.equal((await new ProgressReader(asia.driver.log, services).look()).isIdle, true);
      await crawl.bequeath("asia", ["eu"]);
      await asia.driver.control("bequeathed");
    },
    pauseAtMoveMs: () => eu.requests.find(({ url }) => url.includes("a.test")).now - asia.requests.at(-1).now,
  };
}

const frontPage = ({ href, pathname }) =>
  pathname === "/"
    ? article(
        href,
        upTo(5).map((page) => `/${page}`),
      )
    : undefined;

test("an heir keeps to a Retry-After when its page limit is raised", async (t) => {
  let isBusy = true;
  const refusal = { status: 429, headers: { "Retry-After": "100" } };
  const web = (url) => (url.pathname === "/0" && isBusy ? refusal : frontPage(url));
  const crawl = await withHeir(t, web, { "politeness.delay": 0 });
  await crawl.eu.driver.control("set", { "limits.pages": 1 });
  await crawl.eu.seed("http://own.test/x", "http://own.test/y");
  await crawl.untilAsked("/0");
  isBusy = false;
  await crawl.retire();
  await crawl.advance(1000);
  await crawl.eu.driver.control("set", { "limits.pages": 100 });
  await crawl.untilIdle();
  assert.ok(crawl.pauseAtMoveMs() >= 100_000, `${crawl.pauseAtMoveMs()} ms`);
  assert.equal((await crawl.lines()).filter((line) => line.includes("a.test")).length, 6);
});

test("an heir keeps to a Crawl-delay that came in the retired region's last reply", async (t) => {
  const robots = { body: "User-agent: *\nCrawl-delay: 9", headers: { "Content-Type": "text/plain" } };
  const crawl = await withHeir(t, (url) => (url.pathname === "/robots.txt" ? robots : undefined));
  await crawl.untilAsked("/robots.txt");
  await crawl.retire();
  await crawl.untilIdle();
  assert.ok(crawl.pauseAtMoveMs() >= 9000, `${crawl.pauseAtMoveMs()} ms`);
});

test("an order that waits in its lane holds up no retirement, and the heir pauses after a request that a crash hid", async (t) => {
  const crawl = await withHeir(t, () => undefined, { "politeness.delay": "9s" });
  await crawl.untilAsked("/robots.txt");
  await crawl.asia.driver.restart();
  await crawl.retire();
  await crawl.untilIdle();
  assert.ok(crawl.pauseAtMoveMs() >= 9000, `${crawl.pauseAtMoveMs()} ms`);
});

test("the pages that need their scripts are counted by the heir alone", async (t) => {
  const shell = '<title>App</title><div id="root"></div><script src="/app.js"></script>';
  const crawl = await withHeir(t, ({ pathname }) => (pathname === "/" ? shell : undefined));
  const needs = () =>
    Promise.all([crawl.asia, crawl.eu].map(async ({ driver }) => (await driver.counts())["pages.scripts.likely"] ?? 0));
  await crawl.asia.seed("http://a.test/");
  await crawl.untilIdle();
  assert.deepEqual(await needs(), [1, 0]);
  await crawl.retire();
  await crawl.untilIdle();
  assert.deepEqual(await needs(), [0, 1]);
});
