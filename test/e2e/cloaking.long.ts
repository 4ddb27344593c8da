// Checks for cloaking through the command, with real sockets and a real browser.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { launchBrowser } from "../support/browser.js";
import { cloakers, scriptCloakers } from "../support/cloaking-sites.js";
import { addressOf, escapedMarkup, markup, openTab, started } from "../support/dashboard.js";
import { dragline, pagesIn } from "../support/dragline.js";
import { temporaryFolder } from "../support/folders.js";
import { needs } from "../support/programs.js";
import { article } from "../support/prose.js";
import { serveProxy } from "../support/proxy.js";
import { serveSite } from "../support/web-server.js";

const flags = ["--delay", "0", "--set", "cloaking.enabled=on", "--set", "network.allow=127.0.0.0/8"];

async function succeed(...args: string[]) {
  const ending = await dragline(args, { env: { DRAGLINE_RENDER_SANDBOX: "off" } });
  assert.equal(ending.status, 0, ending.stderr);
  return ending;
}

async function served(t, ...args: Parameters<typeof serveSite>) {
  const site = await serveSite(...args);
  t.after(() => site.close());
  return site;
}

const rowsIn = ({ stdout }) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const isBrowser = ({ headers }) => headers["user-agent"].includes("Chrome");

/** All that the crawl has written for its user. */
function outputIn(out: string): string {
  const files = ["warc", "index", "pages"].flatMap((folder) =>
    readdirSync(join(out, folder)).map((name) => join(out, folder, name)),
  );
  return files.map((file) => (file.endsWith(".gz") ? gunzipSync(readFileSync(file)) : readFileSync(file))).join();
}

test("a verdict is reported everywhere, and a view is never output and carries no credential", async (t) => {
  const site = await served(t, ({ path, headers }) => {
    const html = { "/": article("home", ["/a"]), "/a": article("a", ["/b"]), "/b": article("b") }[path];
    const visitor = { userAgent: headers["user-agent"], referrer: headers.referer ?? "", count: 0 };
    const body = path === "/a" ? cloakers.referrer.serve(html, visitor) : html;
    return html && { body, headers: { "set-cookie": `seen=${isBrowser({ headers }) ? "browser" : "crawler"}` } };
  });
  const proxy = await serveProxy(t, "viewer:proxy-secret");
  const out = temporaryFolder(t);
  const secrets = ["--auth", "me:secret", "--set", `cloaking.proxy=${proxy.url()}`, "--set", "cloaking.sample=0"];
  const crawl = await succeed("crawl", site.url(), ...flags, ...secrets, "--out", out);
  assert.match(crawl.stdout + crawl.stderr, /Cloaking +1 of 2 checked pages, by 1 host/);

  const views = site.requests.filter(({ headers }) => headers["accept-language"]);
  assert.deepEqual([views.length, views.filter(isBrowser).length, proxy.asked.length], [11, 6, 6]);
  assert.ok(views.every(({ headers }) => !headers.authorization && !headers.cookie));
  assert.ok(site.requests.every(({ headers }) => !headers.cookie?.includes("browser")));
  const [audit] = rowsIn(await succeed("audit", "--json", "--out", out));
  assert.deepEqual([audit.requests, audit.views, audit.violations], [site.requests.length, 11, 0]);

  const report = rowsIn(await succeed("export", "--format", "cloaking", "--json", "--out", out));
  assert.deepEqual(
    report.map(({ url, verdict }) => [url, verdict]),
    [
      [site.url(), "same"],
      [site.url("/a"), "text"],
    ],
  );
  assert.match(report[1].browserOnly.join(), /jackpot/);
  const kept = rowsIn(await succeed("export", "--format", "jsonl", "--skip-cloaking", "--out", out));
  assert.deepEqual(
    kept.map(({ url }) => url),
    [site.url()],
  );
  const { stdout: why } = await succeed("why", site.url("/a"), "--out", out);
  assert.match(why, /Cloaking +text: .*only the browser: Win the jackpot.*1 of 2 checked pages of the host/s);
  assert.equal(why.match(/HTTP 200/g).length, 2, why);

  const again = temporaryFolder(t);
  await succeed("replay", "pages", "--out", out, "--into", again);
  assert.deepEqual(
    pagesIn(again).map(({ text }) => text),
    pagesIn(out).map(({ text }) => text),
  );
  assert.equal(pagesIn(out).length, 3);
  assert.doesNotMatch(outputIn(out), /jackpot|Chrome|proxy-secret/);
});

test("the dashboard lists the verdicts, with their evidence as text", needs({ programs: ["chromium"] }), async (t) => {
  const site = await served(t, {
    "/": article("home", ["/a"]),
    "/a": (request) => `${article("a")}<p>${isBrowser(request) ? "" : `Cheap pills ${escapedMarkup}`}`,
  });
  const out = temporaryFolder(t);
  await succeed("crawl", site.url(), ...flags, "--out", out);
  const address = await addressOf(started(t, ["ui", "--out", out, "--ui-port", "0"]));
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const { page, shows, follow, textsOf, expectNoFault } = await openTab(browser, {
    viewport: { width: 320, height: 640 },
  });
  await page.goto(address);
  await shows("#cloaking", "1 of 2 checked pages, by 1 host");
  await follow("See which");
  await shows("#cloakers", "1 of 2");
  assert.deepEqual(await textsOf("#verdicts .title"), [site.url("/a"), site.url()]);
  assert.deepEqual(await textsOf("#verdicts dd"), [`Cheap pills ${markup}`]);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
  await follow(/^text/);
  await shows(".total", /^1 page/);
  await follow(site.url("/a"));
  await shows("#cloaks", "a browser gets other text");
  await expectNoFault(address);
});

test("with rendering, what scripts show is compared", needs({ programs: ["chromium-headless-shell"] }), async (t) => {
  const { script } = scriptCloakers("")["script-text"];
  const site = await served(t, {
    "/": `${article("home")}<script src="/app.js"></script>`,
    "/app.js": { headers: { "content-type": "text/javascript" }, body: `if (document.referrer) { ${script} }` },
  });
  const out = temporaryFolder(t);
  await succeed("crawl", site.url(), ...flags, "--render", "--auth", "me:secret", "--out", out);
  const [row] = rowsIn(await succeed("export", "--format", "cloaking", "--json", "--out", out));
  assert.equal(row.verdict, "text");
  const browsed = site.requests.filter(isBrowser);
  assert.ok(browsed.some(({ path }) => path === "/app.js") && browsed.every(({ headers }) => !headers.authorization));
  assert.doesNotMatch(pagesIn(out)[0].text, /jackpot/);
  assert.deepEqual(outputIn(out).match(/Chrome\/|WARC-Type: conversion/g), ["WARC-Type: conversion"]);
});

test("--skip-cloaking is refused for a crawl that never checked", async (t) => {
  const [site, out] = [await served(t, { "/": article("home") }), temporaryFolder(t)];
  await succeed("crawl", site.url(), "--delay", "0", "--out", out);
  const { status, stderr } = await dragline(["export", "--format", "jsonl", "--skip-cloaking", "--out", out]);
  assert.equal(status, 2);
  assert.match(stderr, /has not checked for cloaking/);
});

test("only a crawl that checks needs the comparer's topics and rights", async () => {
  assert.doesNotMatch((await succeed("topics")).stdout, /cloaking|comparer/);
  const { stdout } = await succeed("topics", "--set", "cloaking.enabled=on");
  for (const name of ["cloaking.checks", "pages.cloaking", "comparer.changelog"])
    assert.ok(stdout.includes(name), name);
});
