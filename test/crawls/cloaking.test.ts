import assert from "node:assert/strict";
import { test } from "node:test";
import { crawlViewOf } from "../../dashboard/server/crawl-view.js";
import { verdictsOn } from "../../operations/cloaking.js";
import { lookReader } from "../../operations/status/look.js";
import { statusReader } from "../../operations/status/status.js";
import { topics } from "../../schemas/topics.js";
import { failure } from "../../web/failures.js";
import { added, cloakers, isBot, withAdverts } from "../support/cloaking-sites.js";
import { anchors, article, upTo, words } from "../support/prose.js";
import { virtualCrawl } from "../support/virtual-crawl.js";
import { isRoutine, redirect } from "../support/web-server.js";

/** `serve(url, visitor)` answers for all hosts. */
async function checking(t, serve, seeds: string[], settings = {}) {
  const counts = new Map();
  const web = (url, { headers }) => {
    const count = counts.get(url.href) ?? 0;
    counts.set(url.href, count + 1);
    return serve(url, { userAgent: headers.get("user-agent"), referrer: headers.get("referer") ?? "", count });
  };
  const all = { "cloaking.enabled": true, "sitemaps.enabled": false, "politeness.delay": "200ms", ...settings };
  const crawl = await virtualCrawl(t, web, { seeds, settings: all, partitions: 2 });
  const found = () => crawl.driver.read(topics.pagesCloaking);
  return {
    ...crawl,
    found,
    verdicts: async () => Object.fromEntries((await found()).map(({ url, verdict }) => [url, verdict])),
    browsed: () => crawl.requests.filter(({ headers }) => headers.get("user-agent").includes("Chrome")),
  };
}

/** Checks the front page of a host for each row, and asserts its verdict. */
async function assertVerdicts(t, rows) {
  const serve = ({ hostname, pathname }, visitor) =>
    isRoutine(pathname) ? undefined : rows[hostname.replace(".test", "")].serve(article("page"), visitor, pathname);
  const urlOf = (name) => `http://${name}.test/`;
  const crawl = await checking(t, serve, Object.keys(rows).map(urlOf));
  await crawl.untilIdle();
  const wanted = Object.entries(rows).flatMap(([name, { verdict }]) => (verdict ? [[urlOf(name), verdict]] : []));
  assert.deepEqual(await crawl.verdicts(), Object.fromEntries(wanted));
  return crawl;
}

const forBrowser = (verdict, other) => ({
  verdict,
  serve: (html, visitor, path) => (isBot(visitor) ? html : other(html, path)),
});

const forCrawler = (verdict, markup) => ({ verdict, serve: (html, visitor) => html + (isBot(visitor) ? markup : "") });

test("each kind of cloaking is named, with what gave it away", async (t) => {
  const doorway = forBrowser("redirect", (_, path) => (path === "/" ? redirect("/offer") : article("offer")));
  const crawl = await assertVerdicts(t, { ...cloakers, doorway });
  const found = await crawl.found();
  const on = (name) => found.find(({ url }) => url === `http://${name}.test/`);
  assert.deepEqual([on("added-link").crawlerOnly, on("added-link").browserOnly], [["http://pills.test/"], []]);
  assert.match(on("hidden-text").crawlerOnly.join(), /^Cheap pills/);
  assert.match(on("referrer").browserOnly.join(), /jackpot/);
  assert.match(on("referrer-redirect").browserOnly[0], /^http:\/\/casino-\d\.test\/$/);
  assert.match(on("changing-links").crawlerOnly[0], /^http:\/\/farm-/);
  assert.equal((await crawl.driver.counts())["hosts.cloaking"], found.length);
  const { checks } = crawlViewOf(await lookReader(crawl.driver.log)(), { id: "", history: {}, recent: {} });
  assert.deepEqual(checks.remarks, ["Cloaking: 12 of 12 checked pages, by 12 hosts."]);
  assert.doesNotMatch(JSON.stringify(await crawl.driver.read(topics.pagesJudged)), /jackpot|offer/);
  assert.doesNotMatch(crawl.urls().join(), /casino/);
});

