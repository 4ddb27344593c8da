import { type Address, Kernel } from "../../kernel.js";

/** See kernels/crc32c.ts. */
interface Exports {
  stretch: Address;
  stretchBytes: Address;
  extend(checksum: number, bytes: number): number;
}

let kernel: Kernel<Exports> | undefined;

/** The checksum of a record batch. kafkajs's own takes a byte at a step, and was 3% of a worker's main thread. */
export function crc32c(bytes: Buffer): number {
  kernel ??= new Kernel("crc32c");
  const { stretch, stretchBytes, extend } = kernel.exports;
  const [address, step] = [stretch.value, stretchBytes.value];
  let checksum = 0;
  for (let start = 0; start < bytes.length; start += step) {
    checksum = extend(checksum, bytes.copy(kernel.bytes, address, start, start + step));
  }
  return checksum >>> 0;
}
