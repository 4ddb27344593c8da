import assert from "node:assert/strict";
import { test } from "node:test";
import { scorePage, scoreSet } from "../../../../bench/text-metric.js";
import { articles, manual, manuals, withoutMarks } from "../../../../bench/text-sets.js";
import { parseHtml } from "../../../support/parse-html.js";
import { needs } from "../../../support/programs.js";
import { paragraphs, samplePages } from "./sample-pages.js";

const marksIn = (text) => text.match(/(?:KEEP|DROP)\d+/g) ?? [];

for (const [name, html] of Object.entries(samplePages)) {
  test(`the main text of ${name} is found, as text and as Markdown`, async () => {
    const { text, markdown } = await parseHtml(html, { markdown: true });
    const wanted = marksIn(html).filter((mark) => mark.startsWith("KEEP"));
    assert.deepEqual(marksIn(text), wanted);
    assert.deepEqual(marksIn(markdown), wanted);
  });
}

test("a page with no main text gives all its visible text", async () => {
  assert.equal((await parseHtml("<nav><a href=/a>One</a></nav><footer>Two</footer><p hidden>Three")).text, "One\nTwo");
  assert.equal((await parseHtml("")).text, "");
});

test("without analysis a page has its whole title, all visible text, and links with no role", async () => {
  const page = await parseHtml(`<title>A story | Coast</title><nav><a href=/a>Menu</a></nav>${paragraphs(5)}`, {
    enabled: false,
  });
  assert.deepEqual([page.title, page.text.slice(0, 4), page.links[0].role], ["A story | Coast", "Menu", null]);
  assert.deepEqual([page.summary, page.language], [null, null]);
});

test("a link is content, navigation or advertising by its place and its marks", async () => {
  const { links } = await parseHtml(`<nav><a href=/menu>Menu</a><a href=/both>Both</a></nav><article>${paragraphs(5)}
    <p>The report of <a href=/cited>the board</a> and <a href=/both>its annex</a> say that the harbour will be dredged, by
    <a href=/paid rel="nofollow Sponsored">a firm</a> from the south.</p><div class="ad-box"><a href=/banner><img src=b></a></div>
    ${paragraphs(1)}</article><iframe src="https://ads.network.test/frame"></iframe><footer><a href=/cited>Again</a></footer>`);
  assert.deepEqual(Object.fromEntries(links.map(({ url, role }) => [url.split("/").at(-1), role])), {
    menu: "navigation",
    both: "content",
    cited: "content",
    paid: "advertising",
    banner: "advertising",
    frame: "advertising",
  });
});

async function f1Of(pages, change = (html) => html) {
  const scores = [];
  for (const { url, html, truth } of pages)
    scores.push(scorePage(truth, (await parseHtml(change(html), { url })).text));
  return scoreSet(scores).f1;
}

test("real articles reach an F1 of 0.96", needs({ data: ["articles"] }), async () => {
  assert.ok((await f1Of(articles())) >= 0.96);
});

for (const [which, path] of Object.entries(manuals)) {
  test(`the ${which} manual reaches an F1 of 0.95, even without its marks`, needs({ paths: [path] }), async () => {
    const pages = manual(which, 40);
    assert.ok((await f1Of(pages)) >= 0.95);
    assert.ok((await f1Of(pages, withoutMarks)) >= 0.95);
  });
}

test("a line that is a link's own address stays in an article, however its characters are written", async () => {
  for (const written of ["https://b.test/report", "https&#x3A;&#x2F;&#x2F;b.test/report"]) {
    const { text } = await parseHtml(
      `<article class=entry-content>${paragraphs(5)}<p><a href=/r>${written}</a></p>${paragraphs(5)}</article>`,
    );
    assert.match(text, /^https:\/\/b\.test\/report$/m);
  }
});
