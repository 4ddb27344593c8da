// The page kernel's tokenizer, with a sink that tells the test of each token.
import { tokenize } from "../../kernels/page/tokenizer";

export { setSourceLength, source } from "../../kernels/page/source";

declare function text(start: i32, end: i32): void;
declare function cdata(start: i32, end: i32): void;
declare function endTag(start: i32, end: i32): void;
declare function attribute(nameStart: i32, nameEnd: i32, valueStart: i32, valueEnd: i32): void;
declare function startTag(start: i32, end: i32, isSelfClosing: bool, contentStart: i32): void;

@unmanaged
class Reporter {
  isFull(): bool {
    return false;
  }
  text(start: i32, end: i32): void {
    text(start, end);
  }
  cdata(start: i32, end: i32): void {
    cdata(start, end);
  }
  endTag(start: i32, end: i32): void {
    endTag(start, end);
  }
  attribute(nameStart: i32, nameEnd: i32, valueStart: i32, valueEnd: i32): void {
    attribute(nameStart, nameEnd, valueStart, valueEnd);
  }
  startTag(start: i32, end: i32, isSelfClosing: bool, contentStart: i32): i32 {
    startTag(start, end, isSelfClosing, contentStart);
    return contentStart;
  }
}

export function read(): void {
  tokenize(changetype<Reporter>(0));
}
