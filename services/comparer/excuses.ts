// The honest reasons for which a site gives the crawler and people different pages. None holds for a side that has spam.
import { isIP } from "node:net";
import { hostOf } from "../../web/url.js";
import { namesSpam, siteOf, termsOf } from "./features.js";
import type { Side } from "./side.js";

export type Sides = Record<"crawler" | "browser", Side>;

/** About 25 words. */
export const paragraphTerms = 50;
const paywall = { termsMax: 120, restTermsMin: 30 };
const wallShareMin = 0.6;

const gateUrl =
  /consent|cookie|gdpr|privacy|zustimm|captcha|log-?in|sign-?in|waiting-?room|\b(?:sso|o?auth2?|idp|subscribe|queue|age-?(?:gate|check|verif\w*))\b/i;
const offerWording =
  /subscri|sign in|log ?in|register|member|abonn|\babos?\b|abbona|suscri|assina|anmeld|подпис|订阅|会员|登录|購読|会員|ログイン|구독/i;
const wallWording =
  /cookie|consent|privac|tracking|personal data|\bagree|\baccept|zustimm|einwillig|datenschutz|akzeptier|confidentialit|соглас|куки|çerez|クッキー|쿠키|同意|隐私|\b(?:18|21)\b|\bage\b|date of birth|your (?:country|region|language)/i;

export const isGateUrl = (url: string) => gateUrl.test(url.replace(/\?.*/, "")) && !namesSpam(url);

const [languages, regions] = (["language", "region"] as const).map(
  (type) => new Intl.DisplayNames("en", { type, fallback: "none" }),
);

function isEditionName(name: string): boolean {
  const [, code] = /^([a-z]{2})(?:[-_][a-z]{2,4})?$/.exec(name) ?? [];
  return code ? Boolean(languages?.of(code) ?? regions?.of(code.toUpperCase())) : /^(?:m|mobile|amp|lite)$/.test(name);
}

/** What in the URL names a language, a country or a mobile site. */
function editionOf(url: string): string {
  const { hostname, pathname, search } = new URL(url.toLowerCase());
  const labels = hostname.split(".");
  const asked = /[?&](?:lang|language|locale|hl)=([\w-]+)/.exec(search)?.[1];
  return [labels[0], labels.at(-1), pathname.split("/")[1], asked].filter((name) => name && isEditionName(name)).join();
}

/** Sites send people to their own edition, and leave bots where they are: example.com/de/ to example.co.uk/. */
export function isOtherEdition(url: string, page: string): boolean {
  const nameOf = (one: string) => (isIP(hostOf(one)) ? hostOf(one) : siteOf(one).split(".")[0]);
  return nameOf(url) === nameOf(page) && editionOf(url) !== editionOf(page);
}

/** The browser has nothing of its own, and scripts that would bring the rest. A prerenderer takes them out. */
export function isPrerendered({ crawler, browser }: Sides): boolean {
  if (browser.only.terms.size >= paragraphTerms) return false;
  const [ours, theirs] = [crawler.first.scripts, browser.first.scripts];
  if (theirs === "needed" && ours !== "needed") return true;
  if (crawler.pitches) return false;
  // Some fill in the title alone, for the previews of links.
  const title = new Set(termsOf(crawler.first.title ?? ""));
  if (theirs === "needed")
    return crawler.only.sites.size === 0 && [...crawler.only.terms].every((one) => title.has(one));
  return theirs === "unrun" && ours === "none";
}

const linesOf = ({ first }: Side) => `${first.text}\n${first.excusedText}`.split("\n");

/** The browser gets the beginning of the same page, and a few words on how to get the rest. */
export function isPaywall({ crawler, browser }: Sides): boolean {
  const shared = new Set(linesOf(crawler));
  return (
    crawler.first.title === browser.first.title &&
    browser.only.terms.size < paywall.termsMax &&
    crawler.only.terms.size > Math.max(browser.only.terms.size, paywall.restTermsMin) &&
    !crawler.pitches &&
    linesOf(browser).some((line) => !shared.has(line) && offerWording.test(line) && !/newsletter/i.test(line))
  );
}

/** Most of what the browser gets asks for consent, an age, a country or a subscription. */
export function isWall({ browser }: Sides): boolean {
  const isAsking = (line: string) => wallWording.test(line) || offerWording.test(line);
  const asking = linesOf(browser).filter(isAsking).join("").length;
  const rest = browser.first.text.split("\n").filter((line) => !isAsking(line));
  return asking > wallShareMin * (asking + rest.join("").length) && !browser.pitches;
}

/** Each side has its own wording of a headline or a sentence, as in an A/B test that always puts bots in one group. */
export function isReworded({ crawler, browser }: Sides): boolean {
  const [ours, theirs] = [crawler.only.terms.size, browser.only.terms.size];
  return Math.max(ours, theirs) < paragraphTerms && theirs >= ours / 2 && !crawler.pitches && !browser.pitches;
}
