import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { requestFormOf, resolveUrl, urlResolver } from "../../web/url.js";

test("the resolver for a page's links agrees with the URL parser", () => {
  const bases = [
    "http://a.test/",
    "https://u:p@A.test:8443/x/y/z.html?q=/1/#f/",
    "http://a.test/é//",
    "ftp://a.test/x",
    "http://a.test/x/y/z.html?q=/1/",
    "https://a.test:443/x/y#",
    "http://A.test/x//y/../z",
    "http://a.test",
    "nonsense",
  ];
  const resolvers = bases.map((base) => urlResolver(base, "windows-1252"));
  const pieces =
    "a|b.html|a|/|/|//|../|./|.|..|%2e|%41|%|?|#|=|&|@|:|:80|~|-|_|,|+| |\\|é|'|http://|https://|B.test/|1.2/";
  const hrefs = fc.array(fc.constantFrom(...pieces.split("|")), { maxLength: 6 }).map((parts) => parts.join(""));
  fc.assert(
    fc.property(hrefs, (href) =>
      assert.deepEqual(
        resolvers.map((resolve) => resolve(href)),
        bases.map((base) => resolveUrl(href, base, { encoding: "windows-1252" })),
      ),
    ),
    { seed: 8, numRuns: 5000 },
  );
});

test("an absolute URL's request form is what the URL parser gives, a lone question mark too", () => {
  const urls = [
    "http://a.test/a?",
    "http://a.test/?",
    "http://A.test:80/a#",
    "http://a.test/a/../b",
    "mailto:a@a.test",
  ];
  const forms = ["http://a.test/a?", "http://a.test/?", "http://a.test/a", "http://a.test/b", null];
  assert.deepEqual(urls.map(requestFormOf), forms);
  assert.equal(requestFormOf(`http://a.test/${"a".repeat(70_000)}`), null);
  assert.equal(urlResolver("http://a.test/?", null)("#"), "http://a.test/?");
});
