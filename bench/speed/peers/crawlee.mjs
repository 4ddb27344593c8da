import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { CheerioCrawler, Configuration, log } from "@crawlee/cheerio";

const [seeds, out, delay] = process.argv.slice(2);
log.setLevel(log.LEVELS.OFF);
mkdirSync(`${out}/pages`, { recursive: true });
await new CheerioCrawler(
  {
    minConcurrency: 20,
    maxConcurrency: 200,
    sameDomainDelaySecs: Number(delay),
    respectRobotsTxtFile: true,
    navigationTimeoutSecs: 10,
    async requestHandler({ request, response, $, enqueueLinks }) {
      appendFileSync(
        `${out}/pages/all.jsonl`,
        `${JSON.stringify({ url: request.loadedUrl.split("#")[0], status: response.statusCode, title: $("title").text(), text: $("body").text() })}\n`,
      );
      await enqueueLinks();
    },
  },
  new Configuration({ persistStorage: false }),
).run(readFileSync(seeds, "utf8").trim().split("\n"));
