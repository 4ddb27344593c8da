import assert from "node:assert/strict";
import { test } from "node:test";
import { partitionOf } from "../../../runtime/log/partitioner.js";
import { undecoded } from "../../../runtime/topic.js";
import { topics } from "../../../schemas/topics.js";
import { dedup } from "../../../services/dedup/service.js";
import { WaitingPages } from "../../../services/dedup/waiting-pages.js";
import { hashOfKey } from "../../../web/url.js";
import { drive } from "../../support/driver.js";
import { candidate, parsedPage, seedContext, urlBatch } from "../../support/records.js";

const parse = (driver, url, page = {}, target = {}) =>
  driver.send(
    topics.pagesParsed,
    new URL(url).hostname,
    parsedPage(candidate(url, target), { digest: "same", ...page }),
  );

const standingOf = (score) => ({ ...candidate("http://a.test/").standing, score });
const passed = async (driver) => (await driver.read(topics.urlsNew)).flatMap(({ urls }) => urls);

test("a key passes once, and again only when nearer, newly spelled or sent as a seed, also after lost state", async (t) => {
  const driver = await drive(t, [dedup]);
  // Only the first brings a score, so that no other passes for having raised it.
  const sighting = (depth, score, entry = "once") =>
    candidate(`http://a.test/?sid=${depth}`, { key: "http://a.test/", depth, entry, standing: standingOf(score) });
  await driver.send(topics.urlsAllowed, "a.test", urlBatch(sighting(3, 1), sighting(3, 0), sighting(4, 0)));
  await driver.restart({ wipeState: true });
  await driver.send(
    topics.urlsAllowed,
    "a.test",
    urlBatch(sighting(3, 0), sighting(4, 0), sighting(2, 0), sighting(5, 0, "again"), sighting(2, 0)),
  );
  assert.deepEqual(await passed(driver), [sighting(3, 1), sighting(4, 1), sighting(2, 1), sighting(5, 1, "again")]);
});

test("the scores of a key add up, and it passes as a repeat when the sum reaches a new step", async (t) => {
  const driver = await drive(t, [dedup]);
  const sighting = (score, entry = "once") => candidate("http://a.test/", { entry, standing: standingOf(score) });
  await driver.send(topics.urlsAllowed, "a.test", urlBatch(sighting(1), sighting(0.25)));
  await driver.restart({ wipeState: true });
  await driver.send(topics.urlsAllowed, "a.test", urlBatch(sighting(0.25), sighting(0.25)));
  assert.deepEqual(await passed(driver), [sighting(1), sighting(1.5, "repeat")]);
});

for (const partitions of [1, 4]) {
  test(`copies on any host name the first URL, which is never its own copy, on ${partitions} partitions`, async (t) => {
    const driver = await drive(t, [dedup], { partitions });
    const urls = [..."abcdef"].map((name) => `http://${name}.test/`);
    await parse(driver, urls[0]);
    await driver.restart({ wipeState: true });
    for (const url of urls) await parse(driver, url);
    const judged = await driver.records(topics.pagesJudged);
    assert.equal(judged.length, 7);
    assert.equal(new Set(judged.map(({ partition }) => partition)).size > 1, partitions > 1);
    for (const {
      partition,
      value: { page },
    } of judged) {
      assert.equal(page.duplicateOf, page.url === urls[0] ? null : urls[0]);
      assert.equal(partition, partitionOf(new URL(page.url).hostname, partitions));
    }
  });
}

test("only a page's fingerprint goes to another partition, and the page comes out whole and once after lost state", async (t) => {
  // No claim is read until the restart, so every page whose claim went elsewhere is waiting then.
  let isBlocked = true;
  const held = {
    ...dedup,
    async start(task, environment) {
      const handlers = await dedup.start(task, environment);
      return { ...handlers, accepts: { ...handlers.accepts, fingerprinted: () => !isBlocked } };
    },
  };
  const driver = await drive(t, [held], { partitions: 4 });
  const texts = Array.from({ length: 12 }, (_, at) => `page ${at} `.repeat(at === 5 ? 200_000 : 1000));
  for (const [at, text] of texts.entries()) await parse(driver, `http://a.test/${at}`, { text, digest: `${at % 11}` });
  assert.ok((await driver.read(topics.pagesJudged)).length < 8);
  isBlocked = false;
  await driver.restart({ wipeState: true });
  await driver.restart();
  const pages = (await driver.read(topics.pagesJudged)).map(({ page }) => page);
  assert.deepEqual(pages.map(({ text }) => text).sort(), texts.toSorted());
  assert.deepEqual(
    pages.flatMap(({ url, duplicateOf }) => (duplicateOf ? [url, duplicateOf] : [])),
    ["http://a.test/11", "http://a.test/0"],
  );
  const sent = await driver.read(undecoded(topics.pagesFingerprinted));
  assert.ok(sent.length > 0 && sent.every(({ length }) => length < 200));
});

