import { counters, gauges, notes } from "../domain/counters.js";
import { leftCauses, setAsideCauses } from "../domain/left-causes.js";
import { meaningOf } from "../domain/remedies.js";
import { scriptNeeds } from "../domain/rendering.js";
import { isOnKafka, type Whereabouts } from "../operations/reach.js";
import type { CrawlStatus } from "../operations/status/status.js";
import { countsUnder, failuresOf, leftCountsOf, tallyOf } from "../operations/status/tally.js";
import { checksInWords } from "../operations/wording/cloaking.js";
import { counted, harmless, numeral, shellWord, sizeInWords } from "../operations/wording/words.js";
import { spamScoreMin } from "../schemas/labels.js";
import type { LeftCause } from "../schemas/urls.js";

const heading = (name: string, text: string) => `${name.padEnd(8)} ${text}`;
const indented = (text: string) => heading("", text);

function reasonLines(reasons: [string, number][]): string[] {
  const sorted = reasons.toSorted((a, b) => b[1] - a[1]);
  const width = numeral(sorted[0]?.[1] ?? 0).length;
  return sorted.map(([reason, count]) => indented(`  ${numeral(count).padStart(width)}  ${reason}`));
}

function failureReasons(status: CrawlStatus): [string, number][] {
  return failuresOf(status).map(({ code, isStatus, meaning, count }) => [
    isStatus ? `HTTP ${code} ${meaning}`.trim() : meaning ? `${meaning} (${code})` : code,
    count,
  ]);
}

function skipReasons({ counts }: CrawlStatus): [string, number][] {
  return countsUnder(counts, counters.rejectedBy).map(([rule, count]) => [
    meaningOf(rule) ? `${meaningOf(rule)} (${rule})` : rule,
    count,
  ]);
}

const labelMeanings = new Map([
  [
    `${counters.pagesOfKind}blocked`,
    "a challenge to bots in place of the page: ask the site for access (kind: blocked)",
  ],
  [counters.spam, `likely spam, kept with its reasons (spam.score of ${spamScoreMin} or more)`],
]);

/** Pages that have a line in the output, but probably not what the user came for. */
function labelLines({ counts }: CrawlStatus): string[] {
  const found = [...labelMeanings].flatMap(([name, meaning]): [string, number][] =>
    counts[name] ? [[meaning, counts[name]]] : [],
  );
  return found.length > 0 ? [heading("Labelled", "pages to look at"), ...reasonLines(found)] : [];
}

function scriptLines({ counts }: CrawlStatus): string[] {
  const rendered = countsUnder(counts, counters.pagesRendered).reduce((sum, [, count]) => sum + count, 0);
  const needs = countsUnder(counts, gauges.pagesNeeding) as [keyof typeof scriptNeeds, number][];
  const total = needs.reduce((sum, [, count]) => sum + count, 0);
  const width = numeral(total).length;
  return [
    ...(rendered > 0 ? [heading("Rendered", counted(rendered, "page"))] : []),
    ...(total > 0 ? [heading("Scripts", `${counted(total, "page")} may lack text or links`)] : []),
    ...needs.flatMap(([need, count]) => [
      indented(`  ${numeral(count).padStart(width)}  ${scriptNeeds[need].meaning}`),
      indented(`  ${" ".repeat(width)}  To get the rest: ${scriptNeeds[need].remedy}`),
    ]),
  ];
}

function cloakingLines(status: CrawlStatus): string[] {
  const checks = checksInWords(status);
  if (!checks) return [];
  const { accused, headline, verdicts, waiting } = checks;
  const details = [
    verdicts.map(([verdict, count]) => `${numeral(count)} ${verdict}`).join(", "),
    waiting,
    accused > 0 && "To list them: `dragline export --format cloaking`",
  ];
  return [heading("Cloaking", headline), ...details.flatMap((line) => (line ? indented(line) : []))];
}

/** What has no whole capture, each cause with its remedy. */
function leftLines(status: CrawlStatus): string[] {
  const causesIn = (causes: readonly LeftCause[]) =>
    (Object.entries(leftCountsOf(status, causes)) as [LeftCause, number][]).filter(([, count]) => count > 0);
  const setAside = causesIn(setAsideCauses);
  const total = setAside.reduce((sum, [, count]) => sum + count, 0);
  const width = numeral(total).length;
  const nofollow = status.counts[counters.pagesNofollow] ?? 0;
  const lines = [
    ...(total > 0 ? [heading("Set aside", counted(total, "URL"))] : []),
    ...setAside.flatMap(([cause, count]) => [
      indented(`  ${numeral(count).padStart(width)}  ${leftCauses[cause].meaning} (${cause})`),
      indented(`  ${" ".repeat(width)}  To fetch them: ${leftCauses[cause].remedy}`),
    ]),
    ...causesIn(["truncated"]).flatMap(([cause, count]) => [
      heading("Cut", `${counted(count, "page")}, at fetch.maxBody or fetch.timeout`),
      indented(`  To get them whole: ${leftCauses[cause].remedy}`),
    ]),
    ...(nofollow > 0
      ? [
          heading("Nofollow", `${counted(nofollow, "page")} asked that their links be left alone`),
          indented("  On a site that is yours or has agreed, run it again with --set robots.policy=ignore"),
        ]
      : []),
  ];
  return lines.length > 0 ? [...lines, indented("For each URL: `dragline export --format missing`")] : [];
}

