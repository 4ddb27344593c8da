import assert from "node:assert/strict";
import { test } from "node:test";
import { withoutClocks } from "../../../services/parser/clocks.js";

const isSame = (before, after) => withoutClocks(`A note.\n${before}`) === withoutClocks(`A note.\n${after}`);

test("clocks, timers and counters are no change", () => {
  for (const [before, after] of [
    ["Page generated at 10:10", "Page generated at 10:11"],
    ["Generated in 0.003 seconds", "Generated in 0.01 seconds"],
    ["You are visitor number 999", "You are visitor number 1,000"],
    ["1767225600", "1767225601"],
    ["1/1/2026, 12:00:00 AM", "1/2/2026, 1:00:00 PM"],
    ["Thursday, 1 January 2026 at 00:00:00", "Friday, 2 January 2026 at 01:00:00"],
    ["Thu Jan 01 2026 00:00:00 GMT+0000", "Fri Jan 02 2026 01:00:00 GMT+0000"],
    ["28 février 2026 à 00:00:00", "1 août 2026 à 01:00:00"],
    ["2026-01-01T00:00:00.000Z", "2026-01-02T00:00:00.120Z"],
  ])
    assert.ok(isSame(before, after), before);
});

test("other numbers and dates are a change", () => {
  for (const [before, after] of [
    ["Open from 9:00", "Open from 10:00"],
    ["It costs 5 pounds.", "It costs 6 pounds."],
    ["The fair is on 1 May 2026", "The fair is on 2 May 2026"],
    ["10:00:01 Build 7 passed", "10:00:01 Build 8 passed"],
    ["Visitors: 5\nb\nc\nd", "Visitors: 6\nb\nc\nd"],
  ])
    assert.ok(!isSame(before, after), before);
});
