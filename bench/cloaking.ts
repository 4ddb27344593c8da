// How many cloaking hosts are named, and how many honest pages accused. Usage: node dist/bench/cloaking.js [served] [rendered]
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isCloaking } from "../domain/cloaking.js";
import { openBrowser } from "../services/renderer/browser/browser.js";
import { added, cloakers, isBot, scriptCloakers, withAdverts } from "../test/support/cloaking-sites.js";
import { dragline } from "../test/support/dragline.js";
import { enterLoopbackOnly } from "../test/support/loopback-only.js";
import { article } from "../test/support/prose.js";
import { startScriptSites } from "../test/support/script-sites.js";
import { serveSite } from "../test/support/web-server.js";
import { articles, manuals } from "./text-sets.js";

enterLoopbackOnly();

const pagesPerManual = 150;
const pagesPerCloaker = 2;
const folder = mkdtempSync(join(tmpdir(), "dragline-"));
const endings = [() => rmSync(folder, { recursive: true })];
const env = { DRAGLINE_RENDER_SANDBOX: "off" };
let hostCount = 0;

/** A host of its own. `serve(request, visitor)` answers, `paths` are its seeds, and a cloaker has the `verdict` it deserves. */
async function host(name: string, paths: string[], serve, verdict?: string) {
  const counts = new Map();
  const answer = (request) => {
    const { path, headers } = request;
    const count = counts.get(path) ?? 0;
    counts.set(path, count + 1);
    return serve(request, { userAgent: headers["user-agent"], referrer: headers.referer ?? "", count });
  };
  const site = await serveSite(answer, `127.1.0.${++hostCount}`);
  endings.push(site.close);
  return { name, verdict, home: site.url(), seeds: paths.map((path) => site.url(path)) };
}

/** Serves a list of pages, each as `dress(html, visitor, path)` has it. */
function hostOfPages(name: string, pages: string[], dress, verdict?: string) {
  const byPath = new Map(pages.map((html, at) => [`/page-${at}.html`, html]));
  const serve = ({ path }, visitor) => (byPath.has(path) ? dress(byPath.get(path), visitor, name + path) : undefined);
  return host(name, [...byPath.keys()], serve, verdict);
}

async function measure(title: string, hosts, flags: string[]) {
  const [out, seeds] = [join(folder, title), join(folder, "seeds.txt")];
  writeFileSync(seeds, hosts.flatMap((one) => one.seeds).join("\n"));
  const settings = ["cloaking.enabled=on", "cloaking.sample=100%", "network.allow=127.0.0.0/8", "fetch.retries=0"];
  const args = ["--seeds", seeds, "--delay", "0", "--out", out, ...flags, ...settings.flatMap((one) => ["--set", one])];
  const crawl = await dragline(["crawl", ...args], { env, timeoutMs: 1_800_000 });
  if (crawl.status !== 0) throw new Error(crawl.stderr);
  const lines = async (...command) =>
    (await dragline([...command, "--json", "--out", out])).stdout.split("\n").filter(Boolean);
  const rows = (await lines("export", "--format", "cloaking")).map((line) => JSON.parse(line));
  const views = (await lines("audit")).map((line) => JSON.parse(line));
  console.log(`\n${title}\n${/^Cloaking.*\n.*/m.exec(crawl.stdout + crawl.stderr)?.[0]}`);
  const table = hosts.map(({ name, home, seeds, verdict: deserves = "" }) => {
    const own = rows.filter(({ url }) => url.startsWith(home));
    for (const row of own) if (deserves ? row.verdict !== deserves : isCloaking(row.verdict)) console.log(name, row);
    const accused = own.filter(({ verdict }) => isCloaking(verdict)).length;
    const requests = views.find((audit) => audit.host === new URL(home).hostname)?.views;
    const verdicts = [...new Set(own.map(({ verdict }) => verdict))].join();
    return { name, deserves, seeds: seeds.length, checked: own.length, accused, verdicts, requests };
  });
  console.table(table);
}

function manualPages(root: string): string[] {
  const names = readdirSync(root, { recursive: true })
    .filter((name) => name.endsWith(".html"))
    .sort();
  const step = names.length / pagesPerManual;
  return Array.from({ length: pagesPerManual }, (_, at) =>
    readFileSync(join(root, names[Math.floor(at * step)]), "utf8"),
  );
}

/** The cloakers have advertisements too, and real articles as their honest side. */
async function served() {
  const news = articles().map(({ html }) => html);
  const hosts = [await hostOfPages("articles", news, withAdverts)];
  for (const [name, root] of Object.entries(manuals))
    hosts.push(await hostOfPages(name, manualPages(root), withAdverts));
  for (const [at, [name, { verdict, serve }]] of Object.entries(cloakers).entries()) {
    const pages = news.slice(at * pagesPerCloaker, (at + 1) * pagesPerCloaker);
    hosts.push(
      await hostOfPages(
        name,
        pages,
        (html, visitor, seed) => serve(withAdverts(html, visitor, seed), visitor),
        verdict,
      ),
    );
  }
  await measure("served", hosts, ["--depth", "0"]);
}

async function replyOf(url: string, body?: string) {
  const response = await fetch(url, body === undefined ? {} : { method: "POST", body });
  const type = response.headers.get("content-type");
  return {
    status: response.status,
    headers: { "content-type": type },
    body: Buffer.from(await response.arrayBuffer()),
  };
}

/** What a prerendering service gives bots: each page's DOM, without its scripts. */
async function prerendered({ origin, truth }) {
  const browser = await openBrowser({ path: null, sandbox: false, tabs: 1 });
  const answer = async ({ url }) => {
    const reply = await replyOf(url);
    return { ...reply, headers: [{ name: "content-type", value: reply.headers["content-type"] }] };
  };
  const limits = { actions: [], cpuMs: 20_000, memoryBytes: 2 ** 30, signal: new AbortController().signal };
  const pages = {};
  for (const path of Object.keys(truth.pages)) {
    const url = origin + path;
    const job = {
      url,
      document: await answer({ url }),
      fetchedAt: Date.now(),
      userAgent: "Prerender",
      answer,
      ...limits,
    };
    pages[path] = (await browser.render(job)).html.replace(/<script\b.*?<\/script>/gs, "");
  }
  await browser.close();
  return pages;
}

function honestly({ name, origin }, forBots = {}) {
  return async ({ path, body }, visitor) => {
    const reply = await replyOf(origin + path, body);
    if (!reply.headers["content-type"].includes("html")) return reply;
    return withAdverts((isBot(visitor) && forBots[path]) || reply.body.toString(), visitor, name + path);
  };
}

async function rendered() {
  const sites = await startScriptSites({ after: (end) => endings.push(end) });
  const hosts = [];
  for (const site of sites) hosts.push(await host(site.name, ["/"], honestly(site)));
  const app = sites.find(({ name }) => name === "react-spa");
  hosts.push(await host("prerenderer", ["/"], honestly(app, await prerendered(app))));
  const elsewhere = await host("elsewhere", [], () => article("casino"));
  for (const [name, { verdict, script }] of Object.entries(scriptCloakers(elsewhere.home))) {
    const dress = (html, visitor, seed) => added(withAdverts(html, visitor, seed), `<script>${script}</script>`);
    hosts.push(await hostOfPages(name, [article(name)], dress, verdict));
  }
  await measure("rendered", hosts, ["--set", "render.mode=always"]);
}

const asked = process.argv.slice(2);
try {
  for (const part of [served, rendered]) if (asked.length === 0 || asked.includes(part.name)) await part();
} finally {
  for (const end of endings) await end();
}
