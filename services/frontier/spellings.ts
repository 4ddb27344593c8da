// A queued page keeps a few other spellings of its URL, since robots.txt may turn out to forbid only the first.
import type { HostState, UrlState } from "../../schemas/tables/frontier.js";
import type { Candidate } from "../../schemas/urls.js";
import type { Frontier } from "./frontier.js";

const sparesMax = 4;

export function queuedState({ key, depth }: Candidate, queueKey: string, spellings: string[]): UrlState {
  const isKeyAlone = spellings.length === 1 && spellings[0] === key;
  return { stage: "queued", depth, queueKey, spellings: isKeyAlone ? null : spellings };
}

/** The queued spelling, then the shortest others: what robots.txt forbids is nearly always something added. */
export function spellingsWith({ url, key }: Candidate, known: UrlState): [string, ...string[]] {
  if (known.spellings === null && url === key) return [key];
  const [first = key, ...spares] = known.spellings ?? [];
  const others = new Set([...spares, url].filter((spelling) => spelling !== first));
  return [first, ...[...others].sort((a, b) => a.length - b.length).slice(0, sparesMax)];
}

/** Queues the next spelling of a page whose queued one is forbidden, or else marks the page as rejected. */
export async function tryNextSpelling({ task, hosts }: Frontier, host: HostState, forbidden: Candidate, hash: string) {
  const spares = (await task.tables.urls.get(hash))?.spellings?.slice(1) ?? [];
  const [url] = spares;
  if (url === undefined) {
    task.tables.urls.put(hash, { stage: "rejected", depth: forbidden.depth, queueKey: null, spellings: null });
    return;
  }
  const target = { ...forbidden, url };
  task.tables.urls.put(hash, queuedState(target, hosts.enqueue(host, { target, attempt: 1, isLast: false }), spares));
  hosts.addUnfinished(host, 1);
}
