import { parseCapture } from "../../services/parser/parse-capture.js";

/** Stands in for `parserPool` in a simulation. It has no time limit. */
export const inThreadParsers = { parse: parseCapture, close: async () => {} };
