import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { crc32c } from "../../../runtime/log/kafka/crc32c.js";

const ofKafkajs = createRequire(import.meta.url)("kafkajs/src/protocol/recordBatch/crc32C");

test("the checksum is kafkajs's, also across the stretches in which the kernel takes its bytes", () => {
  assert.equal(crc32c(Buffer.from("123456789")), 0xe3069283);
  const bytes = Buffer.from(Array.from({ length: 40_000 }, (_, at) => (at * at + (at >> 7)) & 0xff));
  for (const length of [0, 1, 7, 8, 9, 16_383, 16_384, 16_385, 39_997]) {
    const part = bytes.subarray(3, 3 + length);
    assert.equal(crc32c(part), ofKafkajs(part) >>> 0);
  }
});
