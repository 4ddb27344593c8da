import { randomBytes } from "node:crypto";
import type { Context } from "../../operations/context.js";
import type { Ending, Place } from "../page/view.js";
import { Browser } from "./browser.js";
import { Exports } from "./exports.js";
import type { Routes } from "./fields.js";
import { hostTable, storyTeller } from "./questions.js";
import { serve } from "./server.js";
import type { Source } from "./source.js";
import { steeringRoutes } from "./steering.js";
import { noVerdicts } from "./verdicts.js";
import { Watch } from "./watch.js";

export interface Dashboard {
  url: string;
  /** The setting's, or else a new one. */
  token: string;
  follow(source: Source): void;
  close(): Promise<void>;
}

/** A browser opens only six connections to a server, and each page that waits for the ending holds one. */
const waitingPagesMax = 4;

/**
 * Listens at once, so that a bad address stops a command before it has done anything. One that `endsWithCrawl` leaves
 * the last figures on its open pages, even on those that are out of sight and ask nothing else.
 */
export async function openDashboard(given: Context, place: Place, endsWithCrawl = false): Promise<Dashboard> {
  const closing = new AbortController();
  const context = { ...given, onEvent() {}, signal: closing.signal };
  const watch = new Watch(place);
  const [browser, exports, hosts] = [new Browser(context, watch), new Exports(context), hostTable(watch)];
  const waiting: ((ending: Ending | null) => void)[] = [];
  const routes: Routes = {
    view: () => watch.view(),
    ending: () =>
      new Promise((tell) => {
        if (waiting.push(tell) > (endsWithCrawl ? waitingPagesMax : 0)) waiting.shift()?.(null);
      }),
    hosts,
    why: storyTeller(watch),
    // On Kafka, a crawl that never checked has no such topic.
    cloaking: async (fields) =>
      (await watch.view()).crawl?.checks ? watch.read(({ verdicts }) => verdicts.list(fields)) : noVerdicts,
    ...steeringRoutes(context, watch),
    ...browser.routes,
    ...exports.routes,
  };
  const token = context.settings.ui.token ?? randomBytes(24).toString("base64url");
  const server = await serve({ ...context.settings.ui, token }, { routes, download: (one) => exports.download(one) });

  async function tellEnding(): Promise<void> {
    const ending = { view: await watch.lastView(), hosts: await hosts({}).catch(() => null) };
    for (const tell of waiting.splice(0)) tell(ending);
  }

  return {
    url: server.url,
    token,
    follow: (source) => void watch.follow(source),
    async close() {
      if (waiting.length > 0) await tellEnding();
      const closed = server.close();
      watch.stop();
      closing.abort();
      await Promise.all([closed, browser.close(), exports.close()]);
    },
  };
}
