import { test } from "node:test";
import { isSoak, sampleOf } from "../support/soak.js";
import { crawlWhole, knownSites, largeSites, paces, siteOf } from "./finite-sites.js";

const oneOfEachShape = [
  "a listing with sort links",
  "ads of which the first have gone",
  "three years of exchange rates",
  "numbered products, listed by Next alone",
  "a reference whose classes have the same methods",
  "pages that begin with long shared terms",
  "a comic",
];
for (const [index, [name, part]] of sampleOf(knownSites, oneOfEachShape).entries()) {
  for (const [pace, settings] of Object.entries(paces).filter((_, at) => isSoak || at === index % 3)) {
    test(`${name} comes whole with ${pace}`, (t) => crawlWhole(t, siteOf(part), settings));
  }
}

for (const [name, part] of sampleOf(largeSites, ["a register with two parameters"])) {
  test(`${name} comes whole`, (t) => crawlWhole(t, siteOf(part), paces["eight connections"]));
}
