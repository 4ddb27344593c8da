// The check of one page: a view at a time, until they have told enough.
import { candidate } from "../../domain/candidate.js";
import { requestOfViews } from "../../domain/cloaking.js";
import { isCrossSite } from "../../domain/rendering.js";
import type { PickedPage, ViewReading } from "../../schemas/cloaking.js";
import type { Candidate, View } from "../../schemas/urls.js";
import { commandOf } from "../../web/action-links.js";
import { withoutRoute } from "../../web/url.js";
import { cleared, Difference, type Finding } from "./difference.js";
import { isGateUrl, isOtherEdition } from "./excuses.js";

/**
 * The sides follow the Thue-Morse sequence, so that advertisements that take turns, or change with the time, are not
 * always the same on one side.
 */
const sides = [..."BCCBCBBCCBBCBCCB"].map((letter): View["side"] => (letter === "B" ? "browser" : "crawler"));
/** No page is accused after fewer. */
const viewsMin = 10;
const hopsMax = 5;

/** What comes next: a request, or the end, with a finding or with the reason why there is none. */
export type Step = { ask: Candidate } | Ending;
export type Ending = { finding: Finding } | { undecided: string };

export class Check {
  /** The request whose reading is awaited. */
  asked: Candidate;
  #viewCount = 0;
  #firstView: ViewReading | null = null;
  #difference: Difference | null = null;

  /** `id` tells its requests from those of an earlier attempt at the same page. */
  constructor(
    readonly page: PickedPage,
    private readonly id: string,
  ) {
    this.asked = this.#request(page.target.url, []);
  }

  take(reading: ViewReading): Step {
    const { ending, location, target } = reading;
    const side = this.#side;
    // A page that refuses the crawler is not asked for again.
    const gate = side === "browser" ? { finding: cleared("gated") } : { undecided: "the crawler's view was refused" };
    if (ending === "unknown") return { undecided: `the ${side}'s view told nothing: ${reading.text}` };
    if (ending === "gate" || (ending === "gone" && side === "crawler")) return gate;
    if (this.#viewCount === 0 && reading.digest !== null && reading.digest === this.page.digest)
      return { finding: cleared("same") };
    if (location !== null) {
      const redirects = [...target.redirects, target.url];
      // A redirect in a circle is meant to set a cookie.
      if (isGateUrl(location) || redirects.includes(location)) return gate;
      if (!isCrossSite(location, target.url)) {
        const mayFollow = redirects.length <= hopsMax && commandOf(location) === null;
        return mayFollow ? this.#ask(location, redirects) : { undecided: `a redirect to ${location} was not followed` };
      }
      if (isOtherEdition(location, this.page.target.url)) return { finding: cleared("dynamic") };
    }
    this.#compare(side, reading);
    const isLast = ++this.#viewCount >= (this.#difference?.mayBeChance ? sides.length : viewsMin);
    const finding = this.#difference?.finding(isLast);
    return finding ? { finding } : this.#ask(this.page.target.url, []);
  }

  get #side(): View["side"] {
    return sides[this.#viewCount] as View["side"];
  }

  #compare(side: View["side"], reading: ViewReading): void {
    if (!this.#firstView) this.#firstView = reading;
    else if (this.#difference) this.#difference.add(side, reading);
    else this.#difference = new Difference(reading, this.#firstView);
  }

  #ask(url: string, redirects: string[]): Step {
    this.asked = this.#request(url, redirects);
    return { ask: this.asked };
  }

  #request(url: string, redirects: string[]): Candidate {
    const { target, pass } = this.page;
    const view = { side: this.#side, isRepeat: this.#viewCount > 1 };
    return candidate(url, target.seed, {
      purpose: "view",
      key: `view ${this.id}/${this.#viewCount}/${redirects.length} ${withoutRoute(url)}`,
      entry: "always",
      via: target.url,
      depth: target.depth + 1,
      redirects,
      standing: { ...target.standing, barrenHops: 0 },
      request: { ...requestOfViews(pass, null), ...target.request, view },
    });
  }
}
