import assert from "node:assert/strict";
import { test } from "node:test";
import { isSoak } from "../support/soak.js";
import { simulate } from "./promises.js";

// `npm test` has the first twenty.
const [firstSeed, lastSeed] = isSoak ? [1, 200] : [21, 40];

test(`the promises hold for seeds ${firstSeed} to ${lastSeed}, which deal every kind of fault`, async (t) => {
  const faults = [...(await simulate(t, firstSeed, lastSeed))].sort();
  const kinds = new Set(
    faults.map((fault) => /^(crash with lost state|crash|freeze|failed commit|move)/.exec(fault)[0]),
  );
  assert.equal(kinds.size, 5, faults.join("\n"));
  // Three faults at ten points, a failed commit and a move.
  if (isSoak) assert.equal(faults.length, 3 * 10 + 2, faults.join("\n"));
});
