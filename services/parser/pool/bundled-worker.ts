import { loadBundled } from "../../../runtime/bundle.js";

// It is worker.ts, as the build joins it with its modules.
loadBundled("parser-thread.js");