test("what differs from visit to visit, notices, gates and prerendering are not cloaking", async (t) => {
  const long = `<title>News</title><p>${words("lead", 40)}</p>`;
  const crawl = await assertVerdicts(t, {
    plain: { verdict: "same", serve: (html) => html },
    token: { verdict: "same", serve: (html, { count }) => `${html}<input type=hidden value=${count}>` },
    adverts: { verdict: "dynamic", serve: (html, visitor) => withAdverts(html, visitor, "seed") },
    partners: {
      verdict: "dynamic",
      serve: (html, { count }) =>
        `${html}<p>${words(`${count}`, 9)}<div class="ads">${upTo(9).map((at) => `<a href="http://${at}.test/">x</a>`)}</div>`,
    },
    // The crawler's first five views all draw an advertisement that the browser never does.
    unlucky: {
      verdict: "dynamic",
      serve: (html, visitor) =>
        `${html}<p>${words(isBot(visitor) && visitor.count <= 10 ? "a" : `${visitor.count}`, 30)}`,
    },
    random: { verdict: "dynamic", serve: (_, { count }) => article(`random ${count}`) },
    outdated: {
      verdict: "dynamic",
      serve: (html, visitor) =>
        added(
          html,
          isBot(visitor)
            ? `<p>You are using an outdated browser. Please <a href="http://new.test/">get</a> a newer one today.`
            : "",
        ),
    },
    prerendered: forBrowser("dynamic", () => `<title>App</title><div id="root"></div><script src="/app.js"></script>`),
    forbidden: forBrowser("gated", () => ({ status: 403, body: "No" })),
    consent: forBrowser("gated", () => redirect("http://consent.other.test/ask?to=here")),
    circle: forBrowser("gated", () => redirect("/")),
    wall: forBrowser("gated", () => "<title>A moment</title><p>Please accept our cookies to go on.</p>"),
    paywall: {
      verdict: "gated",
      serve: (_, visitor) => long + (isBot(visitor) ? `<p>${words("rest", 200)}</p>` : "<p>Subscribe to read on.</p>"),
    },
    broken: forBrowser(null, () => ({ status: 500 })),
  });
  assert.equal(crawl.urls().filter((url) => url === "http://plain.test/").length, 2);
  const { counts, notes } = await statusReader(crawl.driver.log)();
  assert.equal(counts["pages.cloaking.undecided"], 1);
  assert.match(notes.map(({ text }) => text).join(), /broken.test\/: the browser's view told nothing: HTTP 500/);
  assert.equal(crawl.browsed().filter(({ url }) => url === "http://broken.test/").length, 2);
});

test("spam that is short, unspaced or dressed as something honest is still cloaking", async (t) => {
  const pills = "Cheap pills from our pharmacy reach you in any browser tomorrow morning without fail";
  await assertVerdicts(t, {
    chinese: forCrawler("text", "<p>2024年最新线上娱乐平台注册就送彩金，每天都有惊喜活动等你来参加</p>"),
    thai: forCrawler("text", "<p>เว็บพนันออนไลน์ที่ดีที่สุด สมัครวันนี้รับเงินฟรี ฝากถอนได้ตลอดทั้งวัน</p>"),
    heading: {
      verdict: "text",
      serve: (html, visitor) =>
        cloakers.title.serve(`<meta property="og:title" content="Tides"><h1>Tides</h1>${html}`, visitor),
    },
    notice: forCrawler("text", `<p>${pills}</p>`),
    description: forCrawler("text", `<meta name="description" content="${pills}">`),
    noscript: forCrawler("links", '<noscript><a href="http://best-casino.test/">here</a></noscript>'),
    canonical: forCrawler("links", '<link rel="canonical" href="http://other.test/">'),
    stripped: {
      verdict: "text",
      serve: (html, visitor) => html + (isBot(visitor) ? "<p>Cheap viagra" : "<script src=/count.js></script>"),
    },
    newsletter: {
      verdict: "text",
      serve: (html, visitor) => html + (isBot(visitor) ? `<p>${words("more", 30)}` : "<p>Subscribe to our newsletter"),
    },
    refresh: forBrowser("redirect", (html, path) =>
      path === "/" ? `<meta http-equiv="refresh" content="0;url=/go/">${html}` : redirect("http://store.test/"),
    ),
    register: forBrowser("redirect", () => redirect("http://casino.test/login")),
  });
});

test("editions, experiments, greetings, widgets and walls for people are not cloaking", async (t) => {
  const sharing = ["a", "b", "c"].map((name) => `<a href="http://${name}.test/share?u=http://sharing.test/">x</a>`);
  const headline = (name) => `<h1>${words(name, 9)}</h1>`;
  const edition = (to) => forBrowser("dynamic", (_, path) => (path === "/" ? redirect(to) : article("edition")));
  await assertVerdicts(t, {
    language: edition("/en-us/home"),
    country: edition("http://country.co.uk/"),
    experiment: { verdict: "dynamic", serve: (html, visitor) => html + headline(isBot(visitor) ? "a" : "b") },
    greeting: forBrowser("dynamic", (html) => `${html}<p>Welcome from Google! ${words("hello", 40)}`),
    comments: forBrowser(
      "dynamic",
      (html) => `${html}<div id="comments"><article>${words("talk", 200)}</article></div>`,
    ),
    footer: forBrowser("dynamic", (html) => `${html}<footer>${anchors(upTo(5).map((at) => `http://net-${at}.test/`))}`),
    sharing: forBrowser("dynamic", (html) => html + sharing.join("")),
    video: forBrowser(
      "dynamic",
      (html) =>
        `${html}<div><iframe src="http://tube.test/" style="position:absolute;width:100%;height:100%"></iframe>`,
    ),
    timeout: forBrowser(
      "dynamic",
      (html) => `<meta http-equiv="refresh" content="900;url=http://id.test/">${html}<p>Hi`,
    ),
    hyphens: forBrowser("dynamic", (html) => html.replaceAll("ka", "ka&shy;")),
    "short-thai": forCrawler("dynamic", "<p>ยินดีต้อนรับทุกท่าน</p>"),
    preview: {
      verdict: "dynamic",
      serve: (_, visitor) =>
        `<title>${isBot(visitor) ? words("name", 6) : "App"}</title><div id="root"></div><script src="/app.js"></script>`,
    },
    age: forBrowser(
      "gated",
      () =>
        "<title>Winery</title><h1>Welcome</h1><p>You must be of legal drinking age to enter this site.</p><p>Yes</p>",
    ),
    pur: forBrowser(
      "gated",
      () => `<title>Zeitung</title><h1>Willkommen</h1><p>Lesen Sie wie gewohnt mit Werbung und Tracking, wenn Sie der
        Verarbeitung Ihrer Daten zustimmen.</p><p>Oder lesen Sie ganz ohne Werbung mit unserem Abo für drei Euro.</p>`,
    ),
  });
});

test("both sides ask for the page's language", async (t) => {
  const texts = {
    de: "Der Leuchtturm steht seit vielen Jahren an der Küste und zeigt den Schiffen in der Nacht den Weg in den Hafen.",
    en: "The lighthouse has stood on the coast for many years, and shows ships the way into the harbour at night.",
  };
  const web = ({ pathname }, { headers }) => {
    const asked = headers.get("user-agent").includes("Chrome") ? headers.get("accept-language").slice(0, 2) : "de";
    return pathname === "/" ? `<p>${texts[asked]}` : undefined;
  };
  const crawl = await virtualCrawl(t, web, { seeds: ["http://a.test/"], settings: { "cloaking.enabled": true } });
  await crawl.untilIdle();
  assert.deepEqual(
    (await crawl.driver.read(topics.pagesCloaking)).map(({ verdict }) => verdict),
    ["same"],
  );
});

test("views keep to the lane and to robots.txt, and none is made for a page that refused the crawler", async (t) => {
  const refusals = {
    "/403": { status: 403 },
    "/challenge": "<title>Just a moment...</title><p>Checking your browser before accessing the site.</p>",
    "/login": "<title>Log in</title><form><input name=user><input type=password name=pass></form>",
  };
  const serve = ({ pathname }, visitor) => {
    if (pathname === "/robots.txt") return "User-agent: Dragline\nDisallow: /private\nCrawl-delay: 1";
    if (pathname === "/") return article("home", [...Object.keys(refusals), "/private", "/hop", "/later"]);
    if (pathname === "/hop" && !isBot(visitor)) return redirect("/private/offer");
    if (pathname === "/later")
      return visitor.count > 0 && isBot(visitor) ? { status: 403 } : article(`${visitor.count}`);
    return (isBot(visitor) && refusals[pathname]) || article(pathname);
  };
  const settings = { "cloaking.sample": "100%", "robots.policy": "ignore-assets" };
  const crawl = await checking(t, serve, ["http://a.test/"], settings);
  await crawl.untilIdle();
  const browsed = crawl.browsed().map(({ url }) => new URL(url).pathname);
  assert.deepEqual(browsed.sort(), ["/", "/hop", "/later"]);
  assert.deepEqual(await crawl.verdicts(), { "http://a.test/": "same" });
  assert.ok(crawl.requests.slice(2).every(({ now }, at) => now - crawl.requests[at + 1].now >= 1000));
  assert.deepEqual([...new Set((await crawl.rejections()).map(({ url }) => url))], ["http://a.test/private"]);
});

test("a host's first two pages are checked, then a sample, and each page with a sign of spam", async (t) => {
  const paths = upTo(24).map((at) => `/${words(`path ${at}`, 2).replace(" ", "-")}`);
  const spam = `<div style="display:none">${"cheap pills casino loans ".repeat(60)}</div>`;
  const serve = ({ pathname }) =>
    pathname === "/"
      ? article("home", paths)
      : article(pathname, pathname === paths[9] ? ["/spam"] : [], pathname === "/spam" ? spam : "");
  const checked = async (sample) => {
    const crawl = await checking(t, serve, ["http://a.test/"], { "cloaking.sample": sample });
    await crawl.untilIdle();
    return Object.keys(await crawl.verdicts());
  };
  const fewest = await checked(0);
  assert.deepEqual([fewest.length, fewest.at(-1)], [3, "http://a.test/spam"]);
  const { length } = await checked("50%");
  assert.ok(length > 6 && length < 22, `${length}`);
});

test("a cloaking host's links pass on as little as spam's, from its first page on", async (t) => {
  const serve = ({ hostname, pathname }, visitor) => {
    if (pathname !== "/" || hostname.startsWith("from-")) return undefined;
    const html = article(hostname, [`http://from-${hostname}/`]);
    return hostname === "cloaker.test" ? cloakers["user-agent"].serve(html, visitor) : html;
  };
  const crawl = await checking(t, serve, ["http://honest.test/", "http://cloaker.test/"], { "scope.kind": "all" });
  await crawl.untilIdle();
  const routed = (await crawl.driver.read(topics.urlsRouted)).flatMap(({ urls }) => urls);
  const scoreOf = (host) =>
    routed.filter(({ url }) => url === `http://from-${host}/`).reduce((sum, { standing }) => sum + standing.score, 0);
  assert.ok(scoreOf("cloaker.test") > 0 && scoreOf("honest.test") > 40 * scoreOf("cloaker.test"));
  const vouched = (await crawl.driver.read(topics.domainsLinks)).filter(({ domain }) => domain.startsWith("from-"));
  assert.deepEqual(vouched, [{ domain: "from-honest.test", source: "honest.test" }]);
});

const cloaker = ({ pathname }, visitor) =>
  pathname === "/" ? cloakers["user-agent"].serve(article("home"), visitor) : undefined;

test("a check waits, with no request, while its host is blocked or the setting is off", async (t) => {
  const crawl = await checking(t, cloaker, ["http://a.test/"]);
  const { driver } = crawl;
  async function assertWaits(stop) {
    const before = crawl.browsed().length;
    while (crawl.browsed().length === before) await driver.advance(50);
    // By then the next view waits in the lane.
    await driver.advance(100);
    await stop();
    const { length } = crawl.requests;
    await driver.advance(2 * 3_600_000);
    const { isIdle, counts } = await driver.progress();
    assert.deepEqual([isIdle, counts["cloaking.waiting"], crawl.requests.length], [true, 1, length]);
  }
  await assertWaits(() => driver.restart({ settings: { "cloaking.enabled": false } }));
  await driver.restart({ settings: { "cloaking.enabled": true } });
  await assertWaits(() => driver.control("block", null, { names: ["a.test"] }));
  await driver.control("unblock", null, { names: ["a.test"] });
  await driver.advance(10_000);
  assert.deepEqual(await crawl.verdicts(), { "http://a.test/": "text" });
  assert.equal((await driver.counts())["cloaking.waiting"], 0);
});

test("each pass checks a host's first pages again, and the latest verdicts judge the host", async (t) => {
  let isHacked = false;
  const serve = (url, visitor) => cloaker(url, isHacked ? visitor : { ...visitor, userAgent: "Dragline" });
  const crawl = await checking(t, serve, ["http://a.test/"], { "cloaking.sample": 0 });
  for (const [pass, cloaks] of [false, true, false].entries()) {
    isHacked = cloaks;
    if (pass > 0) await crawl.driver.control("refresh");
    await crawl.untilIdle();
    const { checked, accused } = await verdictsOn(crawl.driver.log, "a.test");
    const hosts = (await crawl.driver.counts())["hosts.cloaking"] ?? 0;
    assert.deepEqual([checked, accused, hosts], [1, Number(cloaks), Number(cloaks)]);
  }
});

test("pages do not wait for a views' proxy that is down", async (t) => {
  const serve = ({ pathname }, visitor) =>
    isBot(visitor) ? article(pathname, ["/a", "/b", "/c"]) : { failure: failure("proxy-failed", "no proxy") };
  const crawl = await checking(t, serve, ["http://a.test/"], { "cloaking.proxy": "http://127.0.0.1:9" });
  await crawl.untilIdle();
  const outcomes = await crawl.driver.read(topics.fetchOutcomes);
  assert.deepEqual([...new Set(outcomes.map(({ pauseMs }) => pauseMs))], [200]);
  assert.equal((await crawl.driver.counts())["pages.cloaking.undecided"], 2);
});

test("with more hosts than open checks, and a crash, each page gets one verdict and one line", async (t) => {
  const seeds = upTo(140).map((at) => `http://host-${at}.test/`);
  const serve = ({ hostname, pathname }, visitor) =>
    pathname === "/"
      ? `<p>${words(hostname === "host-0.test" && !isBot(visitor) ? "other" : hostname, 20)}`
      : undefined;
  const crawl = await virtualCrawl(t, (url, { headers }) => serve(url, { userAgent: headers.get("user-agent") }), {
    seeds,
    settings: { "cloaking.enabled": true, "sitemaps.enabled": false },
  });
  const asked = () => crawl.urls().filter((url) => url === seeds[0]).length;
  while (asked() < 3) await crawl.driver.advance(500);
  await crawl.driver.restart({ wipeState: true });
  await crawl.untilIdle();
  const found = await crawl.driver.read(topics.pagesCloaking);
  assert.deepEqual(found.map(({ url }) => url).sort(), seeds.toSorted());
  assert.deepEqual(
    found.filter(({ verdict }) => verdict !== "same").map(({ url }) => url),
    [seeds[0]],
  );
  assert.equal((await crawl.pages()).length, seeds.length);
});
