import { createRequire } from "node:module";
import type { Options } from "css-select";
import { messageOf } from "../runtime/errors.js";

/** An element, as far as a selector can tell. */
export interface Selectable {
  readonly tag: string;
  readonly parent: Selectable | null;
  readonly previous: Selectable | null;
  readonly children: Selectable[];
  readonly text: string;
  attribute(name: string): string | null;
}

export type Matcher = (element: Selectable) => boolean;

const adapter: Options<Selectable, Selectable>["adapter"] = {
  isTag: (_node): _node is Selectable => true,
  getAttributeValue: (element, name) => element.attribute(name) ?? undefined,
  hasAttrib: (element, name) => element.attribute(name) !== null,
  getChildren: ({ children }) => children,
  getName: ({ tag }) => tag,
  getParent: ({ parent }) => parent,
  getSiblings: (element) => element.parent?.children ?? [element],
  prevElementSibling: ({ previous }) => previous,
  getText: ({ text }) => text,
  removeSubsets: (elements) => elements,
};
/** The engine's own looks for text among the children, which here are elements alone. */
const pseudos = { empty: ({ children, text }: Selectable) => children.length === 0 && text === "" };

const compiledMax = 1000;
const compiled = new Map<string, Matcher>();
let engine: typeof import("css-select") | undefined;

/** Call it before code that may select under a time limit: a load that is cut short spoils the engine for good. */
export function loadSelectorEngine(): typeof import("css-select") {
  engine ??= createRequire(import.meta.url)("css-select") as typeof import("css-select");
  return engine;
}

/** Throws if it is no selector. */
export function compileSelector(selector: string): Matcher {
  let matcher = compiled.get(selector);
  if (matcher) return matcher;
  const { compile } = loadSelectorEngine();
  try {
    // The engine would read these as having a `*` at the open end.
    if (/^\s*($|[>+~])|(?<!\\)[>+~]\s*$/.test(selector)) throw new Error("it is incomplete");
    matcher = compile(selector.trim(), { adapter, pseudos, relativeSelector: false });
  } catch (error) {
    throw new Error(`${JSON.stringify(selector)} is not a CSS selector: ${messageOf(error).trim()}`);
  }
  if (compiled.size >= compiledMax) compiled.clear();
  compiled.set(selector, matcher);
  return matcher;
}
