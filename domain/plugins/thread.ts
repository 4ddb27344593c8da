import { Worker } from "node:worker_threads";
import { messageOf, UsageError } from "../../runtime/errors.js";
import { memoryBytesMax } from "../../runtime/memory.js";
import { type Calls, type PluginInfo, progressOf, type Reply, tooSlow } from "./protocol.js";

const loadMsMax = 30_000;
/** The time limit is counted in looks, so a process that was frozen for a while blames no plug-in for it. */
const looksMax = 10;

/** A plug-in that outgrows its heap costs one call, where the container's limit would end the process at every start. */
export const pluginHeapMiB = (bytesMax: number) => Math.min(Math.floor(bytesMax / 2 ** 20 / 2), 1024);

/** The thread ended, or was ended, while it was busy with that item and that plug-in. */
export class ThreadFault extends Error {
  constructor(
    cause: string,
    readonly item: number,
    readonly plugin: number,
  ) {
    super(cause);
  }
}

type Result<Call extends keyof Calls> = Awaited<ReturnType<Calls[Call]>>;

/** Runs plug-ins where an endless loop, a stray error or an exit harms one call alone. The next gets a new thread. */
export class PluginThread {
  #worker: Worker | undefined;
  #progress: Int32Array = new Int32Array(2);
  #settle: ((outcome: Reply | ThreadFault) => void) | undefined;
  #turn: Promise<unknown> = Promise.resolve();
  #isStopped = false;

  constructor(
    private readonly paths: readonly string[],
    private readonly timeoutMs: number,
    private readonly onStrayFault: (cause: string) => void = () => {},
  ) {}

  get isRunning(): boolean {
    return this.#worker !== undefined;
  }

  /** Calls take turns. Each task waits for its own, which bounds the queue. */
  call<Call extends keyof Calls>(call: Call, argument: Parameters<Calls[Call]>[0]): Promise<Result<Call>> {
    const result = this.#turn.then(async (): Promise<unknown> => {
      if (!this.#worker) await this.start();
      return this.#send(call, argument, this.timeoutMs);
    });
    this.#turn = result.catch(() => {});
    return result as Promise<Result<Call>>;
  }

  async start(): Promise<PluginInfo[]> {
    if (this.#isStopped) throw new Error("The plug-ins have been stopped");
    this.#progress = new Int32Array(new SharedArrayBuffer(8));
    const worker = new Worker(new URL("./worker.js", import.meta.url), {
      workerData: this.#progress,
      resourceLimits: { maxOldGenerationSizeMb: pluginHeapMiB(memoryBytesMax()) },
      execArgv: [],
    });
    this.#worker = worker;
    worker.on("message", (reply: Reply) => worker === this.#worker && this.#settle?.(reply));
    worker.on("error", (error) => this.#end(worker, messageOf(error)));
    worker.on("exit", (code) => this.#end(worker, `it ended its thread with code ${code}`));
    return this.#send("load", this.paths, loadMsMax).catch(async (error) => {
      this.#worker = undefined;
      await worker.terminate();
      const culprit = error instanceof ThreadFault ? `Cannot load the plug-in ${this.paths[error.plugin]}: ` : "";
      throw new UsageError(culprit + messageOf(error));
    });
  }

  async stop(): Promise<void> {
    const worker = this.#worker;
    this.#isStopped = true;
    this.#worker = undefined;
    this.#settle?.({ error: "The plug-ins have been stopped" });
    await worker?.terminate();
  }

  #send<Call extends keyof Calls>(call: Call, argument: unknown, timeoutMs: number): Promise<Result<Call>> {
    const worker = this.#worker;
    if (!worker) return Promise.reject(new Error("The plug-ins have been stopped"));
    this.#progress.fill(0);
    worker.postMessage({ call, argument });
    let place = "";
    let looks = 0;
    const watchdog = setInterval(() => {
      const now = this.#progress.join();
      looks = now === place ? looks + 1 : 0;
      place = now;
      if (looks >= looksMax) this.#end(worker, tooSlow(timeoutMs));
    }, timeoutMs / looksMax);
    return new Promise((resolve, reject) => {
      this.#settle = (outcome) => {
        clearInterval(watchdog);
        this.#settle = undefined;
        if ("value" in outcome) resolve(outcome.value as Result<Call>);
        else reject(outcome instanceof ThreadFault ? outcome : new Error(outcome.error));
      };
    });
  }

  #end(worker: Worker, cause: string): void {
    if (worker !== this.#worker) return;
    this.#worker = undefined;
    void worker.terminate();
    const at = (index: number) => Atomics.load(this.#progress, index);
    if (this.#settle) this.#settle(new ThreadFault(cause, at(progressOf.item), at(progressOf.plugin)));
    else this.onStrayFault(cause);
  }
}
