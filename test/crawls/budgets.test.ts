import assert from "node:assert/strict";
import { test } from "node:test";
import { article, upTo } from "../support/prose.js";
import { virtualCrawl } from "../support/virtual-crawl.js";
import { countOn } from "./open-web.js";

test("what is over budget is fetched later, also when all state is lost on the way", async (t) => {
  const hosts = upTo(90).map((index) => `http://h${index}.many.test/`);
  const web = (url) => (url.pathname === "/" ? article(url.href, url.hostname === "a.test" ? hosts : []) : undefined);
  const crawl = await virtualCrawl(t, web, {
    seeds: ["http://a.test/"],
    settings: { "scope.kind": "all" },
    partitions: 3,
  });
  await crawl.driver.advance(2500);
  assert.ok(crawl.urls().length > 1 && crawl.urls().length < 40);
  await crawl.driver.restart({ wipeState: true });
  await crawl.untilIdle();
  assert.equal((await crawl.pages()).length, 91);
});

test("a host stops at its own limit of pages or bytes, and goes on when that is raised", async (t) => {
  const web = (url) =>
    url.pathname === "/robots.txt"
      ? undefined
      : article(
          url.href,
          upTo(30).map((page) => `/${page}`),
        );
  const settings = { "limits.pagesPerHost": 10, hosts: { "b.test": { "limits.bytesPerHost": "5kB" } } };
  const crawl = await virtualCrawl(t, web, { seeds: ["http://a.test/", "http://b.test/"], settings });
  await crawl.untilIdle();
  assert.equal(countOn(crawl.urls(), "a.test"), 10);
  assert.ok([4, 5, 6].includes(countOn(crawl.urls(), "b.test")));
  assert.equal((await crawl.driver.counts())["limit.hosts"], 2);
  await crawl.driver.control("set", { "limits.pagesPerHost": null });
  await crawl.untilIdle();
  assert.equal(countOn(crawl.urls(), "a.test"), 31);
});

test("a farm's sitemaps and assets are within its budget too", async (t) => {
  let hosts = 0;
  const onNewHosts = (spell) => upTo(30).map(() => spell(`http://h${hosts++}.farm.test`));
  const web = ({ hostname, pathname, href }) => {
    const isFarm = hostname === "www.farm.test";
    if (pathname === "/robots.txt") return isFarm ? onNewHosts((at) => `Sitemap: ${at}/map.xml`).join("\n") : undefined;
    if (isFarm) return article(href, [], onNewHosts((at) => `<img src="${at}/a.png">`).join(""));
    const links = ["http://www.farm.test/", "http://b.test/", "http://c.test/", ...upTo(20).map((page) => `/${page}`)];
    return hostname.endsWith("farm.test") ? undefined : article(href, links);
  };
  const settings = { "scope.kind": "all", "scope.assets": "on" };
  const crawl = await virtualCrawl(t, web, { seeds: ["http://a.test/"], settings });
  const farmHostsAsked = () => new Set(crawl.queries.filter((host) => /^h\d/.test(host))).size;
  await crawl.driver.advance(8000);
  assert.ok(farmHostsAsked() > 0 && farmHostsAsked() <= 20, `${farmHostsAsked()} hosts`);
  await crawl.untilIdle();
  assert.equal(farmHostsAsked(), 60);
});
