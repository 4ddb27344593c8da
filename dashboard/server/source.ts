import { logFolderOf } from "../../operations/crawl-folder.js";
import { isOnKafka, reachCrawl, type Whereabouts } from "../../operations/reach.js";
import { type Look, lookReader } from "../../operations/status/look.js";
import { hostLister } from "../../operations/why/host-list.js";
import { connectTo } from "../../runtime/log/embedded/socket-address.js";
import type { LogClient } from "../../runtime/log/log.js";
import { rocksStoreRevision } from "../../runtime/storage/rocks-store.js";
import { Verdicts } from "./verdicts.js";

/** A way to read a crawl, for as long as it shows the present. */
export interface Reading {
  log: LogClient;
  isStale(hasWorkers: boolean): Promise<boolean>;
  close(): Promise<void>;
}

/** How the dashboard reads its crawl. It writes as the commands do. */
export type Source = () => Promise<Reading>;

/** The log of a crawl in this process, which stays that crawl's to close. */
export function localSource(log: LogClient): Source {
  return async () => ({ log, isStale: async () => false, close: async () => {} });
}

/**
 * A crawl elsewhere, running or not. An embedded log at rest is read with no lock, so a crawl can start at any time.
 * Such a reader sees nothing that is added later, so it is stale once the files have changed or a crawl answers.
 */
export function remoteSource(where: Whereabouts): Source {
  const folder = logFolderOf(where.out);
  const revision = () => rocksStoreRevision(folder).catch(() => null);
  return async () => {
    const isEmbedded = !isOnKafka(where.settings);
    const opened = isEmbedded ? await revision() : null;
    const log = await reachCrawl(where, "read");
    const isStale = async (hasWorkers: boolean) => {
      if (!isEmbedded || hasWorkers) return false;
      const socket = await connectTo(folder);
      socket?.destroy();
      return socket !== null || opened !== (await revision());
    };
    return { log, isStale, close: () => log.close() };
  };
}

/** One reading of the log, with the readers that remember their place in it. */
export class Connection {
  readonly log: LogClient;
  readonly look: () => Promise<Look>;
  readonly listHosts: ReturnType<typeof hostLister>;
  readonly verdicts: Verdicts;
  readonly #uses = new Set<Promise<unknown>>();

  constructor(readonly reading: Reading) {
    const { log } = reading;
    this.log = log;
    this.look = lookReader(log);
    this.listHosts = hostLister(log);
    this.verdicts = new Verdicts(log);
  }

  use<Result>(work: (connection: Connection) => Promise<Result>): Promise<Result> {
    const use = work(this).finally(() => this.#uses.delete(use));
    this.#uses.add(use);
    return use;
  }

  /** Questions that are under way get their answers first. */
  async retire(): Promise<void> {
    await Promise.allSettled(this.#uses);
    await this.reading.close().catch(() => {});
  }
}
