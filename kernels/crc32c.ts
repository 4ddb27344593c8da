// CRC-32C, eight bytes at a step.

const polynomial: u32 = 0x82f63b78;
const tables = memory.data(8 * 256 * 4, 4);
/** The caller writes the bytes here, a stretch at a time. */
export const stretchBytes = 16 * 1024;
export const stretch = memory.data(16 * 1024, 8);

function entry(table: usize, byte: u32): u32 {
  return load<u32>(tables + 1024 * table + 4 * (byte & 0xff));
}

for (let index: u32 = 0; index < 8 * 256; index++) {
  let crc = index < 256 ? index : load<u32>(tables + 4 * (index - 256));
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >> 1) ^ polynomial : crc >> 1;
  store<u32>(tables + 4 * index, crc);
}

/** Takes and returns the checksum of the bytes so far. */
export function extend(checksum: u32, bytes: usize): u32 {
  const end = stretch + bytes;
  let crc = ~checksum;
  let at = stretch;
  for (; at + 8 <= end; at += 8) {
    const low = crc ^ load<u32>(at);
    const high = load<u32>(at, 4);
    crc = entry(3, high) ^ entry(2, high >> 8) ^ entry(1, high >> 16) ^ entry(0, high >> 24);
    crc ^= entry(7, low) ^ entry(6, low >> 8) ^ (entry(5, low >> 16) ^ entry(4, low >> 24));
  }
  for (; at < end; at++) crc = (crc >> 8) ^ entry(0, crc ^ load<u8>(at));
  return ~crc;
}
