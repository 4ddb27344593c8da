import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import { connect as connectTls, type SecureContext } from "node:tls";
import type { Knock } from "../../../domain/network.js";
import { codeOf, messageOf, OperatorError } from "../../../runtime/errors.js";
import { portOf, withoutBrackets } from "../../../web/addresses.js";
import { basicAuthOf, loginOf } from "../../../web/secrets.js";
import type { Line } from "./line.js";
import { HeadReader } from "./response-head.js";

class TunnelRefused extends Error {
  constructor(
    place: string,
    readonly status: number,
  ) {
    super(`it answered CONNECT ${place} with status ${status}`);
  }
}

/** An HTTP or HTTPS proxy. It is the user's own choice, so the address guard does not judge it. */
export class ProxyServer {
  /** Fit for a message. */
  readonly name: string;
  readonly #url: URL;
  readonly #authLine: string;
  readonly #secureContext: () => SecureContext;
  #hasLetPass = false;

  constructor(url: string, secureContext: () => SecureContext) {
    this.#url = new URL(url);
    this.name = `the proxy ${this.#url.host}`;
    const login = loginOf(this.#url);
    this.#authLine = login === null ? "" : `Proxy-Authorization: ${basicAuthOf(login)}\r\n`;
    this.#secureContext = secureContext;
  }

  /** A socket to the proxy, which for an HTTPS URL has become a tunnel to its host. */
  async open(target: URL, signal: AbortSignal, isTunnel = target.protocol === "https:"): Promise<Line> {
    const place = { host: withoutBrackets(this.#url.hostname), port: portOf(this.#url) };
    const isSecure = this.#url.protocol === "https:";
    const servername = isIP(place.host) ? undefined : place.host;
    const tcp = connect({ ...place, noDelay: true });
    const socket = isSecure
      ? connectTls({ socket: tcp, host: place.host, servername, secureContext: this.#secureContext() })
      : tcp;
    socket.on("error", () => {});
    const abort = () => socket.destroy();
    signal.addEventListener("abort", abort);
    try {
      await once(socket, isSecure ? "secureConnect" : "connect", { signal });
      if (isTunnel) await this.#tunnel(socket, `${target.hostname}:${portOf(target)}`);
      return { socket, tcp, address: null };
    } catch (error) {
      socket.destroy();
      throw error;
    } finally {
      signal.removeEventListener("abort", abort);
    }
  }

  /** Asks for a tunnel, since a proxy that hangs still takes connections. Many refuse one to port 80, which is an answer. */
  async knock(target: URL, signal: AbortSignal): Promise<Knock> {
    try {
      (await this.open(target, signal, true)).socket.destroy();
      return "answered";
    } catch (error) {
      if (error instanceof TunnelRefused) return error.status < 500 ? "answered" : "silent";
      if (error instanceof OperatorError) return "answered";
      // A proxy that says nothing may itself be waiting for the host.
      return signal.aborted ? "silent" : "cut-off";
    }
  }

  /** A plain HTTP request's head, as the proxy is to get it. */
  forwarded(head: string, origin: string): string {
    return head.replace(/^(\w+) ([^\r]*\r\n)/, (_, method, rest) => `${method} ${origin}${rest}${this.#authLine}`);
  }

  /**
   * Stops the crawl if the proxy turns us away, since every page would fail alike. Once it has let a request pass, a 407
   * is taken to be a host's own, which must not be able to do that.
   */
  judge(status: number): void {
    this.#hasLetPass ||= status !== 407;
    if (this.#hasLetPass) return;
    const fault = this.#authLine ? "refused the user and password" : "asks for a user and password";
    throw new OperatorError(`fetch.proxy: ${this.name} ${fault} (407). Give them as http://user:password@host:port`);
  }

  describe(error: unknown): string {
    return `${this.name} failed: ${codeOf(error) ?? messageOf(error).replace(/: ".*$/s, "")}`;
  }

  #tunnel(socket: Socket, place: string): Promise<void> {
    return new Promise((resolve, reject) => {
      const reader = new HeadReader();
      const onData = (bytes: Buffer) => {
        try {
          const status = reader.read(bytes)?.head.status;
          if (status === undefined) return;
          this.judge(status);
          if (status >= 300) throw new TunnelRefused(place, status);
          socket.off("data", onData);
          resolve();
        } catch (error) {
          reject(error);
        }
      };
      socket.on("data", onData).once("close", () => reject(new Error("it ended the connection")));
      socket.write(`CONNECT ${place} HTTP/1.1\r\nHost: ${place}\r\n${this.#authLine}\r\n`);
    });
  }
}
