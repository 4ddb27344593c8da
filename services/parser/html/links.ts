import type { Link } from "../../../schemas/pages.js";
import { resolveUrl } from "../../../web/url.js";
import { refreshTarget } from "../directives.js";
import type { Cuts } from "../limits.js";
import type { LinkList } from "../link-list.js";
import { addRelatedPages, linkElementOf } from "./link-elements.js";
import { metaContents } from "./meta.js";
import type { Element, PageModel } from "./model.js";
import { lineOf, oneLine } from "./text.js";
import { Context } from "./vocabulary.js";

/** One mention of a link. */
export interface Anchor {
  element: Element;
  link: Link;
}

/** Adds the links that a reader could follow or a browser would open by itself. */
export function addLinks(
  list: LinkList,
  model: PageModel,
  page: { url: string; charset: string },
  cuts: Cuts,
): Anchor[] {
  const anchors: Anchor[] = [];
  const base = baseOf(model, page.url, page.charset);
  const resolve = list.resolver(base, page.charset);
  for (const content of metaContents(model, "http-equiv", "refresh")) {
    const target = refreshTarget(content);
    const url = target === null ? null : resolve(target);
    if (url !== null) list.add(url, "refresh");
  }
  const linking = model.elements.filter(({ tag, context }) => targetAttributeOf(tag) && !(context & Context.inert));
  linking.forEach((element, at) => {
    const href = hrefOf(model, element);
    const url = href === undefined ? null : resolve(href);
    // A jump within the page leads nowhere new.
    if (url === null || (url === page.url && /^\s*(#|$)/.test(href ?? ""))) return;
    const rel = oneLine(model.attribute(element, "rel") ?? "").toLowerCase() || null;
    const link = list.add(url, rel, () => textOf(model, element, linking[at + 1], cuts));
    if (link) anchors.push({ element, link });
  });
  const related = model.all("link").map((element) => linkElementOf(model, element));
  addRelatedPages(list, related, page.url, resolve);
  return anchors;
}

function targetAttributeOf(tag: string): string | null {
  if (tag === "a" || tag === "area") return "href";
  return tag === "frame" || tag === "iframe" ? "src" : null;
}

function hrefOf(model: PageModel, element: Element): string | undefined {
  const href = model.attribute(element, targetAttributeOf(element.tag) ?? "");
  return href ?? (element.context & Context.foreign ? model.attribute(element, "xlink:href") : undefined);
}

export function baseOf(model: PageModel, url: string, encoding: string): string {
  const [href] = model.all("base").flatMap((base) => model.attribute(base, "href") ?? []);
  return (href === undefined ? null : resolveUrl(href, url, { encoding })) ?? url;
}

/** An anchor's words or else its label. They end where the next link begins, so no text is read twice. */
function textOf(model: PageModel, element: Element, next: Element | undefined, cuts: Cuts): string {
  const runEnd = Math.min(element.runEnd, next?.runStart ?? element.runEnd);
  const words = element.tag === "a" ? lineOf(model, element, cuts, runEnd) : "";
  if (words !== "") return words;
  const label = (name: string) => oneLine(model.attribute(element, name) ?? "");
  return imageTextOf(model, element, next) || label("alt") || label("aria-label") || label("title");
}

function imageTextOf(model: PageModel, anchor: Element, next: Element | undefined): string {
  for (let index = anchor.index + 1; index !== next?.index; index++) {
    const element = model.elements[index];
    if (!element?.parent || element.parent.index < anchor.index) break;
    const alt = element.tag === "img" ? oneLine(model.attribute(element, "alt") ?? "") : "";
    if (alt !== "") return alt;
  }
  return "";
}
