import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, rmSync, statSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { temporaryFolder } from "../support/folders.js";
import { projectRoot } from "../support/programs.js";

const names = ["program.options.js", "program.crawl.js", "parser-thread.js"];
const node = (...args: string[]) => execFileSync(process.execPath, args, { encoding: "utf8" });

/** For each file, whether V8 refuses its bytecode in a process that runs the command. Null where there is none. */
function refusals(root, command) {
  const url = (path) => JSON.stringify(pathToFileURL(join(root, "dist", path)));
  const script = `import { tuneEngine } from ${url("cli/engine.js")};
    import { compile } from ${url("runtime/bundle.js")};
    tuneEngine("${command}");
    console.log(JSON.stringify(${JSON.stringify(names)}.map((name) => compile(name).cachedDataRejected)));`;
  return JSON.parse(node("--input-type=module", "-e", script));
}

test("a crawl and a worker start from the bytecode that the build saved", () => {
  for (const command of ["crawl", "run"]) assert.deepEqual(refusals(projectRoot, command), [false, false, false]);
});

test("the command runs from source where the bytecode is cut short or missing", (t) => {
  const root = temporaryFolder(t);
  for (const path of ["package.json", "dist/bundle", "dist/cli", "dist/runtime"]) {
    cpSync(join(projectRoot, path), join(root, path), { recursive: true });
  }
  symlinkSync(join(projectRoot, "node_modules"), join(root, "node_modules"));
  const folder = join(root, "dist/bundle");
  const files = readdirSync(folder).flatMap((name) => (name.endsWith(".bytecode") ? join(folder, name) : []));
  const help = () => node(join(root, "dist/cli/main.js"), "crawl", "--help");

  for (const file of files) truncateSync(file, statSync(file).size >> 1);
  assert.deepEqual(refusals(root, "crawl"), [true, true, true]);
  assert.match(help(), /--delay/);

  for (const file of files) rmSync(file);
  assert.deepEqual(refusals(root, "crawl"), [null, null, null]);
  assert.match(help(), /--delay/);
});
