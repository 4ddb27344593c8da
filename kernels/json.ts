// Turns Avro into JSON, by the program that runtime/avro/json-line.ts makes of a schema. The Avro must be valid.
import { JsonStep } from "../runtime/avro/json-steps";

// Each writes at `to`, and returns where its text ends. `writeJson` may return 0, for text that is no JSON.
declare function writeNumber(value: f64, to: usize): usize;
declare function writeJson(start: usize, end: usize, to: usize): usize;
declare function reserve(end: usize): void;

/** The caller lays out the program, the Avro and the JSON from here on, in that order. */
export const room: usize = (__heap_base + 15) & ~15;
const marginBytes: usize = 64;

let from: usize = 0;
let to: usize = 0;
let reservedEnd: usize = 0;

/** Returns where the JSON ends. */
export function transcode(step: usize, avro: usize, json: usize): usize {
  from = avro;
  to = json;
  reservedEnd = 0;
  run(step);
  return to;
}

function makeRoom(bytes: usize): void {
  if (to + bytes + marginBytes <= reservedEnd) return;
  reservedEnd = to + bytes + 0x10000;
  reserve(reservedEnd);
}

function readLong(): i64 {
  let zigzag: u64 = 0;
  for (let shift: u64 = 0; ; shift += 7) {
    const byte = <u64>load<u8>(from++);
    zigzag |= (byte & 0x7f) << shift;
    if (byte < 0x80) break;
  }
  return <i64>(zigzag >> 1) ^ -(<i64>(zigzag & 1));
}

function write(byte: i32): void {
  store<u8>(to++, byte);
}

/** A step is its kind, and then its operands. */
function operand(step: usize, index: i32): usize {
  return load<usize>(step + 4 + 4 * index);
}

function run(step: usize): void {
  makeRoom(0);
  switch (load<i32>(step)) {
    case JsonStep.text: {
      const bytes = operand(step, 0);
      makeRoom(bytes);
      for (let at: usize = 0; at < bytes; at += 16) v128.store(to + at, v128.load(step + 8 + at));
      to += bytes;
      break;
    }
    case JsonStep.sequence:
      for (let index = 1; index <= <i32>operand(step, 0); index++) run(operand(step, index));
      break;
    case JsonStep.choice:
      run(operand(step, <i32>readLong()));
      break;
    case JsonStep.boolean:
      run(operand(step, load<u8>(from++)));
      break;
    case JsonStep.items:
      writeItems(operand(step, 0));
      break;
    case JsonStep.whole:
      writeWhole(readLong());
      break;
    case JsonStep.double:
      to = writeNumber(load<f64>(from), to);
      from += 8;
      break;
    default: {
      const bytes = <usize>readLong();
      const end = load<i32>(step) === JsonStep.json ? writeJson(from, from + bytes, to) : 0;
      if (end === 0) writeString(from, from + bytes);
      else to = end;
      from += bytes;
    }
  }
}

function writeItems(item: usize): void {
  let isFirst = true;
  for (let left = readLong(); left > 0; left = left > 1 ? left - 1 : readLong()) {
    if (!isFirst) write(44);
    isFirst = false;
    run(item);
  }
}

function writeWhole(value: i64): void {
  if (value < 0) write(45);
  for (let rest = abs(value); rest >= 10; rest /= 10) to++;
  let at = to++;
  let rest = abs(value);
  do {
    store<u8>(at--, 48 + <i32>(rest % 10));
    rest /= 10;
  } while (rest > 0);
}

function equalTo(bytes: v128, byte: i32): v128 {
  return i8x16.eq(bytes, i8x16.splat(<i8>byte));
}

function writeString(start: usize, end: usize): void {
  makeRoom(end - start);
  write(34);
  for (let at = start; at < end; ) {
    const bytes = v128.load(at);
    v128.store(to, bytes);
    const needsEscape = v128.or(i8x16.lt_u(bytes, i8x16.splat(32)), v128.or(equalTo(bytes, 34), equalTo(bytes, 92)));
    const mayEndLine = v128.or(equalTo(bytes, 0xc2), equalTo(bytes, 0xe2));
    const plainBytes = min(<usize>ctz(i8x16.bitmask(v128.or(needsEscape, mayEndLine)) | 0x10000), end - at);
    to += plainBytes;
    at += plainBytes;
    if (plainBytes === 16 || at === end) continue;
    makeRoom(end - at);
    at += writeSpecial(at);
  }
  write(34);
}

/** Returns how many bytes it has taken. Some readers end a line at U+0085, U+2028 and U+2029. */
function writeSpecial(at: usize): usize {
  const byte = <i32>load<u8>(at);
  if (load<u16>(at) === 0x85c2) {
    writeUnicodeEscape(0x85);
    return 2;
  }
  if (load<u16>(at) === 0x80e2 && (load<u8>(at, 2) | 1) === 0xa9) {
    writeUnicodeEscape(0x2028 + (<i32>load<u8>(at, 2) & 1));
    return 3;
  }
  if (byte < 32 && (byte < 8 || byte === 11 || byte > 13)) writeUnicodeEscape(byte);
  else {
    if (byte < 0x80) write(92);
    write(byte < 32 ? "btn fr".charCodeAt(byte - 8) : byte);
  }
  return 1;
}

function writeUnicodeEscape(code: i32): void {
  write(92);
  write(117);
  for (let shift = 12; shift >= 0; shift -= 4) write("0123456789abcdef".charCodeAt((code >> shift) & 15));
}
