import assert from "node:assert/strict";
import { test } from "node:test";
import { crawlViewOf } from "../../dashboard/server/crawl-view.js";
import { routeCandidates } from "../../domain/control.js";
import { rememberSettings } from "../../operations/remembered-settings.js";
import { lookReader } from "../../operations/status/look.js";
import { storyOf } from "../../operations/why/why.js";
import { linesOf } from "../../operations/wording/url-lines.js";
import { topics } from "../../schemas/topics.js";
import { checkRegions } from "../../services/bridge/check.js";
import { servicesOf, topicSpecs } from "../../services/topology.js";
import { layerOf } from "../../settings/layer.js";
import { defaultSettings, withOverrides } from "../../settings/settings.js";
import { article } from "../support/prose.js";
import { candidate } from "../support/records.js";
import { redirect } from "../support/web-server.js";
import { peersOf, virtualRegions } from "./virtual-regions.js";

/** A web of the pages that are named, each with its links. */
const webOf = (pages) => (url) => {
  const found = pages[url.host + url.pathname];
  return Array.isArray(found)
    ? article(
        url.href,
        found.map((link) => `http://${link}`),
      )
    : found;
};
const ruled = { "regions.rules": { eu: "*.de", us: "*.com" } };

test("a domain goes to its rule's region, else to the nearest, and on a tie to its finder", async (t) => {
  const hosts = { "near.test": 1, "tied.test": 2, "ranged.test": 3, "named.test": 1, "www.near.test": 2 };
  const web = webOf({
    ...Object.fromEntries(Object.keys(hosts).map((host) => [`${host}/`, []])),
    "near.test/": ["www.near.test/"],
  });
  const times = { "127.0.0.1": { eu: 80, us: 40, asia: 9 }, "127.0.0.2": { eu: 31, us: 30, asia: 32 } };
  const crawl = await virtualRegions(t, web, ["eu", "us", "asia"], {
    connectMs: (region, address) => times[address][region],
    settings: {
      "dns.hosts": [...Object.entries(hosts).map(([host, last]) => `${host}=127.0.0.${last}`), "private.test=10.0.0.1"],
      "regions.rules": { us: ["named.test", "127.0.0.3/32"] },
    },
  });
  await crawl.regions.eu.seed(...["near", "tied", "ranged", "named", "private"].map((name) => `http://${name}.test/`));
  await crawl.untilIdle();
  assert.deepEqual(await crawl.lines(), [
    "asia http://near.test/",
    "asia http://www.near.test/",
    "eu http://private.test/",
    "eu http://tied.test/",
    "us http://named.test/",
    "us http://ranged.test/",
  ]);
  // Neither a rule's domain nor an address that the guard refuses is connected to.
  assert.deepEqual([...new Set(crawl.connections.map(({ address }) => address))].sort(), Object.keys(times));
  assert.equal(crawl.connections.length, 2 * 3 * 3);
});

test("a seed keeps its meta, and the scope and depth of the region that it was given to", async (t) => {
  const web = webOf({ "a.com/": ["b.de/"], "b.de/": ["a.com/2"], "a.com/2": ["b.de/3"], "b.de/3": [] });
  const crawl = await virtualRegions(t, web, ["eu", "us"], { settings: ruled });
  await crawl.regions.eu.driver.restart({ settings: { "scope.depth": 2 } });
  await crawl.regions.us.driver.restart({ settings: { "scope.kind": "prefix" } });
  await crawl.regions.eu.seed('{"url": "http://a.com/", "meta": {"n": 1}}');
  await crawl.untilIdle();
  assert.deepEqual(await crawl.lines(), ["eu http://b.de/", "us http://a.com/", "us http://a.com/2"]);
  const pages = await crawl.regions.us.pages();
  assert.deepEqual(
    pages.map(({ depth, meta }) => [depth, meta]),
    [0, 2].map((depth) => [depth, '{"n":1}']),
  );
});

test("a depth that is raised in one region after the other holds for all pages", async (t) => {
  const chain = ["a.com/", "b.de/1", "a.com/2", "b.de/3", "b.de/4", "a.com/5"];
  const web = webOf(Object.fromEntries(chain.map((page, index) => [page, chain.slice(index + 1, index + 2)])));
  const crawl = await virtualRegions(t, web, ["eu", "us"], { settings: { ...ruled, "scope.depth": 1 } });
  await crawl.regions.us.seed("http://a.com/");
  for (const { driver } of Object.values(crawl.regions)) {
    await driver.control("set", { "scope.depth": 4 });
    await driver.control("rejudge");
    await crawl.untilIdle();
  }
  assert.equal((await crawl.lines()).length, 5);
  for (const { driver } of Object.values(crawl.regions)) {
    await driver.control("set", { "scope.depth": 5 });
    await driver.control("rejudge");
    await crawl.untilIdle();
  }
  assert.equal((await crawl.lines()).length, 6);
});

