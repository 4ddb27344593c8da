/** CPU for a page in the parser, with and without analysis. Run `node dist/bench/analysis-speed.js`. */
import { languageOf } from "../services/parser/analysis/language.js";
import { parseHtml } from "../test/support/parse-html.js";
import { articles, manual } from "./text-sets.js";

async function cpuMs(work) {
  const start = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

const before = process.memoryUsage.rss();
const loadMs = await cpuMs(() => languageOf("The first text makes the detector load its table."));
console.log(
  `language detector: ${loadMs.toFixed(0)} ms and ${((process.memoryUsage.rss() - before) / 2 ** 20).toFixed(0)} MiB to load`,
);

const isAbout25Kb = ({ html }) => html.length > 15_000 && html.length < 37_000;
const sets = {
  "manuals near 25 KB": [...manual("python", 5), ...manual("postgresql", 5)].filter(isAbout25Kb),
  articles: articles(),
};
const modes = { "--no-analysis": { enabled: false }, default: {}, "--markdown": { markdown: true } };
for (const [title, set] of Object.entries(sets)) {
  const pages = set.map(({ url, html }) => ({ url, body: Buffer.from(html) }));
  const kilobytes = pages.reduce((sum, { body }) => sum + body.length, 0) / pages.length / 1000;
  for (const [mode, analysis] of Object.entries(modes)) {
    const parseAll = async () => {
      for (const { url, body } of pages) await parseHtml(body, { url, ...analysis });
    };
    const rounds = [];
    // V8 is still compiling after a few hundred pages.
    for (let round = 0; round < 30; round++) rounds.push((await cpuMs(parseAll)) / pages.length);
    console.log(`${title} (mean ${kilobytes.toFixed(0)} KB), ${mode}: ${Math.min(...rounds).toFixed(2)} ms a page`);
  }
}
