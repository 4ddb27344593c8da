import { Trait } from "./vocabulary.js";

export type ListedTag = "base" | "figcaption" | "link" | "meta" | "script" | "style" | "title";

const headings = "h1 h2 h3 h4 h5 h6";
const tableParts = "caption colgroup tbody td tfoot th thead tr";
const paragraphEnders = `address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption
  figure footer form ${headings} header hgroup hr li listing main menu nav ol p plaintext pre search section summary
  table ul xmp`;

const tagsWith: Record<keyof typeof Trait, string> = {
  empty: "area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr",
  block: `${paragraphEnders} body caption legend optgroup option tbody textarea tfoot thead tr`,
  cell: "td th",
  rawText: "iframe noembed noframes plaintext script style textarea title xmp",
  literal: "iframe noembed noframes plaintext script style xmp",
  unrendered: "annotation datalist desc iframe metadata noembed noframes rp script style title",
  preformatted: "listing plaintext pre textarea xmp",
  endsParagraph: paragraphEnders,
  scope: "applet caption foreignobject marquee object table td template th",
  formatting: "a b big code em font i nobr s small strike strong tt u",
  heading: headings,
  tablePart: `${tableParts} table`,
  foreign: "math svg",
  integration: "annotation-xml foreignobject",
  box: "button input select svg text",
};

/** The kernel knows these by number, which saves making a name for each page. */
const commonTags = `abbr acronym audio canvas cite circle g head html kbd label mark noscript path picture rt samp span sub
  sup time use var video`;

export const traitsByTag = new Map(commonTags.split(/\s+/).map((tag) => [tag, 0]));
for (const [trait, tags] of Object.entries(tagsWith)) {
  for (const tag of tags.split(/\s+/)) {
    traitsByTag.set(tag, (traitsByTag.get(tag) ?? 0) | Trait[trait as keyof typeof Trait]);
  }
}

/** By number. */
export const knownTags = [...traitsByTag.keys()];
const idsByTag = new Map(knownTags.map((tag, id) => [tag, id]));

export function idOfTag(tag: string): number {
  const id = idsByTag.get(tag);
  if (id === undefined) throw new Error(`the kernel has no number for <${tag}>`);
  return id;
}

/** A table for the kernel: by a tag's number, the bits of each value whose list has the tag. */
export function tableByTag<Table extends Uint8Array | Int32Array>(
  table: Table,
  lists: [value: number, tags: string][],
): Table {
  for (const [value, tags] of lists) for (const tag of tags.split(" ")) (table[idOfTag(tag)] as number) |= value;
  return table;
}
