import { createRequire } from "node:module";

// `import` would make a module of each of Node's own, which runs all their getters and loads what these need.
const require = createRequire(import.meta.url);
const { setFlagsFromString } = require("node:v8") as typeof import("node:v8");

const longCommands = new Set(["crawl", "run", "replay"]);
/** A crawl keeps very many functions warm. With V8's own limits on inlining, compiling them takes a sixth of its CPU. */
const flags = [
  "--max-inlined-bytecode-size=120",
  "--max-inlined-bytecode-size-cumulative=250",
  "--no-turbo-loop-peeling",
  // The heaps are small, and V8 would collect them whole every second, which also throws compiled code away.
  "--heap-growing-percent=150",
  // The other cores are busy, so helpers come late to a collection that takes two milliseconds.
  "--no-parallel-scavenge",
];
/** Node carries these as bytecode, which V8 refuses once a flag has changed. */
const builtIns =
  "child_process crypto dns/promises fs/promises http http2 net os perf_hooks timers/promises tls worker_threads zlib";

/** Call it before any other work: V8 can crash if a flag changes while it compiles. The library never calls it. */
export function tuneEngine(command = ""): void {
  if (!longCommands.has(command) || process.execArgv.some((given) => given.startsWith("--max-inlined"))) return;
  for (const name of builtIns.split(" ")) require(`node:${name}`);
  for (const flag of flags) setFlagsFromString(flag);
  // Most records then share a block, and cost no allocation of their own.
  Buffer.poolSize = 64 * 1024;
}
