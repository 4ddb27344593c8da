import { UsageError } from "../../runtime/errors.js";
import { recordBytesMax } from "../../runtime/log/log.js";
import { type PackedParsedPage, wholeOf } from "../../schemas/packed-pages.js";
import type { Page } from "../../schemas/pages.js";
import { topics } from "../../schemas/topics.js";
import type { Environment } from "../environment.js";
import { schemaRegistry } from "../schema-registry.js";
import { fitPage } from "./fit-page.js";
import { writtenPage } from "./omit-content.js";
import { lineOf, writtenAvro } from "./pages-job.js";

/** Makes the records of pages.out, in the format of `kafka.output` and within the size limit. */
export async function pageEncoder(environment: Environment): Promise<(parsed: PackedParsedPage) => Buffer> {
  const fromAvro = await formatOf(environment);
  const encode = (page: Page) => fromAvro(topics.pagesOut.codec.encodeBriefly(page));
  return (parsed) => {
    const whole = fromAvro(writtenAvro(parsed));
    if (whole.length + Buffer.byteLength(parsed.page.url) <= recordBytesMax) return whole;
    return encode(fitPage(writtenPage(wholeOf(parsed)), encode));
  };
}

async function formatOf(environment: Environment): Promise<(avro: Buffer) => Buffer> {
  const { output, prefix } = environment.settings.kafka;
  if (output === "avro") return (avro) => Buffer.from(avro);
  if (output === "json") return (avro) => lineOf(avro).subarray(0, -1);
  const registry = environment.use(schemaRegistry);
  if (!registry) throw new UsageError("kafka.output=confluent needs kafka.schemaRegistry.");
  return registry.framerFor(prefix, topics.pagesOut);
}
