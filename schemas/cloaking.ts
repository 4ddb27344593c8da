// The records that only a crawl that checks for cloaking has.
import { array, type Infer, int, nullable, oneOf, record, string, time } from "../runtime/avro/schema.js";
import { Candidate } from "./urls.js";

export const PickedPage = record(
  "PickedPage",
  "A page that is to be checked for cloaking. Its target has the views' request.",
  {
    target: Candidate,
    pass: int,
    digest: nullable(string).doc("Of the body that the crawler got. Null after a 304."),
  },
);
export type PickedPage = Infer<typeof PickedPage>;

export const ViewReading = record("ViewReading", "What the parser made of one view of a page.", {
  target: Candidate,
  ending: oneOf("ViewEnding", ["page", "redirect", "gate", "gone", "unknown"]).doc(
    "gate: a refusal, a challenge or a sign-in form. unknown: a failure, which tells nothing.",
  ),
  location: nullable(string).doc("Where a redirect leads, unless only a script that was not run can tell."),
  digest: nullable(string).doc("Of its body. Null if its scripts were run."),
  title: nullable(string),
  text: string.doc("A line for each block, hidden ones too, without the words of links. If unknown: the reason."),
  links: array(string),
  excusedText: string.doc(
    "Of notices and the like. It matches the other view's text, but is never held against a page.",
  ),
  excusedLinks: array(string),
  scripts: oneOf("ViewScripts", ["none", "run", "unrun", "needed"]).doc(
    "needed: it seems to lack what its scripts would bring.",
  ),
});
export type ViewReading = Infer<typeof ViewReading>;

export const CheckInput = record("CheckInput", "A word to the comparer. One field is set.", {
  page: nullable(PickedPage),
  view: nullable(ViewReading),
});
export type CheckInput = Infer<typeof CheckInput>;

export const CloakingVerdict = record("CloakingVerdict", "Whether a page is the same for the crawler and for people.", {
  url: string,
  verdict: oneOf("Cloaking", ["same", "dynamic", "gated", "text", "links", "redirect"]).doc(
    "The last three are cloaking.",
  ),
  crawlerOnly: array(string).doc("If it cloaks: a few of the lines and links that only the crawler got."),
  browserOnly: array(string).doc("The same for the browser, or where that was sent."),
  checkedAt: time,
});
export type CloakingVerdict = Infer<typeof CloakingVerdict>;
