// Three regions crawl a web that grows until it is told to end. Meanwhile a link is cut, a region is killed and comes
// back, and another is retired. The caller says how the regions are set apart.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { dragline, pagesIn, startDragline } from "../support/dragline.js";
import { temporaryFolder } from "../support/folders.js";
import { anchors, upTo, words } from "../support/prose.js";
import { isRoutine, serveSite } from "../support/web-server.js";

export const names = ["eu", "us", "asia"];
/** Only a guard against a hang. */
const timeoutMs = 1_800_000;
const chainsPerHost = 2;

/** Each page links to its successor, to front pages, and to a page of another host that nothing else links to. */
async function serveWeb(t, { hostCount, pageWords, address }) {
  const hosts = upTo(hostCount).map((index) => `site${index}.test`);
  const web = { hosts, openCount: hostCount / 3, hasEnded: false, linked: new Set<string>() };
  const linksByUrl = new Map<string, string[]>();
  function linksOf(host: string, path: string): string[] {
    if (path === "/")
      return [...upTo(chainsPerHost).map((chain) => site.url(`/${chain}-0`, host)), site.url("/terms", host)];
    const [, chain, step] = /^\/(\d+)-(\d+)$/.exec(path) ?? [];
    if (step === undefined || web.hasEnded) return [];
    const other = (skip: number) => hosts[(linksByUrl.size * 7 + skip) % web.openCount];
    const fronts = upTo(4).map((skip) => site.url("/", other(skip)));
    const own = site.url(`/${chain}-${Number(step) + 1}`, host);
    return [own, ...fronts, site.url(`/${words(host + path, 4).replaceAll(" ", "-")}`, other(4))];
  }
  const site = await serveSite(({ host, path }) => {
    if (isRoutine(path)) return undefined;
    const url = site.url(path, host);
    const links = linksByUrl.get(url) ?? linksOf(host, path);
    linksByUrl.set(url, links);
    for (const link of links) web.linked.add(link);
    const name = path === "/terms" ? path : url;
    const paragraphs = upTo(pageWords / 50).map((index) => `<p>${words(`${index} ${name}`, 50)}.</p>`);
    return `<title>${words(name, 3)}</title><main>${paragraphs.join("")}</main><nav>${anchors(links)}</nav>`;
  }, address);
  t.after(() => site.close());
  return Object.assign(web, { site });
}

const regionOf = ({ headers }) => /\/\/(\w+)\.test/.exec(headers["user-agent"])[1];

function assertPauses(requests, delayMs: number): void {
  const told = requests.map((one) => `${regionOf(one)} ${one.path} ${one.arrivedAt | 0}-${one.repliedAt | 0}`);
  for (const [index, request] of requests.slice(1).entries()) {
    const pauseMs = request.arrivedAt - requests[index].repliedAt;
    assert.ok(pauseMs >= delayMs, `${request.host} was hurried: ${told.slice(0, index + 3).slice(-5)}`);
  }
}

/**
 * `network` has `kafkaOf(to, from)`, where `from` is undefined for an operator's command; `within(name)`; `cut(a, b)`,
 * which returns what mends it; and perhaps `kill(name)`, for the broker, which resolves to what revives it.
 */
