// Turns Avro into JSON byte by byte. Making strings of a page's text, only to stringify them and encode the result,
// would copy the text three times.
import { type Address, Kernel } from "../kernel.js";
import { unicodeEscape } from "../text-encoding.js";
import { invalid } from "./binary.js";
import { fullNameOf, type Node } from "./compiler.js";
import { JsonStep } from "./json-steps.js";
import type { AvroJson } from "./schema.js";

/** The memory that a larger line has touched can be given back only with its kernel. */
const usualBytes = 8 * 1024 * 1024;
/** The kernel reads sixteen bytes at a step, and so a little past the end of anything. */
const marginBytes = 16;

interface Exports {
  room: Address;
  transcode(step: number, avro: number, json: number): number;
}

const primitives: Record<string, JsonStep> = {
  string: JsonStep.string,
  int: JsonStep.whole,
  long: JsonStep.whole,
  double: JsonStep.double,
};

/** A kernel with one schema's program in it. A step is known by its address. */
class Transcoder extends Kernel<Exports> {
  #programEnd = this.exports.room.value;
  readonly #named = new Map<string, number>();
  readonly #line: number;

  constructor(schema: AvroJson, jsonFields: readonly string[]) {
    super("json", {
      json: {
        reserve: (end: number) => this.reserve(end),
        writeNumber: (value: number, to: number) => to + this.bytes.write(JSON.stringify(value), to),
        writeJson: (start: number, end: number, to: number) => this.#writeJson(start, end, to),
      },
    });
    this.reserve(usualBytes / 2);
    this.#line = this.#sequence(this.#stepOf(schema, jsonFields), "\n");
  }

  lineOf(avro: Buffer, at: number): Buffer {
    const jsonAt = this.#programEnd + avro.length + marginBytes;
    this.reserve(jsonAt);
    this.bytes.set(avro, this.#programEnd);
    const jsonEnd = this.exports.transcode(this.#line, this.#programEnd + at, jsonAt);
    const line = Buffer.allocUnsafe(jsonEnd - jsonAt);
    this.bytes.copy(line, 0, jsonAt, jsonEnd);
    return line;
  }

  /** Text that is JSON already goes in as it is, since parsing would round long numbers. */
  #writeJson(start: number, end: number, to: number): number {
    const text = this.bytes.toString("utf8", start, end);
    try {
      JSON.parse(text);
    } catch {
      return 0;
    }
    const line = text.replace(/[\r\n\u0085\u2028\u2029]/g, (unit) => (unit < " " ? " " : unicodeEscape(unit))).trim();
    this.reserve(to + 3 * line.length + marginBytes);
    return to + this.bytes.write(line, to);
  }

  #stepOf(schema: AvroJson, jsonFields: readonly string[] = []): number {
    if (schema === "boolean") return this.#step(JsonStep.boolean, this.#text("false"), this.#text("true"));
    if (typeof schema === "string") {
      const kind = primitives[schema];
      return kind === undefined ? (this.#named.get(schema) ?? invalid("a type of JSON", schema)) : this.#step(kind);
    }
    if (Array.isArray(schema)) return this.#nullable(this.#stepOf(schema[1] as AvroJson));
    const node = schema as unknown as Node;
    if (node.type === "array") return this.#sequence("[", this.#step(JsonStep.items, this.#stepOf(node.items)), "]");
    if (node.type === "map") {
      const entry = this.#sequence(this.#step(JsonStep.string), ":", this.#stepOf(node.values));
      return this.#sequence("{", this.#step(JsonStep.items, entry), "}");
    }
    const step = node.type === "enum" ? this.#symbol(node) : this.#record(node, jsonFields);
    this.#named.set(fullNameOf(node), step);
    return step;
  }

  #symbol({ symbols }: Node): number {
    return this.#step(JsonStep.choice, ...symbols.map((symbol) => this.#text(`"${symbol}"`)));
  }

  #record({ fields }: Node, jsonFields: readonly string[]): number {
    const parts = fields.flatMap(({ name, type }, index) => [
      `${index === 0 ? "{" : ","}"${name}":`,
      jsonFields.includes(name) ? this.#nullable(this.#step(JsonStep.json)) : this.#stepOf(type),
    ]);
    return this.#sequence(...parts, "}");
  }

  #nullable(inner: number): number {
    return this.#step(JsonStep.choice, this.#text("null"), inner);
  }

  #sequence(...parts: (number | string)[]): number {
    const steps = parts.map((part) => (typeof part === "string" ? this.#text(part) : part));
    return this.#step(JsonStep.sequence, steps.length, ...steps);
  }

  #text(ascii: string): number {
    const step = this.#step(JsonStep.text, ascii.length);
    this.#programEnd += (this.bytes.write(ascii, this.#programEnd) + 3) & ~3;
    return step;
  }

  #step(...words: number[]): number {
    const step = this.#programEnd;
    this.numbers.set(words, step / 4);
    this.#programEnd += 4 * words.length;
    return step;
  }
}

/** Gives a function from a record's Avro to its line. `jsonFields` are the record's nullable strings that hold JSON. */
export function jsonLineWriter(schema: AvroJson, jsonFields: readonly string[]): (avro: Buffer, at: number) => Buffer {
  let transcoder = new Transcoder(schema, jsonFields);
  return (avro, at) => {
    const line = transcoder.lineOf(avro, at);
    if (transcoder.bytes.length > usualBytes) transcoder = new Transcoder(schema, jsonFields);
    return line;
  };
}
