import type { Capture } from "../../../schemas/fetches.js";
import type { Usage } from "../../../schemas/labels.js";
import { resolveUrl } from "../../../web/url.js";
import { joinPreferences } from "../../../web/usage.js";
import { directivesFor } from "../directives.js";
import { headerValues } from "../headers.js";
import { metaNames } from "../html/meta.js";
import type { PageModel } from "../html/model.js";

/** The contents of a page's tdm-reservation and tdm-policy meta elements. */
export interface TdmMeta {
  reservation?: string;
  policy?: string;
}

const policyCharsMax = 2048;

export function tdmMetaOf(model: PageModel): TdmMeta {
  const found: TdmMeta = {};
  for (const meta of model.all("meta")) {
    const name = model.lookUp(meta, "name", metaNames);
    if (name === "tdm-reservation") found.reservation ??= model.attribute(meta, "content") ?? "";
    if (name === "tdm-policy") found.policy ??= model.attribute(meta, "content") ?? "";
  }
  return found;
}

/** What robots.txt and the headers say. It holds whether or not the body can be read. */
export function responseUsage({ target, exchange, robotsUsage }: Capture, robotsToken: string): Usage | null {
  if (!exchange) return null;
  const header = (name: string) => headerValues(exchange, name);
  const { noindex, noai, noimageai } = flagsOf(header("x-robots-tag"), robotsToken);
  return {
    noindex,
    noai,
    noimageai,
    tdmReservation: reservationOf(header("tdm-reservation")[0]),
    tdmPolicy: policyOf(header("tdm-policy")[0], target.url),
    contentSignal: preferencesOf(robotsUsage?.contentSignal, header("content-signal")),
    contentUsage: preferencesOf(robotsUsage?.contentUsage, header("content-usage")),
  };
}

function preferencesOf(ofRobots: string | null | undefined, ofHeaders: string[]): string | null {
  return ofRobots || ofHeaders.length > 0 ? joinPreferences([ofRobots, ...ofHeaders]) : null;
}

/** Adds what the page's meta elements say. TDMRep lets them overrule the headers. */
export function addPageUsage(
  usage: Usage,
  url: string,
  { robotsDirectives, tdm }: { robotsDirectives: readonly string[]; tdm?: TdmMeta },
  robotsToken: string,
): Usage {
  const flags = flagsOf(robotsDirectives, robotsToken);
  return {
    ...usage,
    noindex: usage.noindex || flags.noindex,
    noai: usage.noai || flags.noai,
    noimageai: usage.noimageai || flags.noimageai,
    tdmReservation: reservationOf(tdm?.reservation) ?? usage.tdmReservation,
    tdmPolicy: policyOf(tdm?.policy, url) ?? usage.tdmPolicy,
  };
}

function flagsOf(contents: readonly string[], robotsToken: string): Pick<Usage, "noindex" | "noai" | "noimageai"> {
  if (contents.length === 0) return { noindex: false, noai: false, noimageai: false };
  const said = new Set(contents.flatMap((content) => directivesFor(content, robotsToken)));
  return { noindex: said.has("noindex") || said.has("none"), noai: said.has("noai"), noimageai: said.has("noimageai") };
}

function reservationOf(written: string | undefined): boolean | null {
  const value = written?.trim();
  return value === "0" || value === "1" ? value === "1" : null;
}

function policyOf(written: string | undefined, base: string): string | null {
  return written?.trim() && written.length <= policyCharsMax ? resolveUrl(written, base) : null;
}