function retryLines(status: CrawlStatus): string[] {
  const { error = 0 } = leftCountsOf(status, ["error"]);
  const recovered = status.counts[counters.pagesRecovered] ?? 0;
  return [
    ...(recovered > 0 ? [indented(`  ${counted(recovered, "page")} came whole at a later try`)] : []),
    ...(error > 0 ? [indented(`  ${numeral(error)} may answer at another try: ${leftCauses.error.remedy}`)] : []),
  ];
}

/** What was fetched, what failed and was skipped and why, and what is left, over the crawl's whole life. */
export function outcomeLines(status: CrawlStatus): string[] {
  const { fetched, bytes, duplicates, redirected, failed, skipped, queued, hostsQueued, deadLetters } = tallyOf(status);
  const sitemaps = status.counts[counters.sitemapsRead] ?? 0;
  const details = [
    `${sizeInWords(bytes)} downloaded`,
    ...(duplicates > 0 ? [counted(duplicates, "duplicate")] : []),
    ...(sitemaps > 0 ? [`${counted(sitemaps, "sitemap")} read`] : []),
    ...(redirected > 0 ? [`${counted(redirected, "redirect")} besides`] : []),
  ];
  const section = (count: number, ...lines: string[]) => (count > 0 ? lines : []);
  return [
    heading("Fetched", `${counted(fetched, "page")} (${details.join(", ")})`),
    ...section(
      failed,
      heading("Failed", counted(failed, "page")),
      ...reasonLines(failureReasons(status)),
      ...retryLines(status),
    ),
    ...labelLines(status),
    ...scriptLines(status),
    ...cloakingLines(status),
    ...section(skipped, heading("Skipped", counted(skipped, "link")), ...reasonLines(skipReasons(status))),
    ...leftLines(status),
    ...section(queued, heading("Queued", `${counted(queued, "URL")} on ${counted(hostsQueued, "host")}`)),
    ...section(deadLetters, heading("Unread", `${counted(deadLetters, "record")}, kept in dead.letters`)),
  ];
}

const noteTitles = new Map([
  [notes.invalidSeed, "Not a seed"],
  [notes.movedSeed, "A seed redirected elsewhere"],
  [notes.robotsUnreachable, "robots.txt was unreachable, so nothing was fetched from"],
  [notes.sitemapFault, "A sitemap was not read whole"],
  [notes.trapStopped, "Stopped as a trap"],
  [notes.cloaking, "Cloaks"],
  [notes.checkUndecided, "No verdict on cloaking"],
  [notes.sessionLost, "Signed out of"],
  [notes.pluginFailed, "A plug-in failed"],
  [notes.failedSeed, "A seed failed"],
]);
const examplesMax = 5;

/** The latest few examples of each kind of note. */
export function noteLines(all: CrawlStatus["notes"]): string[] {
  // A seed that failed at its robots.txt already gives the origin and the cause.
  const failedSeeds = all.filter(({ kind }) => kind === notes.failedSeed);
  const isTold = (text: string) => {
    const [origin, ...cause] = text.split(": ");
    return failedSeeds.some((seed) => seed.text.startsWith(`${origin}/`) && seed.text.endsWith(cause.join(": ")));
  };
  const shown = all.filter(({ kind, text }) => kind !== notes.robotsUnreachable || !isTold(text));
  return [...noteTitles].flatMap(([kind, title]) => {
    const texts = new Set(shown.filter((note) => note.kind === kind).map(({ text }) => text));
    return [...texts].slice(-examplesMax).map((text) => `${title}: ${harmless(text, 500)}`);
  });
}

type Where = Pick<Whereabouts, "out" | "settings">;

/** The flags that say where the crawl is. The usual folder needs none. */
export function crawlFlagsOf({ out, settings }: Where): string {
  const { brokers, prefix } = settings.kafka;
  if (!isOnKafka(settings)) return out === "./crawl" ? "" : `--out ${shellWord(out)}`;
  return `--brokers ${shellWord(brokers.join())}${prefix === null ? "" : ` --set kafka.prefix=${shellWord(prefix)}`}`;
}

/** Gives them to each command that the text quotes. */
export function withCrawlFlags(where: Where, text: string): string {
  const flags = crawlFlagsOf(where);
  return flags === "" ? text : text.replace(/`dragline [^`]*(?=`)/g, (command) => `${command} ${flags}`);
}
