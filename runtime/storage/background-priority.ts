import { readdirSync, readFileSync } from "node:fs";
import { constants, setPriority } from "node:os";

/** All databases share those threads. */
let isLowered = false;

/**
 * Lets RocksDB compact in the time that the crawl leaves. If that is too little, RocksDB slows the writes, which makes
 * more. The binding has no option for it, but on Linux a thread has a priority of its own, and RocksDB names its threads.
 */
export function lowerCompactionPriority(): void {
  if (isLowered || process.platform !== "linux") return;
  try {
    for (const thread of readdirSync("/proc/self/task")) {
      const name = readFileSync(`/proc/self/task/${thread}/comm`, "latin1");
      if (!name.startsWith("rocksdb:low")) continue;
      setPriority(Number(thread), constants.priority.PRIORITY_BELOW_NORMAL);
      isLowered = true;
    }
  } catch {
    // A thread has ended meanwhile, or a sandbox forbids it. Only some speed is lost.
  }
}
