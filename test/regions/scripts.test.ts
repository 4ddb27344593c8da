// Rendering and checks for cloaking, where a page and its scripts have different owners.
import assert from "node:assert/strict";
import { test } from "node:test";
import { topics } from "../../schemas/topics.js";
import { article } from "../support/prose.js";
import { virtualRegions } from "./virtual-regions.js";

/** The stand-in for a browser puts the reply to such a script in the place of the page. */
const shell = (...scripts) =>
  `<title>App</title><div id="root"></div>${scripts.map((name) => `<script src="http://cdn.com/${name}"></script>`).join("")}`;
const pages = { "honest.de": shell("app", "private"), "cloaking.de": shell("cloak") };

function web({ host, pathname }, { headers }) {
  if (host !== "cdn.com") return pathname === "/" ? pages[host] : undefined;
  const isBrowser = headers.get("user-agent").includes("Chrome");
  return {
    "/robots.txt": { body: "User-agent: *\nDisallow: /private", headers: { "Content-Type": "text/plain" } },
    "/app": article("app"),
    "/cloak": article(isBrowser ? "casino" : "news"),
  }[pathname];
}

const settings = { "regions.rules": { eu: "*.de", us: "*.com" }, "politeness.delay": "100ms" };
const checking = { "render.mode": "always", "cloaking.enabled": true };
const verdictsOf = async ({ driver }) =>
  Object.fromEntries((await driver.read(topics.pagesCloaking)).map(({ url, verdict }) => [url, verdict]));

test("a page and its views are rendered with scripts from a region that renders nothing", async (t) => {
  const crawl = await virtualRegions(t, web, [], { settings });
  await crawl.add("eu", ["eu", "us"], checking);
  await crawl.add("us", ["eu", "us"], { "cloaking.enabled": true });
  const { eu, us } = crawl.regions;
  await us.seed("http://honest.de/", "http://cloaking.de/");
  await crawl.untilIdle();
  assert.deepEqual(await crawl.lines(), ["eu http://cloaking.de/", "eu http://honest.de/"]);
  const { title, render } = (await eu.pages()).find(({ url }) => url.includes("honest"));
  assert.deepEqual([title, render.refused], [/<title>(.*?)</.exec(article("app"))[1], 1]);
  assert.deepEqual(await verdictsOf(eu), { "http://honest.de/": "same", "http://cloaking.de/": "text" });
  const hostsOf = (region) => [...new Set(region.requests.map(({ url }) => new URL(url).host))].sort();
  assert.deepEqual([hostsOf(eu), hostsOf(us)], [["cloaking.de", "honest.de"], ["cdn.com"]]);
  assert.doesNotMatch(us.urls().join(), /private/);
});

test("a render and a check that are open at a retirement are finished with the heir's requests", async (t) => {
  const crawl = await virtualRegions(t, web, ["eu", "us"], { settings: { ...settings, ...checking } });
  const { eu, us } = crawl.regions;
  await eu.seed("http://cloaking.de/");
  while (us.requests.length === 0) await crawl.advance(10);
  await eu.driver.control("retire", null, { names: ["us"] });
  await crawl.advance(100);
  await crawl.bequeath("eu", ["us"]);
  await eu.driver.control("bequeathed");
  await crawl.untilIdle();
  assert.deepEqual(await crawl.lines(), ["eu http://cloaking.de/"]);
  assert.deepEqual(await verdictsOf(eu), { "http://cloaking.de/": "text" });
  assert.deepEqual(eu.urls(), ["http://cloaking.de/"]);
});
