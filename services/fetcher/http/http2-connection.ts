import { type ClientHttp2Session, type ClientHttp2Stream, connect, constants } from "node:http2";
import { codeOf, messageOf } from "../../../runtime/errors.js";
import type { Header } from "../../../schemas/fetches.js";
import { authorityOf, requestTargetOf } from "../../../web/url.js";
import type { WebRequest } from "../web-client.js";
import { type Connection, idleMsMax, type Receiver } from "./connection.js";
import type { Line } from "./line.js";
import { BadResponse, headBytesMax, headersMax, type ResponseHead } from "./response-head.js";

/** The default of 64 KiB would make a far host slow. */
const windowBytes = 2 ** 20;
/** HTTP/2 forbids these. */
const hopHeaders = /^(?:connection|keep-alive|proxy-connection|transfer-encoding|upgrade|http2-settings|te|host)$/i;

function headOf(rawHeaders: readonly string[]): ResponseHead {
  const head: ResponseHead = { httpVersion: "2", status: 0, reason: "", headers: [] };
  for (let at = 0; at < rawHeaders.length; at += 2) {
    const [name = "", value = ""] = rawHeaders.slice(at, at + 2);
    if (name === ":status") head.status = Number(value);
    else head.headers.push({ name, value });
  }
  return head;
}

function fieldsOf(headers: readonly Header[]): Record<string, string> {
  const fields = new Map<string, string>();
  for (const { name, value } of headers) {
    const earlier = fields.get(name.toLowerCase());
    fields.set(name.toLowerCase(), earlier ? `${earlier}${/^cookie$/i.test(name) ? ";" : ","} ${value}` : value);
  }
  return Object.fromEntries(fields);
}

/** A session on a socket that is already open. It has one stream at a time, so that pauses and limits hold as they are. */
export class Http2Connection implements Connection {
  readonly origin: string;
  readonly line: Line;
  readonly agreed = "h2";
  readonly #session: ClientHttp2Session;
  #stream: ClientHttp2Stream | undefined;

  constructor(url: URL, line: Line, onClose: () => void) {
    this.origin = url.origin;
    this.line = line;
    this.#session = connect(url.origin, {
      createConnection: () => line.socket,
      maxHeaderListPairs: headersMax,
      settings: { enablePush: false, initialWindowSize: windowBytes, maxHeaderListSize: headBytesMax },
    });
    this.#session.once("connect", () => this.isOpen && this.#session.setLocalWindowSize(windowBytes));
    this.#session.on("error", () => {}).once("close", onClose);
    this.#session.on("timeout", () => this.#stream ?? this.close()).setTimeout(idleMsMax);
  }

  get isOpen(): boolean {
    return !this.#session.closed && !this.#session.destroyed;
  }

  send({ url, headers, body }: WebRequest, receiver: Receiver): void {
    if (!this.isOpen) receiver.onEnd(false);
    if (!this.isOpen || !receiver.mayWrite()) return;
    const { transcript } = receiver;
    const [method, path, authority] = [body ? "POST" : "GET", requestTargetOf(url), authorityOf(url)];
    const sent = headers.filter(({ name }) => !hopHeaders.test(name));
    if (body) sent.push({ name: "Content-Length", value: String(body.length) });
    // It is recorded in the form of HTTP/1.1, which is the one that readers of archives know.
    const lines = sent.map(({ name, value }) => `${name}: ${value}\r\n`).join("");
    transcript.requestHead = `${method} ${path} HTTP/1.1\r\nHost: ${authority}\r\n${lines}\r\n`;
    this.#session.ref();
    const fields = { ...fieldsOf(sent), ":method": method, ":path": path, ":authority": authority };
    const stream = this.#session.request(fields, { endStream: !body });
    this.#stream = stream;
    if (body) stream.end(body);
    stream.on("response", (_headers, _flags, rawHeaders: string[] = []) => {
      transcript.head = headOf(rawHeaders);
      transcript.framing = { length: "chunked", keepsAlive: true, idleSeconds: undefined };
    });
    stream.on("data", (bytes: Buffer) => receiver.onBody(bytes));
    stream.on("error", (error) => {
      const isGarbled = codeOf(error) === "ERR_HTTP2_ERROR";
      transcript.error = isGarbled ? new BadResponse(`the reply is not HTTP/2: ${messageOf(error)}`) : error;
    });
    // A stream that is cut off has an `end` event too.
    stream.on("close", () => receiver.onEnd(stream.rstCode === constants.NGHTTP2_NO_ERROR && stream.readableEnded));
  }

  pause(): void {
    this.#stream?.pause();
  }

  resume(): void {
    this.#stream?.resume();
  }

  idle(): void {
    this.#stream = undefined;
    this.#session.unref();
  }

  close(): void {
    this.#session.destroy();
    this.line.socket.destroy();
  }
}
