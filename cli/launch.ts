import { loadBundled } from "../runtime/bundle.js";
import { tuneEngine } from "./engine.js";

export function launch(args: string[]): Promise<void> {
  tuneEngine(args[0]);
  return (loadBundled("program.js") as typeof import("./program.js")).main(args);
}
