/**
 * Makes the requests, and hurries no host.
 *
 * 1. An order that cannot be fetched (it is to be failed, or has no address) gets its outcome at once.
 * 2. Any other becomes a row, and joins its host's lane once that is committed.
 * 3. The lane waits out the host's pause, takes one of the process's slots, and fetches.
 * 4. One step writes the outcome, the capture if it is final, and the host's pace, and deletes the row.
 * 5. An order that steering has overtaken goes back to the frontier instead.
 * 6. A request that broke off because the network is gone, or the process was frozen, is void, and is made again.
 *
 * A lane is in memory only while its host has rows. Its pace and cookies stay in tables.
 */

import { byteWatermarkCounter, captureWeightOf } from "../../domain/back-pressure.js";
import { isForView } from "../../domain/cloaking.js";
import { counters, gauges } from "../../domain/counters.js";
import { crawlService } from "../../domain/crawl-service.js";
import { network } from "../../domain/network.js";
import type { Input } from "../../runtime/service.js";
import { sortable, table } from "../../runtime/table.js";
import type { ResolvedOrder } from "../../schemas/fetches.js";
import type { Bequest } from "../../schemas/regions.js";
import { HostPace, HostSession, WaitingOrder } from "../../schemas/tables/fetcher.js";
import { topics } from "../../schemas/topics.js";
import { settingsForHost } from "../../settings/settings.js";
import { failure, returnCodes } from "../../web/failures.js";
import { hostOf } from "../../web/url.js";
import { capacity } from "./capacity.js";
import { credentials } from "./credentials.js";
import { webClient } from "./http/client.js";
import { InFlight } from "./in-flight.js";
import { type Job, Lane, type LaneContext } from "./lane.js";
import { LocalFaults } from "./local-faults.js";
import { neverAsked, paceAfter } from "./pace.js";
import { captureOf, isFinal, outcomeOf, type Result, recallTest, unfetched } from "./results.js";
import { Session } from "./session.js";

/** Past this, orders stay in the topic. */
const waitingOrdersMax = 100_000;

const jobOf = (key: string, { resolved, arrivedAt }: WaitingOrder): Job => ({
  key,
  resolved,
  arrivedAt,
  metStaleConnection: false,
});

