import { OperatorError } from "../../errors.js";
import { LogUnavailableError } from "../log.js";
import type { Cluster } from "./cluster.js";
import { check, codes } from "./failures.js";
import { groupBy } from "./places.js";
import type { Plan, TopicPlan } from "./plan.js";

const patienceMs = 30_000;

/** The log's topics do not all exist, and this process may not make them. */
export class MissingTopicsError extends OperatorError {
  override name = "MissingTopicsError";

  constructor(topics: readonly string[]) {
    const named =
      topics.length > 4 ? `${topics.slice(0, 3).join(", ")} and ${topics.length - 3} more` : topics.join(", ");
    super(
      `Kafka lacks topics: ${named}. Check the brokers and the prefix, or start the services, which create them. ` +
        "With kafka.createTopics off, create what `dragline topics` prints.",
    );
  }
}

/** Another process may be making the same topics: whoever is first decides. */
async function create(cluster: Cluster, plans: readonly TopicPlan[], numPartitions: number): Promise<void> {
  const missing = () => plans.filter(({ name }) => cluster.partitionCount(name) === 0);
  if (missing().length === 0) return;
  const topics = missing().map(({ name, replicationFactor, config }) => {
    if (replicationFactor > cluster.brokers.length) {
      // The others may still be starting.
      throw new LogUnavailableError(
        `kafka.replication is ${replicationFactor}, but only ${cluster.brokers.length} of the brokers are up.`,
      );
    }
    const configEntries = Object.entries(config).map(([name, value]) => ({ name, value: `${value}` }));
    return { topic: name, numPartitions, replicationFactor, configEntries };
  });
  await cluster.retry(patienceMs, async () => {
    const args = { topics, timeout: patienceMs };
    const limits = { timeoutMs: patienceMs + 5000 };
    const { topicErrors } = await cluster.useController((each) => each.call("CreateTopics", args), limits);
    for (const answer of topicErrors) {
      if (answer.errorCode !== codes.topicExists) check(answer, `to create ${answer.topic} (${answer.errorMessage})`);
    }
  });
  await cluster.retry(patienceMs, async () => {
    for (const { name } of plans) cluster.leaderOf({ topic: name, partition: 0 });
  });
}

/** Zero if none of the topics exists. */
function commonPartitionCount(cluster: Cluster, plans: readonly TopicPlan[]): number {
  const names = plans.map(({ name }) => name).filter((name) => cluster.partitionCount(name) > 0);
  const counts = groupBy(names, (name) => cluster.partitionCount(name));
  if (counts.size <= 1) return [...counts.keys()][0] ?? 0;
  const listing = [...counts].map(([count, topics]) => `${count} in ${topics.join(", ")}`).join("; ");
  throw new OperatorError(`All topics must have the same number of partitions, but Kafka has ${listing}.`);
}

/** Resolves to the partition count that the `shared` topics have. The `single` one has one partition. */
export async function ensureTopics(
  cluster: Cluster,
  { shared, single }: Plan,
  { partitions, createTopics }: { partitions: number; createTopics: boolean },
): Promise<number> {
  const missing = [...shared, single].map(({ name }) => name).filter((name) => cluster.partitionCount(name) === 0);
  if (missing.length > 0 && !createTopics) throw new MissingTopicsError(missing);
  if (commonPartitionCount(cluster, shared) === 0) {
    // One topic goes first, so that racing processes with different defaults settle on one count.
    await create(cluster, shared.toSorted((a, b) => (a.name < b.name ? -1 : 1)).slice(0, 1), partitions);
  }
  await Promise.all([create(cluster, shared, commonPartitionCount(cluster, shared)), create(cluster, [single], 1)]);
  return commonPartitionCount(cluster, shared) || partitions;
}
