import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { certainCharset, decodeText, detectCharset, prescannedCharset } from "../../web/charset.js";

const bytes = (text) => Buffer.from(text, "latin1");

test("a byte order mark beats the header, whose label is read as browsers read it", () => {
  assert.equal(certainCharset(bytes("\xef\xbb\xbfa"), "latin1"), "utf-8");
  assert.equal(certainCharset(bytes("a"), "ISO-8859-1"), "windows-1252");
  assert.equal(certainCharset(bytes("a"), "nonsense"), null);
});

test("without a header, a meta element or else the bytes tell the charset", () => {
  assert.equal(prescannedCharset(bytes("<meta charset=Shift_JIS>")), "shift_jis");
  assert.equal(prescannedCharset(bytes("<p>none")), null);
  assert.equal(detectCharset(Buffer.from("café €").subarray(0, -1)), "utf-8");
  assert.equal(detectCharset(bytes("Le caf\xe9 est tr\xe8s bon et la cr\xe8me est dans le pot")), "windows-1252");
});

test("decoding drops the byte order mark and replaces bad bytes", () => {
  assert.equal(decodeText(bytes("\xef\xbb\xbfa\xff"), "utf-8"), "a\ufffd");
  assert.equal(decodeText(bytes("\x80"), "windows-1252"), "€");
});

test("UTF-8 is decoded as the standard says, wherever good and bad sequences fall", () => {
  const pieces = ["61", "c3a9", "e5ad97", "f09f9880", "efbbbf", "80", "c3", "e5ad", "f09f", "eda080", "c0", "ff"];
  const bodies = fc.array(fc.constantFrom(...pieces), { maxLength: 1500, size: "max" });
  const isDecoded = (parts) => {
    const body = Buffer.from(parts.join(""), "hex");
    assert.equal(decodeText(body, "utf-8"), new TextDecoder().decode(body));
  };
  fc.assert(fc.property(bodies, isDecoded), { seed: 8, numRuns: 100 });
  const ascii = fc.string({ maxLength: 120, size: "max" }).map((text) => Buffer.from(text).toString("hex"));
  const valid = fc.array(fc.oneof(ascii, fc.constantFrom("c3a9", "e5ad97", "f09f9880", "f48fbfbf")), { maxLength: 40 });
  fc.assert(fc.property(valid, isDecoded), { seed: 8, numRuns: 300 });
});

test("only the first byte order mark is dropped, and it overrules UTF-8", () => {
  for (const [written, text] of [
    ["\xef\xbb\xbf\xef\xbb\xbfa", "\ufeffa"],
    ["a\xef\xbb\xbf", "a\ufeff"],
    ["\xef\xbb", "\ufffd"],
    ["\xff\xfea\0", "a"],
    ["\xfe\xff\0a", "a"],
    ["\xffa\xed\xa0\x80", "\ufffda\ufffd\ufffd\ufffd"],
  ])
    assert.equal(decodeText(bytes(written), "utf-8"), text);
});
