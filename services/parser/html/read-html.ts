import { type Cuts, limits } from "../limits.js";
import { CodeUnits } from "./code-units.js";
import { type Element, PageModel, type Run } from "./model.js";
import { dropKernelIfHuge, knownTags, type PageKernel, pageKernel } from "./page-kernel.js";
import { AttributeColumn, ElementColumn, Reading, RunColumn } from "./vocabulary.js";

/**
 * The one pass over a page, given as text or as valid UTF-8. With `isXml`, as for XHTML, `<x/>` is a whole element and
 * CDATA is text.
 */
export function readHtml(source: string | Buffer, cuts: Cuts, isXml = false): PageModel {
  const { nodesMax, attributesMax, depthMax } = limits;
  // A page that failed, or that a plug-in has seen, is never released.
  dropKernelIfHuge();
  const kernel = pageKernel();
  const length = kernel.setSource(source);
  kernel.reserveRoom(kernel.roomAt + kernel.exports.readingBytes(nodesMax, attributesMax, depthMax));
  const reading = kernel.exports.read(kernel.roomAt, Number(isXml), nodesMax, attributesMax, depthMax) >> 2;
  const { numbers } = kernel;
  const fact = (name: Reading) => numbers[reading + name] as number;
  if (fact(Reading.isCut)) cuts.isAny = true;

  const units = CodeUnits.withRoomFor(length);
  kernel.bytes.copy(units.bytes, 0, kernel.sourceAt, kernel.sourceAt + 2 * length);
  const elements = elementsAt(kernel, fact(Reading.elementsAt) >> 2, fact(Reading.elementCount));
  const runs = runsAt(numbers, fact(Reading.runsAt) >> 2, fact(Reading.runCount), elements);
  const attributesAt = fact(Reading.attributesAt) >> 2;
  const attributes = numbers.slice(attributesAt, attributesAt + AttributeColumn.count * fact(Reading.attributeCount));
  kernel.tenant = new PageModel(units, length, elements, runs, attributes);
  return kernel.tenant;
}

function elementsAt(kernel: PageKernel, first: number, count: number): Element[] {
  const { numbers } = kernel;
  const elements = new Array<Element>(count);
  const otherTags = new Map<number, string>();
  for (let index = 0, row = first; index < count; index++, row += ElementColumn.count) {
    const id = numbers[row + ElementColumn.tag] as number;
    let tag = id >= 0 ? knownTags[id] : otherTags.get(id);
    if (tag === undefined) {
      tag = kernel.slice(~id, ~id + (numbers[row + ElementColumn.nameLength] as number)).toLowerCase();
      otherTags.set(id, tag);
    }
    elements[index] = {
      index,
      tag,
      traits: numbers[row + ElementColumn.traits] as number,
      context: numbers[row + ElementColumn.context] as number,
      parent: index === 0 ? null : (elements[numbers[row + ElementColumn.parent] as number] as Element),
      runStart: numbers[row + ElementColumn.runStart] as number,
      runEnd: numbers[row + ElementColumn.runEnd] as number,
      attributeStart: numbers[row + ElementColumn.attributeStart] as number,
      attributeEnd: numbers[row + ElementColumn.attributeEnd] as number,
      attributeBits: numbers[row + ElementColumn.attributeBits] as number,
    };
  }
  return elements;
}

function runsAt(numbers: Int32Array, first: number, count: number, elements: readonly Element[]): Run[] {
  const runs = new Array<Run>(count);
  for (let index = 0, row = first; index < count; index++, row += RunColumn.count) {
    runs[index] = {
      element: elements[numbers[row + RunColumn.element] as number] as Element,
      start: numbers[row + RunColumn.start] as number,
      end: numbers[row + RunColumn.end] as number,
      gap: numbers[row + RunColumn.gap] as number,
      isEncoded: numbers[row + RunColumn.isEncoded] === 1,
      size: numbers[row + RunColumn.size] as number,
      extent: numbers[row + RunColumn.extent] as number,
      lastCode: numbers[row + RunColumn.lastCode] as number,
    };
  }
  return runs;
}