export const fetcher = crawlService({
  name: "fetcher",
  makesRequests: true,
  needsSecrets: true,
  inputs: { resolved: topics.fetchResolved },
  outputs: { outcomes: topics.fetchOutcomes, captures: topics.pagesFetched },
  tables: {
    waiting: table(WaitingOrder),
    paces: table(HostPace, { cachedRows: 10_000 }),
    sessions: table(HostSession, { cachedRows: 4000 }),
  },
  isUrgent: true,
  readsSteeringFirst: true,

  async start(task, environment) {
    const { tables, outputs, clock } = task;
    const lanes = new Map<string, Lane>();
    const ourNetwork = environment.use(network);
    const localFaults = new LocalFaults(environment.use(webClient), ourNetwork);
    const inFlight = new InFlight(task, environment.use(webClient), environment.use(capacity), localFaults);
    const secrets = environment.use(credentials);
    const startedAt = clock.now();
    let waitingCount = 0;

    const context: LaneContext = {
      clock,
      inFlight,
      network: ourNetwork,
      slots: environment.use(capacity).slots,
      addresses: environment.use(capacity).addresses,
      settingsFor: (host) => settingsForHost(task.settings, host),
      isRecalled: recallTest(task),
      fail: (error) => task.fail(error),
      report: (lane, job, result, onCommit) => task.post(() => settle(lane, job, result, onCommit)),
    };

    function settle(lane: Lane, job: Job | null, result: Result, onCommit: () => void): void {
      task.afterCommit(onCommit);
      if (result.startedAt !== null) task.count(counters.requests);
      task.count(counters.bytesFetched, result.exchange?.body.length ?? 0);
      tables.paces.put(lane.host, lane.pace);
      const session = lane.session.takeChange();
      if (session) tables.sessions.put(lane.host, session);
      for (const name of lane.session.takeFindings()) task.count(name);
      if (result.failure?.code === returnCodes.sessionLost) task.count(counters.sessionLost);
      publish(lane.host, result);
      if (!job) return;
      tables.waiting.delete(job.key);
      waitingCount--;
      if (--lane.rowCount === 0) lanes.delete(lane.host);
    }

    function publish(host: string, result: Result): void {
      const { kind, order } = result;
      if (kind === "attempt" && order.attempt > 1 && !order.failure) task.count(counters.retries);
      if (isFinal(result)) {
        // The store gives no receipt for a view.
        if (!isForView(order.target)) task.count(byteWatermarkCounter, captureWeightOf(result.exchange));
        outputs.captures.emit(host, captureOf(result, clock.now(), task.countOf(byteWatermarkCounter)));
      }
      outputs.outcomes.emit(host, outcomeOf(result, task.countOf(byteWatermarkCounter)));
    }

    function admit(host: string, job: Job, pace: HostPace, session: HostSession | undefined): void {
      const lane = lanes.get(host) ?? new Lane(host, pace, new Session(host, session, secrets), context);
      lanes.set(host, lane);
      lane.rowCount++;
      waitingCount++;
      task.afterCommit(() => lane.enqueue(job));
    }

    /** A host that was well is recalled, so that a crawl which is resumed while the network is gone waits too. */
    function recallIfWell(pace: HostPace | undefined, { order, addresses }: ResolvedOrder): void {
      const isFromEarlierRun = pace !== undefined && pace.repliedAt > 0 && pace.repliedAt < startedAt;
      if (isFromEarlierRun && pace.health === null) localFaults.recall({ url: order.target.url, addresses });
    }

    function reconsider(): void {
      task.afterCommit(() => {
        for (const lane of lanes.values()) lane.reconsider();
      });
    }

    function rowsOf(items: readonly { host: string }[]) {
      const hosts = items.map(({ host }) => host);
      return Promise.all([tables.paces.getMany(hosts), tables.sessions.getMany(hosts)]);
    }

    async function resolved(records: Input<ResolvedOrder>[]): Promise<void> {
      const arrivals = records.map(({ value, offset }) => ({ host: hostOf(value.order.target.url), value, offset }));
      const [paces, sessions] = await rowsOf(arrivals);
      for (const [index, { host, value, offset }] of arrivals.entries()) {
        const pace = lanes.get(host)?.pace ?? paces[index] ?? neverAsked;
        const { order } = value;
        const failure = order.failure ?? value.failure;
        if (failure) {
          publish(host, unfetched(order, failure, pace.notBefore));
          continue;
        }
        const key = sortable(offset);
        const row = { resolved: value, arrivedAt: clock.now() };
        tables.waiting.put(key, row);
        if (!lanes.has(host)) recallIfWell(paces[index], value);
        admit(host, jobOf(key, row), pace, sessions[index]);
      }
    }

    /** A retired region may have had a reply from each of these hosts just now. */
    async function bequests(records: Input<Bequest>[]): Promise<void> {
      for (const { name, waitMs } of records.flatMap(({ value }) => value.hosts)) {
        const pace = (await tables.paces.get(name)) ?? neverAsked;
        tables.paces.put(name, paceAfter(pace, clock.now(), pace.pauseMs, waitMs));
      }
    }

    for await (const rows of tables.waiting.pages()) {
      const restored = rows.map((row) => ({ host: hostOf(row.value.resolved.order.target.url), ...row }));
      const [paces, sessions] = await rowsOf(restored);
      restored.forEach(({ host, key, value }, index) => {
        // The previous owner may have had a reply just now, and not committed it.
        const pace = paces[index] ?? neverAsked;
        recallIfWell(paces[index], value.resolved);
        admit(host, jobOf(key, value), paceAfter(pace, clock.now(), pace.pauseMs), sessions[index]);
      });
    }

    function close(): void {
      inFlight.close();
      for (const lane of lanes.values()) lane.close();
    }
    task.signal.addEventListener("abort", close);
    ourNetwork.watch(() => task.post(reconsider), task.signal);

    return {
      // Only a region has bequests: see services/topology.ts.
      on: { resolved, ...{ bequests } },
      // The frontier awaits an outcome for each order.
      givenUp: {
        resolved({ order }, error) {
          const fault = failure("dead-letter", `the fetcher failed on the order: ${error}`);
          publish(hostOf(order.target.url), unfetched(order, fault, 0));
        },
      },
      accepts: { resolved: () => waitingCount < waitingOrdersMax },
      control({ kind }) {
        if (kind === "set" || kind === "pause" || kind === "retire" || kind === "block") reconsider();
      },
      tick() {
        task.setPending(waitingCount);
        task.gauge(gauges.tasksOffline, Number(ourNetwork.isDown && waitingCount > 0));
      },
      drain: () => inFlight.drain(),
      close,
    };
  },
});
