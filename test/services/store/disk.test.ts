import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { appendAt } from "../../../services/store/disk.js";

async function newPath(t) {
  const folder = await mkdtemp(join(tmpdir(), "dragline-disk-"));
  t.after(() => rm(folder, { recursive: true }));
  return join(folder, "file");
}

test("more pieces than the system takes in one call are all appended, in order", async (t) => {
  const path = await newPath(t);
  const pieces = Array.from({ length: 5000 }, (_, at) => Buffer.from(at % 7 === 0 ? "" : `${at},`));
  await appendAt(path, 0, [Buffer.from("head")]);
  await appendAt(path, 4, pieces);
  assert.equal(await readFile(path, "utf8"), `head${pieces.join("")}`);
});

test("an append of which only a part fits fails", async (t) => {
  const disk = new URL("../../../services/store/disk.js", import.meta.url).href;
  const script = `import { appendAt } from ${JSON.stringify(disk)};
    const pieces = Array.from({ length: 100 }, () => Buffer.alloc(1000));
    await appendAt(process.argv[1], 0, pieces).catch((error) => console.log(error.code));`;
  const node = [process.execPath, "--input-type=module", "-e", script, await newPath(t)];
  const { stdout } = spawnSync("sh", ["-c", 'ulimit -f 20 && exec "$@"', "sh", ...node], { encoding: "utf8" });
  assert.equal(stdout.trim(), "EFBIG");
});
