import { source } from "./source";

/** Writes valid UTF-8 where the source goes, and returns how many characters it has. The two must not overlap. */
export function decodeUtf8(from: usize, end: usize): i32 {
  let to = source;
  for (let at = from; at < end; ) {
    const bytes = v128.load(at);
    v128.store(to, i16x8.extend_low_i8x16_u(bytes));
    v128.store(to, i16x8.extend_high_i8x16_u(bytes), 16);
    const pastAscii = i8x16.bitmask(bytes);
    if (pastAscii === 0 && at + 16 <= end) {
      at += 16;
      to += 32;
      continue;
    }
    const asciiBytes = min(<usize>ctz(pastAscii), end - at);
    at += asciiBytes;
    to += asciiBytes << 1;
    while (at < end && load<u8>(at) >= 0x80) {
      const lead = <i32>load<u8>(at++);
      let trailBytes = lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
      let code = lead & (0x3f >> trailBytes);
      for (; trailBytes > 0; trailBytes--) code = (code << 6) | (<i32>load<u8>(at++) & 0x3f);
      if (code > 0xffff) {
        store<u16>(to, 0xd7c0 + (code >> 10));
        to += 2;
        code = 0xdc00 | (code & 0x3ff);
      }
      store<u16>(to, code);
      to += 2;
    }
  }
  return <i32>((to - source) >> 1);
}
