import { isNamed } from "../../../web/warc.js";
import { BadResponse, type ResponseHead } from "./response-head.js";

export interface Framing {
  /** How the body ends: after so many bytes, after its last chunk, or with the connection. */
  length: number | "chunked" | "until-close";
  keepsAlive: boolean;
  /** How long the server says that it keeps an idle connection. */
  idleSeconds: string | undefined;
}

/** The headers that bear on the framing, with a comma before each item. */
function listsOf({ headers }: ResponseHead) {
  const lists = { codings: "", lengths: "", options: "", keepAlive: "" };
  for (const header of headers) {
    if (isNamed(header, "content-length")) lists.lengths += `,${header.value}`;
    else if (isNamed(header, "connection")) lists.options += `,${header.value}`;
    else if (isNamed(header, "transfer-encoding")) lists.codings += `,${header.value}`;
    else if (isNamed(header, "keep-alive")) lists.keepAlive += `,${header.value}`;
  }
  return lists;
}

function lengthIn(lengths: string): number | "until-close" {
  if (/^,\d{1,15}$/.test(lengths)) return Number(lengths.slice(1));
  let length: number | undefined;
  for (const item of lengths.split(",")) {
    if (!/^\s*\d{1,15}\s*$/.test(item)) continue;
    const other = Number(item);
    length ??= other;
    if (other !== length) throw new BadResponse(`the response has two lengths, ${length} and ${other}`);
  }
  return length ?? "until-close";
}

export function framingOf(head: ResponseHead): Framing {
  const { codings, lengths, options, keepAlive } = listsOf(head);
  const isBodiless = head.status === 204 || head.status === 304;
  const length = isBodiless ? 0 : /,\s*chunked\s*(?:,|$)/i.test(codings) ? "chunked" : lengthIn(lengths);
  const isPersistent = head.httpVersion === "1.1" || /,\s*keep-alive\s*(?:,|$)/i.test(options);
  return {
    length,
    keepsAlive: isPersistent && length !== "until-close" && !/,\s*close\s*(?:,|$)/i.test(options),
    idleSeconds: /timeout=(\d{1,6})/i.exec(keepAlive)?.[1],
  };
}

/** A head that says the framing and no more, so that undici finds nothing in it to refuse. */
export function tidyHeadOf({ length, keepsAlive, idleSeconds }: Framing): string {
  let head = "HTTP/1.1 200\r\n";
  if (!keepsAlive) head += "connection: close\r\n";
  if (idleSeconds) head += `keep-alive: timeout=${idleSeconds}\r\n`;
  if (length === "chunked") head += "transfer-encoding: chunked\r\n";
  else if (length !== "until-close") head += `content-length: ${length}\r\n`;
  return `${head}\r\n`;
}

const chunkLineBytesMax = 16 * 1024;

/** Rewrites chunk framing as undici wants it: CRLF, and no padding, extensions or trailers. */
export class ChunkTidier {
  readonly #emit: (piece: Buffer | string) => void;
  #state: "size" | "trailers" | "ended" = "size";
  #dataBytesLeft = 0;
  #line = "";

  constructor(emit: (piece: Buffer | string) => void) {
    this.#emit = emit;
  }

  /** Whether the last chunk has come, so that the body is whole even if the trailers never end. */
  get hasAllData(): boolean {
    return this.#state !== "size";
  }

  /** Throws BadResponse. */
  write(bytes: Buffer): void {
    for (let start = 0, end = 0; start < bytes.length; start = end) {
      if (this.#state === "ended") throw new BadResponse("bytes follow the last chunk");
      if (this.#dataBytesLeft > 0) {
        end = Math.min(start + this.#dataBytesLeft, bytes.length);
        this.#dataBytesLeft -= end - start;
        this.#emit(bytes.subarray(start, end));
        if (this.#dataBytesLeft === 0) this.#emit("\r\n");
      } else {
        end = bytes.indexOf(0x0a, start) + 1 || bytes.length;
        this.#line += bytes.toString("latin1", start, end);
        if (this.#line.length > chunkLineBytesMax) throw new BadResponse("a chunk's size line has no end");
        if (bytes[end - 1] === 0x0a) this.#endLine();
      }
    }
  }

  #endLine(): void {
    const line = this.#line.trim();
    this.#line = "";
    if (this.#state === "trailers") {
      if (line !== "") return;
      this.#state = "ended";
      this.#emit("0\r\n\r\n");
    } else if (line !== "") {
      const size = /^([\da-f]{1,32})[ \t]*(?:;|$)/i.exec(line)?.[1];
      this.#dataBytesLeft = Number.parseInt(size ?? "", 16);
      if (!Number.isSafeInteger(this.#dataBytesLeft)) throw new BadResponse("a chunk has no size");
      if (this.#dataBytesLeft === 0) this.#state = "trailers";
      else this.#emit(`${this.#dataBytesLeft.toString(16)}\r\n`);
    }
  }
}
