import { array, double, type Infer, int, long, nullable, oneOf, record, string } from "../../runtime/avro/schema.js";
import { SeedContext } from "../urls.js";

export const PatternDebt = record("PatternDebt", "How long a URL pattern has gone without yield.", {
  pattern: string,
  debt: double.doc("In barren pages. For a pattern of variants, the weight of the site's marks on them."),
  deepest: int.default(0).doc("The most links of this pattern on one barren path."),
  verdict: nullable(oneOf("PatternVerdict", ["stopped", "view", "real"])),
  samples: int.default(0).doc("For a pattern of variants, how many have been read."),
  lastBase: string.default("").doc("A hash of the base of the last one that was marked."),
});
export type PatternDebt = Infer<typeof PatternDebt>;

export const HostDebts = record("HostDebts", "A host's patterns that are in debt or judged, the latest first.", {
  patterns: array(PatternDebt),
  sent: string.default("").doc("A hash of the verdicts that the frontier has."),
});
export type HostDebts = Infer<typeof HostDebts>;

export const Approach = record("Approach", "A way to a page, which decides how far its links may lead.", {
  seed: SeedContext,
  depth: int,
  hopsOutside: int,
});
export type Approach = Infer<typeof Approach>;

export const Expansion = record("Expansion", "Where a page is in the log, in case its links must be routed again.", {
  depth: int.doc("The smallest that is known."),
  offset: nullable(long).doc("Of the page in pages.judged. Null until it has come."),
  approaches: array(Approach).doc("Those that reach further than the one by which it was fetched."),
});
export type Expansion = Infer<typeof Expansion>;

export const Rejudging = record("Rejudging", "The part of pages.judged whose links are yet to be routed again.", {
  from: nullable(long).doc("Null is the first page that the log has."),
  to: nullable(long).doc("Null is its end."),
});
export type Rejudging = Infer<typeof Rejudging>;

export const CheckedHost = record(
  "CheckedHost",
  "What the checks for cloaking have shown of a host, or of one of its pages.",
  {
    picked: int.doc("How many of the host's first pages were picked. For a page, 1 if it is among them."),
    checked: int.doc("The pages that have a verdict."),
    accused: int,
    owed: array(long).doc("The offsets in pages.judged of the pages whose links await the end of its first check."),
  },
);
export type CheckedHost = Infer<typeof CheckedHost>;
