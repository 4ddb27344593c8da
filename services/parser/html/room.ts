import type { PageModel } from "./model.js";
import type { PageKernel } from "./page-kernel.js";

/** Deals out the kernel's memory behind a page, for one piece of work. Making another room ends this one. */
export class Room {
  readonly kernel: PageKernel;
  private next: number;

  constructor(model: PageModel) {
    this.kernel = model.image.kernel;
    this.next = this.kernel.roomAt;
  }

  /** The address of so many bytes, which may hold anything. */
  take(bytes: number): number {
    const address = this.next;
    this.next = (address + bytes + 15) & ~15;
    this.kernel.reserveRoom(this.next);
    return address;
  }

  /** The address of a copy. */
  give(values: Uint8Array | Int32Array): number {
    const address = this.take(values.byteLength);
    if (values instanceof Int32Array) this.kernel.numbers.set(values, address >> 2);
    else this.kernel.bytes.set(values, address);
    return address;
  }

  /** This and the next two give copies, which outlast the room. */
  bytesAt(address: number, count: number): Uint8Array {
    return new Uint8Array(this.kernel.bytes.buffer, address, count).slice();
  }

  shortsAt(address: number, count: number): Uint16Array {
    return new Uint16Array(this.kernel.bytes.buffer, address, count).slice();
  }

  numbersAt(address: number, count: number): Int32Array {
    return this.kernel.numbers.slice(address >> 2, (address >> 2) + count);
  }
}
