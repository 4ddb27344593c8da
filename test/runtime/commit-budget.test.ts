import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { CommitBudget } from "../../runtime/task/commit-budget.js";
import { VirtualClock } from "../support/virtual-clock.js";

test("after a second's worth at once, turns come at the budget's rate, urgent and other in turn, and a refund gives one at once", async () => {
  const clock = new VirtualClock();
  const budget = new CommitBudget(clock, 5);
  for (let turn = 0; turn < 5; turn++) await budget.turn(false);
  let served = "";
  for (const kind of "ooouuuuuu") {
    budget.turn(kind === "u").then(() => {
      served += kind;
    });
  }
  const until = clock.now() + 1000;
  while (clock.fireNext(until));
  await setImmediate();
  assert.equal(served, "uouou");
  budget.refund();
  await setImmediate();
  assert.equal(served, "uououo");
});

test("a process with some of the partitions gets that share of the turns, but at least a third", async () => {
  for (const [share, turns] of [
    [1, 6],
    [0.5, 3],
    [0.01, 2],
  ]) {
    const clock = new VirtualClock();
    const budget = new CommitBudget(clock, 3, () => share);
    for (let turn = 0; turn < 3; turn++) await budget.turn(false);
    let served = 0;
    for (let asked = 0; asked < 20; asked++) budget.turn(false).then(() => served++);
    const until = clock.now() + 2100;
    while (clock.fireNext(until));
    await setImmediate();
    assert.equal(served, turns);
  }
});

test("a task waits for more only after a step with several items, and never where commits are not rationed", () => {
  const waits = (budget) => [0, 1, 5, 1000].map((items) => budget.gatherMsAfter(items));
  assert.deepEqual(waits(new CommitBudget(new VirtualClock(), 300)), [0, 0, 8, 40]);
  assert.deepEqual(waits(new CommitBudget(new VirtualClock(), Infinity)), [0, 0, 0, 0]);
});
