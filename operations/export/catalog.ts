// Every visit of a crawl, on disk, sorted by page and then by time. All exports are scans of it, and joins with it.

import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { counters } from "../../domain/counters.js";
import { isPage } from "../../domain/purposes.js";
import { AvroCodec } from "../../runtime/avro/codec.js";
import { fileProblemOf } from "../../runtime/errors.js";
import type { KeyValueStore } from "../../runtime/storage/key-value.js";
import { openRocksStore } from "../../runtime/storage/rocks-store.js";
import type { ParsedPage } from "../../schemas/pages.js";
import type { Change } from "../../schemas/standing.js";
import { topics } from "../../schemas/topics.js";
import { keyOf } from "../../web/url.js";
import type { Context } from "../context.js";
import { historyOf } from "../history.js";
import type { CrawlStatus } from "../status/status.js";
import { counted } from "../wording/words.js";
import { CrossCopies } from "./cross-copies.js";
import { ScratchTable } from "./scratch-table.js";
import { openSealedFiles } from "./sealed-files.js";
import type { Source } from "./sources.js";
import { netChange, type Version, Visit, versionAfter, visitOf, visitOfLine } from "./versions.js";

const problemsMax = 20;

export interface Place extends Required<Context> {
  /** An empty folder for the work. */
  folder: string;
}

export interface Reading {
  /** `unlisted` are robots.txt, sitemaps and other spellings of pages, each under its exact URL. */
  of?: "pages" | "unlisted";
  allVersions?: boolean;
  /** Only pages with a visit for which this holds, and with the net change of those visits. */
  isRecent?: (visit: Visit["page"]) => boolean;
}

const retiredAt = ({ status: { steering } }: Source) => (steering.retirement && steering.pausedAt) || Number.MAX_VALUE;
const byRetirement = (one: Source, other: Source) => retiredAt(one) - retiredAt(other);

export async function withCatalog<T>(
  sources: [Source, ...Source[]],
  folder: string,
  work: (catalog: Catalog) => Promise<T>,
): Promise<T> {
  const [{ place, logId, status }] = sources;
  const store = await openRocksStore(join(folder, "catalog"), { writeBufferBytes: 16 * 1024 * 1024 });
  try {
    const catalog = new Catalog({ ...place, folder }, logId, status, sources.toSorted(byRetirement), store);
    await catalog.fill();
    return await work(catalog);
  } finally {
    await store.close();
  }
}

export class Catalog {
  lastPass = 1;
  /** Some visits may be from pages/, whose lines have no `references`. */
  isPartial = false;
  /** The first few things that could not be exported. The rest goes on. */
  readonly problems: string[] = [];
  problemCount = 0;
  readonly #visits: Record<"pages" | "unlisted", ScratchTable<Visit>>;
  #tableCount = 0;

  constructor(
    readonly place: Place,
    readonly logId: string,
    /** From just before the log was read. */
    readonly status: CrawlStatus,
    /** The crawl, and the other regions if they are joined. An heir follows the region that it inherited from. */
    readonly sources: readonly Source[],
    private readonly store: KeyValueStore,
  ) {
    const codec = new AvroCodec(Visit);
    this.#visits = { pages: this.table(codec), unlisted: this.table(codec) };
  }

  /** A new, empty table. */
  table<V>(codec?: AvroCodec<V>): ScratchTable<V> {
    return new ScratchTable(this.store, `${this.#tableCount++}/`, this.place.signal, codec);
  }

  report(problem: string): void {
    if (++this.problemCount <= problemsMax) this.problems.push(problem);
  }

  /** The log has all but what retention dropped, which the sealed files have. A visit in both is kept once. */
  async fill(): Promise<void> {
    const { sources } = this;
    this.isPartial = sources.some(({ isPartial }) => isPartial);
    const copies = sources.length > 1 ? new CrossCopies((codec) => this.table(codec)) : undefined;
    let count = 0;
    for (const source of sources) {
      if (source.isPartial) await this.#addFiles(source);
      for await (const parsed of historyOf(source.place, topics.pagesJudged)) {
        await this.#addJudged(parsed);
        await copies?.add(parsed);
        if (++count % 1000 === 0) this.place.onEvent({ kind: "progressed", step: "reading", count });
      }
    }
    await copies?.mark(this.#visits.pages);
    if (!sources.some(({ isPartial }) => isPartial)) return;
    let missing = sources.reduce((sum, { status }) => sum + (status.counts[counters.pagesWritten] ?? 0), 0);
    for await (const _ of this.#visits.pages.entries()) missing--;
    if (missing > 0) {
      this.report(`The log no longer has ${counted(missing, "page")}, nor has pages/ in --out or in the bucket.`);
    }
  }

  /** The latest version of each page, in the order of their keys. */
  async *versions({ of = "pages", allVersions = false, isRecent }: Reading = {}): AsyncGenerator<Version> {
    let group:
      | { key: string; version?: Version; change: Change | null; parts: Set<string>; isWanted: boolean }
      | undefined;
    const finished = (): Version[] => {
      if (allVersions || !group?.version || !group.isWanted) return [];
      const { version, change } = group;
      const changes = change === "changed" ? [...group.parts] : null;
      return [isRecent ? { ...version, page: { ...version.page, change, changes } } : version];
    };
    for await (const [name, visit] of this.#visits[of].entries(32)) {
      const key = name.slice(0, name.indexOf(" "));
      if (group?.key !== key) {
        yield* finished();
        group = { key, change: null, parts: new Set(), isWanted: false };
      }
      const version = versionAfter(group.version, visit);
      group.version = version;
      if (isRecent && !isRecent(visit.page)) continue;
      group.isWanted = true;
      group.change = netChange(group.change, visit.page.change);
      for (const part of visit.page.changes ?? []) group.parts.add(part);
      // An outage is no version, but it is a line of its own.
      if (allVersions) yield visit.page.change === null ? versionAfter(undefined, visit) : version;
    }
    yield* finished();
  }

  async #addJudged(parsed: ParsedPage): Promise<void> {
    const visit = visitOf(parsed);
    const { url, fetchedAt, location } = visit.page;
    if (parsed.isListed) await this.#addListed(visit);
    // A replay needs the redirect from one spelling to another, which the page's later visit would hide.
    const isRespelling = location !== null && location !== url && keyOf(location) === keyOf(url);
    if (parsed.isListed ? isRespelling : location === null || !isPage(parsed.target)) {
      await this.#visits.unlisted.put(`${url} ${fetchedAt}`, visit);
    }
  }

  #addListed(visit: Visit): Promise<void> {
    const { url, fetchedAt, pass } = visit.page;
    this.lastPass = Math.max(this.lastPass, pass);
    return this.#visits.pages.put(`${keyOf(url)} ${fetchedAt} ${url}`, visit);
  }

  async #addFiles({ place, logId }: Source): Promise<void> {
    const { files, close } = await openSealedFiles(place, logId, "pages");
    try {
      for (const file of files) {
        this.place.onEvent({ kind: "fileOpened", name: file.name });
        try {
          for await (const line of createInterface(Readable.from(file.read())))
            await this.#addListed(visitOfLine(line));
        } catch (error) {
          if (!(error instanceof SyntaxError)) throw error;
          this.report(`${file.name} cannot be read to its end: ${fileProblemOf(error)}`);
        }
      }
    } finally {
      await close();
    }
  }
}
