import { type PageKernel, pageKernel, usualImageBytesMax } from "./page-kernel.js";
import { AttributeColumn, Chains, ElementColumn, Reading, RunColumn } from "./vocabulary.js";

/** A page's source and tables. They are read in the kernel's memory, and copied out only if another page needs that. */
export class PageImage {
  readonly elementCount: number;
  readonly runCount: number;
  readonly attributeCount: number;
  /** Bits of `Context` that any element has. */
  readonly contexts: number;
  /** Where the tables begin among the kernel's numbers. It is the same in every kernel. */
  readonly chainsAt: number;
  readonly elementsAt: number;
  readonly runsAt: number;
  readonly attributesAt: number;
  private readonly endAddress: number;
  private holder: PageKernel | null = null;
  private copy: Buffer | null = null;

  /** Takes what the kernel has just read. `reading` is where its `Reading` is among the numbers. */
  constructor(
    kernel: PageKernel,
    /** Of the source. */
    readonly length: number,
    reading: number,
  ) {
    const { numbers } = kernel;
    this.elementCount = numbers[reading + Reading.elementCount] as number;
    this.runCount = numbers[reading + Reading.runCount] as number;
    this.attributeCount = numbers[reading + Reading.attributeCount] as number;
    this.contexts = numbers[reading + Reading.contexts] as number;
    this.chainsAt = kernel.roomAt >> 2;
    this.elementsAt = this.chainsAt + Chains.ofTags + Chains.ofAttributes;
    this.runsAt = this.elementsAt + ElementColumn.count * this.elementCount;
    this.attributesAt = this.runsAt + RunColumn.count * this.runCount;
    this.endAddress = 4 * (this.attributesAt + AttributeColumn.count * this.attributeCount);
    this.enter(kernel);
  }

  /** A kernel that holds it. Ask again after any wait. */
  get kernel(): PageKernel {
    return this.holder ?? this.restore();
  }

  /** A character of the source. */
  codeAt(at: number): number {
    const { bytes, sourceAt } = this.kernel;
    return (bytes[sourceAt + 2 * at] as number) | ((bytes[sourceAt + 2 * at + 1] as number) << 8);
  }

  /** Makes way for another source. */
  leave(): void {
    const { bytes, sourceAt } = this.kernel;
    const copy = this.copy ?? Buffer.from(bytes.subarray(sourceAt, this.endAddress));
    this.discard();
    this.copy = copy;
  }

  discard(): void {
    if (this.holder) this.holder.tenant = null;
    this.holder = this.copy = null;
  }

  private restore(): PageKernel {
    if (!this.copy) throw new Error("a page was read after its release");
    const kernel = pageKernel();
    kernel.tenant?.leave();
    kernel.reserveRoom(this.endAddress);
    kernel.bytes.set(this.copy, kernel.sourceAt);
    kernel.settle(this.length);
    kernel.exports.openTables(4 * this.chainsAt, this.elementCount, this.runCount, this.attributeCount);
    return this.enter(kernel);
  }

  private enter(kernel: PageKernel): PageKernel {
    kernel.tenant = this;
    kernel.hasHeldHugePage ||= this.endAddress - kernel.sourceAt > usualImageBytesMax;
    kernel.roomAt = (this.endAddress + 15) & ~15;
    this.holder = kernel;
    return kernel;
  }
}
