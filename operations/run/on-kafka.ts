import { readSteering } from "../../domain/control.js";
import { widenedKeys } from "../../domain/remedies.js";
import { setValuesOf } from "../../domain/steering.js";
import { systemClock as clock, sleep } from "../../runtime/clock.js";
import { messageOf, UsageError } from "../../runtime/errors.js";
import { LogUnavailableError } from "../../runtime/log/log.js";
import { allServices, inRegion, services, servicesOf } from "../../services/topology.js";
import { rememberedOf } from "../../settings/layer.js";
import { resolveSettings, withOverrides } from "../../settings/settings.js";
import type { Context } from "../context.js";
import { makeFolder, stateFolderOf } from "../crawl-folder.js";
import { keepingRecalledMode } from "../given-settings.js";
import { trustedPlugins } from "../plugins.js";
import { openKafka, retrying, using } from "../reach.js";
import { regionOf, rememberPeers } from "../regions/peers.js";
import { recallSettings, rememberSettings, spreadSettings } from "../remembered-settings.js";
import { statusReader } from "../status/status.js";
import { tallyOf } from "../status/tally.js";
import { rejudgeIfWider, takeUpLeft } from "./resuming.js";
import { lackedSecrets, rememberSecrets, secretsGivenIn } from "./secrets.js";
import { type Monitoring, monitored, startServices } from "./start-services.js";

const waitLogMs = 15_000;

export interface WorkerRequest {
  chosen: typeof services;
  /** It also runs the optional services that the crawl has. */
  takesOptions?: boolean;
  /** Where RocksDB goes. By default, in the crawl's folder. */
  stateDir?: string;
}

/** Runs some of the services on Kafka, through its outages, until the signal aborts or the time limit is reached. */
export async function runOnKafka(context: Required<Context>, request: WorkerRequest): Promise<void> {
  const { settings, logger, signal } = context;
  let loggedAt = Number.NEGATIVE_INFINITY;
  const isPassing = (error: unknown) => {
    if (!(error instanceof LogUnavailableError)) return false;
    if (clock.now() - loggedAt < waitLogMs || signal.aborted) return true;
    loggedAt = clock.now();
    logger.warn({ brokers: settings.kafka.brokers, reason: messageOf(error) }, "waiting for Kafka");
    return true;
  };
  // The port opens before Kafka is reached, so that a process that waits for a broker is seen to be alive.
  await monitored({ settings, services: request.chosen, stopping: signal }, (monitoring) =>
    retrying(() => serve(context, request, monitoring), isPassing, signal),
  ).catch((error) => {
    if (!signal.aborted || error !== signal.reason) throw error;
  });
  logger.info("stopped");
}

/** Only the log can tell which optional services the crawl has. If it has any, it is opened again, with their topics. */
async function serve(context: Required<Context>, request: WorkerRequest, monitoring?: Monitoring, serving = services) {
  const { out: outDir, layers: allLayers, logger, signal } = context;
  const wider = await using(openKafka(context, { createTopics: true, serving }), async (log) => {
    const recalled = await recallSettings(log);
    const layers = keepingRecalledMode(allLayers, recalled);
    const settings = resolveSettings([recalled, ...layers]);
    const status = await statusReader(log)();
    const own = servicesOf({ settings, counts: status.counts });
    const needed = allServices.filter((service) => own.includes(service) || request.chosen.includes(service));
    if (needed.some((service) => !serving.includes(service))) return needed;
    const chosen = request.takesOptions ? needed : request.chosen;
    for (const service of chosen) await service.check?.(settings);
    const runsHooks = chosen.some((service) => service.runsPlugins);
    const plugins = runsHooks ? await trustedPlugins(layers, settings, outDir) : [];
    const set = setValuesOf(await readSteering(log));
    const region = regionOf({ ...context, settings }, recalled, status);
    const [before, after] = [withOverrides(resolveSettings([recalled]), set), withOverrides(settings, set)];
    if (tallyOf(status).requests > 0 && widenedKeys(before, after).length > 0) {
      // Workers that still have the narrower rules would refuse the links once more.
      await spreadSettings(log, [layers.flat().filter(({ key }) => widenedKeys(before, after).includes(key))]);
      logger.info({ keys: await rejudgeIfWider(log, before, after) }, "judging the known links again");
    }
    await rememberSettings(log, layers);
    if (layers.flat().some(({ key }) => key === "regions.peers")) await rememberPeers(log, settings);
    const overridden = Object.keys(rememberedOf(layers)).filter((key) => Object.hasOwn(set, key));
    if (overridden.length > 0) logger.warn({ keys: overridden }, "`dragline set` overrides these settings");
    if (chosen.some((service) => service.needsSecrets)) {
      const given = secretsGivenIn(layers);
      const lack = await lackedSecrets(log, given);
      if (lack) throw new UsageError(lack);
      await rememberSecrets(log, given);
      // It may have been started again with fresh credentials.
      await takeUpLeft(log, status, ["session"]);
    }
    const stateDir = request.stateDir || stateFolderOf(outDir);
    await makeFolder(stateDir);
    const environment = { settings, plugins, outDir, publishesPages: true, region, clock, logger };
    const running = await startServices({
      log,
      services: region ? chosen.map(inRegion) : chosen,
      stateDir,
      observer: monitoring?.observe(log),
      onChange: (page) => context.onEvent({ kind: "pageChanged", page }),
      ...environment,
    });
    logger.info({ services: chosen.map(({ name }) => name), partitions: log.partitions }, "running");
    const timeLimitMs = settings.limits.time ?? Number.POSITIVE_INFINITY;
    const timeIsUp = sleep(clock, timeLimitMs, signal);
    await Promise.race([timeIsUp, running.failed]).finally(() => running.stop());
    return null;
  });
  if (wider) await serve(context, request, monitoring, wider);
}
