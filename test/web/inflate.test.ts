import assert from "node:assert/strict";
import { test } from "node:test";
import { constants, deflateRawSync, gzipSync, inflateRawSync } from "node:zlib";
import fc from "fast-check";
import { decodeContent } from "../../web/content-coding.js";
import { inflateQuickly } from "../../web/inflate.js";

/** Bytes of very unequal frequency get long codes, and repeats get copies of every length and distance. */
const skewed = fc
  .array(fc.nat(), { maxLength: 3000, size: "max" })
  .map((numbers) => numbers.map((n) => Math.clz32(n) * 7 + (n % 3)));
const repeated = fc
  .tuple(fc.uint8Array({ minLength: 1, maxLength: 40, size: "max" }), fc.nat(3000))
  .map(([unit, length]) => Buffer.alloc(length, unit));
const contents = fc
  .array(fc.oneof(skewed, repeated, fc.uint8Array({ maxLength: 2000, size: "max" })), { maxLength: 12 })
  .map((parts) => Buffer.concat([...parts, ...parts.slice(0, 1)].map((part) => Buffer.from(part))));
const settings = fc.record({
  level: fc.nat(9),
  memLevel: fc.integer({ min: 1, max: 9 }),
  strategy: fc.nat(constants.Z_FIXED),
});

test("the kernel inflates whatever zlib has deflated, and says where the stream ends", () => {
  const isRestored = (body, options) => {
    const deflated = deflateRawSync(body, options);
    assert.deepEqual(inflateQuickly(Buffer.concat([deflated, Buffer.from("more")]), body.length), {
      body,
      bytesRead: deflated.length,
    });
    assert.equal(inflateQuickly(deflated.subarray(0, -1), body.length), null);
    if (body.length > 0) assert.equal(inflateQuickly(deflated, body.length - 1), null);
  };
  fc.assert(fc.property(contents, settings, isRestored), { seed: 1, numRuns: 300 });
});

test("a damaged stream is refused, or read as zlib reads it", () => {
  const agrees = (body, options, flips) => {
    const damaged = deflateRawSync(body, options);
    for (const flip of flips) {
      // Half of them hit the codes at the start.
      damaged[(flip >> 4) % Math.min(damaged.length, flip & 8 ? 60 : damaged.length)] ^= 1 << (flip & 7);
      const inflated = inflateQuickly(damaged, 100_000);
      if (!inflated) continue;
      const { buffer, engine } = inflateRawSync(damaged, { info: true });
      assert.deepEqual(inflated, { body: buffer, bytesRead: engine.bytesWritten });
    }
  };
  fc.assert(fc.property(contents, settings, fc.array(fc.nat()), agrees), { seed: 2, numRuns: 300 });
});

test("a gzip whose trailer gives a wrong size, or that is too large for the kernel, is still undone", async () => {
  for (const [body, stated] of [
    [Buffer.alloc(5000, "ab"), 10],
    [Buffer.alloc(5000, "ab"), 2 ** 32 - 1],
    [Buffer.alloc(5e6, "abc"), 5e6],
  ]) {
    const gzip = gzipSync(body);
    gzip.writeUInt32LE(stated, gzip.length - 4);
    const content = await decodeContent(gzip, "gzip", 2 ** 25);
    assert.ok(content.state === "whole" && content.body.equals(body));
  }
});

test("a stream of many empty blocks is left to zlib", async () => {
  const empty = deflateRawSync("", { finishFlush: constants.Z_SYNC_FLUSH });
  const padded = (count) => Buffer.concat([...Array(count).fill(empty), deflateRawSync("text")]);
  assert.equal(String(inflateQuickly(padded(5), 4).body), "text");
  assert.equal(inflateQuickly(padded(100), 4), null);
  const whole = gzipSync("text");
  const { body } = await decodeContent(
    Buffer.concat([whole.subarray(0, 10), padded(100), whole.subarray(-8)]),
    "gzip",
    99,
  );
  assert.equal(String(body), "text");
});
