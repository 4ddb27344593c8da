import { UsageError } from "../../runtime/errors.js";
import type { Settings } from "../../settings/settings.js";
import { domainOf } from "../../web/scope.js";

/** Refuses settings that do not fit together. */
export function checkRegions({ regions: { name, peers, rules } }: Settings): void {
  if (name === null) throw new UsageError("The bridge joins regions, so it needs regions.name.");
  if (Object.hasOwn(peers, name)) throw new UsageError(`regions.peers names ${name}, which is this region itself.`);
  const ruled = new Map<string, string>();
  for (const [region, patterns] of Object.entries(rules)) {
    if (region !== name && !Object.hasOwn(peers, region)) {
      throw new UsageError(`regions.rules names ${region}, which is neither regions.name nor among regions.peers.`);
    }
    for (const pattern of patterns) {
      const other = ruled.get(pattern) ?? region;
      if (other !== region) throw new UsageError(`regions.rules gives ${pattern} to both ${other} and ${region}.`);
      ruled.set(pattern, region);
      if (/^\.|^[\w-]+$/.test(pattern)) {
        throw new UsageError(
          `regions.rules: ${pattern} is no domain. Write *.${pattern.replace(/^\./, "")} for a suffix.`,
        );
      }
      const host = pattern.replace(/^\*\./, "");
      if (pattern.includes("/") || domainOf(host) === host) continue;
      throw new UsageError(`regions.rules: a domain has one owner, so write ${domainOf(host)} in place of ${pattern}.`);
    }
  }
}
