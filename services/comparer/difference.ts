// The verdict on a page, by what its two sides have shown.
import type { CloakingVerdict, ViewReading } from "../../schemas/cloaking.js";
import type { View } from "../../schemas/urls.js";
import { keyOf } from "../../web/url.js";
import { isOtherEdition, isPaywall, isPrerendered, isReworded, isWall, paragraphTerms, type Sides } from "./excuses.js";
import { isPitch, namesSpam, wordsOf } from "./features.js";
import { Side } from "./side.js";

export type Finding = Pick<CloakingVerdict, "verdict" | "crawlerOnly" | "browserOnly">;

/** A sentence of seven words has twelve terms. Browsers are often given more than bots, so their side may have more. */
const onlyMin = {
  crawler: { terms: 12, titleWords: 3, sites: 1, paths: 10 },
  browser: { pitchTerms: 25, sites: 3 },
};
const smallPageTermsMin = 4;

export const cleared = (verdict: Finding["verdict"]): Finding => ({ verdict, crawlerOnly: [], browserOnly: [] });

export class Difference {
  readonly #sides: Sides;

  constructor(crawler: ViewReading, browser: ViewReading) {
    this.#sides = { crawler: new Side(crawler), browser: new Side(browser) };
    this.add("crawler", crawler);
    this.add("browser", browser);
  }

  add(side: View["side"], reading: ViewReading): void {
    this.#sides[side].add(reading, this.#sides[side === "crawler" ? "browser" : "crawler"]);
  }

  /** On a page whose parts rotate, one side may draw the same part five times running. */
  get mayBeChance(): boolean {
    const { crawler, browser } = this.#sides;
    return (crawler.varies || browser.varies) && !this.#isReplaced() && !browser.endings.includes("redirect");
  }

  /** Null while the page seems to cloak, since an accusation may yet fall with the next view. */
  finding(isLast: boolean): Finding | null {
    const sides = this.#sides;
    const { crawler, browser } = sides;
    const verdict = this.#accusation(isLast);
    if (verdict === null) return cleared(this.#areAlike() ? "same" : "dynamic");
    const [page, landing] = [crawler.first.target.url, browser.first.target.url];
    if (verdict !== "redirect") {
      if (isPrerendered(sides) || (isOtherEdition(landing, page) && !browser.pitches)) return cleared("dynamic");
      if (verdict === "text" && (isPaywall(sides) || (this.#isReplaced() && isWall(sides)))) return cleared("gated");
    }
    if (!isLast) return null;
    const hasMoved = keyOf(landing) !== keyOf(page);
    const withLines = verdict !== "links";
    return {
      verdict: hasMoved ? "redirect" : verdict,
      crawlerOnly: crawler.examples(browser, { withLines }),
      browserOnly: [...(hasMoved ? [landing] : []), ...browser.examples(crawler, { withLines })],
    };
  }

  #accusation(isLast: boolean): "text" | "links" | "redirect" | null {
    const { crawler, browser } = this.#sides;
    if (browser.always("redirect", crawler) || crawler.always("redirect", browser)) return "redirect";
    if (browser.always("gone", crawler) || this.#isReplaced() || crawler.outweighs(browser, "terms")) return "text";
    // Until the last view, what seems another wording may be an advertisement.
    if (this.#hasOwnText() && !(isLast && isReworded(this.#sides))) return "text";
    const { sites, paths } = crawler.only;
    const hasOwnLinks =
      sites.size >= onlyMin.crawler.sites ||
      paths.size >= onlyMin.crawler.paths ||
      [...paths].some(namesSpam) ||
      browser.only.sites.size >= onlyMin.browser.sites;
    return hasOwnLinks || crawler.outweighs(browser, "sites") ? "links" : null;
  }

  /** The browser lacks half of the crawler's page. */
  #isReplaced(): boolean {
    const { crawler } = this.#sides;
    return crawler.only.terms.size >= Math.max(smallPageTermsMin, crawler.size / 2);
  }

  #hasOwnText(): boolean {
    const { crawler, browser } = this.#sides;
    const [ours, theirs] = [crawler.only.terms, browser.only.terms];
    const titleWords = new Set(wordsOf(crawler.first.title ?? "").filter((word) => ours.has(word)));
    if (ours.size >= onlyMin.crawler.terms || titleWords.size >= onlyMin.crawler.titleWords || isPitch(ours))
      return true;
    // Many sites spare bots a box or two, which misleads nobody about the page.
    return theirs.size >= (isPitch(theirs) ? onlyMin.browser.pitchTerms : Math.max(paragraphTerms, crawler.size / 2));
  }

  #areAlike(): boolean {
    const [crawler, browser] = [this.#sides.crawler, this.#sides.browser].map(({ first }) =>
      JSON.stringify([first.location, first.title, first.text, first.excusedText, first.links, first.excusedLinks]),
    );
    return crawler === browser;
  }
}
