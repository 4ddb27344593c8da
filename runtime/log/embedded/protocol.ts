/**
 * What a command and a running crawl say to each other. A frame is two lengths of four bytes, a message in JSON, and
 * records as batch.ts encodes them. Requests are answered in order. A cursor gets one delivery for each `pull`.
 */
import type { Socket } from "node:net";
import { messageOf, OperatorError } from "../../errors.js";
import { LogUnavailableError, type Place, PositionLostError, RecordTooLargeError, type StoredRecord } from "../log.js";
import { decodeBatch, encodeBatch, splitIntoBatches } from "./batch.js";

export const protocolVersion = 1;
const frameBytesMax = 64 * 1024 * 1024;
const prefixBytes = 8;

export type Request =
  | { type: "hello" }
  | { type: "append" | "bounds"; places: Place[] }
  | { type: "memberCounts"; groups: string[] }
  | { type: "follow"; cursor: number; place: Place; from: number }
  | { type: "pull"; cursor: number }
  | { type: "unfollow"; cursor: number };

type Fields = Record<string, unknown>;
const isText = (value: unknown) => typeof value === "string";
const isPlace = (value: unknown) => isText((value as Fields)?.topic) && Number.isInteger((value as Fields).partition);
const hasPlaces = ({ places }: Fields) => Array.isArray(places) && places.every(isPlace);
const hasCursor = ({ cursor }: Fields) => Number.isInteger(cursor);

const checks: Record<Request["type"], (fields: Fields) => boolean> = {
  hello: () => true,
  append: hasPlaces,
  bounds: hasPlaces,
  memberCounts: ({ groups }) => Array.isArray(groups) && groups.every(isText),
  follow: (fields) => hasCursor(fields) && isPlace(fields.place) && Number.isInteger(fields.from),
  pull: hasCursor,
  unfollow: hasCursor,
};

export function checkedRequest(message: unknown): Request {
  const request = message as Request | null;
  if (request && Object.hasOwn(checks, request.type) && checks[request.type](request)) return request;
  throw new TypeError("The message is no request.");
}

export interface SentError {
  name: string;
  message: string;
}

export type Reply =
  | { type: "result"; result?: unknown }
  | { type: "error"; error: SentError }
  | { type: "delivery"; cursor: number; position: number }
  | { type: "cursorFailed"; cursor: number; error: SentError };

/** The errors that callers tell apart. A subclass comes before its parent. */
const errorTypes = [LogUnavailableError, RecordTooLargeError, PositionLostError, OperatorError, RangeError];

export function describeError(error: unknown): SentError {
  return { name: errorTypes.find((type) => error instanceof type)?.name ?? "Error", message: messageOf(error) };
}

export function reviveError({ name, message }: SentError): Error {
  const type = errorTypes.find((candidate) => candidate.name === name) ?? Error;
  return Object.assign(Reflect.construct(Error, [message], type), { name });
}

export function sendFrame(socket: Socket, message: Request | Reply, records: readonly StoredRecord[] = []): void {
  const json = Buffer.from(JSON.stringify(message));
  const batches = splitIntoBatches(records);
  const recordBytes = batches.reduce((sum, { bytes }) => sum + bytes, 0);
  if (json.length + recordBytes > frameBytesMax) {
    throw new RecordTooLargeError(`A running crawl takes at most ${frameBytesMax} bytes at once.`);
  }
  const prefix = Buffer.allocUnsafe(prefixBytes);
  prefix.writeUInt32LE(recordBytes, prefix.writeUInt32LE(json.length));
  socket.cork();
  for (const part of [prefix, json, ...batches.map((batch) => encodeBatch(batch))]) socket.write(part);
  socket.uncork();
}

/** It reads from the socket only as fast as the frames are taken, and throws on what is no frame. */
export async function* receiveFrames(socket: Socket): AsyncGenerator<{ message: unknown; records: StoredRecord[] }> {
  let chunks: Buffer[] = [];
  let heldBytes = 0;
  let wantedBytes = prefixBytes;
  for await (const chunk of socket as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    heldBytes += chunk.length;
    if (heldBytes < wantedBytes) continue;
    let held = Buffer.concat(chunks);
    for (wantedBytes = frameBytesOf(held); held.length >= wantedBytes; wantedBytes = frameBytesOf(held)) {
      const recordsAt = prefixBytes + held.readUInt32LE(0);
      const message: unknown = JSON.parse(held.toString("utf8", prefixBytes, recordsAt));
      yield { message, records: decodeBatch(held.subarray(recordsAt, wantedBytes)).records };
      held = held.subarray(wantedBytes);
    }
    chunks = [held];
    heldBytes = held.length;
  }
}

/** The length of the frame that starts here, as far as these bytes tell. */
function frameBytesOf(start: Buffer): number {
  if (start.length < prefixBytes) return prefixBytes;
  const bytes = start.readUInt32LE(0) + start.readUInt32LE(4);
  if (bytes > frameBytesMax) throw new RangeError(`A frame has ${bytes} bytes; the limit is ${frameBytesMax}.`);
  return prefixBytes + bytes;
}