test("a whole page on pages.fingerprinted, as the last release left it, is judged", async (t) => {
  const driver = await drive(t, [dedup], { partitions: 4 });
  await parse(driver, "http://a.test/");
  const copy = parsedPage(candidate("http://b.test/"), { digest: "same" });
  await driver.send(topics.pagesFingerprinted, hashOfKey("same"), copy);
  const pages = (await driver.read(topics.pagesJudged)).map(({ page }) => `${page.url} ${page.duplicateOf}`);
  assert.deepEqual(pages.sort(), ["http://a.test/ null", "http://b.test/ http://a.test/"]);
});

test("a whole page whose schema an older dedup did not know is judged after the upgrade", async (t) => {
  // The last release made a dead letter of such a record, as this one does for an ordinary error.
  const decode = (bytes) => {
    throw new Error(`It has the schema ${bytes.toString("hex", 2, 10)}, which this version of Dragline does not know.`);
  };
  const fingerprinted = { ...topics.pagesFingerprinted, codec: { ...topics.pagesFingerprinted.codec, decode } };
  const driver = await drive(t, [{ ...dedup, inputs: { ...dedup.inputs, fingerprinted } }]);
  await driver.send(topics.pagesFingerprinted, "a", parsedPage(candidate("http://a.test/"), { digest: "same" }));
  assert.equal((await driver.read(topics.deadLetters)).length, 1);
  fingerprinted.codec = topics.pagesFingerprinted.codec;
  await driver.restart();
  assert.deepEqual(
    (await driver.read(topics.pagesJudged)).map(({ page }) => page.url),
    ["http://a.test/"],
  );
});

test("the log keeps the earliest waiting page, also if its last chunk came after a later page", async () => {
  let kept = [];
  const task = { partitions: 1, keepInputs: (_, places) => (kept = places.map(({ offset }) => offset)) };
  const waiting = await WaitingPages.open(task, { pages: () => [], put() {}, delete() {} });
  for (const offset of [11, 10]) waiting.add({ offset, value: parsedPage(candidate("http://a.test/")) });
  waiting.keepInLog();
  assert.deepEqual(kept, [10]);
  await waiting.take([10, 11]);
  waiting.keepInLog();
  assert.deepEqual(kept, []);
});

test("error pages, empty bodies and cut bodies are no copies", async (t) => {
  const driver = await drive(t, [dedup]);
  for (const [index, page] of [{}, { status: 404 }, { bytes: 0 }, { truncated: "length" }].entries()) {
    await parse(driver, `http://a.test/${index}`, page);
  }
  assert.deepEqual(
    (await driver.read(topics.pagesJudged)).map(({ page }) => page.duplicateOf),
    [null, null, null, null],
  );
});

test("links end only at a copy on another origin that was reached from a copy, within one seed", async (t) => {
  const driver = await drive(t, [dedup]);
  await parse(driver, "http://a.test/en/");
  const seed = seedContext("http://a.test/");
  await parse(driver, "http://a.test/fr/fr/", {}, { viaCopy: true });
  await parse(driver, "http://www.a.test/", {}, { seed });
  await parse(driver, "http://www.a.test/en/", {}, { viaCopy: true, seed });
  await parse(driver, "http://www.a.test/guide", { digest: "other" }, { viaCopy: true, seed });
  await parse(driver, "http://b.test/de/", {}, { viaCopy: true });
  assert.deepEqual(
    (await driver.read(topics.pagesJudged)).map(({ followsLinks }) => followsLinks),
    [true, true, true, false, true, true],
  );
});
