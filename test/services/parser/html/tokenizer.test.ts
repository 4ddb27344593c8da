import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { Tokenizer } from "htmlparser2";
import { projectRoot } from "../../../support/programs.js";

const folder = mkdtempSync(join(tmpdir(), "dragline-kernel-"));
execFileSync(process.execPath, ["scripts/build-kernels.mjs", "test/kernels", folder], { cwd: projectRoot });
const module = new WebAssembly.Module(readFileSync(join(folder, "tokens.wasm")));
rmSync(folder, { recursive: true });

let tokens = [];
let attributes = [];
const { exports: kernel } = new WebAssembly.Instance(module, {
  tokens: {
    text: (...span) => tokens.push(["text", ...span]),
    cdata: (...span) => tokens.push(["cdata", ...span]),
    endTag: (...span) => tokens.push(["end", ...span]),
    attribute: (...spans) => attributes.push(spans),
    startTag(start, end, isSelfClosing, contentStart) {
      tokens.push(["start", start, end, Boolean(isSelfClosing), contentStart, attributes]);
      attributes = [];
    },
  },
});

function ownTokens(source) {
  [tokens, attributes] = [[], []];
  Buffer.from(kernel.memory.buffer).write(source, kernel.source.value, "utf16le");
  kernel.setSourceLength(source.length);
  kernel.read();
  return tokens;
}

function tokensOfHtmlparser2(source) {
  const tokens = [];
  let name = [];
  let attributes = [];
  const ignore = () => {};
  const startTag = (isSelfClosing) => (end) => {
    tokens.push(["start", ...name, isSelfClosing, end + 1, attributes]);
    attributes = [];
  };
  const callbacks = {
    // Raw text is left to the sink.
    isInForeignContext: () => true,
    // A tag that the source's end cut short comes as text from -1.
    ontext: (start, end) => start >= 0 && tokens.push(["text", start, end]),
    oncdata: (start, end, offset) => tokens.push(["cdata", start, end - offset]),
    onclosetag: (...span) => tokens.push(["end", ...span]),
    onopentagname: (...span) => (name = span),
    onattribname: (...span) => attributes.push([...span, 0, 0]),
    onattribdata: (...span) => attributes.at(-1).splice(2, 2, ...span),
    onopentagend: startTag(false),
    onselfclosingtag: startTag(true),
    onattribend: ignore,
    onattribentity: ignore,
    oncomment: ignore,
    ondeclaration: ignore,
    onend: ignore,
    onprocessinginstruction: ignore,
    ontextentity: ignore,
  };
  const tokenizer = new Tokenizer({ decodeEntities: false }, callbacks);
  tokenizer.write(source);
  tokenizer.end();
  return tokens;
}

test("any jumble of markup gives htmlparser2's tokens", () => {
  const pieces = `<a|<B |</a|</|<|>|>|/|/>|=|="|='|"|'| |\n|\f|\v|x|é|字|1|&amp;|<!|<?|<!--|-|--|!|-->|--!>|<![CDATA[|<![|]|]]>|<!doctype`;
  const sources = fc.array(fc.constantFrom(...pieces.split("|")), { maxLength: 24, size: "max" });
  fc.assert(
    fc.property(sources, (parts) => assert.deepEqual(ownTokens(parts.join("")), tokensOfHtmlparser2(parts.join("")))),
    { seed: 8, numRuns: 5000 },
  );
});
