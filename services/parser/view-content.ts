// A view's text and links. What is cloaked mostly lies outside the main text, so all of a page counts, but for the parts
// that honest sites show to some visitors alone. Those are excused.
import { isCrossSite } from "../../domain/rendering.js";
import type { Page } from "../../schemas/pages.js";
import { keyOf, resolveUrl } from "../../web/url.js";
import { refreshTarget } from "./directives.js";
import { type Anchor, addLinks, baseOf } from "./html/links.js";
import { metaContents } from "./html/meta.js";
import { Context, type Element, Gap, type PageModel } from "./html/model.js";
import { Cuts } from "./limits.js";
import { LinkList } from "./link-list.js";

const noticeCharsMax = 600;
/** A later refresh ends a session, and is no redirect. */
const refreshSecondsMax = 30;

const noticeWording =
  /cookie|куки|çerez|クッキー|쿠키|browser|javascript|navigateur|navegador|браузер|浏览器|ブラウザ/i;
const greetingWording = /google|\bbing\b|search engine|you searched|searching for|newsletter|\bRSS\b/i;
const noticeName = /cookie|consent|gdpr|onetrust|didomi|\bcmp\b/i;
const extraName =
  /(?<![a-z])(?:ads?|adverts?|advertis\w+|sponsor\w*|promo\w*|banner|newsletter|comments?|related|recommend\w*|shar(?:e|ing)|social|widget|footer|chat|popup|modal|greet\w*)(?![a-z])/i;
const extraTags = new Set(["dialog", "aside", "nav", "footer"]);
const unendorsed = /\b(?:nofollow|sponsored|ugc)\b/;

/** Many sites spare bots their advertisements and widgets, so a browser's are excused. One for the crawler alone is not. */
export function contentOf(model: PageModel, page: Page, isBrowser: boolean) {
  const { url, canonical } = page;
  const charset = page.charset ?? "utf-8";
  const { isLink, isAside } = placesIn(model, isBrowser);
  const lines: { text: string; whole: string; isAside: boolean }[] = [];
  const lineOfRun = model.runs.map((run) => {
    const { index, context, tag } = run.element;
    let line = lines.at(-1);
    if (!line || run.gap >= Gap.cell || line.isAside !== isAside[index]) {
      line = { text: "", whole: "", isAside: isAside[index] === true };
      lines.push(line);
    }
    // A browser that runs scripts keeps what noscript and iframe hold as text, tags and all.
    if (context & (Context.unrendered | Context.inert) || tag === "noscript" || tag === "iframe") return line;
    const text = (run.gap === Gap.none && tag !== "br" ? "" : " ") + model.text(run);
    line.whole += text;
    line.text += isLink[index] ? " " : text;
    return line;
  });
  const isNotice = (text: string) =>
    text.length < noticeCharsMax && (noticeWording.test(text) || (isBrowser && greetingWording.test(text)));
  for (const line of lines) line.isAside ||= isNotice(line.whole);

  const cuts = new Cuts();
  const links = {
    counted: new Set(canonical && isCrossSite(canonical, url) ? [canonical] : []),
    excused: new Set<string>(),
  };
  const anchors = addLinks(new LinkList(cuts, null), model, { url, charset }, cuts);
  const ownAddress = encodeURIComponent(url);
  for (const { index, link } of anchors) {
    const { tag, runStart, runEnd } = model.elementAt(index);
    // A button that shares the page has its address.
    const isExtra = isBrowser && (tag === "iframe" || link.url.includes(ownAddress) || link.url.includes(`=${url}`));
    const isExcused = isExtra || isAside[index] || (runStart < runEnd && lineOfRun[runStart]?.isAside);
    (isExcused || unendorsed.test(link.rel ?? "") ? links.excused : links.counted).add(link.url);
  }
  const cover = anchors.find((one) => !isAside[one.index] && isCrossSite(one.link.url, url) && fillsWindow(model, one));
  // The page's own title may be taken from its heading, but a search engine shows the element.
  const [title] = model.all("title").map((element) => model.runsOf(element).map((run) => model.text(run)));
  const summaries = [page.title ?? "", ...metaContents(model, "name", "description", "keywords")];
  const joined = (texts: string[]) => texts.flatMap((text) => text.replace(/\s+/g, " ").trim() || []).join("\n");
  return {
    title: joined(title ?? []),
    text: joined(lines.map((line) => (line.isAside ? "" : line.text))),
    links: [...links.counted],
    excusedText: joined([...lines.map((line) => (line.isAside ? line.text : "")), ...summaries]),
    excusedLinks: [...links.excused],
    location: refreshOf(model, page, charset) ?? cover?.link.url ?? null,
  };
}

/** Where a browser that runs scripts is soon sent. */
function refreshOf(model: PageModel, { url, headers }: Page, charset: string): string | null {
  const contents = model
    .all("meta")
    .filter(
      (meta) => meta.parent?.tag !== "noscript" && model.attribute(meta, "http-equiv")?.toLowerCase() === "refresh",
    )
    .map((meta) => model.attribute(meta, "content") ?? "");
  const content = [headers.refresh ?? "", ...contents].find((one) => Number.parseFloat(one) <= refreshSecondsMax);
  const href = refreshTarget(content ?? "");
  const target = href === null ? null : resolveUrl(href, baseOf(model, url, charset));
  return target !== null && keyOf(target) !== keyOf(url) ? target : null;
}

/** A frame that fills the window takes the visitor elsewhere, as a redirect does. A video fills only its own box. */
function fillsWindow(model: PageModel, { index }: Anchor): boolean {
  const element = model.elementAt(index);
  const style = model.attribute(element, "style") ?? "";
  const isFull = (name: string) =>
    model.attribute(element, name) === "100%" || new RegExp(`${name}\\s*:\\s*100(?:%|v)`, "i").test(style);
  const isOnTop =
    element.parent === model.root || element.parent?.tag === "body" || /position\s*:\s*fixed/i.test(style);
  return element.tag === "frame" || (element.tag === "iframe" && isOnTop && isFull("width") && isFull("height"));
}

/** For each element, whether it lies in a link, and whether in a notice or the like. */
function placesIn(model: PageModel, isBrowser: boolean) {
  // A page's wrapper is often named for its state, as in "has-cookie-bar".
  const wrappers = new Set<Element>();
  const [heading, main, article, body] = ["h1", "main", "article", "body"].map((tag) => model.all(tag)[0]);
  for (const landmark of [heading, main ?? article, body]) {
    for (let at = landmark ?? null; at; at = at.parent) wrappers.add(at);
  }
  const isNamedAside = (element: Element) => {
    const name = `${model.attribute(element, "id") ?? ""} ${model.attribute(element, "class") ?? ""}`.slice(0, 500);
    if (noticeName.test(name) || element.tag === "noscript") return true;
    const isDialog = /dialog/.test(model.attribute(element, "role") ?? "");
    return isBrowser && (isDialog || extraTags.has(element.tag) || extraName.test(name));
  };
  const isLink: boolean[] = [];
  const isAside: boolean[] = [];
  for (const element of model.elements) {
    const parent = element.parent?.index ?? -1;
    isLink.push(isLink[parent] || (element.tag === "a" && model.has(element, "href")));
    isAside.push(isAside[parent] || (!wrappers.has(element) && isNamedAside(element)));
  }
  return { isLink, isAside };
}
