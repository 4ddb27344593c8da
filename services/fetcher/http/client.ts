import type { Resource } from "../../../domain/environment.js";
import type { Clock } from "../../../runtime/clock.js";
import type { Settings } from "../../../settings/settings.js";
import { failure } from "../../../web/failures.js";
import { originOf } from "../../../web/url.js";
import { socketsMax } from "../capacity.js";
import type { WebClient, WebRequest, WebResult } from "../web-client.js";
import { type Connection, Http1Connection } from "./connection.js";
import { Dialer, sharedSecureContext } from "./dialer.js";
import { RealMachine } from "./machine.js";
import { agreedOn, Protocols } from "./protocols.js";
import { ProxyServer } from "./proxy.js";
import { Transfer } from "./transfer.js";

/** Connections that await another request. Undici closes each after its idle time, and `remove` is then called. */
class IdleConnections {
  /** Longest idle first. */
  readonly #all = new Set<Connection>();
  readonly #byOrigin = new Map<string, Connection[]>();

  add(connection: Connection): void {
    connection.idle();
    this.#all.add(connection);
    this.#byOrigin.set(connection.origin, [...(this.#byOrigin.get(connection.origin) ?? []), connection]);
  }

  /** The origin's latest connection that passes the test. Those that fail it on the way are closed. */
  take(origin: string, isFit: (connection: Connection) => boolean): Connection | undefined {
    for (const connection of this.#byOrigin.get(origin)?.toReversed() ?? []) {
      this.remove(connection);
      if (connection.isOpen && isFit(connection)) return connection;
      connection.close();
    }
    return undefined;
  }

  remove(connection: Connection): void {
    if (!this.#all.delete(connection)) return;
    const others = this.#byOrigin.get(connection.origin)?.filter((other) => other !== connection);
    if (others?.length) this.#byOrigin.set(connection.origin, others);
    else this.#byOrigin.delete(connection.origin);
  }

  /** Closes the longest idle until no more than this many are left. */
  trim(count: number): void {
    if (this.#all.size <= count) return;
    for (const connection of this.#all) {
      this.remove(connection);
      connection.close();
      if (this.#all.size <= count) return;
    }
  }
}

/**
 * After an orderly close the kernel would go on sending an unanswered request, which could then arrive during a pause.
 * The layers above are closed later, since Node crashes if TLS is torn down in the midst of a read.
 */
function reset(connection: Connection): void {
  connection.line.tcp.once("close", () => connection.close()).resetAndDestroy();
}

/** An idle TLS connection holds about 100 KB. */
const idleConnectionsMin = 1024;

/** HTTP on real sockets. Invariant: busy and idle connections together stay within the limit on open files. */
export class HttpClient implements WebClient {
  readonly machine: RealMachine;
  readonly #clock: Clock;
  readonly #dialer: Dialer;
  readonly #proxy: ProxyServer | undefined;
  /** For the browser's views, if they have a proxy of their own. */
  readonly #disguised: HttpClient | undefined;
  readonly #protocols = new Protocols();
  readonly #idle = new IdleConnections();
  readonly #socketsMax = socketsMax();
  #idleMax: number;
  #busyCount = 0;

  constructor(settings: Settings, clock: Clock) {
    const { fetch, cloaking } = settings;
    if (cloaking.proxy !== null) {
      const own = { fetch: { ...fetch, proxy: cloaking.proxy }, cloaking: { ...cloaking, proxy: null } };
      this.#disguised = new HttpClient({ ...settings, ...own }, clock);
    }
    this.#clock = clock;
    const secureContext = sharedSecureContext(fetch.extraCas);
    this.#dialer = new Dialer(clock, secureContext, this.#protocols);
    this.#proxy = fetch.proxy === null ? undefined : new ProxyServer(fetch.proxy, secureContext);
    this.machine = new RealMachine(this.#proxy);
    this.#idleMax = Math.max(fetch.concurrency, idleConnectionsMin);
  }

  async fetch(request: WebRequest): Promise<WebResult> {
    if (request.isForBrowser && this.#disguised) return this.#disguised.fetch(request);
    if (request.signal.aborted) return { kind: "void", cause: "aborted" };
    const dueAt = this.#clock.now() + request.timeoutMs;
    const isFit = ({ line: { address } }: Connection) =>
      request.mayReuseConnection && (address === null || request.addresses.includes(address));
    const kept = this.#idle.take(originOf(request.url), isFit);
    this.#busyCount++;
    this.#trimIdle();
    try {
      const connection = kept ?? (await this.#connect(new URL(request.url), request));
      if ("kind" in connection) return connection;
      const transfer = new Transfer(request, connection, kept !== undefined);
      const { result, isReusable } = await transfer.run(this.#clock, dueAt - this.#clock.now());
      const wantsOther = this.#protocols.learn(connection, result);
      if (isReusable && connection.isOpen && !wantsOther) this.#idle.add(connection);
      else if (result.kind !== "response" && connection.isOpen) reset(connection);
      else connection.close();
      if (result.kind === "response") this.#forwarderFor(request.url)?.judge(result.exchange.status);
      // The lane asks again after the host's pause, and then insists on a new connection, so this happens once.
      return wantsOther && request.mayReuseConnection ? { kind: "void", cause: "stale-connection" } : result;
    } finally {
      this.#busyCount--;
      this.#trimIdle();
    }
  }

  close(): void {
    this.machine.close();
    this.#disguised?.close();
    this.#idleMax = 0;
    this.#trimIdle();
  }

  /** The proxy, if it reads the URL's requests and does not just tunnel them. */
  #forwarderFor(url: string): ProxyServer | undefined {
    return url.startsWith("http:") ? this.#proxy : undefined;
  }

  #trimIdle(): void {
    this.#idle.trim(Math.min(this.#idleMax, this.#socketsMax - this.#busyCount));
  }

  async #connect(url: URL, request: WebRequest): Promise<Connection | WebResult> {
    const controller = new AbortController();
    const abort = () => controller.abort();
    const cancelTimer = this.#clock.after(request.timeoutMs, abort);
    request.signal.addEventListener("abort", abort);
    const dial = () =>
      this.#proxy
        ? this.#dialer.dialThrough(this.#proxy, url, request, controller.signal)
        : this.#dialer.dial(url, request, controller.signal);
    const dialing = dial().then((first) => (first.kind === "other-offer" ? dial() : first));
    const dialed = await dialing.finally(() => {
      cancelTimer();
      request.signal.removeEventListener("abort", abort);
    });
    if (dialed.kind === "connected") {
      const { line } = dialed;
      const onClose = () => this.#idle.remove(connection);
      const connection: Connection =
        agreedOn(url, line.socket) === "h2"
          ? new (await import("./http2-connection.js")).Http2Connection(url, line, onClose)
          : new Http1Connection(url, line, onClose, this.#forwarderFor(request.url));
      return connection;
    }
    if (dialed.kind === "other-offer") return { kind: "void", cause: "stale-connection" };
    if (request.signal.aborted || !controller.signal.aborted) return dialed;
    const message = `no connection to ${url.host} was made within ${request.timeoutMs / 1000} s (fetch.timeout)`;
    return { kind: "failure", failure: failure("timeout", message) };
  }
}

/** The network. A simulation stands in for this resource. */
export const webClient: Resource<WebClient> = {
  open: ({ settings, clock }) => new HttpClient(settings, clock),
  close: (client) => (client instanceof HttpClient ? client.close() : undefined),
};
