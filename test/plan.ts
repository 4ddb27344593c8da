// Which test files run, and in what order.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { projectRoot } from "./support/programs.js";

/** These start first, so that no long file is left to run alone at the end. The run's last lines name the longest. */
const longestFirst = [
  "crawls/traps.long",
  "crawls/software.long",
  "crawls/finite.long",
  "deploy/restarts.long",
  "crawls/budgets.long",
  "release/crawls.long",
  "deploy/power-cut.long",
  "e2e/script-sites.long",
  "regions/prefixes.long",
  "e2e/accidents.long",
  "e2e/elastic.long",
  "e2e/signed-in.long",
  "simulation/promises.long",
  "runtime/log/kafka/hosted.long",
  "e2e/rendering.long",
  "cli/power-cut.long",
  "deploy/upgrade.long",
  "crawls/generated.long",
  "runtime/log/kafka/own-broker.long",
  "e2e/manuals.test",
  "e2e/crashes.test",
  "crawls/traps.test",
  "cli/replay/replay.test",
  "cli/steer.test",
  "cli/crawl.test",
  "e2e/dashboard.test",
  "services/store/s3.test",
  "cli/export/export.test",
  "cli/retry.test",
  "simulation/promises.test",
  "crawls/recrawl.test",
  "e2e/untidy-web.test",
  "e2e/untidy-crawls.test",
  "e2e/formats.test",
  "cli/export/sources.test",
  "e2e/pywb.test",
  "plugins/plugins.test",
];

function rankOf(path: string): number {
  const rank = longestFirst.findIndex((name) => path.startsWith(join("test", `${name}.`)));
  return rank < 0 ? longestFirst.length : rank;
}

/** The built files whose paths hold one of the filters. Goes by the sources, because a build leaves deleted tests behind. */
export function testFiles(kind: "test" | "long", filters: string[]): string[] {
  const stems = filters.map((filter) => filter.replace(/^(\.\/)?(dist\/)?/, "").replace(/\.[jt]s$/, ""));
  return readdirSync(join(projectRoot, "test"), { recursive: true, encoding: "utf8" })
    .map((path) => join("test", path))
    .filter((path) => path.endsWith(`.${kind}.ts`) && (stems.length === 0 || stems.some((stem) => path.includes(stem))))
    .sort()
    .sort((a, b) => rankOf(a) - rankOf(b))
    .map((path) => join("dist", path.replace(/\.ts$/, ".js")));
}
