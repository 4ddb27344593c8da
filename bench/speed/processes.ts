// Starts programs and measures them from /proc, with all their threads and descendants.
import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const ticksPerSecond = 100;
const running = new Set<ChildProcess>();
process.on("exit", () => {
  for (const child of running) signal(child, "SIGKILL");
});

function signal(child: ChildProcess, name: NodeJS.Signals): void {
  try {
    if (child.pid && running.has(child)) process.kill(-child.pid, name);
  } catch {
    // It has just ended.
  }
}

function proc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

function family(pid: number): number[] {
  const children = proc(pid, `task/${pid}/children`).split(" ").filter(Boolean).map(Number);
  return [pid, ...children.flatMap(family)];
}

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
/** User and system time, and then the same of the children that it has waited for. */
const ticksOf = (pid: number) => (proc(pid, "stat").split(") ")[1]?.split(" ").slice(11, 15) ?? []).map(Number);
export const cpuSecondsOf = (pid: number) => sum(family(pid).flatMap(ticksOf)) / ticksPerSecond;
/** Grows by a child's whole CPU time when that child ends, so it misses nothing that sampling would. */
export const endedCpuSeconds = () => sum(ticksOf(process.pid).slice(2)) / ticksPerSecond;

/** Starts to count the share of the cores' time that a virtual machine's host gives to others. */
export function countStolenPercent(): () => number {
  const ticks = () => readFileSync("/proc/stat", "utf8").split(/\s+/, 9).slice(1).map(Number);
  const before = ticks();
  return () => {
    const spent = ticks().map((count, at) => count - before[at]);
    return (100 * spent[7]) / sum(spent);
  };
}

function megabytesOf(pid: number): number {
  const statuses = family(pid).map((member) => proc(member, "status"));
  const field = (pattern: RegExp) => statuses.map((status) => Number(pattern.exec(status)?.[1] ?? 0));
  return (Math.max(sum(field(/VmRSS:\s*(\d+)/)), ...field(/VmHWM:\s*(\d+)/)) * 1024) / 1e6;
}

/** Starts a command in a process group of its own, with its output in `logFile`. */
export function start([program, ...args]: string[], logFile: string) {
  const log = openSync(logFile, "a");
  const startedAt = Date.now();
  const stolenPercent = countStolenPercent();
  // With this variable, Node reads all of its certificates before it runs anything.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  const child = spawn(program, args, { detached: true, env, stdio: ["ignore", log, log] });
  closeSync(log);
  running.add(child);
  const pid = child.pid ?? -1;
  let megabytes = 0;
  const sampler = setInterval(() => {
    megabytes = Math.max(megabytes, megabytesOf(pid));
  }, 50);
  const ended = new Promise<{ status: number | string; endedAt: number }>((resolve) => {
    const end = (status: number | string) => {
      clearInterval(sampler);
      running.delete(child);
      resolve({ status, endedAt: Date.now() });
    };
    child.on("error", (error) => end(error.message)).on("exit", (code, name) => end(code ?? String(name)));
  });
  async function stop(): Promise<void> {
    signal(child, "SIGTERM");
    const timer = setTimeout(() => signal(child, "SIGKILL"), 30_000);
    await ended;
    clearTimeout(timer);
  }
  return {
    pid,
    startedAt,
    stop,
    isRunning: () => running.has(child),
    stolenPercent,
    peakMegabytes: () => megabytes,
    lastWords: () => readFileSync(logFile, "utf8").slice(-600).trim(),
    async finish(timeoutSeconds: number) {
      const timer = setTimeout(stop, timeoutSeconds * 1000);
      const outcome = await ended;
      clearTimeout(timer);
      if (outcome.endedAt - startedAt >= timeoutSeconds * 1000) throw new Error(`not done in ${timeoutSeconds} s`);
      return outcome;
    },
    /** Resolves to the time of its end. */
    async succeed(timeoutSeconds: number): Promise<number> {
      const { status, endedAt } = await this.finish(timeoutSeconds);
      if (status !== 0) throw new Error(`ended with ${status}: ${this.lastWords()}`);
      return endedAt;
    },
  };
}

export async function until(what: string, seconds: number, holds: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + seconds * 1000;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error(`waited ${seconds} s for ${what}`);
    await sleep(100);
  }
}
