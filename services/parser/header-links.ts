import type { Exchange } from "../../schemas/fetches.js";
import { parseLinkHeader, relationOf } from "../../web/link-header.js";
import type { AssetList } from "./assets/asset-list.js";
import { refreshTarget } from "./directives.js";
import { headerValues, withEscapedBytes } from "./headers.js";
import { addRelatedPages } from "./html/link-elements.js";
import type { LinkList } from "./link-list.js";

/** Adds what the Refresh and Link headers name. */
export function addHeaderLinks(exchange: Exchange, url: string, links: LinkList, assets: AssetList | null): void {
  const refreshes = headerValues(exchange, "refresh");
  const linkHeaders = headerValues(exchange, "link");
  if (refreshes.length === 0 && linkHeaders.length === 0) return;
  const resolve = links.resolver(url, null);
  for (const value of refreshes) {
    const href = refreshTarget(withEscapedBytes(value));
    const target = href === null ? null : resolve(href);
    if (target !== null) links.add(target, "refresh");
  }
  const related = linkHeaders.flatMap((value) => parseLinkHeader(withEscapedBytes(value)));
  addRelatedPages(links, related, url, resolve);
  const addAsset = assets?.adder(url, null);
  for (const link of related) if (relationOf(link) === "asset") addAsset?.(link.href);
}
