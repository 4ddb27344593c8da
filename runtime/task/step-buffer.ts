import { recordsFor } from "../chunks.js";
import type { NewRecord } from "../log/log.js";
import { partitionOf } from "../log/partitioner.js";
import type { Output, TableSpecs, Topics } from "../service.js";
import type { Changes } from "../storage/deferred-rows.js";
import { BufferedTable } from "../table.js";
import type { Topic } from "../topic.js";
import type { LocalState } from "./local-state.js";

const stepBytesMax = 4 * 1024 * 1024;
/** Rows are encoded only at the commit, so until then their size is a guess. */
const rowBytesGuess = 200;

/** All that one step writes: its output records and its changes to tables. */
export class StepBuffer {
  readonly outputs: Record<string, Output<unknown>> = {};
  readonly tables: Record<string, BufferedTable<unknown>> = {};
  readonly #partitions: number;
  #records: NewRecord[] = [];
  #bytes = 0;
  #isOpen = false;

  constructor(edges: { outputs: Topics; tables: TableSpecs }, state: LocalState) {
    this.#partitions = state.log.partitions;
    for (const [name, topic] of Object.entries(edges.outputs)) this.outputs[name] = this.outputTo(topic);
    for (const [name, spec] of Object.entries(edges.tables)) {
      this.tables[name] = new BufferedTable(state.rows, `${state.prefix}${name}/`, spec, () =>
        this.#grow(rowBytesGuess),
      );
    }
  }

  get isEmpty(): boolean {
    return this.#bytes === 0;
  }

  /** A full step takes no more input. */
  get isFull(): boolean {
    return this.#bytes >= stepBytesMax;
  }

  outputTo<T>(topic: Topic<T>): Output<T> {
    const emitTo = (partition: number, key: string | null, value: T) => {
      for (const record of recordsFor(topic, partition, key, value)) {
        this.#grow(1 + (record.value?.length ?? 0));
        this.#records.push(record);
      }
    };
    return { emitTo, emit: (key, value) => emitTo(partitionOf(key, this.#partitions), key, value) };
  }

  open(): void {
    this.#isOpen = true;
  }

  assertOpen(): void {
    if (!this.#isOpen) throw new Error("A task may write only within a step: use post().");
  }

  /** Ends the step, and gives what it wrote. */
  close(): { records: NewRecord[]; changes: Changes[] } {
    this.#isOpen = false;
    return { records: this.#records, changes: Object.values(this.tables).flatMap((table) => table.changes() ?? []) };
  }

  /** Called once the step is in the log and in the task's state. */
  clear(): void {
    this.#records = [];
    this.#bytes = 0;
    for (const table of Object.values(this.tables)) table.forgetChanges();
  }

  #grow(bytes: number): void {
    this.assertOpen();
    this.#bytes += bytes;
  }
}
