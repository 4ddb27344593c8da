import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type avro from "avsc";
import { OperatorError } from "../errors.js";
import { Reader, Writer } from "./binary.js";
import { type Compiled, canonicalFormOf, compileOwn } from "./compiler.js";
import { fingerprintOf } from "./fingerprint.js";
import type { AvroJson, RecordSchema } from "./schema.js";

export interface Codec<T> {
  encode(value: T): Buffer;
  decode(bytes: Buffer): T;
}

export class UnknownSchemaError extends OperatorError {
  override name = "UnknownSchemaError";
}

const marker = Buffer.from([0xc3, 0x01]);
export const headerBytes = 10;
const scratch = new ArrayBuffer(1024 * 1024);
const previousVersions = new URL("../../../schemas/previous/", import.meta.url);

/** Whether the bytes begin as Avro's single-object encoding does. No UTF-8 text can. */
export function isSingleObject(bytes: Buffer): boolean {
  return bytes.length >= headerBytes && bytes[0] === marker[0] && bytes[1] === marker[1];
}

export const loadAvsc = () => createRequire(import.meta.url)("avsc") as typeof avro;

/** By avsc, which reads whatever is not the current version of one of our schemas. */
export function compile(schema: AvroJson): { type: avro.Type; fingerprint: Buffer } {
  const type = loadAvsc().Type.forSchema(schema as avro.Schema, { wrapUnions: false, omitRecordMethods: true });
  return { type, fingerprint: fingerprintOf(JSON.stringify(type.schema())) };
}

/** Avro's single-object encoding. It writes the current version of a schema, and reads the previous ones too. */
export class AvroCodec<T> implements Codec<T> {
  readonly #earlierReaders = new Map<string, (body: Buffer) => T>();
  #compiled: (Compiled & { header: Buffer }) | undefined;
  /** Records of one kind live about equally long. In a block with others, a small row would keep large pages alive. */
  #writer: Writer | undefined;

  constructor(
    readonly schema: RecordSchema<T>,
    readonly previousFolder: URL = previousVersions,
  ) {}

  get #current() {
    if (!this.#compiled) {
      const json = this.schema.toAvro();
      const fingerprint = fingerprintOf(JSON.stringify(canonicalFormOf(json)));
      this.#compiled = { ...compileOwn(json), header: Buffer.concat([marker, fingerprint]) };
    }
    return this.#compiled;
  }

  encode(value: T): Buffer {
    const writer = this.#writer ?? new Writer(new ArrayBuffer(0));
    this.#writer = undefined;
    const record = this.#write(writer, value);
    if (!writer.isOversized) this.#writer = writer;
    return record;
  }

  /** With no new memory: the bytes last only until any codec does this again. */
  encodeBriefly(value: T): Buffer {
    return this.#write(new Writer(scratch), value);
  }

  #write(writer: Writer, value: T): Buffer {
    const { write, header } = this.#current;
    writer.begin(header);
    write(writer, value);
    return writer.end();
  }

  /** Whether the bytes were written with the current version of this schema. */
  wrote(bytes: Buffer): boolean {
    const { header } = this.#current;
    for (let at = 0; at < headerBytes; at++) if (bytes[at] !== header[at]) return false;
    return true;
  }

  decode(bytes: Buffer): T {
    if (this.wrote(bytes)) return this.decodeBare(bytes, headerBytes);
    return this.#earlierReaderFor(bytes)(bytes.subarray(headerBytes));
  }

  /** Reads a value of the current version that has no header. */
  decodeBare(bytes: Buffer, from = 0): T {
    const reader = new Reader(bytes, from);
    const value = this.#current.read(reader);
    if (reader.at < bytes.length) throw new RangeError(`More bytes follow the ${this.schema.name} record.`);
    return value as T;
  }

  #earlierReaderFor(bytes: Buffer): (body: Buffer) => T {
    const { name } = this.schema;
    if (!isSingleObject(bytes)) throw new Error(`Expected a ${name} in Avro's single-object encoding.`);
    const fingerprint = bytes.toString("hex", marker.length, headerBytes);
    let read = this.#earlierReaders.get(fingerprint);
    if (!read) {
      const file = new URL(`${name}.${fingerprint}.avsc`, this.previousFolder);
      if (!existsSync(file)) {
        throw new UnknownSchemaError(
          `A ${name} record has the schema ${fingerprint}, which this version of Dragline does not know. ` +
            "If a newer version wrote it, upgrade.",
        );
      }
      const { type } = compile(this.schema.toAvro());
      const resolver = type.createResolver(compile(JSON.parse(readFileSync(file, "utf8"))).type);
      read = (body) => type.fromBuffer(body, resolver);
      this.#earlierReaders.set(fingerprint, read);
    }
    return read;
  }
}
