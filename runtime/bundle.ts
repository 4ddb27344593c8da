// Loads the files of dist/bundle/. Node would parse each of them at every start, and each function again at its first
// call, so the build leaves their bytecode beside them.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";

const folder = new URL("../bundle/", import.meta.url);
const modules = new Map<string, { exports: unknown }>();
const requirePackage = createRequire(folder);

/** V8 refuses bytecode that was made with other flags, but cannot tell all releases of Node apart. */
const bytecodeFileOf = (name: string) =>
  new URL(`${name}.${process.version}-${process.platform}-${process.arch}.bytecode`, folder);

function bytecodeOf(name: string): Buffer | undefined {
  try {
    return readFileSync(bytecodeFileOf(name));
  } catch {
    // The source serves as well.
    return undefined;
  }
}

export function compile(name: string, cachedData = bytecodeOf(name)): Script {
  const filename = fileURLToPath(new URL(name, folder));
  return new Script(readFileSync(filename, "utf8"), { filename, cachedData });
}

export function saveBytecode(name: string, script: Script): void {
  writeFileSync(bytecodeFileOf(name), script.createCachedData());
}

/** Runs a file of the bundle, once, and returns its exports. The file is one function: see scripts/bundle.mjs. */
export function loadBundled(name: string): unknown {
  const known = modules.get(name);
  if (known) return known.exports;
  const module = { exports: {} };
  modules.set(name, module);
  const require = (specifier: string) =>
    specifier.startsWith("./") ? loadBundled(specifier.slice(2)) : requirePackage(specifier);
  const importMeta = { url: folder.href, resolve: (specifier: string) => import.meta.resolve(specifier) };
  try {
    compile(name).runInThisContext()(
      module,
      module.exports,
      require,
      importMeta,
      (specifier: string) => import(specifier),
    );
  } catch (error) {
    modules.delete(name);
    throw error;
  }
  return module.exports;
}
