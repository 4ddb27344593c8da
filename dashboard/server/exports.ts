// An export is made whole in a private folder before it is offered, so that a failure is a message and never a cut file.
import { randomUUID } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { mkdtemp, readdir, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import type { PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import { LRUCache } from "lru-cache";
import type { Context, CrawlEvent } from "../../operations/context.js";
import type { Criteria } from "../../operations/export/filter.js";
import { type Format, formats } from "../../operations/export/format.js";
import { counted, sizeInWords } from "../../operations/wording/words.js";
import { messageOf } from "../../runtime/errors.js";
import type { ExportFormat, ExportJob } from "../page/view.js";
import { choiceIn, type Fields, hostIn, type Routes } from "./fields.js";
import { Refusal } from "./guard.js";
import type { Download } from "./server.js";

type Name = keyof typeof formats;

const files: Record<string, [fileName: string, holds: string]> = {
  jsonl: ["pages.jsonl", "Every page with all its fields, a line each"],
  csv: ["pages.csv", "The pages, for a spreadsheet"],
  parquet: ["pages.parquet", "The pages in typed columns, for DuckDB, pandas or Spark"],
  wacz: ["crawl.wacz", "A web archive that ReplayWeb.page opens"],
  markdown: ["markdown.zip", "A Markdown file for each page"],
  files: ["files.zip", "A mirror of the site, to browse offline"],
  chunks: ["chunks.jsonl", "The text cut by heading, for retrieval"],
  graph: ["graph.csv", "Every link, from page to page"],
  broken: ["broken.csv", "Each broken link, with the page that has it"],
  missing: ["missing.csv", "Each URL that the crawl lacks, why, and how to get it"],
  cloaking: ["cloaking.csv", "The verdict on each page that was checked for cloaking"],
  seeds: ["seeds.csv", "What became of each seed"],
};

function offerOf(name: Name): ExportFormat {
  const [fileName, holds] = files[name] ?? [`${name}.${formats[name].shape === "folder" ? "zip" : "csv"}`, ""];
  return { name, fileName, holds };
}

async function zipFolder(folder: string, path: string, signal: AbortSignal): Promise<void> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const zip = new (await import("yazl")).ZipFile();
  const output = zip.outputStream as PassThrough;
  zip.on("error", (error) => output.destroy(error));
  for (const entry of entries.filter((one) => one.isFile())) {
    const file = join(entry.parentPath, entry.name);
    zip.addFile(file, relative(folder, file));
  }
  zip.end();
  await pipeline(output, createWriteStream(path), { signal });
}

interface Job {
  shown: ExportJob;
  folder: Promise<string>;
  ended?: Promise<void>;
  ticket?: string;
}

const keptJobs = { max: 3, ttl: 3_600_000, ttlAutopurge: true };

export class Exports {
  readonly #removals = new Set<Promise<void>>();
  readonly #jobs = new LRUCache<string, Job>({ ...keptJobs, dispose: (job) => this.#remove(job) });
  readonly routes: Routes<"formats" | "export-start" | "export-state" | "export-ticket"> = {
    formats: async () => (Object.keys(formats) as Name[]).map(offerOf),
    "export-start": async (fields) => this.#start(fields),
    "export-state": async (fields) => this.#jobIn(fields).shown,
    "export-ticket": async (fields) => {
      const ticket = randomUUID();
      this.#jobIn(fields).ticket = ticket;
      return { ticket };
    },
  };

  constructor(private readonly context: Required<Context>) {}

  async download(ticket: string): Promise<Download> {
    const job = this.#jobs.find((one) => one.ticket === ticket && one.shown.state === "ready");
    if (!job)
      throw new Refusal(404, "This address has been used, or is too old. Download the file from the dashboard.");
    job.ticket = undefined;
    const { fileName } = job.shown;
    const path = join(await job.folder, fileName);
    return { fileName, bytes: (await stat(path)).size, stream: createReadStream(path) };
  }

  /** The context's signal stops an export that is under way. */
  async close(): Promise<void> {
    this.#jobs.clear();
    await Promise.all(this.#removals);
  }

  #jobIn({ id }: Fields): Job {
    // It is kept for as long as a page asks after it.
    const job = this.#jobs.get(String(id), { updateAgeOnGet: true });
    if (!job) throw new Refusal(404, "That export is no longer kept. Make it again.");
    return job;
  }

  #start(fields: Fields): ExportJob {
    const name = choiceIn(fields, "format", Object.keys(formats) as Name[]);
    if (!name) throw new Refusal(400, "The format is missing.");
    const criteria = {
      hosts: fields.host ? [hostIn(fields, { allowsPort: true })] : [],
      duplicates: fields.copies !== "none",
      skipsCloaking: fields.cloaking === "none",
    };
    if (this.#jobs.find(({ shown }) => shown.state === "working")) {
      throw new Refusal(429, "Another export is being made. Ask again when it is ready.");
    }
    const shown: ExportJob = { id: randomUUID(), fileName: offerOf(name).fileName, state: "working", messages: [] };
    const job: Job = { shown, folder: mkdtemp(join(tmpdir(), "dragline-download-")) };
    job.ended = this.#make(job, formats[name], criteria).then(
      (messages) => void Object.assign(shown, { state: "ready", messages }),
      (error) => void Object.assign(shown, { state: "failed", messages: [messageOf(error)] }),
    );
    this.#jobs.set(shown.id, job);
    return shown;
  }

  /** Returns what to tell of the file. */
  async #make({ shown, folder }: Job, format: Format, criteria: Criteria): Promise<string[]> {
    const path = join(await folder, shown.fileName);
    const tree = join(await folder, "tree");
    const isFolder = format.shape === "folder";
    const onEvent = (event: CrawlEvent) => {
      if (event.kind === "progressed") shown.messages = [`${counted(event.count, "record")} so far`];
    };
    const { writeExport } = await import("../../operations/export/export.js");
    const target = isFolder ? ({ kind: "folder", path: tree } as const) : ({ kind: "file", path } as const);
    const request = { format, criteria, target, layout: "csv", conditions: [] } as const;
    const { lack, problems } = await writeExport({ ...this.context, onEvent }, request);
    if (isFolder) await zipFolder(tree, path, this.context.signal);
    await rm(tree, { recursive: true, force: true });
    return [sizeInWords((await stat(path)).size), ...(lack ? [`This is not all: ${lack}.`] : []), ...problems];
  }

  #remove({ ended, folder }: Job): void {
    const removal = Promise.resolve(ended)
      .then(async () => rm(await folder, { recursive: true, force: true }))
      .catch((error) => this.context.logger.warn({ err: error }, "an export's folder was not removed"))
      .finally(() => this.#removals.delete(removal));
    this.#removals.add(removal);
  }
}
