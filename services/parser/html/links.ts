import type { Link } from "../../../schemas/pages.js";
import { resolveUrl } from "../../../web/url.js";
import { refreshTarget } from "../directives.js";
import type { Cuts } from "../limits.js";
import type { LinkList } from "../link-list.js";
import { addRelatedPages, relatedPagesOf } from "./link-elements.js";
import { metaContents } from "./meta.js";
import type { Element, PageModel } from "./model.js";
import { Room } from "./room.js";
import { lineOf, oneLine } from "./text.js";
import { ElementColumn, LinkColumn } from "./vocabulary.js";

/** One mention of a link. */
export interface Anchor {
  /** Of its element. */
  index: number;
  link: Link;
}

/** Adds the links that a reader could follow or a browser would open by itself. */
export function addLinks(
  list: LinkList,
  model: PageModel,
  page: { url: string; charset: string },
  cuts: Cuts,
): Anchor[] {
  const base = baseOf(model, page.url, page.charset);
  const resolve = list.resolver(base, page.charset);
  for (const content of metaContents(model, "http-equiv", "refresh")) {
    const target = refreshTarget(content);
    const url = target === null ? null : resolve(target);
    if (url !== null) list.add(url, "refresh");
  }
  const anchors = addAnchors(list, model, page.url, resolve, cuts);
  addRelatedPages(list, relatedPagesOf(model), page.url, resolve);
  return anchors;
}

function addAnchors(
  list: LinkList,
  model: PageModel,
  pageUrl: string,
  resolve: (href: string) => string | null,
  cuts: Cuts,
): Anchor[] {
  const room = new Room(model);
  const rowsAt = room.take(4 * (LinkColumn.count + 4) * model.elementCount);
  const count = room.kernel.exports.listLinks(rowsAt);
  const rows = room.numbersAt(rowsAt, LinkColumn.count * count);
  const anchors: Anchor[] = [];
  /** By row, for the first mention of each target. */
  const links = new Array<Link | null | undefined>(count);
  const urlOf = (href: string) => {
    const url = resolve(href);
    // A jump within the page leads nowhere new.
    return url === pageUrl && /^\s*(#|$)/.test(href) ? null : url;
  };
  for (let at = 0, row = 0; at < count; at++, row += LinkColumn.count) {
    const index = rows[row + LinkColumn.element] as number;
    const target = rows[row + LinkColumn.target] as number;
    let link = target < 0 ? null : links[rows[row + LinkColumn.firstAlike] as number];
    // A repeat can only give a text, or a better rel.
    if (link === undefined || (link !== null && (link.text === "" || link.rel !== null))) {
      const url = link ? link.url : urlOf(model.valueAt(target));
      const relAt = rows[row + LinkColumn.rel] as number;
      const rel = relAt < 0 ? null : oneLine(model.valueAt(relAt)).toLowerCase() || null;
      const next = at + 1 < count ? (rows[row + LinkColumn.count + LinkColumn.element] as number) : model.elementCount;
      link = url === null ? null : list.add(url, rel, () => textOf(model, model.elementAt(index), next, cuts));
      links[at] = link;
    }
    if (link) anchors.push({ index, link });
  }
  return anchors;
}

export function baseOf(model: PageModel, url: string, encoding: string): string {
  const base = model.all("base").find((element) => model.has(element, "href"));
  const href = base && model.attribute(base, "href");
  return (href === undefined ? null : resolveUrl(href, url, { encoding })) ?? url;
}

/** An anchor's words or else its label. They end where the next link begins, so no text is read twice. */
function textOf(model: PageModel, element: Element, next: number, cuts: Cuts): string {
  const runEnd =
    next < element.end ? Math.min(element.runEnd, model.ofElement(next, ElementColumn.runStart)) : element.runEnd;
  const words = element.tag === "a" ? lineOf(model, element, cuts, runEnd) : "";
  if (words !== "") return words;
  const label = (name: string) => oneLine(model.attribute(element, name) ?? "");
  return imageTextOf(model, element, next) || label("alt") || label("aria-label") || label("title");
}

function imageTextOf(model: PageModel, anchor: Element, next: number): string {
  for (let index = anchor.index + 1; index < Math.min(next, anchor.end); index++) {
    const element = model.elementAt(index);
    const alt = element.tag === "img" ? oneLine(model.attribute(element, "alt") ?? "") : "";
    if (alt !== "") return alt;
  }
  return "";
}
