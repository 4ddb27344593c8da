// Splits HTML into tags, attributes and text. A test holds these tokens equal to htmlparser2's.
import { addressOf, bitsOf, Code, codeAt, find, hasAt, isLetter, isSpace, length } from "./source";

/**
 * The sink takes offsets into the source, by these methods:
 *
 *   isFull()                                                    ends the reading
 *   text(start, end), cdata(start, end), endTag(nameStart, nameEnd)
 *   attribute(nameStart, nameEnd, valueStart, valueEnd)         comes before the start tag that has it
 *   startTag(nameStart, nameEnd, isSelfClosing, contentStart)   returns where to read on, which may be past raw text
 *
 * A tag that the source's end cuts short is dropped.
 */
export function tokenize<Sink>(sink: Sink): void {
  for (let at = 0; at < length && !sink.isFull(); ) {
    const next = codeAt(at) === Code.less ? codeAt(at + 1) : 0;
    if (isLetter(next)) at = readStartTag(at + 1, sink);
    else if (next === Code.slash && at + 2 < length) at = readEndTag(at + 2, sink);
    else if (next === Code.bang || next === Code.query) at = readComment(at, sink);
    else {
      const end = find(Code.less, at + 1);
      sink.text(at, end);
      at = end;
    }
  }
}

function readStartTag<Sink>(start: i32, sink: Sink): i32 {
  const end = endOfName(start, Code.greater);
  let isSelfClosing = false;
  for (let at = end; at < length; ) {
    const code = codeAt(at);
    if (code === Code.greater) return sink.startTag(start, end, isSelfClosing, at + 1);
    if (code === Code.slash) isSelfClosing = true;
    if (code === Code.slash || isSpace(code)) at++;
    else if (sink.isFull()) break;
    else {
      isSelfClosing = false;
      at = readAttribute(at, sink);
    }
  }
  return length;
}

function readAttribute<Sink>(start: i32, sink: Sink): i32 {
  const end = endOfName(start + 1, Code.equals);
  let at = end;
  while (isSpace(codeAt(at))) at++;
  if (codeAt(at) !== Code.equals) {
    sink.attribute(start, end, 0, 0);
    return at;
  }
  at++;
  while (isSpace(codeAt(at))) at++;
  const first = codeAt(at);
  if (first === Code.quote || first === Code.apostrophe) {
    const quoteAt = find(first, at + 1);
    sink.attribute(start, end, at + 1, quoteAt);
    return quoteAt + 1;
  }
  const valueStart = at;
  while (codeAt(at) !== Code.greater && !isSpace(codeAt(at))) at++;
  sink.attribute(start, end, valueStart, at);
  return at;
}

function readEndTag<Sink>(start: i32, sink: Sink): i32 {
  let at = start;
  if (isLetter(codeAt(start))) {
    at = endOfName(start, Code.greater);
    if (at < length) sink.endTag(start, at);
  }
  while (codeAt(at) !== Code.greater) at++;
  return at + 1;
}

/** Also a doctype, CDATA or a processing instruction. */
function readComment<Sink>(start: i32, sink: Sink): i32 {
  if (hasAt(start, "<![CDATA[")) {
    const contentStart = start + "<![CDATA[".length;
    let end = contentStart;
    while (end < length && !hasAt(end, "]]>")) end++;
    if (end < length) sink.cdata(contentStart, end);
    return end + "]]>".length;
  }
  if (!hasAt(start, "<!--") || hasAt(start, "<!-->") || hasAt(start, "<!--->")) return find(Code.greater, start) + 1;
  for (let at = find(Code.dash, start + "<!--".length); at < length; at = find(Code.dash, at + 1)) {
    if (hasAt(at, "-->")) return at + "-->".length;
    if (hasAt(at, "--!>")) return at + "--!>".length;
  }
  return length;
}

/** Eight characters at a step, since a loop over one would be mispredicted at the end of every name. */
function endOfName(start: i32, furtherEnd: i32): i32 {
  let at = start;
  while (true) {
    const codes = v128.load(addressOf(at));
    const blanks = i16x8.bitmask(i16x8.le_u(codes, i16x8.splat(<i16>Code.space)));
    const marks = bitsOf(codes, Code.greater) | bitsOf(codes, Code.slash) | bitsOf(codes, furtherEnd);
    if ((blanks | marks) === 0) at += 8;
    else {
      at += ctz(blanks | marks);
      // A control character is part of a name.
      const code = codeAt(at);
      if (<i32>(code >= Code.space) | <i32>isSpace(code)) return at;
      at++;
    }
  }
}
