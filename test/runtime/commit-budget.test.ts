import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { CommitBudget } from "../../runtime/task/commit-budget.js";
import { VirtualClock } from "../support/virtual-clock.js";

function budgetOf(clock, commitsPerSecond, holding = {}, busyCommitsPerSecond = 1) {
  const held = { tasks: 0, urgentTasks: 0, share: 1, ...holding };
  return new CommitBudget(clock, { commitsPerSecond, busyCommitsPerSecond, holding: () => held });
}

test("a busy process commits each task once a second and an urgent one twice, and a quiet one at the full rate", async () => {
  async function ratePerSecond(stepItems, holding, busyRate?) {
    const clock = new VirtualClock();
    const budget = budgetOf(clock, 100, holding, busyRate);
    const times = [];
    while (times.length < 600) {
      void budget.turn(false).then(() => times.push(clock.now()));
      const count = times.length;
      for (await setImmediate(); times.length === count; await setImmediate()) clock.fireNext(Infinity);
      budget.charge(stepItems);
    }
    return Math.round(100_000 / (times[599] - times[499]));
  }
  assert.equal(await ratePerSecond(3, { tasks: 20 }), 100);
  assert.equal(await ratePerSecond(500, { tasks: 20 }), 20);
  assert.equal(await ratePerSecond(500, { tasks: 20, urgentTasks: 20 }), 40);
  assert.equal(await ratePerSecond(500, { tasks: 1 }), 12);
  assert.equal(await ratePerSecond(500, { tasks: 20 }, 10), 100);
});

test("after a second's worth at once, turns come at the budget's rate, urgent and other in turn, and a refund gives one at once", async () => {
  const clock = new VirtualClock();
  const budget = budgetOf(clock, 5);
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
    const budget = budgetOf(clock, 3, { share });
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
  assert.deepEqual(waits(budgetOf(new VirtualClock(), 300)), [0, 0, 8, 40]);
  assert.deepEqual(waits(budgetOf(new VirtualClock(), Infinity)), [0, 0, 0, 0]);
});

test("a process that has spent its burst and then gives up partitions goes on committing, at its new rate", async () => {
  const clock = new VirtualClock();
  let holding = { tasks: 96, urgentTasks: 0, share: 1 };
  const budget = new CommitBudget(clock, { commitsPerSecond: 100, busyCommitsPerSecond: 1, holding: () => holding });
  for (let turn = 0; turn < 96 * 20; turn++) await budget.turn(false);
  holding = { tasks: 48, urgentTasks: 0, share: 0.5 };
  let served = 0;
  for (let asked = 0; asked < 100; asked++) budget.turn(false).then(() => served++);
  const until = clock.now() + 1010;
  while (clock.fireNext(until));
  await setImmediate();
  assert.equal(served, 50);
});
