import type { Capture } from "../../schemas/fetches.js";
import { isGzip } from "../../web/content-coding.js";
import type { Resource } from "../environment.js";
import { headerValues } from "./headers.js";
import { usableCores } from "./pool/cores.js";
import { ThreadPool } from "./pool/thread-pool.js";
import type { ParseOptions, ParseResult } from "./result.js";

export interface Parsers {
  /** Null if `isWanted` said no while the capture waited for its turn. */
  parse(capture: Capture, options: ParseOptions, isWanted?: () => boolean): Promise<ParseResult | null>;
  close(): Promise<void>;
}

let core: Promise<typeof import("./parse-capture.js")> | undefined;

/** Stands in for `parserPool` in a simulation: `new Map([[parserPool, inThreadParsers]])`. It has no time limit. */
export const inThreadParsers = {
  async parse(capture, options) {
    core ??= import("./parse-capture.js");
    return (await core).parseCapture(capture, options);
  },
  async close() {},
} satisfies Parsers;

const threadsMax = 16;
const early = { bodyBytesMax: 256 * 1024, countMax: 8 };

/** The process's worker threads. The first few small pages need not wait for one, and a tiny crawl starts none. */
export const parserPool: Resource<Parsers> = {
  open({ parsesOnly }) {
    // The other services keep one core busy, and each further thread has to compile the same code for itself.
    const cores = parsesOnly ? usableCores() : Math.max(usableCores() - 1, 1);
    const pool = new ThreadPool({
      // It is pool/worker.ts, as the build joins it with its modules.
      script: new URL("../../bundle/parser-thread.js", import.meta.url),
      threadsMax: Math.min(cores, threadsMax),
      documentMsMax: 60_000,
      heapMiBMax: 1024,
    });
    let earlyCount = 0;
    return {
      async parse(capture, options, isWanted) {
        if (earlyCount >= early.countMax || pool.hasReadyThread || options.additions || !isPlain(capture))
          return pool.parse(capture, options, isWanted);
        earlyCount++;
        const bodyBytesMax = Math.min(options.bodyBytesMax, early.bodyBytesMax);
        const result = await inThreadParsers.parse(capture, { ...options, bodyBytesMax, leavesFiles: true });
        return result.parsed.page.truncated === "length" ? pool.parse(capture, options, isWanted) : result;
      },
      close: () => pool.close(),
    };
  },
  close: (parsers) => parsers.close(),
};

/** Small, and read by code whose time is linear in the size. */
function isPlain({ target, exchange }: Capture): boolean {
  if (!exchange || exchange.body.length === 0) return true;
  // A sitemap is unpacked to a limit of its own.
  if (
    target.purpose === "sitemap" ||
    isGzip(exchange.body) !== headerValues(exchange, "content-encoding").includes("gzip")
  )
    return false;
  const types = headerValues(exchange, "content-type");
  const isText = types.length === 1 && /^text\/(html|plain)\b/i.test(types.join());
  return isText && exchange.body.length <= early.bodyBytesMax;
}
