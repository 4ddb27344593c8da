// What one side of a page always has and the other never. Each further view can only make that less, so whatever
// differs from visit to visit falls away (after Wu and Davison, "Detecting semantic cloaking on the web").
import type { ViewReading } from "../../schemas/cloaking.js";
import {
  type Features,
  featuresOf,
  isPitch,
  type Kind,
  kinds,
  namesSpam,
  placeOf,
  retain,
  siteOf,
  termsOf,
  wordsOf,
} from "./features.js";

/** Spam that is drawn anew for each request has nothing in all its views, but each is this much larger. */
const surplusMin = { terms: 100, sites: 5, ratio: 1.25 };
const examplesMax = 10;
const exampleCharsMax = 200;

const sizesOf = ({ terms, sites, paths }: Features) => ({ terms: terms.size, sites: sites.size, paths: paths.size });
const outlineOf = ({ text, links }: ViewReading) => (text + links.map(siteOf).join()).replace(/\d/g, "");

export class Side {
  readonly only: Features;
  /** Whether its views differ in more than counters. */
  varies = false;
  /** Of each view. */
  readonly endings: ViewReading["ending"][] = [];
  readonly sizes: Record<"counted" | "all", Record<Kind, number>>[] = [];

  constructor(readonly first: ViewReading) {
    this.only = featuresOf(...countedIn(first), first);
  }

  add(reading: ViewReading, other: Side): void {
    const counted = featuresOf(...countedIn(reading), reading);
    const all = featuresOf(reading.excusedText.split("\n"), reading.excusedLinks, reading);
    for (const kind of kinds) for (const one of counted[kind]) all[kind].add(one);
    retain(this.only, counted, true);
    this.varies ||= outlineOf(reading) !== outlineOf(this.first);
    retain(other.only, all, false);
    this.endings.push(reading.ending);
    this.sizes.push({ counted: sizesOf(counted), all: sizesOf(all) });
  }

  /** How many terms its first view has. */
  get size(): number {
    return this.sizes[0]?.counted.terms ?? 0;
  }

  /** Whether what it alone has reads like spam. */
  get pitches(): boolean {
    const { terms, sites, paths } = this.only;
    return isPitch(terms) || [...sites, ...paths].some(namesSpam);
  }

  always(ending: ViewReading["ending"], other: Side): boolean {
    return this.endings.every((one) => one === ending) && !other.endings.includes(ending);
  }

  outweighs(other: Side, kind: "terms" | "sites"): boolean {
    const least = Math.min(...this.sizes.map(({ counted }) => counted[kind]));
    const most = Math.max(...other.sizes.map(({ all }) => all[kind]));
    return least >= Math.max(most + surplusMin[kind], kind === "terms" ? most * surplusMin.ratio : 0);
  }

  /** The lines and links of its first view that the other side lacks. */
  examples(other: Side, { withLines }: { withLines: boolean }): string[] {
    const { ending, location } = this.first;
    const [lines, links] = countedIn(this.first);
    const drawn = featuresOf(lines, links, this.first);
    retain(drawn, featuresOf(...countedIn(other.first), other.first), false);
    const own = (kind: "terms" | "sites") => (this.outweighs(other, kind) ? drawn : this.only)[kind];
    const [terms, sites] = [own("terms"), own("sites")];
    const isOwnLine = (line: string) => {
      const all = termsOf(line);
      return all.length > 0 && all.filter((term) => terms.has(term)).length >= Math.min(all.length / 3, 10);
    };
    const site = siteOf(this.first.target.url);
    const isOwnLink = (link: string) =>
      siteOf(link) === site ? this.only.paths.has(placeOf(link)) : sites.has(siteOf(link));
    return [
      ...(ending === "redirect" ? [location ?? "a script's redirect"] : ending === "gone" ? ["no such page"] : []),
      ...[...new Set(withLines ? lines : [])].filter(isOwnLine).slice(0, examplesMax),
      ...links.filter(isOwnLink).slice(0, examplesMax),
    ].map((example) => example.slice(0, exampleCharsMax));
  }
}

/** People are shown advertisements for anything, but spam for the crawler has no excuse, wherever it stands. */
function countedIn(reading: ViewReading): [lines: string[], links: string[]] {
  const { title, text, links, excusedText, excusedLinks, target } = reading;
  const lines = [title ?? "", ...text.split("\n")];
  if (target.request?.view?.side === "browser") return [lines, links];
  const pitches = excusedText.split("\n").filter((line) => isPitch(wordsOf(line)));
  return [lines.concat(pitches), links.concat(excusedLinks.filter(namesSpam))];
}
