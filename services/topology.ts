import { gauges } from "../domain/counters.js";
import type { DeclaredService } from "../domain/crawl-service.js";
import type { Environment } from "../domain/environment.js";
import { renders } from "../domain/rendering.js";
import type { TopicSpec } from "../runtime/log/log.js";
import { changelogOf, type Service } from "../runtime/service.js";
import type { Topic } from "../runtime/topic.js";
import { topics } from "../schemas/topics.js";
import type { Settings } from "../settings/settings.js";
import { bridge } from "./bridge/service.js";
import { comparer } from "./comparer/service.js";
import { dedup } from "./dedup/service.js";
import { dns } from "./dns/service.js";
import { fetcher } from "./fetcher/service.js";
import { frontier } from "./frontier/service.js";
import { parser } from "./parser/service.js";
import { renderer } from "./renderer/service.js";
import { store } from "./store/service.js";
import { urlFilter } from "./url-filter/service.js";
import { urlRouter } from "./url-router/service.js";

/** The services of every crawl, in the order in which a URL meets them. The same list runs on Kafka and in one process. */
export const services: readonly DeclaredService[] = [
  urlRouter,
  urlFilter,
  dedup,
  frontier,
  dns,
  fetcher,
  parser,
  store,
];

/** A service that a crawl has only if it uses it. Any other crawl needs none of its topics or rights. */
interface Option {
  service: DeclaredService;
  /** Those that exist only for it. */
  topics: readonly Topic<unknown>[];
  isOn(settings: Settings): boolean;
  /** The gauge that shows that it has been on. It may then still hold work, so it stays a part of the crawl. */
  trace: string;
}

const options: readonly Option[] = [
  {
    service: renderer,
    topics: [topics.renderOrders, topics.resourcesWanted, topics.resourcesReady],
    isOn: renders,
    trace: gauges.tasksRendering,
  },
  {
    service: comparer,
    topics: [topics.cloakingChecks, topics.pagesCloaking],
    isOn: ({ cloaking }) => cloaking.enabled,
    trace: gauges.tasksChecking,
  },
  {
    service: bridge,
    topics: [topics.regionsFound, topics.regionsIn, topics.regionsBequests],
    isOn: ({ regions }) => regions.name !== null,
    trace: gauges.tasksBridged,
  },
];

export const allServices: readonly DeclaredService[] = [...services, ...options.map(({ service }) => service)];

/** The services of a crawl that has these settings, or whose counts show that it has had them. */
export function servicesOf(crawl: {
  settings?: Settings;
  counts?: Record<string, number>;
}): readonly DeclaredService[] {
  const used = options.filter(({ isOn, trace }) => (crawl.settings && isOn(crawl.settings)) || crawl.counts?.[trace]);
  return [...services, ...used.map(({ service }) => service)];
}

/** The service as a region runs it. Only there do the frontier and the fetcher read what a retired region hands over. */
export function inRegion(service: DeclaredService): DeclaredService {
  if (service !== frontier && service !== fetcher) return service;
  const bequests = topics.regionsBequests;
  const reading = { ...service, inputs: { ...service.inputs, bequests } };
  // A log may have dropped bequests that no fetcher ever read, and their pauses are long over.
  return service === fetcher ? { ...reading, startsAtEnd: [bequests] } : reading;
}

/** Every topic that a log must have for these services, their changelogs too. */
export function topicSpecs(list: readonly Service<Environment>[] = services): TopicSpec[] {
  const running = list.includes(bridge) ? list.map(inRegion) : list;
  const readersOf = (name: string) =>
    running.filter(({ inputs }) => Object.values(inputs).some((input) => input.name === name)).map(({ name }) => name);
  const unused = options.flatMap((option) =>
    list.some(({ name }) => name === option.service.name) ? [] : option.topics,
  );
  return [
    ...Object.values(topics)
      .filter((topic) => !unused.includes(topic))
      .map(({ name, keep }) => ({ name, keep, readers: readersOf(name) })),
    ...list.map((service) => ({ name: changelogOf(service), keep: "latest" as const, readers: [] })),
  ];
}
