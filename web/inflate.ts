// zlib sets up a stream, a window and a buffer for each call, which for a usual page costs half as much as the work.
import { type Address, Kernel } from "../runtime/kernel.js";

/** See kernels/inflate.ts. */
interface Exports {
  room: Address;
  marginBytes: Address;
  inflate(input: number, inputBytes: number, output: number, outputBytes: number): number;
  streamEnd(): number;
}

/** Of the input, and of the output. The kernel keeps what memory it has touched. */
const bytesMax = 4 * 1024 * 1024;

let kernel: Kernel<Exports> | undefined;

/** Inflates raw DEFLATE. Null if it is damaged, unusual or large, or gives more than `expectedBytes`: ask zlib then. */
export function inflateQuickly(input: Buffer, expectedBytes: number): { body: Buffer; bytesRead: number } | null {
  if (input.length > bytesMax || expectedBytes > bytesMax) return null;
  kernel ??= new Kernel("inflate");
  const { room, marginBytes, inflate, streamEnd } = kernel.exports;
  const inputAt = room.value;
  const outputAt = inputAt + input.length + marginBytes.value;
  // All at once, since growing has V8 collect its heap.
  kernel.reserve(inputAt + 2 * (bytesMax + marginBytes.value));
  kernel.bytes.set(input, inputAt);
  const length = inflate(inputAt, input.length, outputAt, expectedBytes);
  if (length < 0) return null;
  const body = Buffer.allocUnsafe(length);
  kernel.bytes.copy(body, 0, outputAt, outputAt + length);
  return { body, bytesRead: streamEnd() - inputAt };
}
