import { AvroCodec, UnknownSchemaError } from "../runtime/avro/codec.js";
import { messageOf } from "../runtime/errors.js";
import { type DeadLetter, deadLetters } from "../runtime/records.js";
import type { Handlers, Input, Task, Topics } from "../runtime/service.js";
import type { Table } from "../runtime/table.js";
import { type Topic, undecoded } from "../runtime/topic.js";
import type { Control } from "../schemas/control.js";

const unknownSchema = /has the schema ([0-9a-f]{16}), which this version of Dragline does not know/;
/** Kafka keeps no hand-over for longer. */
const handOverMsMax = 30 * 24 * 3_600_000;

/** The row that says a task has asked for this letter by itself. It asks once, since a failure starts the task again. */
export const askedKey = (letterOffset: number) => `asked/${letterOffset}`;

export interface OpenLetters {
  /** The offsets of letters not yet asked for, whose record an older version could not read and this one can. */
  readable: number[];
  /** By a letter's offset, its record, if that was too large to copy and would leave the log once read. */
  uncopied: Map<number, { topic: string; offset: number }>;
}

/** Looks through the service's dead letters that have not been sent again. */
export async function openLettersOf(task: Task, service: string, inputs: Topics, resent: Table<unknown>) {
  const open: OpenLetters = { readable: [], uncopied: new Map() };
  if (task.countOf(deadLetters.name) === 0) return open;
  const topics = new Map(Object.values(inputs).map((topic) => [topic.name, { ...topic, knows: schemaTest(topic) }]));
  for await (const records of task.reread(deadLetters, { from: 0, to: Number.POSITIVE_INFINITY })) {
    for (const { value: letter, offset } of records) {
      const topic = letter.service === service ? topics.get(letter.topic) : undefined;
      const [, fingerprint] = unknownSchema.exec(letter.error) ?? [];
      const isReadable = fingerprint !== undefined && topic?.knows(fingerprint);
      const isUncopied = !letter.value && topic?.keep === "until-read" && task.clock.now() - letter.at < handOverMsMax;
      if ((!isReadable && !isUncopied) || (await resent.get(String(offset)))) continue;
      if (isReadable && !(await resent.get(askedKey(offset)))) open.readable.push(offset);
      if (isUncopied) open.uncopied.set(offset, { topic: letter.topic, offset: letter.offset });
    }
  }
  return open;
}

/** Returns a function that tells whether this version reads the topic's records of that fingerprint. */
function schemaTest(topic: Topic<unknown>): (fingerprint: string) => boolean {
  // A public topic's codec may let any bytes pass, for its service to judge.
  const codec = topic.isPublic ? new AvroCodec(topic.schema) : topic.codec;
  return (fingerprint) => {
    try {
      codec.decode(Buffer.from(`c301${fingerprint}`, "hex"));
      return true;
    } catch (error) {
      return !(error instanceof UnknownSchemaError);
    }
  };
}

export function resendRequest(letter: { service: string; offset: number }, at: number): Control {
  return { kind: "resend", at, settings: null, names: [], causes: [], letter };
}

/** Whether an input is a dead letter that was sent again. It comes alone, with its old offset, so out of order. */
export function isResent(input: Input<unknown>): boolean {
  return "isResent" in input;
}

/**
 * Gives the record of the dead letter at that offset to the handler that failed on it. It is not written to its topic
 * again, since the topic's other readers have had it.
 */
export async function redeliver(task: Task, inputs: Topics, on: Handlers<Topics>["on"], letterOffset: number) {
  const letter = await valueAt(task, deadLetters, letterOffset);
  const [name, topic] = Object.entries(inputs).find(([, { name }]) => name === letter?.topic) ?? [];
  if (!letter || name === undefined || !topic) throw new Error(`No dead letter of this service is at ${letterOffset}.`);
  const bytes = await bytesOf(task, letter, topic);
  const input = { key: letter.key, offset: letter.offset, timestamp: letter.at, isResent: true };
  let value: unknown;
  try {
    value = topic.codec.decode(bytes);
  } catch (error) {
    return task.deadLetter(undecoded(topic), { ...input, value: bytes }, messageOf(error));
  }
  await on[name]?.([{ ...input, value }]);
}

async function bytesOf(task: Task, { value, offset }: DeadLetter, topic: Topic<unknown>): Promise<Buffer> {
  const gone = "The record was too large to copy, and its topic no longer has it.";
  const bytes =
    value ??
    (await valueAt(task, undecoded(topic), offset).catch((cause) => {
      // A lost position would stop the process.
      throw cause?.name === "PositionLostError" ? new Error(gone) : cause;
    }));
  if (!bytes) throw new Error(gone);
  return bytes;
}

async function valueAt<V>(task: Task, topic: Topic<V>, offset: number): Promise<V | undefined> {
  for await (const [input] of task.reread(topic, { from: offset, to: offset + 1 })) return input?.value;
  return undefined;
}
