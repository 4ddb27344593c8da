import { systemClock } from "../../clock.js";
import { takingTurns } from "../../in-turn.js";
import { checkRecordSizes, FencedError, LogUnavailableError, type NewRecord, type Place, type Writer } from "../log.js";
import type { Cluster } from "./cluster.js";
import { check, codes, isFinal, refusal } from "./failures.js";
import { groupBy, nameOf } from "./places.js";
import { type Batch, produceRequest, readProduceAnswer, sequenceAfter, splitIntoBatches } from "./produce-request.js";
import type { Producer } from "./requests.js";
import { afterLostConnections, type StrandedTransactions } from "./stranded.js";
import { addPartitions, endTransaction } from "./transaction.js";

/** An open transaction holds up every reader of its partitions, so a dead writer's must end soon. */
const transactionTimeoutMs = 10_000;
/** A new cluster makes its transaction log on first use, which takes a while. */
const fencePatienceMs = 20_000;
const requestBytesMax = 8 * 1024 * 1024;

/** What is still to be sent to one partition, and the offset of the last record that was. */
interface Outbox {
  batches: Batch[];
  lastOffset: number;
}

/** What the writers of one log share. */
export interface Writing {
  cluster: Cluster;
  prefix: string;
  stranded: StrandedTransactions;
}

/** The coordinator answers only once the earlier writer's transaction has its markers in every partition. */
export async function fenceWriter(writing: Writing, owner: string): Promise<KafkaWriter> {
  const { cluster, prefix, stranded } = writing;
  const transactionalId = prefix + owner;
  const raced = () => new Error(`another process is fencing ${transactionalId}`);
  const { producerId, producerEpoch } = await cluster.retry(fencePatienceMs, async () => {
    const found = await stranded.find(transactionalId);
    if (found) {
      await stranded.repair(found).catch((error) => {
        throw error instanceof FencedError ? raced() : error;
      });
      // The next try sees whether the markers have arrived.
      throw refusal(codes.concurrentTransactions, `the writer ${transactionalId}`);
    }
    const args = { transactionalId, transactionTimeout: transactionTimeoutMs };
    const answer = await cluster.askCoordinator({ kind: "transaction", id: transactionalId }, "InitProducerId", args);
    if (answer.errorCode !== 0 && refusal(answer.errorCode, owner) instanceof FencedError) throw raced();
    check(answer, `the writer ${transactionalId}`);
    return answer;
  });
  return new KafkaWriter(writing, { transactionalId, producerId, producerEpoch });
}

class KafkaWriter implements Writer {
  readonly #cluster: Cluster;
  readonly #prefix: string;
  readonly #producer: Producer;
  readonly #stranded: StrandedTransactions;
  readonly #subject: string;
  readonly #sequences = new Map<string, number>();
  readonly #closing = new AbortController();
  #spent: Error | undefined;
  #committing = false;
  /** Commits and checks take turns. */
  readonly #inTurn = takingTurns();
  #repairing: Promise<unknown> | undefined;
  /** Wherever it has written. A broker may have been gone for several commits before a connection shows it. */
  readonly #places = new Map<string, Place>();
  /** The pool's count of losses at its first commit, or when its markers were last checked. */
  #checkedLosses: number | undefined;

