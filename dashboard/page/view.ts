// What the page asks and the server answers. Both are checked against these types. A time that is a number is in
// milliseconds since the epoch.
import type {
  Backlink,
  Folder,
  Lack,
  LackList,
  Lacks,
  Listing,
  PageDiff,
  PageRow,
  PageVisit,
} from "../../operations/browse/answers.js";

export type { Backlink, Folder, Lack, LackList, Listing, PageDiff, PageRow, PageVisit };

export type State = "running" | "paused" | "idle" | "stopped";

/** The pages finished by then, and the URLs that were queued. */
export interface Sample {
  at: number;
  done: number;
  queued: number;
}

export interface ServiceRow {
  name: string;
  workers: number;
  lag: number;
  pending: number;
}

export interface Cause {
  name: string;
  meaning: string;
  count: number;
  /** What gets the URLs that it keeps out. */
  remedy: string | null;
}

export interface RecentPage {
  /** The same for as long as the page is listed. */
  id: string;
  at: number;
  url: string;
  status: number | null;
  error: string | null;
  title: string | null;
  text: string;
}

export interface HostRow {
  host: string;
  queued: number;
  done: number;
  errors: number;
  lastError: string | null;
  replyMs: number;
  pauseMs: number;
  pauseCause: string | null;
  waitsFor: { cause: string; text: string; until: string | null };
}

export interface HostList {
  /** How many hosts match the filter. */
  total: number;
  /** False if only the hosts that were dealt with last are known. */
  isComplete: boolean;
  rows: HostRow[];
}

type Total = "done" | "failed" | "duplicates" | "changed" | "skipped" | "queued" | "hostsQueued" | "bytes";

export interface CrawlView {
  /** Another crawl in the same place has another. */
  id: string;
  /** When the crawl last wrote anything. */
  committedAt: number;
  state: State;
  isPaused: boolean;
  hasWorkers: boolean;
  /** What the state means just now, and what has been steered. */
  remarks: string[];
  totals: Record<Total, number>;
  pagesPerSecond: number;
  samples: Sample[];
  /** Earlier samples were worked out from the log. */
  watchedSince: number;
  services: ServiceRow[];
  errors: Cause[];
  skips: Cause[];
  setAside: Cause[];
  /** The pages that were rendered, and those that a render may add to. */
  scripts: Cause[];
  /** Null if no page was picked to be checked for cloaking. */
  checks: { accused: number; verdicts: Cause[]; remarks: string[] } | null;
  /** How many failed pages may answer at another try. */
  retriable: number;
  pages: RecentPage[];
}

export interface VerdictRow {
  url: string;
  verdict: string;
  meaning: string;
  cloaks: boolean;
  crawlerOnly: string[];
  browserOnly: string[];
  checkedAt: string;
}

/** Each page's latest verdict on cloaking. */
export interface VerdictList extends Listing<VerdictRow> {
  causes: { name: string; count: number }[];
  hosts: { host: string; checked: number; accused: number }[];
  /** False if only the latest are known. */
  isComplete: boolean;
}

export interface Place {
  /** What the page calls the crawl. */
  name: string;
  /** What a command needs to find it, such as `--out crawl`. */
  flags: string;
}

/** `problem` says why the log cannot be read just now. `crawl` is then the last that was seen of it, if anything. */
export interface View extends Place {
  problem: string | null;
  crawl: CrawlView | null;
}

/** The last that a dashboard says, when it ends with its crawl. */
export interface Ending {
  view: View;
  hosts: HostList | null;
}

/** What a button can do about a URL, a host or a cause. */
export type Remedy =
  | { do: "seed" | "refetch"; url: string }
  | { do: "retry"; cause: string; host?: string }
  | { do: "block" | "unblock" | "ignoreRobots"; host: string };

export interface Story {
  subject: string;
  headline: string;
  /** A line that begins with spaces belongs to the one before. */
  sections: { label: string; lines: string[] }[];
  /** Whether the crawl has a line for it. */
  isPage: boolean;
  remedies: Remedy[];
}

export interface SeedReport {
  added: number;
  skipped: number;
  /** About the first lines that were skipped, and the seeds that will not be fetched. */
  messages: string[];
  /** What must still be done for the seeds to be fetched, if anything. */
  next: string | null;
}

/** Markdown as a tree. The page makes an element only of a tag that it knows, and takes no other attribute. */
export type Markup = string | { tag: string; href?: string; start?: number; children: Markup[] };

export interface PageDetails {
  /** The page's line in the output, less its text. */
  fields: Record<string, unknown>;
  /** Of the version that is shown. */
  page: Pick<PageRow, "url" | "title" | "status" | "error" | "location" | "duplicateOf" | "fetchedAt" | "pass">;
  facts: string[];
  visits: PageVisit[];
}

export interface ExportFormat {
  name: string;
  fileName: string;
  holds: string;
}

export interface ExportJob {
  id: string;
  fileName: string;
  state: "working" | "ready" | "failed";
  /** How far it is, what it holds, or why it failed. */
  messages: string[];
}

/** The parameters in the page's address. */
export type Params = Record<string, string | undefined>;

/** The answers that come from the index. Each question is the `Params` of a view. */
export interface Lists {
  pages: Listing<PageRow>;
  page: PageDetails | null;
  content: { markup: Markup[]; isCut: boolean } | null;
  backlinks: Listing<Backlink>;
  diff: PageDiff | null;
  folders: Listing<Folder>;
  lacks: Lacks;
}

export interface Indexed<Answer> {
  answer: Answer;
  /** While the index has not reached the question's `asOf`: how many records it has read so far. */
  indexing: number | null;
}

export interface Answers {
  view: View;
  ending: Ending | null;
  hosts: HostList;
  why: Story;
  cloaking: VerdictList;
  pause: null;
  resume: null;
  seeds: SeedReport;
  remedy: { outcome: string };
  formats: ExportFormat[];
  "export-start": ExportJob;
  "export-state": ExportJob;
  "export-ticket": { ticket: string };
}

export type Api = Answers & { [Name in keyof Lists]: Indexed<Lists[Name]> };
