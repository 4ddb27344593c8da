import assert from "node:assert/strict";
import { test } from "node:test";
import { LoopShare } from "../../runtime/task/loop-share.js";

/** Tasks whose every piece of work takes so long by the clock. Gives the pieces, with a bar for each turn of the loop. */
async function piecesOf(names, pieceMs, isPaced) {
  let now = 0;
  let log = "";
  let isDone = false;
  const loop = new LoopShare({ now: () => now, after: () => () => {} }, isPaced);
  const markTurn = () => {
    log += "|";
    if (!isDone) setImmediate(markTurn);
  };
  setImmediate(markTurn);
  await Promise.all(
    names.map(async (name) => {
      for (let piece = 0; piece < 3; piece++) {
        const wait = loop.giveWay();
        if (wait) await wait;
        log += name;
        now += pieceMs;
      }
    }),
  );
  isDone = true;
  return log.replace(/\|+/g, "|");
}

test("long pieces of work get a turn of the loop each, and the tasks alternate", async () => {
  assert.equal(await piecesOf(["a", "b"], 10), "a|a|b|a|b|b");
});

test("short pieces share a turn", async () => {
  assert.equal(await piecesOf(["a", "b"], 0.1), "aaabbb");
});

test("a turn holds more work when no host is paced", async () => {
  assert.equal(await piecesOf(["a"], 4, true), "a|a|a");
  assert.equal(await piecesOf(["a"], 4, false), "aaa");
});