  constructor({ cluster, prefix, stranded }: Writing, producer: Producer) {
    this.#cluster = cluster;
    this.#prefix = prefix;
    this.#stranded = stranded;
    this.#producer = producer;
    this.#subject = `the writer ${producer.transactionalId}`;
    afterLostConnections(cluster, this.closed, () => this.#inTurn(() => this.#checkMarkers()));
  }

  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  async commit(records: readonly NewRecord[]): Promise<number> {
    if (this.#spent) throw this.#spent;
    if (this.#committing) throw new Error("A writer makes one commit at a time.");
    checkRecordSizes(records);
    const deadline = systemClock.now() + transactionTimeoutMs;
    this.#committing = true;
    try {
      return await this.#inTurn(() =>
        this.#transact(records, (attempt) => this.#cluster.retry(deadline - systemClock.now(), attempt)),
      );
    } catch (error) {
      // The coordinator ends a transaction that is overdue by fencing its writer, though nobody took its place.
      const isOverdue = error instanceof FencedError && systemClock.now() >= deadline;
      this.#spent = isOverdue ? new LogUnavailableError(`A commit of ${this.#subject} timed out.`) : (error as Error);
      this.#closing.abort();
      throw this.#spent;
    } finally {
      this.#committing = false;
    }
  }

  async close(): Promise<void> {
    this.#spent ??= new LogUnavailableError("The writer is closed.");
    this.#closing.abort();
    // A repair that is left half done would time out, and abort the records that it was to commit.
    await this.#repairing?.catch(() => {});
  }

  /** Sees to it that its transactions have their markers, if a broker may have gone down since the last check. */
  async #checkMarkers(): Promise<void> {
    const { transactionalId, producerEpoch: epoch } = this.#producer;
    const { pool } = this.#cluster;
    while (this.#places.size > 0 && this.#checkedLosses !== pool.losses && !this.closed.aborted) {
      const { losses } = pool;
      const found = await this.#stranded.find(transactionalId, { epoch, places: [...this.#places.values()] });
      if (!found) this.#checkedLosses = losses;
      else if (!this.closed.aborted) {
        this.#spent ??= new LogUnavailableError(`Kafka left a transaction of ${this.#subject} open.`);
        this.#repairing = this.#stranded.repair(found);
        await this.#repairing;
      }
    }
    if (this.#spent) this.#closing.abort();
  }

  async #transact(records: readonly NewRecord[], retry: (attempt: () => Promise<void>) => Promise<void>) {
    const last = records.at(-1);
    if (!last) return -1;
    const outboxes = this.#outboxesOf(records);
    const places = headsOf(outboxes).map(({ topic, partition }) => ({ topic, partition }));
    await retry(async () => {
      await this.#checkMarkers();
      if (this.#spent) throw this.#spent;
      if (this.#places.size === 0) this.#checkedLosses = this.#cluster.pool.losses;
      await addPartitions(this.#cluster, this.#producer, places);
    });
    for (const place of places) this.#places.set(nameOf(place), place);
    await retry(() => this.#sendAll(outboxes));
    await retry(() => endTransaction(this.#cluster, this.#producer, true));
    return outboxes.get(this.#prefix + nameOf(last))?.lastOffset ?? -1;
  }

  #outboxesOf(records: readonly NewRecord[]): Map<string, Outbox> {
    const outboxes = new Map<string, Outbox>();
    for (const [name, group] of groupBy(records, nameOf)) {
      const batches = splitIntoBatches(group, this.#sequences.get(name) ?? 0);
      for (const batch of batches) {
        batch.topic = this.#prefix + batch.topic;
        this.#sequences.set(name, sequenceAfter(batch));
      }
      outboxes.set(this.#prefix + name, { batches, lastOffset: -1 });
    }
    return outboxes;
  }

  /** A partition has one batch on its way at a time, which keeps the order. The broker knows a repeat by its sequence. */
  async #sendAll(outboxes: Map<string, Outbox>): Promise<void> {
    for (let heads = headsOf(outboxes); heads.length > 0; heads = headsOf(outboxes)) {
      const byLeader = [...groupBy(heads, (batch) => this.#cluster.leaderOf(batch))];
      const results = await Promise.allSettled(byLeader.map(([leader, some]) => this.#send(leader, some, outboxes)));
      const failures = results.flatMap((result) => (result.status === "rejected" ? [result.reason] : []));
      if (failures.length > 0) throw failures.find(isFinal) ?? failures[0];
    }
  }

  async #send(leader: string, batches: readonly Batch[], outboxes: Map<string, Outbox>): Promise<void> {
    const request = produceRequest(withinRequestLimit(batches), this.#producer, transactionTimeoutMs);
    const results = readProduceAnswer(await this.#cluster.pool.use(leader, (each) => each.callRaw(request)));
    for (const result of results) {
      const outbox = result.errorCode === 0 ? outboxes.get(nameOf(result)) : undefined;
      const sent = outbox?.batches.shift();
      if (outbox && sent) outbox.lastOffset = result.baseOffset + sent.records.length - 1;
    }
    for (const result of results) check(result, `${this.#subject} on ${nameOf(result)}`);
  }
}

/** The next batch of each partition. */
function headsOf(outboxes: Map<string, Outbox>): Batch[] {
  return [...outboxes.values()].flatMap(({ batches }) => batches.slice(0, 1));
}

function withinRequestLimit(batches: readonly Batch[]): Batch[] {
  let bytes = 0;
  return batches.filter(({ bytesMax }) => {
    bytes += bytesMax;
    return bytes <= requestBytesMax;
  });
}
