// Saves the bytecode of the files that every crawl loads: all their functions, under the flags that a crawl has.
import { setFlagsFromString } from "node:v8";
import { tuneEngine } from "../dist/cli/engine.js";
import { compile, saveBytecode } from "../dist/runtime/bundle.js";

tuneEngine("crawl");
for (const name of ["program.options.js", "program.crawl.js", "parser-thread.js"]) {
  setFlagsFromString("--no-lazy");
  const script = compile(name);
  setFlagsFromString("--lazy");
  saveBytecode(name, script);
}
