import assert from "node:assert/strict";
import { test } from "node:test";
import { pluginHeapMiB } from "../../domain/plugins/thread.js";
import { guardMemory } from "../../runtime/memory.js";
import { topics } from "../../schemas/topics.js";
import { threadLimits } from "../../services/parser/parsers.js";
import { candidate, capture, exchange } from "../support/records.js";
import { eventually } from "../support/scrape.js";

test("a process that is near its limit collects garbage that V8 would leave", async (t) => {
  t.after(guardMemory(1));
  const garbage = new WeakRef(Buffer.allocUnsafeSlow(40 * 2 ** 20));
  await eventually("the garbage is collected", () => garbage.deref() === undefined);
});

test("the parser's threads and their heaps fit in the container", () => {
  assert.deepEqual(threadLimits(8, Number.POSITIVE_INFINITY), { threadsMax: 8, heapMiBMax: 1024 });
  assert.deepEqual(threadLimits(2, 3 * 2 ** 30), { threadsMax: 2, heapMiBMax: 1024 });
  assert.deepEqual(threadLimits(8, 2 * 2 ** 30), { threadsMax: 4, heapMiBMax: 362 });
  assert.deepEqual(threadLimits(8, 1e9), { threadsMax: 1, heapMiBMax: 353 });
  assert.deepEqual(threadLimits(8, 512 * 2 ** 20), { threadsMax: 1, heapMiBMax: 256 });
});

test("a plug-in's heap fills at most half of the container", () => {
  assert.deepEqual([2 ** 30, 4 * 2 ** 30, Number.POSITIVE_INFINITY].map(pluginHeapMiB), [512, 1024, 1024]);
});

test("a large body is decoded without a copy, and one that is cut short is refused", () => {
  const { codec } = topics.pagesFetched;
  const body = Buffer.alloc(2 ** 20, "body");
  const bytes = codec.encode(capture(candidate("http://a.test/"), exchange(body)));
  const decoded = codec.decode(bytes).exchange.body;
  assert.ok(decoded.equals(body) && decoded.buffer === bytes.buffer);
  assert.throws(() => codec.decode(bytes.subarray(0, 2 ** 19)), /cut short/);
});
