import { deadLetters } from "../runtime/records.js";
import { topic } from "../runtime/topic.js";
import { CheckInput, CloakingVerdict } from "./cloaking.js";
import { Comparison, comparisonOrPage } from "./comparisons.js";
import { Control, QuotaMessage } from "./control.js";
import { BudgetMessage, DomainLink, RoundMessage } from "./domains.js";
import { Capture, Order, Outcome, Receipt, ResolvedOrder } from "./fetches.js";
import { Page, ParsedPage } from "./pages.js";
import { Bequest, ItemBatch, Parcel } from "./regions.js";
import { RenderOrder, ResourceReply, ResourceWant } from "./renderer.js";
import { PatternVerdicts } from "./standing.js";
import { RejectionBatch, RobotsRules, Seed, UrlBatch } from "./urls.js";

const handOver = { keep: "until-read", keyedBy: "hostname" } as const;
const history = { keep: "history", keyedBy: "hostname" } as const;

/** Binds each topic to its key and schema. All have the same number of partitions. */
export const topics = {
  urlsIn: topic("urls.in", Seed, {
    keep: "history",
    keyedBy: "anything",
    holds: "Seeds: Avro, a JSON object, or plain lines of URLs.",
    isPublic: true,
  }),
  urlsRouted: topic("urls.routed", UrlBatch, { ...handOver, holds: "Normalised URLs, batched by their host." }),
  urlsAllowed: topic("urls.allowed", UrlBatch, { ...handOver, holds: "The URLs that passed the filter's rules." }),
  urlsNew: topic("urls.new", UrlBatch, { ...history, holds: "First sightings, and better paths to known URLs." }),
  urlsNearer: topic("urls.nearer", UrlBatch, {
    ...handOver,
    holds:
      "Other ways to known pages, by which their links reach further: shorter, or from another seed. Also the end of each check for cloaking.",
  }),
  urlsPatterns: topic("urls.patterns", PatternVerdicts, {
    ...history,
    holds: "A host's URL patterns that yield nothing, or are views.",
  }),
  urlsRejected: topic("urls.rejected", RejectionBatch, { ...history, holds: "Refused URLs, each with its rule." }),
  fetchOrders: topic("fetch.orders", Order, { ...handOver, holds: "One attempt at one URL." }),
  fetchResolved: topic("fetch.resolved", ResolvedOrder, { ...handOver, holds: "An order with its addresses." }),
  fetchOutcomes: topic("fetch.outcomes", Outcome, { ...history, holds: "One small record for each order." }),
  pagesFetched: topic("pages.fetched", Capture, {
    ...history,
    holds: "Every final result, with the body as received. A page that is rendered comes again, with its DOM.",
  }),
  robotsRules: topic("robots.rules", RobotsRules, { ...history, holds: "An origin's rules, and when they expire." }),
  pagesParsed: topic("pages.parsed", ParsedPage, { ...handOver, holds: "Text, metadata and links, with no body." }),
  pagesFingerprinted: {
    ...topic("pages.fingerprinted", Comparison, {
      keep: "until-read",
      keyedBy: "fingerprint",
      holds:
        "Fingerprints on their way to meet their copies from any host, and the verdicts. Rarely, a whole ParsedPage.",
    }),
    codec: comparisonOrPage,
  },
  pagesJudged: topic("pages.judged", ParsedPage, { ...history, holds: "Every page, with the verdict on copies." }),
  pagesStored: topic("pages.stored", Receipt, { ...history, holds: "Where each capture and each page is stored." }),
  pagesOut: topic("pages.out", Page, {
    keep: "history",
    keyedBy: "URL",
    holds: "The output, on Kafka only. Read it with isolation.level=read_committed.",
    isPublic: true,
  }),
  renderOrders: topic("render.orders", RenderOrder, {
    ...handOver,
    holds: "Only with rendering: pages that have scripts, what was fetched for them, and what each render added.",
  }),
  resourcesWanted: topic("resources.wanted", ResourceWant, {
    ...handOver,
    holds: "Only with rendering: scripts' requests, for the cache of each URL's host.",
  }),
  resourcesReady: topic("resources.ready", ResourceReply, {
    keep: "until-read",
    keyedBy: "nothing",
    holds: "Only with rendering: the replies, for the partition that asked.",
  }),
  cloakingChecks: topic("cloaking.checks", CheckInput, {
    ...handOver,
    holds: "Only with cloaking.enabled: the pages to check, and what each view of them holds.",
  }),
  pagesCloaking: topic("pages.cloaking", CloakingVerdict, {
    keep: "forever",
    keyedBy: "hostname",
    holds: "Only with cloaking.enabled: the verdict of each check.",
  }),
  regionsFound: topic("regions.found", ItemBatch, {
    keep: "until-read",
    keyedBy: "registrable domain",
    holds: "Only with regions: allowed URLs, and whatever else may be for another region.",
  }),
  regionsIn: topic("regions.in", Parcel, {
    keep: "until-read",
    keyedBy: "nothing",
    holds: "Only with regions: URLs and owners, which the peers' bridges write.",
  }),
  regionsBequests: topic("regions.bequests", Bequest, {
    keep: "until-read",
    keyedBy: "nothing",
    holds: "Only with regions: a retired peer's queues and pauses, which `dragline retire` writes.",
  }),
  domainsLinks: topic("domains.links", DomainLink, {
    keep: "until-read",
    keyedBy: "registrable domain",
    holds: "In an open crawl, which domains link to which.",
  }),
  domainsBudgets: topic("domains.budgets", BudgetMessage, {
    keep: "history",
    keyedBy: "registrable domain",
    holds: "Requests for a domain's pages, and the answers, which go to the partition that asked.",
  }),
  domainsRounds: topic("domains.rounds", RoundMessage, {
    keep: "until-read",
    keyedBy: "nothing",
    holds: "Progress through a round of budgets, and the start of the next.",
  }),
  domainsQuota: topic("domains.quota", QuotaMessage, {
    keep: "until-read",
    keyedBy: "nothing",
    holds: "Loans of the page limit among frontier tasks.",
  }),
  crawlControl: topic("crawl.control", Control, {
    keep: "forever",
    keyedBy: "nothing",
    holds: "Settings and commands, written to every partition.",
  }),
  deadLetters,
};
