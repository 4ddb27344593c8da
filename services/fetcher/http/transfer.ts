import type { Clock } from "../../../runtime/clock.js";
import type { Truncation } from "../../../schemas/fetches.js";
import { failure } from "../../../web/failures.js";
import { BodyBuffer, type WebRequest, type WebResult } from "../web-client.js";
import type { Connection, Receiver } from "./connection.js";
import { BadResponse, isPartial, withTransferCodings } from "./response-head.js";
import { responseFailure } from "./socket-failures.js";
import { Transcript } from "./tidy-socket.js";

/** A time limit that can be suspended, so that a host is not blamed for time that we made it wait. */
class Deadline {
  readonly #clock: Clock;
  readonly #onExpiry: () => void;
  #leftMs: number;
  #running: { since: number; cancel: () => void } | undefined;

  constructor(clock: Clock, limitMs: number, onExpiry: () => void) {
    this.#clock = clock;
    this.#leftMs = limitMs;
    this.#onExpiry = onExpiry;
  }

  run(): void {
    this.#running ??= { since: this.#clock.now(), cancel: this.#clock.after(this.#leftMs, this.#onExpiry) };
  }

  suspend(): void {
    if (!this.#running) return;
    this.#running.cancel();
    this.#leftMs -= this.#clock.now() - this.#running.since;
    this.#running = undefined;
  }
}

export interface Ending {
  result: WebResult;
  /** Whether the connection can take another request. */
  isReusable: boolean;
}

/** One request on one connection, to the end of its response or of its limits. */
export class Transfer implements Receiver {
  readonly transcript = new Transcript();
  readonly #request: WebRequest;
  readonly #connection: Connection;
  readonly #isReused: boolean;
  readonly #pieces: BodyBuffer;
  #bodyBytes = 0;
  #deadline: Deadline | undefined;
  #finish: ((ending: Ending) => void) | undefined;

  constructor(request: WebRequest, connection: Connection, isReused: boolean) {
    this.#request = request;
    this.#connection = connection;
    this.#isReused = isReused;
    this.#pieces = request.received ?? new BodyBuffer();
  }

  run(clock: Clock, timeLeftMs: number): Promise<Ending> {
    return new Promise((resolve) => {
      this.#finish = resolve;
      this.#deadline = new Deadline(clock, timeLeftMs, () => this.#settle(this.#cutByTime()));
      this.#deadline.run();
      this.#request.signal.addEventListener("abort", this.#abort);
      this.#connection.send(this.#request, this);
    });
  }

  mayWrite(): boolean {
    if (this.#request.signal.aborted || !this.#request.mayWrite()) this.#abort();
    return this.#finish !== undefined;
  }

  onBody(bytes: Buffer): void {
    if (!this.#finish) return;
    const kept = bytes.subarray(0, this.#request.bodyBytesMax - this.#bodyBytes);
    this.#bodyBytes += kept.length;
    this.#pieces.add(kept);
    const room = this.#request.onBodyBytes(kept.length);
    if (kept.length < bytes.length) this.#settle(this.#response("length"));
    else if (room) this.#holdUntil(room);
  }

  onEnd(isComplete: boolean): void {
    if (!this.#finish) return;
    const { framing, chunks, error, reader } = this.transcript;
    if (!framing) {
      const isStale = this.#isReused && !reader.hasBegun;
      this.#settle(isStale ? { kind: "void", cause: "stale-connection" } : this.#failure());
      return;
    }
    const isWhole = chunks ? chunks.hasAllData : isComplete && !(error && framing.length === "until-close");
    const cut = error instanceof BadResponse ? "unspecified" : "disconnect";
    this.#settle(this.#response(isWhole ? null : cut), isComplete && framing.keepsAlive);
  }

  readonly #abort = (): void => this.#settle({ kind: "void", cause: "aborted" });

  #holdUntil(room: Promise<void>): void {
    this.#connection.pause();
    this.#deadline?.suspend();
    void room.then(() => {
      if (!this.#finish) return;
      this.#deadline?.run();
      this.#connection.resume();
    });
  }

  #cutByTime(): WebResult {
    if (this.transcript.head) return this.#response(this.transcript.chunks?.hasAllData ? null : "time");
    const message = `no response came within ${this.#request.timeoutMs / 1000} s (fetch.timeout)`;
    return { kind: "failure", failure: failure("timeout", message) };
  }

  #failure(): WebResult {
    return { kind: "failure", failure: responseFailure(this.transcript.error) };
  }

  #response(cut: Truncation | null): WebResult {
    const { head, requestHead = "" } = this.transcript;
    if (!head) return this.#failure();
    const body = this.#pieces.take();
    const { httpVersion, status, reason } = head;
    const headers = withTransferCodings(head.headers);
    const truncated = cut ?? (isPartial(head, this.#bodyBytes) ? "unspecified" : null);
    const ip = this.#connection.line.address;
    return { kind: "response", exchange: { ip, requestHead, httpVersion, status, reason, headers, body, truncated } };
  }

  #settle(result: WebResult, isReusable = false): void {
    this.#deadline?.suspend();
    this.#request.signal.removeEventListener("abort", this.#abort);
    this.#finish?.({ result, isReusable });
    this.#finish = undefined;
  }
}
