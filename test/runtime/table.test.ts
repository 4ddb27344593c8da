import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { int, record } from "../../runtime/avro/schema.js";
import { DeferredRows } from "../../runtime/storage/deferred-rows.js";
import { BufferedTable, table } from "../../runtime/table.js";
import { TableQueue, Timers } from "../../runtime/table-queue.js";
import { MemoryStore } from "../support/memory-store.js";

const Cell = record("Cell", "A number.", { n: int });
const specs = [table(Cell), table(Cell, { cachedRows: 3 })];
const runs = { seed: 1, numRuns: 150 };
const keys = fc.string({ unit: fc.constantFrom("a", "b", "/"), maxLength: 3 });
const stepsOf = (...kinds) =>
  fc.array(
    fc.record({
      kind: fc.constantFrom(...kinds),
      key: keys,
      from: keys,
      to: fc.option(keys, { nil: undefined, freq: 2 }),
      n: fc.nat(6),
    }),
    { maxLength: 80, size: "max" },
  );
const pairs = (rows) => rows.map(({ key, value }) => [key, value.n]);
const sorted = (model) => [...model].sort(([a], [b]) => (a < b ? -1 : 1));

/** A table between two others, whose rows it must never show. */
async function openTable(spec = specs[0]) {
  const store = new MemoryStore();
  await store.write(["s/a", "t0", "u/a"].map((key) => ({ key, value: spec.codec.encode({ n: -1 }) })));
  const stored = new DeferredRows(store, { now: () => 0, after: () => () => {} }, 1);
  const rows = new BufferedTable(stored, "t/", spec, () => {});
  async function commit() {
    await stored.write([rows.changes() ?? []].flat());
    rows.forgetChanges();
  }
  return { rows, commit };
}

test("a table reads and scans as a sorted map does, across commits", () =>
  fc.assert(
    fc.asyncProperty(fc.constantFrom(...specs), stepsOf("put", "put", "delete", "commit"), async (spec, steps) => {
      const { rows, commit } = await openTable(spec);
      const model = new Map();
      for (const { kind, key, from, to, n } of steps) {
        if (kind === "commit") await commit();
        else if (kind === "put") {
          rows.put(key, { n });
          model.set(key, n);
        } else {
          rows.delete(key);
          model.delete(key);
        }
        const asked = [from, key, from];
        assert.deepEqual(
          (await rows.getMany(asked)).map((value) => value?.n),
          asked.map((one) => model.get(one)),
        );
        const prefix = key.slice(0, n % 2);
        const expected = sorted(model).filter(
          ([one]) => one.startsWith(prefix) && one >= from && (to === undefined || one < to),
        );
        assert.deepEqual(pairs(await rows.scan({ prefix, from, to }, n)), expected.slice(0, n));
      }
    }),
    runs,
  ));

test("pages give every row once", async () => {
  const { rows, commit } = await openTable();
  for (let n = 0; n < 2000; n++) {
    rows.put(String(10_000 + n), { n });
    if (n === 1500) await commit();
  }
  const seen = [];
  for await (const page of rows.pages()) seen.push(...page.map(({ value }) => value.n));
  assert.deepEqual(seen, [...Array(2000).keys()]);
});

test("a queue's head is always the start of its rows, across commits and reopenings", () =>
  fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 1, max: 5 }),
      stepsOf("push", "push", "push", "remove", "take", "fill", "commit", "reopen"),
      async (headRowsMax, steps) => {
        const { rows, commit } = await openTable();
        rows.put("r/other", { n: -1 });
        const model = new Map();
        const open = () => new TableQueue(rows, { prefix: "q/", headRowsMax, isEmpty: model.size === 0 });
        let queue = open();
        for (const { kind, key: name, n } of steps) {
          const key = (kind === "take" && queue.head[0]?.key) || `q/${name}`;
          if (kind === "commit") await commit();
          else if (kind === "reopen") queue = open();
          else if (kind === "fill") {
            await queue.fill(n);
            assert.ok(queue.head.length >= Math.min(n, model.size));
          } else if (kind !== "push") {
            queue.remove(key);
            model.delete(key);
          } else if (!model.has(key)) {
            queue.push(key, { n });
            model.set(key, n);
          }
          assert.deepEqual(pairs(queue.head), sorted(model).slice(0, queue.head.length));
        }
        await queue.fill(1000);
        assert.deepEqual(pairs(queue.head), sorted(model));
      },
    ),
    runs,
  ));

test("timers fall due in order, never early, and not once cancelled", async () => {
  const { rows, commit } = await openTable();
  const timers = new Timers(rows, "timers/");
  const [, , cancelled] = [300, 20.5, 5, 16].map((at, n) => timers.set(at, String(n), { n }));
  timers.cancel(cancelled);
  await commit();
  const reopened = new Timers(rows, "timers/");
  const due = async (now, limit) => (await reopened.takeDue(now, limit)).map(({ n }) => n);
  assert.equal(await reopened.nextAt(), 16);
  assert.deepEqual([await due(20, 9), await due(999, 1), await due(999, 9)], [[3], [1], [0]]);
  assert.equal(await reopened.nextAt(), null);
});
