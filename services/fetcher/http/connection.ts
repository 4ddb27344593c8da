import { createRequire } from "node:module";
import type { Socket } from "node:net";
import type { Client } from "undici";
import { authorityOf, requestTargetOf } from "../../../web/url.js";
import type { WebRequest } from "../web-client.js";
import type { Line } from "./line.js";
import { type Agreed, agreedOn } from "./protocols.js";
import type { ProxyServer } from "./proxy.js";
import { TidySocket, type Transcript } from "./tidy-socket.js";

export const idleMsMax = 30_000;

/** Undici would otherwise make an error, with its stack, for each connection that is closed. */
const closed = new Error("The connection was closed");

/** The package is slow to load, so only a process that makes a request loads it. */
const undici = (): typeof import("undici") => createRequire(import.meta.url)("undici");

export interface Receiver {
  transcript: Transcript;
  /** Asked just before the request is written. On false the receiver is to close the connection. */
  mayWrite(): boolean;
  onBody(bytes: Buffer): void;
  onEnd(isComplete: boolean): void;
}

/** One socket, which carries one request at a time. */
export interface Connection {
  readonly origin: string;
  readonly line: Line;
  readonly agreed: Agreed;
  readonly isOpen: boolean;
  send(request: WebRequest, receiver: Receiver): void;
  pause(): void;
  resume(): void;
  /** An idle connection still reads, to see its end, but does not keep the process alive. */
  idle(): void;
  close(): void;
}

/** It has an undici client of its own, which can therefore never connect anywhere by itself. */
export class Http1Connection implements Connection {
  readonly origin: string;
  readonly line: Line;
  readonly agreed: Agreed;
  readonly #tidy: TidySocket;
  readonly #client: Client;

  constructor(url: URL, line: Line, onClose: () => void, forwarder?: ProxyServer) {
    const { socket } = line;
    this.origin = url.origin;
    this.line = line;
    this.agreed = agreedOn(url, socket);
    this.#tidy = new TidySocket(socket, forwarder && ((head) => forwarder.forwarded(head, url.origin))).once(
      "close",
      onClose,
    );
    this.#client = new (undici().Client)(`http://${url.hostname}`, {
      connect: (_options, callback) =>
        queueMicrotask(() => {
          if (this.isOpen) callback(null, this.#tidy as unknown as Socket);
          else callback(new Error("The connection has ended"), null);
        }),
      // These two count idle time only. The whole fetch has a deadline of its own.
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: idleMsMax,
      keepAliveMaxTimeout: idleMsMax,
      keepAliveTimeoutThreshold: 500,
    });
  }

  get isOpen(): boolean {
    return this.#tidy.isOpen;
  }

  send({ url, headers, body }: WebRequest, receiver: Receiver): void {
    this.line.socket.ref();
    this.#tidy.record(receiver.transcript);
    const fields = ["host", authorityOf(url)];
    for (const { name, value } of headers) fields.push(name, value);
    this.#client.dispatch(
      { method: body ? "POST" : "GET", path: requestTargetOf(url), headers: fields, body, blocking: false },
      {
        onRequestStart: (controller) => {
          if (!receiver.mayWrite()) controller.abort(new Error("The request may not be made"));
        },
        onResponseStart: () => {},
        onResponseData: (_controller, bytes) => receiver.onBody(bytes),
        onResponseEnd: () => receiver.onEnd(true),
        onResponseError: () => receiver.onEnd(false),
      },
    );
  }

  /** It is the socket that pauses: undici has crashed when a server closed while its parser was paused. */
  pause(): void {
    this.line.socket.pause();
  }

  resume(): void {
    this.line.socket.resume();
  }

  idle(): void {
    this.#tidy.record(undefined);
    this.line.socket.resume().unref();
  }

  close(): void {
    this.#tidy.destroy();
    // Undici's `close` can hang.
    this.#client.destroy(closed, () => {});
  }
}
