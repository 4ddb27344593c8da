import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  cpSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { temporaryFolder } from "../support/folders.js";
import { projectRoot } from "../support/programs.js";
import { page } from "../support/web-server.js";
import { fast, rig } from "./rig.js";

const precompiled = ["program.options.js", "program.crawl.js", "parser-thread.js"];

/** A copy of the build that a test may damage. */
function installation(t) {
  const root = temporaryFolder(t);
  const parts = ["bundle", "cli", "kernels", "runtime", "services/parser/pool"].map((part) => `dist/${part}`);
  for (const path of ["package.json", ...parts]) cpSync(join(projectRoot, path), join(root, path), { recursive: true });
  symlinkSync(join(projectRoot, "node_modules"), join(root, "node_modules"), "junction");
  return { root, main: join(root, "dist/cli/main.js"), bundle: join(root, "dist/bundle") };
}

const bytecodeIn = (bundle) =>
  readdirSync(bundle).flatMap((name) => (name.endsWith(".bytecode") ? join(bundle, name) : []));

/** For each file, whether V8 refuses its bytecode under a crawl's flags. Null where none is found. */
function refusals(root) {
  const url = (path) => JSON.stringify(pathToFileURL(join(root, "dist", path)));
  const script = `import { tuneEngine } from ${url("cli/engine.js")};
    import { compile } from ${url("runtime/bundle.js")};
    tuneEngine("crawl");
    console.log(JSON.stringify(${JSON.stringify(precompiled)}.map((name) => compile(name).cachedDataRejected)));`;
  return JSON.parse(execFileSync(process.execPath, ["--input-type=module", "-e", script], { encoding: "utf8" }));
}

test("the build's bytecode serves in any folder, and names no path of the build", (t) => {
  const { root, bundle } = installation(t);
  assert.deepEqual(refusals(root), [false, false, false]);
  for (const file of bytecodeIn(bundle)) assert.ok(!readFileSync(file).includes(join(projectRoot, "dist")), file);
});

test("bytecode is not used for a source that has changed, even at the same length", (t) => {
  const { root, bundle } = installation(t);
  const file = join(bundle, "program.crawl.js");
  writeFileSync(file, readFileSync(file, "utf8").replace("Resumed.", "Resumed!"));
  assert.deepEqual(refusals(root), [false, null, false]);
});

test("a crawl runs from source where the bytecode is cut short", async (t) => {
  const { root, main, bundle } = installation(t);
  for (const file of bytecodeIn(bundle)) truncateSync(file, statSync(file).size >> 1);
  assert.deepEqual(refusals(root), [true, true, true]);
  const { site, run, stored } = await rig(t, { "/": page("Home", "/next"), "/next": page("Next") });
  const { status, stderr } = await run(["crawl", site.url("/"), ...fast], { main });
  assert.equal(status, 0, stderr);
  assert.deepEqual(stored(), ["/", "/next"]);
});

test("a missing file of the bundle stops the crawl, and the document that needed it is read once it is back", async (t) => {
  const { main, bundle } = installation(t);
  const letter = { headers: { "Content-Type": "application/rtf" }, body: "{\\rtf1 Dear reader}" };
  const { site, run, pages } = await rig(t, { "/letter": letter });
  const file = join(bundle, "parser-thread.rtf.js");
  renameSync(file, `${file}.away`);
  const stopped = await run(["crawl", site.url("/letter"), ...fast], { main });
  assert.equal(stopped.status, 1, stopped.stderr);
  assert.match(stopped.stderr, /The parser cannot load its code: .*parser-thread\.rtf\.js/);

  renameSync(`${file}.away`, file);
  await run(["crawl"], { main });
  assert.deepEqual(
    pages().map(({ text, error }) => [text, error]),
    [["Dear reader", null]],
  );
});
