// The latest verdicts on cloaking, kept as the log brings them.
import { LRUCache } from "lru-cache";
import { isCloaking } from "../../domain/cloaking.js";
import { type Verdict, verdictOf } from "../../operations/cloaking.js";
import { boundsOf } from "../../operations/history.js";
import { verdictMeanings } from "../../operations/wording/cloaking.js";
import type { LogClient } from "../../runtime/log/log.js";
import { readTopic } from "../../runtime/read-topic.js";
import { topics } from "../../schemas/topics.js";
import { hostOf, keyOf } from "../../web/url.js";
import type { VerdictList } from "../page/view.js";
import { type Fields, numberIn, optionalIn } from "./fields.js";

const keptMax = { accused: 2000, cleared: 10_000 };
const rowsMax = 100;
const hostsMax = 10;

export const noVerdicts: VerdictList = { total: 0, items: [], causes: [], hosts: [], isComplete: true };

export class Verdicts {
  /** By the page's key. The pages that cloak are kept apart, so that the many that do not never push them out. */
  readonly #accused = this.#cacheOf(keptMax.accused);
  readonly #cleared = this.#cacheOf(keptMax.cleared);
  readonly #offsets: number[] = [];
  #isComplete = true;
  #reading: Promise<void> | undefined;

  constructor(private readonly log: LogClient) {}

  /** Those that cloak come first, and then the latest. */
  async list(fields: Fields): Promise<VerdictList> {
    const [part = "", url, cause] = ["q", "url", "cause"].map((name) => optionalIn(fields, name));
    const [from, rows] = [numberIn(fields, "from") ?? 0, Math.min(numberIn(fields, "rows") ?? rowsMax, rowsMax)];
    this.#reading ??= this.#catchUp().finally(() => {
      this.#reading = undefined;
    });
    await this.#reading;
    const key = url && URL.canParse(url) ? keyOf(url) : url;
    const matching = [this.#accused, this.#cleared].flatMap((kept) =>
      [...kept.entries()]
        .filter(([own, one]) => (key ?? own) === own && one.url.toLowerCase().includes(part.toLowerCase()))
        .map(([, one]) => one)
        .sort((a, b) => Date.parse(b.checkedAt) - Date.parse(a.checkedAt)),
    );
    const chosen = matching.filter(({ verdict }) => verdict === (cause ?? verdict));
    const countOf = (name: string) => matching.filter(({ verdict }) => verdict === name).length;
    return {
      total: chosen.length,
      items: chosen
        .slice(from, from + rows)
        .map((one) => ({ ...one, meaning: verdictMeanings[one.verdict], cloaks: isCloaking(one.verdict) })),
      causes: [...new Set(matching.map(({ verdict }) => verdict))].map((name) => ({ name, count: countOf(name) })),
      hosts: hostsOf(matching),
      isComplete: this.#isComplete,
    };
  }

  #cacheOf(max: number) {
    const dispose = (_verdict: Verdict, _key: string, reason: string) => {
      if (reason === "evict") this.#isComplete = false;
    };
    return new LRUCache<string, Verdict>({ max, dispose });
  }

  async #catchUp(): Promise<void> {
    for (const [partition, { start, end }] of (await boundsOf(this.log, topics.pagesCloaking)).entries()) {
      const range = { from: Math.max(this.#offsets[partition] ?? 0, start), to: end };
      if (range.from >= end) continue;
      for await (const records of readTopic(this.log, topics.pagesCloaking, partition, range)) {
        for (const { value } of records) {
          const cloaks = isCloaking(value.verdict);
          (cloaks ? this.#cleared : this.#accused).delete(keyOf(value.url));
          (cloaks ? this.#accused : this.#cleared).set(keyOf(value.url), verdictOf(value));
        }
      }
      this.#offsets[partition] = end;
    }
  }
}

function hostsOf(verdicts: readonly Verdict[]): VerdictList["hosts"] {
  const hosts = new Map<string, VerdictList["hosts"][number]>();
  for (const { url, verdict } of verdicts) {
    const host = hostOf(url);
    const { checked = 0, accused = 0 } = hosts.get(host) ?? {};
    hosts.set(host, { host, checked: checked + 1, accused: accused + Number(isCloaking(verdict)) });
  }
  const named = [...hosts.values()].filter(({ accused }) => accused > 0);
  return named.sort((a, b) => b.accused - a.accused).slice(0, hostsMax);
}
