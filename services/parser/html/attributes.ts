// Searches the table that kernels/page/attributes.ts has filled. An attribute is the number of its row, and a name is
// given in lower case.
import type { Element } from "./nodes.js";
import type { PageImage } from "./page-image.js";
import { AttributeColumn, Chains } from "./vocabulary.js";

export function ofAttribute(image: PageImage, attribute: number, column: AttributeColumn): number {
  return image.kernel.numbers[image.attributesAt + AttributeColumn.count * attribute + column] as number;
}

/** The element's first of that name, or -1. */
export function findAttribute(image: PageImage, element: Element, name: string): number {
  return element.attributeBits & (1 << (name.charCodeAt(0) + name.length)) ? search(image, element, name) : -1;
}

/** The index of the element of each attribute that has the name, from the last to the first. */
export function ownersOf(image: PageImage, name: string): number[] {
  const chain = ((name.charCodeAt(0) & 31) + 32 * name.length) & (Chains.ofAttributes - 1);
  const owners: number[] = [];
  let attribute = image.kernel.numbers[image.chainsAt + Chains.ofTags + chain] as number;
  for (; attribute >= 0; attribute = ofAttribute(image, attribute, AttributeColumn.previousAlike)) {
    if (isNamed(image, attribute, name)) owners.push(ofAttribute(image, attribute, AttributeColumn.element));
  }
  return owners;
}

function search(image: PageImage, { attributeStart, attributeEnd }: Element, name: string): number {
  for (let attribute = attributeStart; attribute < attributeEnd; attribute++) {
    if (isNamed(image, attribute, name)) return attribute;
  }
  return -1;
}

function isNamed(image: PageImage, attribute: number, name: string): boolean {
  if (ofAttribute(image, attribute, AttributeColumn.nameLength) !== name.length) return false;
  const start = ofAttribute(image, attribute, AttributeColumn.nameStart);
  for (let at = 0; at < name.length; at++) {
    const code = image.codeAt(start + at);
    if ((code >= 65 && code <= 90 ? code + 32 : code) !== name.charCodeAt(at)) return false;
  }
  return true;
}
