// What several services must agree on about cloaking. A view is a request that is made only to compare a page's two sides.
import type { ViewReading } from "../schemas/cloaking.js";
import type { Header } from "../schemas/fetches.js";
import type { Candidate, ResourceRequest } from "../schemas/urls.js";
import type { Settings } from "../settings/settings.js";
import { isView } from "./purposes.js";

type Requested = Pick<Candidate, "request">;

/** It is a view, or a view's script asks for it. Its capture is never archived, and has no receipt and no ParsedPage. */
export const isForView = ({ request }: Requested) => Boolean(request?.view);

export const isForBrowser = ({ request }: Requested) => request?.view?.side === "browser";

/** It gets no credentials or cookies, and leaves none. */
export const isAnonymous = (target: Requested) => isForView(target) || target.request?.isCrossSite === true;

const english = "en-US,en;q=0.9";

/** Both sides ask for the page's own language, or a site that follows the header for people alone would seem to cloak. */
export function requestOfViews(pass: number, language: string | null): ResourceRequest {
  const headers = {
    "accept-language": language !== "en" && /^[a-z]{2,3}$/.test(language ?? "") ? `${language}` : english,
  };
  return { headers, body: null, isCode: false, region: null, isCrossSite: false, pass, view: null };
}

export function viewHeadersOf(target: Candidate, { cloaking }: Settings): Header[] {
  const arrival = {
    Referer: cloaking.referrer,
    "Upgrade-Insecure-Requests": "1",
    "Sec-Fetch-Site": "cross-site",
    "Sec-Fetch-Mode": "navigate",
    "Sec-Fetch-User": "?1",
    "Sec-Fetch-Dest": "document",
  };
  const asBrowser = { "User-Agent": cloaking.userAgent, ...(isView(target) && arrival) };
  const language = target.request?.headers["accept-language"] ?? english;
  const headers = { ...(isForBrowser(target) && asBrowser), "Accept-Language": language };
  return Object.entries(headers).map(([name, value]) => ({ name, value }));
}

/** The reading of a view that tells nothing. */
export function unreadView(target: Candidate, reason = "it could not be read"): ViewReading {
  const content = { title: null, text: reason, links: [], excusedText: "", excusedLinks: [] };
  return { target, ending: "unknown", location: null, digest: null, scripts: "none", ...content };
}

/** How a check ended, as the comparer tells the url-router in a candidate's `refusal`. Null is a page that was cleared. */
export const checkEndings = {
  accused: { code: "refused", message: "cloaking" },
  undecided: { code: "unanswered", message: "no verdict" },
} as const;

export const isCloaking = (verdict: string) => verdict === "text" || verdict === "links" || verdict === "redirect";

/** It takes a tenth of a host's checked pages, so that one wrong verdict does not brand a large site. */
export const hostCloaks = ({ checked, accused }: { checked: number; accused: number }) =>
  accused > 0 && accused * 10 >= checked;