test("what waits for a cut link is shown, outlasts a crash, and arrives once", async (t) => {
  const crawl = await virtualRegions(t, webOf({ "a.com/": [], "a.com/2": [], "b.de/": ["a.com/2"] }), ["eu", "us"], {
    settings: ruled,
  });
  const { eu } = crawl.regions;
  await rememberSettings(eu.driver.log, [layerOf({ "regions.name": "eu" }, "test")]);
  await eu.seed("http://a.com/");
  await crawl.untilIdle();
  crawl.links.down.add("us");
  await eu.seed("http://b.de/");
  await crawl.advance(10_000);
  await eu.driver.restart({ wipeState: true });
  await crawl.advance(2000);
  assert.deepEqual(await crawl.lines(), ["eu http://b.de/", "us http://a.com/"]);
  const [peer] = (await crawl.overview("eu")).peers;
  assert.deepEqual([peer.state, peer.reason, peer.waiting], ["unreachable", "no route", 1]);
  assert.equal((await eu.driver.progress()).isIdle, false);
  const { remarks } = crawlViewOf(await lookReader(eu.driver.log)(), { id: "", history: {}, recent: {} });
  assert.match(remarks.join(" "), /for an owner\. Peer us: 1 domain, 1 URL waiting for it, .*unreachable: no route\./);
  const headline = async (url) => linesOf(await storyOf(eu.driver.log, url))[1];
  assert.equal(await headline("http://a.com/2"), "Waits to be sent to the region us.");
  assert.equal(await headline("http://a.com/"), "a.com belongs to the region us, which can tell more.");
  assert.match(await headline("http://b.de/unknown"), /^Not seen in this region/);

  crawl.links.down.clear();
  crawl.links.losesAnswers = 2;
  await crawl.untilIdle();
  assert.deepEqual(await crawl.lines(), ["eu http://b.de/", "us http://a.com/", "us http://a.com/2"]);
  assert.equal((await crawl.overview("us")).peers[0].received, 2);
  assert.deepEqual((await crawl.regions.us.driver.read(topics.domainsLinks)).at(0), {
    domain: "a.com",
    source: "a.com",
  });
  assert.ok((await crawl.regions.us.driver.read(topics.domainsLinks)).some(({ source }) => source === "b.de"));
});

test("a silent region is left out of a choice after regions.patience", async (t) => {
  const hosts = ["a.test", "b.test", "c.test", "d.test", "e.test", "f.test"];
  const crawl = await virtualRegions(t, (url) => (url.pathname === "/" ? article(url.href) : undefined), ["eu", "us"], {
    settings: { "regions.patience": "20s" },
  });
  await crawl.untilIdle();
  crawl.links.down.add("us");
  await crawl.regions.eu.seed(...hosts.map((host) => `http://${host}/`));
  await crawl.advance(15_000);
  const { undecided, peers } = await crawl.overview("eu");
  assert.ok(undecided > 0);
  assert.deepEqual([undecided + peers[0].waiting, await crawl.lines()], [hosts.length, []]);
  await crawl.advance(10_000);
  assert.equal((await crawl.lines()).length, undecided);
  crawl.links.down.clear();
  await crawl.untilIdle();
  assert.equal((await crawl.lines()).length, hosts.length);
});

test("a region is added, and no domain is chosen for while the regions disagree, or ever again", async (t) => {
  const web = webOf({ "old.de/": [], "old.de/2": [], "new.de/": ["old.de/", "old.de/2"] });
  const crawl = await virtualRegions(t, web, ["us"]);
  await crawl.regions.us.seed("http://old.de/");
  await crawl.untilIdle();
  await crawl.add("eu", ["eu", "us"], ruled);
  await crawl.regions.eu.seed("http://new.de/", "http://old.de/");
  await crawl.regions.us.driver.restart({ settings: { "regions.peers": peersOf("us", ["eu"]) } });
  await crawl.advance(10_000);
  assert.deepEqual(await crawl.lines(), ["us http://old.de/"]);
  assert.equal((await crawl.overview("eu")).peers[0].state, "unagreed");
  await crawl.regions.us.driver.restart({ settings: ruled });
  await crawl.untilIdle();
  assert.deepEqual(await crawl.lines(), ["eu http://new.de/", "us http://old.de/", "us http://old.de/2"]);
  await assert.rejects(crawl.regions.us.driver.restart({ settings: { "regions.peers": null } }), /must name eu until/);
});