export async function crawlThroughOrdeal(t, network, { delayMs, cutMs, settings, ...shape }) {
  const web = await serveWeb(t, shape);
  const { site, hosts } = web;
  const folder = temporaryFolder(t);
  function configOf(name: string, from?: string): string[] {
    const peers = names.filter((peer) => peer !== name).map((peer) => [peer, network.kafkaOf(peer, from)]);
    const values = {
      ...settings,
      kafka: { ...network.kafkaOf(name), partitions: 2, sessionTimeout: "6s" },
      "regions.name": name,
      "regions.peers": Object.fromEntries(peers),
      "fetch.contact": `http://${name}.test/`,
      "politeness.delay": `${delayMs}ms`,
      "scope.kind": "all",
    };
    const path = join(folder, `${name}-${from}.json`);
    writeFileSync(path, JSON.stringify(values));
    return ["--config", path, "--out", join(folder, name)];
  }
  const workers = {};
  let fault: string | undefined;
  function start(name: string): void {
    const worker = startDragline(["run", "all", ...configOf(name, name)], { within: network.within(name), timeoutMs });
    workers[name] = worker;
    t.after(() => worker.stop("SIGKILL"));
    worker.ended.then(({ status, stderr }) => {
      if (status) fault = `${name} ended:\n${stderr.slice(-3000)}`;
    });
  }
  async function command(name: string, args: string[]): Promise<string> {
    const { status, stdout, stderr } = await dragline([...args, ...configOf(name)], { timeoutMs });
    assert.equal(status, 0, stderr);
    return stdout;
  }
  const json = async (name: string, ...args: string[]) => JSON.parse(await command(name, [...args, "--json"]));
  async function until(condition: () => boolean | Promise<boolean>): Promise<void> {
    for (const deadline = Date.now() + timeoutMs; !(await condition()); await setTimeout(200)) {
      assert.ok(!fault && Date.now() < deadline, fault ?? `It never came true: ${condition}`);
    }
  }
  const untilAdvance = (some: string[], count = 4) => {
    const from = site.requests.length;
    const countOf = (name: string) => site.requests.slice(from).filter((one) => regionOf(one) === name).length;
    return until(() => some.every((name) => countOf(name) >= count));
  };
  const untilOpenHostsBegin = () =>
    until(() => hosts.slice(0, web.openCount).every((host) => site.paths(host).length > 1));

  for (const name of names) start(name);
  const seeds = hosts.slice(0, web.openCount).map((host) => site.url("/", host));
  await until(() => Object.values(workers).every(({ output }) => output.stderr.includes('"running"')));
  await command("eu", ["seed", ...seeds]);
  await untilOpenHostsBegin();

  const mend = network.cut("eu", "us");
  web.openCount = (2 * hosts.length) / 3;
  await setTimeout(cutMs);
  await untilAdvance(names);
  await until(async () => {
    const peer = (await json("eu", "status")).region.peers.find(({ name }) => name === "us");
    return peer.state === "unreachable" && peer.waiting > 0;
  });
  assert.match(await command("eu", ["export", "--format", "missing"]), /waits to be sent to the region us/);
  assert.match((await dragline(["retire", "eu", ...configOf("eu")])).stderr, /Nothing was retired.*\(unreachable/);
  mend();
  await untilOpenHostsBegin();

  await workers.us.stop("SIGKILL");
  const revive = await network.kill?.("us");
  web.openCount = hosts.length;
  await untilAdvance(["eu", "asia"]);
  await revive?.();
  start("us");
  await untilOpenHostsBegin();
  await untilAdvance(names);

  await command("asia", ["block", "blocked.test"]);
  let ending: Awaited<ReturnType<typeof dragline>>;
  // It is refused for as long as asia has not found us again, or a busy process is out of its group.
  await until(async () => {
    const args = ["retire", "asia", "--json", ...configOf("asia", "asia")];
    ending = await dragline(args, { within: network.within("asia"), timeoutMs });
    return !ending.stderr.includes("Nothing was retired");
  });
  assert.equal(ending.status, 0, ending.stderr);
  const retirement = JSON.parse(ending.stdout);
  assert.deepEqual([retirement.heirs, retirement.queued > 0], [["eu", "us"], true]);
  assert.equal((await dragline(["resume", ...configOf("asia")])).status, 2);
  assert.equal((await workers.asia.stop()).status, 0);
  const regionsOf = (host: string) =>
    site.requests
      .filter((request) => request.host === host)
      .map(regionOf)
      .filter((region, index, all) => region !== all[index - 1]);
  await until(() => hosts.every((host) => regionsOf(host).at(-1) !== "asia"));
  web.hasEnded = true;
  // It is given no peers, and must wait for those that the crawl remembers.
  const { steering } = await json("eu", "status", "--wait", "--set", "regions.peers=none");
  assert.equal(steering.blocked[0].host, "blocked.test");

  const urls = [...new Set([...seeds, ...web.linked])].sort();
  const lines = names.flatMap((name) => pagesIn(join(folder, name)).map((page) => ({ ...page, storedBy: name })));
  assert.deepEqual(lines.map(({ url, status }) => (status === 200 ? url : `${url} ${status}`)).sort(), urls);
  assert.deepEqual(
    lines.filter(({ region, storedBy }) => region !== storedBy),
    [],
  );
  for (const host of hosts) {
    assert.match(regionsOf(host).join(" "), /^(asia )?(eu|us)$/, host);
    assertPauses(
      site.requests.filter((request) => request.host === host),
      delayMs,
    );
  }
  for (const name of names) assert.equal(await command(name, ["dead-letters"]), "");

  const exported = (await command("us", ["export", "--format", "jsonl", "--all-regions"])).trim().split("\n");
  const pages = exported.map((line) => JSON.parse(line));
  assert.deepEqual(pages.map(({ url }) => url).sort(), urls);
  const terms = pages.filter(({ url }) => url.endsWith("/terms"));
  const [first, ...others] = terms.filter(({ duplicateOf }) => duplicateOf === null);
  assert.deepEqual([others, terms.filter((page) => page !== first && page.duplicateOf !== first.url)], [[], []]);
  assert.equal(await command("us", ["export", "--format", "missing", "--all-regions", "--json"]), "");

  const moved = hosts.find((host) => regionsOf(host).length > 1);
  const { region } = await json("eu", "why", moved);
  assert.deepEqual([region.owner, region.by], [regionsOf(moved)[1], "inheritance"]);
  return { firstRegions: hosts.map((host) => regionsOf(host)[0]), pages, json };
}
