// Reads a view for the comparer: how it ended, and what it holds.
import { isForBrowser, unreadView } from "../../domain/cloaking.js";
import { lacksOwnText } from "../../domain/rendering.js";
import type { ViewReading } from "../../schemas/cloaking.js";
import type { Capture, Exchange } from "../../schemas/fetches.js";
import { spamScoreMin } from "../../schemas/labels.js";
import type { Page } from "../../schemas/pages.js";
import { decodeContent } from "../../web/content-coding.js";
import { isHtmlType, parseContentType } from "../../web/media-type.js";
import { resolveUrl } from "../../web/url.js";
import { decodeHtml } from "./html/decode-html.js";
import type { PageModel } from "./html/model.js";
import { Cuts } from "./limits.js";
import type { ParseOptions, ParseResult } from "./result.js";
import { contentOf } from "./view-content.js";

/** The comparer holds views in memory, and two that were cut would differ at the cut. So a larger one tells nothing. */
const contentCharsMax = 1024 * 1024;
const gateStatuses = new Set([401, 402, 403, 451]);

type Parse = (capture: Capture, options: ParseOptions) => Promise<ParseResult>;

/** The user's selectors and plug-ins are for pages, and never see a view. */
export async function readView(capture: Capture, given: ParseOptions, parse: Parse): Promise<ViewReading> {
  const { target, rendering } = capture;
  const ended = (ending: ViewReading["ending"], location: string | null = null) => ({
    ...unreadView(target, ""),
    ending,
    location,
  });
  if (rendering?.hasLeft) return ended("redirect", resolveUrl(rendering.render.finalUrl));
  if (!capture.exchange) return unreadView(target, capture.failure?.message);
  if (rendering && (rendering.render.outcome !== "done" || rendering.hasGaps))
    return unreadView(target, rendering.render.detail ?? "its render lacked a reply");
  const exchange = rendering?.dom ? servedAs(rendering.dom, capture.exchange) : capture.exchange;
  const analysis = { ...given.analysis, enabled: true, markdown: false, content: null, remove: [] };
  const options = { ...given, analysis, additions: undefined, wantsAssets: false };
  const asPage = { ...capture, target: { ...target, purpose: "page" as const }, exchange, rendering: null };
  const { page } = (await parse(asPage, options)).parsed;
  const { error, truncated, location, kind, spam } = page;
  const status = page.status ?? 0;
  if (error || truncated) return unreadView(target, error?.message ?? "it was cut short");
  if (location !== null) return ended("redirect", location);
  if (gateStatuses.has(status) || kind === "blocked" || kind === "login") return ended("gate");
  if (status === 404 || status === 410) return ended("gone");
  if (status >= 300) return unreadView(target, `HTTP ${status}`);

  const content = isHtmlType(page.mediaType)
    ? contentOf(await modelOf(exchange, page, options), page, isForBrowser(target))
    : { title: page.title, text: page.text ?? "", links: [], excusedText: "", excusedLinks: [], location: null };
  if (JSON.stringify(content).length > contentCharsMax) return unreadView(target, "it is too large");
  const isSentAway = spam?.reasons.includes("script-redirect") && spam.score >= spamScoreMin;
  return {
    target,
    ending: content.location !== null || isSentAway ? "redirect" : "page",
    digest: rendering ? null : page.digest,
    scripts: scriptsOf(page, capture),
    ...content,
  };
}

function servedAs(dom: string, exchange: Exchange): Exchange {
  return {
    ...exchange,
    headers: [{ name: "Content-Type", value: "text/html; charset=utf-8" }],
    body: Buffer.from(dom),
  };
}

function scriptsOf({ scripts }: Page, { rendering }: Capture): ViewReading["scripts"] {
  if (scripts === null) return rendering ? "run" : "none";
  const mayLack = !rendering || rendering.render.refused > 0 || scripts === "shell";
  return mayLack && lacksOwnText(scripts) ? "needed" : rendering ? "run" : "unrun";
}

async function modelOf(exchange: Exchange, { headers }: Page, { bodyBytesMax }: ParseOptions): Promise<PageModel> {
  const { body } = await decodeContent(exchange.body, headers["content-encoding"] ?? "", bodyBytesMax);
  return decodeHtml(body, parseContentType(headers["content-type"]), new Cuts()).model;
}
