import { constants, X509Certificate } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, isIP } from "node:net";
import { checkServerIdentity, connect as connectTls, createSecureContext, type SecureContext } from "node:tls";
import { LRUCache } from "lru-cache";
import type { Clock } from "../../../runtime/clock.js";
import { codeOf, fileProblemOf, OperatorError, UsageError } from "../../../runtime/errors.js";
import type { Failure } from "../../../schemas/urls.js";
import { portOf, withoutBrackets } from "../../../web/addresses.js";
import { failure } from "../../../web/failures.js";
import type { WebRequest, WebResult } from "../web-client.js";
import type { Line } from "./line.js";
import type { Protocols } from "./protocols.js";
import type { ProxyServer } from "./proxy.js";
import { certificateFailure, connectFailure, handshakeFailure } from "./socket-failures.js";
import { sessionKeyOf, TlsSessions } from "./tls-sessions.js";

/** How long an address gets while others remain to be tried. */
const connectMsMax = 10_000;

type Dialed =
  | { kind: "connected"; line: Line }
  /** The handshake was refused for its offer: of protocols, which is now wider, or of a session, which is now forgotten. */
  | { kind: "other-offer" }
  | Exclude<WebResult, { kind: "response" }>;

const isOutOfFiles = (error: unknown) => /^E[MN]FILE$/.test(codeOf(error) ?? "");
const placeOf = (address: string, port: number) => `${isIP(address) === 6 ? `[${address}]` : address}:${port}`;

/** Opens connections, to a request's own addresses alone: no name is ever looked up here. */
export class Dialer {
  readonly #clock: Clock;
  readonly #secureContext: () => SecureContext;
  readonly #protocols: Protocols;
  readonly #sessions: TlsSessions;
  /** Places that failed when last tried go last, so that a dead one does not delay every connection. */
  readonly #failedPlaces = new LRUCache<string, true>({ maxSize: 10_000, sizeCalculation: () => 1 });

  constructor(clock: Clock, secureContext: () => SecureContext, protocols: Protocols) {
    this.#protocols = protocols;
    this.#clock = clock;
    this.#sessions = new TlsSessions(clock);
    this.#secureContext = secureContext;
  }

  async dial(url: URL, request: WebRequest, signal: AbortSignal): Promise<Dialed> {
    const port = portOf(url);
    const hasFailed = (address: string) => Number(this.#failedPlaces.has(placeOf(address, port)));
    const addresses = request.addresses.filter((address) => isIP(address)).sort((a, b) => hasFailed(a) - hasFailed(b));
    let firstFailure: Failure | undefined;
    for (const [index, address] of addresses.entries()) {
      const place = placeOf(address, port);
      const shareMs = Math.min(request.timeoutMs / addresses.length, connectMsMax);
      const socket = connect({ host: address, port, noDelay: true });
      const giveUp = () => socket.destroy(new Error("no answer"));
      const cancel = index < addresses.length - 1 ? this.#clock.after(shareMs, giveUp) : undefined;
      try {
        await once(socket, "connect", { signal }).finally(cancel);
      } catch (error) {
        socket.destroy();
        if (signal.aborted) return { kind: "void", cause: "aborted" };
        if (isOutOfFiles(error)) return { kind: "void", cause: "out-of-files" };
        this.#failedPlaces.set(place, true);
        firstFailure ??= connectFailure(error, place);
        continue;
      }
      this.#failedPlaces.delete(place);
      return this.#secure({ socket, tcp: socket, address }, url, request, signal);
    }
    return { kind: "failure", failure: firstFailure ?? failure("connect-failed", `${url.hostname} has no address`) };
  }

  /** The proxy looks the name up itself, so the address is unknown. */
  async dialThrough(proxy: ProxyServer, url: URL, request: WebRequest, signal: AbortSignal): Promise<Dialed> {
    let line: Line;
    try {
      line = await proxy.open(url, signal);
    } catch (error) {
      if (error instanceof OperatorError) throw error;
      if (signal.aborted) return { kind: "void", cause: "aborted" };
      if (isOutOfFiles(error)) return { kind: "void", cause: "out-of-files" };
      return { kind: "failure", failure: failure("proxy-failed", proxy.describe(error)) };
    }
    return this.#secure(line, url, request, signal);
  }

  /** Adds TLS, if the URL asks for it. */
  async #secure(line: Line, url: URL, request: WebRequest, signal: AbortSignal): Promise<Dialed> {
    if (url.protocol !== "https:") return { kind: "connected", line };
    const host = withoutBrackets(url.hostname).replace(/\.$/, "");
    const offer = this.#protocols.offerTo(url.origin);
    const sessionKey = sessionKeyOf(url.origin, request.acceptsAnyCertificate);
    const session = this.#sessions.get(sessionKey);
    const socket = connectTls({
      socket: line.socket,
      host,
      servername: isIP(host) ? undefined : host,
      secureContext: this.#secureContext(),
      session: session?.bytes,
      ALPNProtocols: offer,
      checkServerIdentity: (_name, certificate) => checkServerIdentity(host, certificate),
      // The verdict is read below, before a byte is sent. That tells a bad certificate from any other fault.
      rejectUnauthorized: false,
    });
    socket.on("error", () => {});
    // Node asks for a description of the whole chain, which costs as much as verifying it. The names are in the leaf.
    socket.getPeerCertificate = socket.getPeerCertificate.bind(socket, false) as typeof socket.getPeerCertificate;
    let fault: Failure;
    try {
      await once(socket, "secureConnect", { signal });
      if (socket.authorized || request.acceptsAnyCertificate) {
        this.#sessions.collect(sessionKey, socket, session);
        return { kind: "connected", line: { ...line, socket } };
      }
      fault = certificateFailure(host, String(socket.authorizationError));
    } catch (error) {
      const wantsOtherProtocol = offer.length === 1 && codeOf(error)?.endsWith("NO_APPLICATION_PROTOCOL");
      if (wantsOtherProtocol) this.#protocols.widen(url.origin);
      // Some servers break off at a session that they do not know, where they should begin a new one.
      this.#sessions.forget(sessionKey);
      if (wantsOtherProtocol || (session && !signal.aborted)) {
        socket.destroy();
        return { kind: "other-offer" };
      }
      fault = handshakeFailure(error, url.host);
    }
    socket.destroy();
    return signal.aborted ? { kind: "void", cause: "aborted" } : { kind: "failure", failure: fault };
  }
}

/** The certificates in a PEM or DER file, as PEM. */
function certificatesIn(path: string): string[] {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw new UsageError(`fetch.extraCas: cannot read ${path}: ${fileProblemOf(error)}`, { cause: error });
  }
  const blocks = bytes.toString("latin1").match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
  try {
    return (blocks ?? [bytes]).map((block) => new X509Certificate(block).toString());
  } catch (error) {
    throw new UsageError(`fetch.extraCas: ${path} does not hold certificates in PEM or DER form`, { cause: error });
  }
}

/** The one context of all connections. The files are checked at once, but the context is dear and is made on first use. */
export function sharedSecureContext(extraCaPaths: readonly string[]): () => SecureContext {
  const certificates = extraCaPaths.flatMap(certificatesIn);
  let shared: SecureContext | undefined;
  return () => {
    if (shared) return shared;
    // Browsers talk to servers that lack secure renegotiation (RFC 5746), which OpenSSL 3 refuses by default.
    shared = createSecureContext({ secureOptions: constants.SSL_OP_LEGACY_SERVER_CONNECT });
    // The `ca` option would replace the roots that Node trusts, where this adds to them.
    for (const certificate of certificates) shared.context.addCACert(certificate);
    return shared;
  };
}
