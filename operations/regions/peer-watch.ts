// A region with nothing to do may yet be sent URLs, so the crawl has ended only when all are at rest at the same time.

import { sealFiles } from "../../domain/control.js";
import { messageOf } from "../../runtime/errors.js";
import { type LogClient, LogUnavailableError } from "../../runtime/log/log.js";
import { isAbsence, isRunning, type Whereabouts } from "../reach.js";
import { type CrawlStatus, statusReader } from "../status/status.js";
import { peerStateInWords } from "../wording/regions.js";
import { overviewOf } from "./overview.js";
import { reachPeer, withPeers } from "./peers.js";

/** Why a peer keeps the crawl from ending. */
export interface PeerObstacle {
  kind: "region";
  region: string;
  reason: string;
}

/** The first peer that keeps this region from becoming idle, if any does. */
export function peerObstacleOf(status: CrawlStatus): PeerObstacle | undefined {
  const peer = overviewOf(status)?.peers.find(({ state }) => state === "unreachable" || state === "unagreed");
  return peer && { kind: "region", region: peer.name, reason: peerStateInWords(peer) };
}

/** Keeps a connection to each peer that is asked about. */
export class PeerWatch {
  readonly #opened = new Map<string, { log: LogClient; readStatus: () => Promise<CrawlStatus> }>();
  #lastLook = "";
  /** The peer that was not at rest at the last look, if one was not. */
  obstacle: PeerObstacle | undefined;

  private constructor(private readonly where: Whereabouts) {}

  /** `log` is this region's own. */
  static async during<Result>(where: Whereabouts, log: LogClient, work: (peers: PeerWatch) => Promise<Result>) {
    const peers = new PeerWatch(await withPeers(where, log));
    return work(peers).finally(() => Promise.all(Array.from(peers.#opened.values(), (peer) => peer.log.close())));
  }

  async logOf(name: string): Promise<LogClient> {
    return (await this.#open(name)).log;
  }

  async statusOf(name: string): Promise<CrawlStatus> {
    return (await this.#open(name)).readStatus();
  }

  /**
   * Takes the status of this region, which is idle. The peers are at rest once two calls in a row have found them all
   * idle, and nothing changed anywhere. Their files are sealed by then.
   */
  async areAtRest(own: CrawlStatus): Promise<boolean> {
    this.obstacle = undefined;
    const heard = overviewOf(own)?.peers ?? [];
    const isRetired = (name: string) => heard.some((peer) => peer.name === name && peer.state === "retired");
    const all = new Set([...Object.keys(this.where.settings.regions.peers), ...heard.map(({ name }) => name)]);
    const names = [...all].filter((name) => !isRetired(name));
    if (names.length === 0) return true;
    const [before, statuses] = [this.#lastLook, new Map<string, CrawlStatus>()];
    this.#lastLook = "";
    for (const region of names) {
      const status = await this.statusOf(region).catch((error) => {
        if (!isAbsence(error) && !(error instanceof LogUnavailableError)) throw error;
        return messageOf(error);
      });
      if (typeof status === "string" || !status.isIdle || status.committedAt === null) {
        const reason = typeof status === "string" ? `unreachable: ${status}` : await this.#whyBusy(region, status);
        this.obstacle = { kind: "region", region, reason };
        return false;
      }
      statuses.set(region, status);
    }
    this.#lastLook = JSON.stringify(
      [own, ...statuses.values()].map(({ committedAt, counts }) => [committedAt, counts]),
    );
    if (this.#lastLook !== before) return false;
    const unsealed = [...statuses].filter(([, { isSealed }]) => !isSealed);
    for (const [name] of unsealed) await sealFiles(await this.logOf(name));
    return unsealed.length === 0;
  }

  async #whyBusy(name: string, { steering }: CrawlStatus): Promise<string> {
    if (!(await isRunning(await this.logOf(name)))) return "has work left, and is not running";
    return steering.pausedAt === null || steering.retirement ? "has work left" : "has work left, and is paused";
  }

  async #open(name: string) {
    let opened = this.#opened.get(name);
    if (!opened) {
      const log = await reachPeer(this.where, name);
      opened = { log, readStatus: statusReader(log) };
      this.#opened.set(name, opened);
    }
    return opened;
  }
}
