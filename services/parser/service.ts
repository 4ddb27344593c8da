// For each capture, the parser
// 1. undoes the content coding, and finds the media type and charset,
// 2. reads the page in one pass for its links, title and text, or notes where it redirects,
// 3. writes exactly one ParsedPage, in the order of the captures, or leaves that to the renderer, and
// 4. for a robots.txt, also writes the rules for the origin that asked, or sends the next hop to the frontier.
// A view for a check on cloaking has no ParsedPage. What it holds goes to the comparer alone.

import { isForView, unreadView } from "../../domain/cloaking.js";
import { gauges } from "../../domain/counters.js";
import { crawlService } from "../../domain/crawl-service.js";
import { isAsset } from "../../domain/purposes.js";
import { item, throughBridge } from "../../domain/regions.js";
import { renders } from "../../domain/rendering.js";
import { isLoadFault, unloadableCode } from "../../runtime/errors.js";
import type { Input } from "../../runtime/service.js";
import { undecoded } from "../../runtime/topic.js";
import type { Capture } from "../../schemas/fetches.js";
import type { Item } from "../../schemas/regions.js";
import { topics } from "../../schemas/topics.js";
import { robotsTokenOf, type Settings, settingsForHost } from "../../settings/settings.js";
import { hostOf } from "../../web/url.js";
import { EarlierCaptures, tables } from "./earlier-captures.js";
import { parserPool } from "./parsers.js";
import { ReadAhead } from "./read-ahead.js";
import { rehearsal } from "./rehearsal.js";
import { renderOrderFor } from "./render-orders.js";
import type { ParseOptions, ParseResult } from "./result.js";

export const parser = crawlService({
  name: "parser",
  runsPlugins: true,
  worksOnThreads: true,
  inputs: { fetched: topics.pagesFetched },
  outputs: {
    parsed: undecoded(topics.pagesParsed),
    rules: topics.robotsRules,
    hops: topics.urlsNew,
    renders: topics.renderOrders,
    checks: topics.cloakingChecks,
    bridge: topics.regionsFound,
  },
  tables,
  // Enough that a thread has work while a step commits, with large pages too.
  batchMax: { records: 256, bytes: 3 * 1024 * 1024 },
  prepare({ use, settings }) {
    // Whatever goes wrong here does so again for a real page, where it is reported.
    use(parserPool)
      .parse(rehearsal, optionsFor(rehearsal, settings, []))
      .catch(() => {});
  },
  start(task, environment) {
    const { outputs } = task;
    if (renders(task.settings)) task.gauge(gauges.tasksRendering, 1);
    // A script may run in another region, and a robots.txt may be redirected to another's domain.
    const bridged = environment.region && throughBridge(task, (one: Partial<Item>) => [item(one)]);
    const plugins = environment.plugins?.filter(({ readsPages }) => readsPages).map(({ path }) => path) ?? [];
    const optionsOf = (capture: Capture) => optionsFor(capture, task.settings, plugins);
    const parse = (capture: Capture, isWanted = () => true) =>
      environment.use(parserPool).parse(capture, optionsOf(capture), isWanted);
    const readAhead = new ReadAhead(parse, task.signal);
    const earlier = new EarlierCaptures(task, { optionsFor: optionsOf, parse });
    const read = async (records: Input<Capture>[]) => readAhead.take(await earlier.renewed(records));

    function passOn(record: Input<Capture>, result: ParseResult): void {
      const { target } = record.value;
      const host = hostOf(target.url);
      const order = environment.replay === "captures" ? null : renderOrderFor(record, result, task.settings);
      const isForPeer = bridged && target.request?.region;
      if (isForPeer) bridged.emit(host, { reply: record.value });
      else if (order) outputs.renders.emit(host, order);
      if (isForView(target)) {
        const view = result.view ?? unreadView(target);
        if (!order && !isForPeer) outputs.checks.emit(hostOf(view.target.via ?? ""), { page: null, view });
      } else if (!order?.page) {
        outputs.parsed.emit(host, result.packed?.parsed ?? topics.pagesParsed.codec.encode(result.parsed));
      }
    }

    function passOnRobots(host: string, { rules, nextHop }: ParseResult): void {
      if (bridged && rules && hostOf(rules.origin) !== host) bridged.emit(hostOf(rules.origin), { rules });
      else if (rules) outputs.rules.emit(hostOf(rules.origin), rules);
      if (!nextHop) return;
      if (bridged) bridged.emit(hostOf(nextHop.url), { url: nextHop });
      else outputs.hops.emit(hostOf(nextHop.url), { settingsVersion: task.settingsVersion, urls: [nextHop] });
    }

    return {
      accepts: { fetched: (capture) => earlier.isReadyFor(capture) },
      control: () => earlier.settingsChanged(),
      tick: () => earlier.advance(),
      on: {
        async fetched(records) {
          const results = await read(records).catch(stopIfUnloadable);
          for (const [index, result] of results.entries()) {
            const record = records[index] as Input<Capture>;
            passOn(record, result);
            if (result.rules || result.nextHop) passOnRobots(hostOf(record.value.target.url), result);
          }
          return results.length;
        },
      },
    };
  },
});

function stopIfUnloadable(error: unknown): never {
  throw isLoadFault(error) ? unloadableCode("parser", error) : error;
}

export function optionsFor({ target }: Capture, settings: Settings, plugins: readonly string[]): ParseOptions {
  const { fetch, scope, robots, fields, analysis, render } = settingsForHost(settings, hostOf(target.url));
  const hasAdditions = fields.length > 0 || plugins.length > 0;
  return {
    bodyBytesMax: fetch.maxBody,
    wantsAssets: scope.assets || isAsset(target),
    isLinkCheck: scope.linkCheck,
    ignoresNofollow: robots.policy === "ignore",
    robotsToken: robotsTokenOf(settings),
    analysis,
    region: settings.regions.name ?? undefined,
    render: render.mode === "off" ? undefined : { hasActions: render.actions.length > 0 },
    additions: hasAdditions ? { selectors: fields, plugins, timeoutMs: settings.pluginTimeout } : undefined,
  };
}
