// Joins pieces of the source into one text. Each function that writes returns where the text now ends, and needs room
// for its piece and ten characters more.
import { Gap } from "../../services/parser/html/vocabulary";
import { addressOf, bitsWithin, Code, codeAt, isSpace } from "./source";

let textStart: usize = 0;
let textEnd: usize = 0;
let gap = Gap.none;

export function beginText(address: usize): void {
  textStart = textEnd = address;
  gap = Gap.none;
}

/** What is to part the next piece from the last, unless that ended a line. */
export function widenGap(wanted: Gap): void {
  gap = max(gap, wanted);
}

function write(code: i32): void {
  store<u16>(textEnd, code);
  textEnd += 2;
}

function writeGap(): void {
  if (gap !== Gap.none && textEnd > textStart && load<u16>(textEnd - 2) !== Code.lineFeed) {
    write(gap === Gap.space ? Code.space : gap === Gap.cell ? Code.tab : Code.lineFeed);
  }
  gap = Gap.none;
}

function spacesIn(codes: v128): v128 {
  const isControl = i16x8.le_u(i16x8.sub(codes, i16x8.splat(<i16>Code.tab)), i16x8.splat(4));
  const isVerticalTab = i16x8.eq(codes, i16x8.splat(11));
  return v128.or(v128.andnot(isControl, isVerticalTab), i16x8.eq(codes, i16x8.splat(<i16>Code.space)));
}

/** Writes each stretch of white space as a gap. */
export function writeWords(start: i32, end: i32): usize {
  let at = start;
  for (let blanks = 8; blanks === 8; at += blanks) {
    blanks = ctz(~(i16x8.bitmask(spacesIn(v128.load(addressOf(at)))) & bitsWithin(end - at)));
  }
  widenGap(<i32>(at > start) * Gap.space);
  if (at >= end) return textEnd;
  writeGap();
  let to = textEnd;
  let followsSpace = 0;
  while (at < end) {
    const codes = v128.load(addressOf(at));
    const spaces = spacesIn(codes);
    v128.store(to, v128.bitselect(i16x8.splat(<i16>Code.space), codes, spaces));
    const bits = i16x8.bitmask(spaces) & bitsWithin(end - at);
    const repeats = bits & ((bits << 1) | followsSpace);
    if (repeats === 0) {
      to += 2 * min(end - at, 8);
      at += 8;
      followsSpace = bits >> 7;
      continue;
    }
    const kept = ctz(repeats);
    to += 2 * kept;
    at += kept + ctz(~(bits >> kept));
    followsSpace = 1;
  }
  const endsInSpace = isSpace(codeAt(end - 1));
  textEnd = endsInSpace ? to - 2 : to;
  gap = endsInSpace ? Gap.space : Gap.none;
  return textEnd;
}

/** Keeps the white space, but writes every line break as `\n`. One right after `<pre>` is not part of the text. */
export function writePreformatted(start: i32, end: i32, opensLine: bool): usize {
  let at = start;
  if (opensLine && at < end && codeAt(at) === Code.carriageReturn) at++;
  if (opensLine && at < end && codeAt(at) === Code.lineFeed) at++;
  if (at < end) writeGap();
  for (; at < end; at++) {
    const code = codeAt(at);
    write(code === Code.carriageReturn ? Code.lineFeed : code);
    if (code === Code.carriageReturn && at + 1 < end && codeAt(at + 1) === Code.lineFeed) at++;
  }
  return textEnd;
}

export function writeLineBreak(): usize {
  writeGap();
  write(Code.lineFeed);
  return textEnd;
}
