import type { Logger } from "pino";
import { UsageError } from "../../errors.js";
import {
  type Bounds,
  type Cursor,
  type Log,
  LogUnavailableError,
  type MemberNote,
  type Membership,
  type OwnershipListener,
  type Place,
  type Writer,
} from "../log.js";
import { everyPartition } from "../partitioner.js";
import { appender, repairAppends } from "./appender.js";
import { readBounds } from "./bounds.js";
import { Cluster } from "./cluster.js";
import { check } from "./failures.js";
import { Fetcher } from "./fetcher.js";
import { establishId } from "./identity.js";
import type { Security } from "./kafkajs.js";
import { KafkaMembership } from "./membership.js";
import { identityTopic, type PlanOptions, planTopics } from "./plan.js";
import { parseBroker } from "./pool.js";
import { afterLostConnections, StrandedTransactions } from "./stranded.js";
import { applyRetention, readTombstoneLifetimes } from "./topic-configs.js";
import { ensureTopics } from "./topics.js";
import { fenceWriter, type Writing } from "./writer.js";

export { MissingTopicsError } from "./topics.js";

export interface KafkaLogOptions extends PlanOptions {
  /** Each as HOST:PORT. */
  brokers: readonly string[];
  /** TLS and SASL, for every connection. */
  security?: Security;
  sessionTimeoutMs: number;
  createTopics: boolean;
  /** Whether topics that exist are given `retentionMs` too. */
  altersRetention?: boolean;
  logger: Logger;
  /** Calls off the opening. It has no effect on a log that is open. */
  signal?: AbortSignal;
}

export async function openKafkaLog(options: KafkaLogOptions): Promise<Log> {
  const { brokers, prefix, signal } = options;
  if (brokers.length === 0) throw new UsageError("No Kafka broker is named.");
  for (const broker of brokers) parseBroker(broker);
  if (!/^[\w.-]{0,200}$/.test(prefix)) {
    throw new UsageError(
      `The Kafka prefix ${JSON.stringify(prefix)} may have up to 200 letters, digits, ".", "_" and "-".`,
    );
  }
  signal?.throwIfAborted();
  const cluster = new Cluster(brokers, options.security ?? {}, options.logger);
  const callOff = () => cluster.close();
  signal?.addEventListener("abort", callOff);
  try {
    const log = new KafkaLog(cluster, options);
    await log.open();
    signal?.throwIfAborted();
    return log;
  } catch (error) {
    cluster.close();
    throw signal?.aborted ? signal.reason : error;
  } finally {
    signal?.removeEventListener("abort", callOff);
  }
}

class KafkaLog implements Log {
  id = "";
  partitions = 0;
  /** A transaction costs the broker and this process a few milliseconds of CPU, whatever it holds. */
  readonly commitsPerSecond = 100;
  readonly append: Log["append"];
  readonly #cluster: Cluster;
  readonly #options: KafkaLogOptions;
  readonly #fetcher: Fetcher;
  readonly #writing: Writing;
  readonly #memberships: Membership[] = [];
  #tombstoneLifetimesMs = new Map<string, number>();

  constructor(cluster: Cluster, options: KafkaLogOptions) {
    this.#cluster = cluster;
    this.#options = options;
    this.#fetcher = new Fetcher(cluster);
    const everyPlace = () =>
      options.topics.flatMap(({ name: topic }) =>
        everyPartition(this.partitions).map((partition) => this.#prefixed({ topic, partition })),
      );
    const flag = this.#prefixed({ topic: identityTopic, partition: 0 });
    this.#writing = { cluster, prefix: options.prefix, stranded: new StrandedTransactions(cluster, everyPlace, flag) };
    this.append = appender(this.#writing);
  }

  async open(): Promise<void> {
    const { prefix, topics, altersRetention } = this.#options;
    const names = topics.map(({ name }) => prefix + name);
    this.#cluster.watch([...names, prefix + identityTopic]);
    await this.#cluster.makeContact();
    const plan = planTopics(this.#options, this.#cluster.brokers.length);
    this.partitions = await ensureTopics(this.#cluster, plan, this.#options);
    if (altersRetention) await applyRetention(this.#cluster, plan.shared);
    const compacted = topics.filter(({ keep }) => keep === "latest").map(({ name }) => prefix + name);
    this.#tombstoneLifetimesMs = await readTombstoneLifetimes(this.#cluster, compacted);
    this.id = await establishId(this, this.#cluster, prefix, names);
  }

  follow(place: Place, from: number, onProgress: () => void): Cursor {
    return this.#fetcher.follow(this.#prefixed(place), from, onProgress);
  }

  bounds(places: readonly Place[]): Promise<Bounds[]> {
    const prefixed = places.map((place) => this.#prefixed(place));
    return readBounds(this.#cluster, prefixed);
  }

  async fence(owner: string): Promise<Writer> {
    const writer = await fenceWriter(this.#writing, owner);
    // The first group's first task runs in just one process, so that one looks after what commands leave behind.
    if (owner === `${this.#options.topics.flatMap(({ readers }) => readers)[0]}.0`) {
      afterLostConnections(this.#cluster, writer.closed, () => repairAppends(this.#writing))();
    }
    return writer;
  }

  async join(
    group: string,
    topics: readonly string[],
    listener: OwnershipListener,
    note?: MemberNote,
  ): Promise<Membership> {
    if (this.#cluster.closed.aborted) throw new LogUnavailableError("The log is closed.");
    const { prefix, sessionTimeoutMs } = this.#options;
    const options = { prefix, group, topics, partitions: this.partitions, sessionTimeoutMs, note };
    const membership = new KafkaMembership(this.#cluster, options, listener);
    this.#memberships.push(membership);
    return membership;
  }

  memberCounts(groups: readonly string[]): Promise<number[]> {
    return Promise.all(groups.map((name) => this.#cluster.retry(10_000, () => this.#countMembers(name))));
  }

  async #countMembers(name: string): Promise<number> {
    const group = { kind: "group", id: this.#options.prefix + name } as const;
    const { groups } = await this.#cluster.askCoordinator(group, "DescribeGroups", { groupIds: [group.id] });
    for (const answer of groups) {
      if (answer.errorCode !== 0) this.#cluster.forgetCoordinator(group);
      check(answer, `the group ${group.id}`);
    }
    return groups[0]?.members.length ?? 0;
  }

  async keepsTombstonesSince(place: Place, { offset, at }: { offset: number; at: number }): Promise<boolean> {
    const lifetimeMs = this.#tombstoneLifetimesMs.get(this.#prefixed(place).topic) ?? 0;
    // A tenth is left for clocks that differ, and for the time that catching up takes.
    if (Date.now() - at < 0.9 * lifetimeMs) return true;
    const [bounds] = await this.bounds([place]);
    // If nothing was written since, there was no tombstone to drop.
    return bounds !== undefined && bounds.end <= offset;
  }

  async close(): Promise<void> {
    await Promise.all(this.#memberships.splice(0).map((membership) => membership.leave()));
    this.#cluster.close();
  }

  #prefixed({ topic, partition }: Place): Place {
    return { topic: this.#options.prefix + topic, partition };
  }
}
