// A page stays on its host's partition while its claim goes to another and the verdict comes back.
// Invariant: pages.parsed keeps every page that has a row here, so memory holds only a copy.
import { LRUCache } from "lru-cache";
import { PositionLostError } from "../../runtime/log/log.js";
import type { Input, Task } from "../../runtime/service.js";
import { sortable, type Table } from "../../runtime/table.js";
import type { ParsedPage } from "../../schemas/pages.js";
import type { WaitingPage } from "../../schemas/tables/dedup.js";
import { topics } from "../../schemas/topics.js";

/** Past this, pages stay in the topic. */
const waitingPagesMax = 20_000;
/** For all the partitions together. */
const heldBytesMax = 128 * 1024 * 1024;
const bytesPerLink = 300;
const bytesPerPage = 4000;

const weightOf = ({ page }: ParsedPage) =>
  bytesPerPage + 2 * ((page.text?.length ?? 0) + (page.markdown?.length ?? 0)) + bytesPerLink * page.links.length;

export class WaitingPages {
  readonly #task: Task;
  readonly #rows: Table<WaitingPage>;
  /** Not quite in rising order: a page in chunks comes with its last, and has the offset of its first. */
  readonly #offsets = new Set<number>();
  readonly #held: LRUCache<number, ParsedPage>;

  private constructor(task: Task, rows: Table<WaitingPage>) {
    this.#task = task;
    this.#rows = rows;
    this.#held = new LRUCache({ maxSize: Math.ceil(heldBytesMax / task.partitions), sizeCalculation: weightOf });
  }

  static async open(task: Task, rows: Table<WaitingPage>): Promise<WaitingPages> {
    const waiting = new WaitingPages(task, rows);
    for await (const page of rows.pages()) for (const { value } of page) waiting.#offsets.add(value.offset);
    waiting.keepInLog();
    return waiting;
  }

  get hasRoom(): boolean {
    return this.#offsets.size < waitingPagesMax;
  }

  add({ offset, value }: Input<ParsedPage>): void {
    this.#rows.put(sortable(offset), { offset });
    this.#offsets.add(offset);
    this.#held.set(offset, value);
  }

  /** The pages at these offsets of pages.parsed, which then wait no longer. It lacks those that retention has taken. */
  async take(offsets: readonly number[]): Promise<Map<number, ParsedPage>> {
    const pages = new Map<number, ParsedPage>();
    const missing = new Set<number>();
    for (const offset of offsets) {
      const page = this.#held.get(offset);
      if (page) pages.set(offset, page);
      else missing.add(offset);
      this.#rows.delete(sortable(offset));
      this.#offsets.delete(offset);
      this.#held.delete(offset);
    }
    while (missing.size > 0) await this.#reread(missing, pages);
    return pages;
  }

  /** Call it in every step, before the commit moves the task's position. */
  keepInLog(): void {
    const first = { topic: topics.pagesParsed.name, offset: Math.min(...this.#offsets) };
    this.#task.keepInputs("waiting pages", this.#offsets.size > 0 ? [first] : []);
  }

  /** Moves pages from `missing` to `found`, in one pass from the first of them. */
  async #reread(missing: Set<number>, found: Map<number, ParsedPage>): Promise<void> {
    const range = { from: Math.min(...missing), to: Math.max(...missing) + 1 };
    try {
      for await (const records of this.#task.reread(topics.pagesParsed, range)) {
        for (const { offset, value } of records) if (missing.delete(offset)) found.set(offset, value);
      }
    } catch (error) {
      if (!(error instanceof PositionLostError)) throw error;
    }
    missing.delete(range.from);
  }
}
