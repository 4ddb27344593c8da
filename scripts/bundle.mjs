// Joins the compiled modules of the command, and of the parser's threads, into a few files in dist/bundle/, and compiles
// those that every crawl needs. Loading them one by one would take half a second at each start. Packages stay where npm
// put them.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { build } from "rolldown";
import { parseSync, Visitor } from "rolldown/utils";

const folder = resolve("dist/bundle");

/** Modules find their files and packages from where they lay. */
const keepPlaces = {
  name: "keep-places",
  transform(code, path) {
    const place = JSON.stringify(relative(folder, path).replaceAll(sep, "/"));
    return code
      .replaceAll("import.meta.url", `new URL(${place}, importMeta.url).href`)
      .replaceAll("import.meta.resolve", "importMeta.resolve");
  },
};

function withoutImports({ fileName, code }) {
  const starts = [];
  new Visitor({ ImportExpression: ({ start }) => starts.push(start) }).visit(parseSync(fileName, code).program);
  return starts.reduceRight((text, at) => `${text.slice(0, at)}importModule${text.slice(at + "import".length)}`, code);
}

/** Only a script can be kept as bytecode. So each file is a function, and runtime/bundle.ts gives it what a module has. */
const asFunctions = {
  name: "as-functions",
  generateBundle(_options, chunks) {
    for (const chunk of Object.values(chunks)) {
      const parameters = "module, exports, require, importMeta, importModule";
      chunk.code = `(function (${parameters}) { "use strict"; ${withoutImports(chunk)}\n})`;
    }
  },
};

/**
 * Each group is one file: the modules that match, and all they import that no earlier group has. A call from one file to
 * another passes a getter, so what each page needs is in one.
 */
function bundle(name, input, groups) {
  return build({
    input: { [name]: input },
    platform: "node",
    external: (specifier) => !specifier.startsWith(".") && !isAbsolute(specifier),
    plugins: [keepPlaces, asFunctions],
    output: {
      dir: folder,
      format: "cjs",
      chunkFileNames: `${name}.[name].js`,
      minifyInternalExports: false,
      codeSplitting: { groups: Object.entries(groups).map(([name, test]) => ({ name, test })) },
    },
  });
}

rmSync(folder, { recursive: true, force: true });
await bundle("program", "dist/cli/program.js", {
  options: /cli.program\.js/,
  crawl: /services.(start|status)\.js|commands.crawl\.js/,
});
await bundle("parser-thread", "dist/services/parser/pool/worker.js", {
  parser: /pool.worker\.js/,
});

// In a process of its own, since it changes V8's flags.
execFileSync(process.execPath, ["scripts/precompile.mjs"], { stdio: "inherit" });