test("a region that has lost its log is told its domains, is asked again, and gets its links back", async (t) => {
  const timed = [..."abcdef"].map((name) => `${name}.test/`);
  const web = webOf({ "b.de/": ["a.com/"], "a.com/": [], ...Object.fromEntries(timed.map((page) => [page, []])) });
  const crawl = await virtualRegions(t, web, ["eu", "us"], { settings: { ...ruled, "regions.patience": "1h" } });
  const { eu, us } = crawl.regions;
  await eu.seed("http://b.de/");
  await crawl.untilIdle();
  await us.driver.control("pause");
  await eu.seed(...timed.map((page) => `http://${page}`));
  await crawl.advance(2000);
  const { undecided } = await crawl.overview("eu");
  assert.ok(undecided > 0);
  await us.driver.crash();
  // The old log can still be written, and eu still has its connection to it.
  await crawl.add("us", ["eu", "us"]);
  await crawl.untilIdle();
  assert.deepEqual([(await crawl.lines()).length, (await crawl.overview("us")).domains], [1 + undecided, 1]);
  await eu.driver.control("rejudge");
  await crawl.untilIdle();
  assert.deepEqual(crawl.regions.us.urls(), ["http://a.com/"]);
});

test("a redirected robots.txt and a script's request are fetched by their domain's owner, and the answers return", async (t) => {
  const script = `/* ${"x".repeat(2_000_000)} */`;
  const web = webOf({
    "b.de/robots.txt": redirect("http://a.com/rules.txt"),
    "a.com/rules.txt": { body: "User-agent: *\nDisallow: /no", headers: { "Content-Type": "text/plain" } },
    "b.de/": ["b.de/no"],
    "b.de/no": [],
    "a.com/app.js": { body: script, headers: { "Content-Type": "text/javascript" } },
  });
  const crawl = await virtualRegions(t, web, ["eu", "us"], { settings: ruled });
  const { eu, us } = crawl.regions;
  await eu.seed("http://b.de/");
  const request = { headers: {}, body: null, isCode: true, isCrossSite: true, pass: 1, region: null };
  const wanted = candidate("http://a.com/app.js", {
    purpose: "resource",
    entry: "always",
    via: "http://b.de/",
    request,
  });
  await routeCandidates(eu.driver.log, [wanted], 0);
  await crawl.untilIdle();
  assert.deepEqual(
    [eu.urls(), us.urls().sort()],
    [["http://b.de/"], ["http://a.com/app.js", "http://a.com/rules.txt"]],
  );
  const [{ resource }, ...more] = await eu.driver.read(topics.renderOrders);
  assert.deepEqual([resource.target.key, String(resource.exchange.body) === script, more], [wanted.key, true, []]);
  assert.deepEqual(await us.driver.read(topics.renderOrders), []);
});

test("a crawl with no regions has none of their topics", () => {
  const namesFor = (settings) => topicSpecs(servicesOf({ settings })).map(({ name }) => name);
  const added = namesFor(withOverrides(defaultSettings, { "regions.name": "eu" })).filter(
    (name) => !namesFor(defaultSettings).includes(name),
  );
  assert.deepEqual(added, ["regions.found", "regions.in", "regions.bequests", "bridge.changelog"]);
});

test("settings that do not fit are refused with their cause, and no password", () => {
  const given = { "regions.name": "eu", "regions.peers": { us: { brokers: "k.test:2" } } };
  const refusals = [
    [{ "regions.name": "us" }, /this region itself/],
    [{ "regions.peers": { us: { password: "hunter2" } } }, /us needs brokers/],
    [{ "regions.peers": { us: { brokers: "k.test:2", pasword: "hunter2" } } }, /no kafka.pasword/],
    [{ "regions.peers": { us: { brokers: "hunter2" } } }, /brokers of us must be HOST:PORT/],
    [{ "regions.rules": { asia: "*.jp" } }, /names asia/],
    [{ "regions.rules": { eu: "a.com", us: "a.com" } }, /to both eu and us/],
    [{ "regions.rules": { eu: "shop.a.com" } }, /write a.com in place/],
    [{ "regions.rules": { eu: "de" } }, /Write \*\.de for/],
    [{ "regions.rules": { eu: ".co.uk" } }, /Write \*\.co\.uk for/],
    [{ "regions.rules": { eu: "http://a.com/" } }, /must be a domain/],
  ];
  for (const [values, cause] of refusals) {
    assert.throws(
      () => checkRegions(withOverrides(defaultSettings, { ...given, ...values })),
      ({ message }) => cause.test(message) && !message.includes("hunter2"),
    );
  }
  checkRegions(
    withOverrides(defaultSettings, { ...given, "regions.rules": { eu: "*.co.uk, *.a.com, 2001:db8::/32" } }),
  );
});
