// What an element's tag, role, class and id say it is. These are the words of web authors at large, never of one site.

import { answer } from "../page-kernel.js";
import { knownTags, tableByTag } from "../tags.js";
import { Question } from "../vocabulary.js";
import { Hint, Within } from "./vocabulary.js";

type Words = Partial<Record<keyof typeof Hint, string>>;

export const marksByTag = tableByTag(new Int32Array(knownTags.length), [
  [Hint.chrome, "nav footer select button dialog svg textarea video audio object canvas"],
  [Hint.clutter, "label"],
  [Hint.apparatus, "aside header figcaption address form"],
  [Hint.main, "main"],
  [Within.code, "pre code tt kbd samp"],
  [Within.heading, "h1 h2 h3 h4 h5 h6"],
  [Within.item, "li dd dt"],
  [Within.cell, "td th"],
  [Within.quote, "blockquote"],
]);
const byRole = tableOf({
  chrome: "navigation banner contentinfo search menu menubar toolbar dialog alertdialog tooltip",
  clutter: "complementary",
  main: "main",
});
const byItemProperty = tableOf({
  articleBody: "articleBody",
  apparatus: "author datePublished dateModified caption publisher keywords",
  comments: "comment",
});
const byWord = tableOf({
  chrome: "footer breadcrumb breadcrumbs cookie cookies consent gdpr navbar skip skiplink headerlink sronly",
  clutter: `nav navigation menu submenu sidebar rail masthead toolbar pagination pager paging popup modal overlay
    newsletter subscribe subscription signup login signin share shares sharing social follow related recommended
    recommendation recommendations recirc recirculation trending popular mostread readmore promo promotion cta
    paywall dropdown tooltip editsection noprint nocontent donate banner`,
  advertising: "ad ads advert adverts advertisement advertising adslot adunit adbox sponsor sponsored sponsors",
  comments: "comment comments commentlist respond replies discussion",
  apparatus: `byline author authors bio caption credit credits meta metadata date dateline timestamp time tags tag
    categories gallery slideshow carousel slider teaser header headline copyright disclaimer disclosure
    rating print more aside widget player pullquote kicker topics next prev previous btn button`,
  post: "post message reply answer comment postbit",
  contents: "toc contents",
  signature: "signature",
});
const compounds = /sidebar|navheader|navfooter|topnav|subnav|mainnav|newsletter|share(?:bar|box|this|daddy)|relatedp/;
const unseenNames = /^(?:sr-only|visually-?hidden|screen-?reader(?:-text|-only)?|hidden|hide|d-none)$/i;
const bodyNames = /(?:article|entry|post|story)[-_]*(?:body|content|text)$/i;
/** A class that gives a state or a subject, such as `has-sidebar` or `tag-cookies`, or a utility with a variant. */
const saysNothing =
  /^(?:has|no|not|non|with|without|is|tag|category|format|language)[-_]|[:[]|[-_](?:with|has|no)[-_]/i;
const shownWhenWide = /(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)/;

const namesCharsMax = 400;

answer(Question.hintsOfNames, hintsOfNames);
answer(Question.hintsOfRole, (role) => byRole.get(role) ?? 0);
answer(Question.hintsOfItemProperty, (property) => byItemProperty.get(property) ?? 0);
answer(Question.isSectionClass, (names) => /^(?:ref)?sect|^chapter/.test(names));
answer(Question.isCommentsId, (id) => id === "comments");

function hintsOfNames(names: string): number {
  let hints = 0;
  for (const name of names.slice(0, namesCharsMax).match(/\S+/g) ?? []) hints |= hintsOfName(name, names);
  return hints;
}

function hintsOfName(name: string, names: string): number {
  if (saysNothing.test(name)) return 0;
  let hints = unseenNames.test(name) && !shownWhenWide.test(names) ? Hint.clutter : 0;
  if (bodyNames.test(name)) hints |= Hint.articleBody;
  const lower = (/[a-z][A-Z]/.test(name) ? name.replace(/([a-z])(?=[A-Z])/g, "$1-") : name).toLowerCase();
  if (compounds.test(lower)) hints |= Hint.clutter;
  for (const word of lower.match(/[a-z]{2,}/g) ?? []) hints |= byWord.get(word) ?? 0;
  return hints;
}

function tableOf(words: Words): Map<string, number> {
  const table = new Map<string, number>();
  for (const [hint, list] of Object.entries(words)) {
    for (const word of list.split(/\s+/)) table.set(word, (table.get(word) ?? 0) | Hint[hint as keyof Words]);
  }
  return table;
}
