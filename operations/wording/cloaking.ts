// What the checks for cloaking have found, in words.
import { isCloaking } from "../../domain/cloaking.js";
import { counters, gauges } from "../../domain/counters.js";
import type { HostVerdicts, Verdict } from "../cloaking.js";
import type { CrawlStatus } from "../status/status.js";
import { countsUnder } from "../status/tally.js";
import { counted, numeral } from "./words.js";

export const verdictMeanings: Record<Verdict["verdict"], string> = {
  same: "a browser gets the same page",
  dynamic:
    "a browser's page differs only as honest ones do: by chance, in notices and widgets, or by its scripts or edition",
  gated: "a browser must first sign in, pay, consent or pass a challenge",
  text: "a browser gets other text than the crawler",
  links: "a browser gets other links than the crawler",
  redirect: "a browser is sent to another place than the crawler",
};

export interface Checks {
  /** Of the checks that found cloaking. */
  accused: number;
  headline: string;
  /** How many checks gave each verdict, or none. */
  verdicts: [verdict: string, count: number][];
  waiting: string | null;
}

/** Null if no page was picked. */
export function checksInWords({ counts }: CrawlStatus): Checks | null {
  const verdicts = countsUnder(counts, counters.pagesChecked);
  const waiting = counts[gauges.checksWaiting] ?? 0;
  if (verdicts.length === 0 && waiting === 0) return null;
  const sumOf = (isCounted: (verdict: string) => boolean) =>
    verdicts.reduce((sum, [verdict, count]) => sum + (isCounted(verdict) ? count : 0), 0);
  const [accused, checked] = [sumOf(isCloaking), sumOf((verdict) => verdict in verdictMeanings)];
  const hosts = counts[gauges.hostsCloaking] ?? 0;
  const found = checked > 0 ? `${numeral(accused)} of ${counted(checked, "checked page")}` : "no page has a verdict";
  return {
    accused,
    headline: hosts > 0 ? `${found}, by ${counted(hosts, "host")}` : found,
    verdicts,
    waiting: waiting > 0 ? `${counted(waiting, "page")} still to be checked` : null,
  };
}

export function hostVerdictsInWords({ checked, accused, cloaks }: HostVerdicts): string {
  const tally = `${numeral(accused)} of ${counted(checked, "checked page")} of the host ${accused === 1 ? "cloaks" : "cloak"}`;
  return cloaks ? `${tally}, so its links pass on as little as spam's` : tally;
}

export function verdictLines({ verdict, crawlerOnly, browserOnly }: Verdict): string[] {
  // Backticks mark Dragline's own commands, which a page must not be able to suggest.
  const quoted = (side: string) => (example: string) => `  only the ${side}: ${example.replaceAll("`", "'")}`;
  return [
    `${verdict}: ${verdictMeanings[verdict]}`,
    ...browserOnly.map(quoted("browser")),
    ...crawlerOnly.map(quoted("crawler")),
  ];
}
