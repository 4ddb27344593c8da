import { promisify } from "node:util";
import { crc32, gzip, gzipSync } from "node:zlib";

const memberHead = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff]);
const lastBlock = Buffer.from([1, 0, 0, 0xff, 0xff]);
const blockBytesMax = 0xffff;
/** The thread pool doubles the cost, so only what would hold up the event loop goes there. */
const syncBytesMax = 1024 * 1024;

export function lengthOf(pieces: readonly Buffer[]): number {
  return pieces.reduce((sum, piece) => sum + piece.length, 0);
}

/** One gzip member at the fastest level. */
export async function deflatedMember(pieces: readonly Buffer[]): Promise<Buffer[]> {
  const whole = Buffer.concat(pieces);
  const options = { level: 1 };
  return [whole.length > syncBytesMax ? await promisify(gzip)(whole, options) : gzipSync(whole, options)];
}

/** One gzip member that holds the pieces as they are, in stored blocks. It costs a checksum and no copy. */
export function storedMember(pieces: readonly Buffer[]): Buffer[] {
  const member: Buffer[] = [memberHead];
  let checksum = 0;
  for (const piece of pieces) {
    for (let start = 0; start < piece.length; start += blockBytesMax) {
      const block = piece.length > blockBytesMax ? piece.subarray(start, start + blockBytesMax) : piece;
      checksum = crc32(block, checksum);
      member.push(blockHead(block.length), block);
    }
  }
  const trailer = Buffer.allocUnsafe(8);
  trailer.writeUInt32LE(checksum, 0);
  trailer.writeUInt32LE(lengthOf(pieces) % 2 ** 32, 4);
  member.push(lastBlock, trailer);
  return member;
}

function blockHead(length: number): Buffer {
  const head = Buffer.allocUnsafe(5);
  head[0] = 0;
  head.writeUInt16LE(length, 1);
  head.writeUInt16LE(~length & 0xffff, 3);
  return head;
}
