// Loads the files of dist/bundle/. Node would parse each of them at every start, and each function again at its first
// call, so the build leaves their bytecode beside them.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Script } from "node:vm";
import { loadFault, messageOf } from "./errors.js";

const folder = new URL("../bundle/", import.meta.url);
const modules = new Map<string, { exports: unknown }>();
const require = createRequire(folder);
const { hash } = require("node:crypto") as typeof import("node:crypto");

const importMeta = { url: folder.href, resolve: (specifier: string) => import.meta.resolve(specifier) };
const importModule = (specifier: string) => import(specifier);

function sourceOf(name: string): Buffer {
  try {
    return readFileSync(new URL(name, folder));
  } catch (cause) {
    throw loadFault(messageOf(cause));
  }
}

/** V8 refuses bytecode that was made with other flags, but knows a source only by its length, and not Node's release. */
function bytecodeFileOf(name: string, source: Buffer): URL {
  const digest = hash("sha256", source).slice(0, 12);
  return new URL(`${name}.${digest}.${process.version}-${process.platform}-${process.arch}.bytecode`, folder);
}

function readIfThere(file: URL): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch {
    return undefined;
  }
}

export function compile(name: string): Script {
  const source = sourceOf(name);
  // The bytecode keeps the file's name for stack traces, so that has no path of the machine that built it.
  const filename = `dist/bundle/${name}`;
  return new Script(source.toString(), { filename, cachedData: readIfThere(bytecodeFileOf(name, source)) });
}

export function saveBytecode(name: string, script: Script): void {
  writeFileSync(bytecodeFileOf(name, sourceOf(name)), script.createCachedData());
}

/** Node 22.12 and 23.0 to 23.4 warn when `require` loads an ES module, which a user can do nothing about. */
function requirePackage(specifier: string): unknown {
  const { emitWarning } = process;
  process.emitWarning = (...args: unknown[]) => {
    if (!String(args[0]).includes("is loading ES Module")) Reflect.apply(emitWarning, process, args);
  };
  try {
    return require(specifier);
  } finally {
    process.emitWarning = emitWarning;
  }
}

const requireAny = (specifier: string) =>
  specifier.startsWith("./") ? loadBundled(specifier.slice(2)) : requirePackage(specifier);

/** Runs a file of the bundle, once, and returns its exports. The file is one function: see scripts/bundle.mjs. */
export function loadBundled(name: string): unknown {
  const known = modules.get(name);
  if (known) return known.exports;
  const module = { exports: {} };
  modules.set(name, module);
  try {
    compile(name).runInThisContext()(module, module.exports, requireAny, importMeta, importModule);
  } catch (error) {
    modules.delete(name);
    throw error;
  }
  return module.exports;
}
