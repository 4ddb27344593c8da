import type { Address } from "../../../runtime/kernel.js";

/** See kernels/page.ts. A place in the source is counted in characters, and an address in bytes. */
export interface PageExports {
  source: Address;
  hashKeys: Address;
  hashKeyBytes: Address;
  setSourceLength(chars: number): void;
  decodeUtf8(from: number, to: number): number;
  defineTag(id: number, traits: number): void;
  readingBytes(nodesMax: number, attributesMax: number, depthMax: number): number;
  read(room: number, isXml: number, nodesMax: number, attributesMax: number, depthMax: number): number;
  openTables(address: number, elementCount: number, runCount: number, attributeCount: number): void;
  hashOfPart(start: number, end: number): number;
  layOut(
    text: number,
    runStart: number,
    runEnd: number,
    wanted: number,
    skippedContexts: number,
    owner: number,
    charsMax: number,
  ): number;
  listLinks(rows: number): number;
  markElements(marksByTag: number, marks: number, unseen: number, blocks: number, hinted: number): number;
  findLines(marks: number, lines: number, linesBefore: number): number;
  placeMainText(root: number, noise: number, includesRun: number, includes: number, keptBefore: number): void;
  findPlaces(partsByTag: number, places: number): void;
  measurePlaces(places: number, charsBefore: number): number;
  addToSieve(address: number): void;
  passesSieve(): number;
  defineFunctionWord(start: number, end: number): void;
  clearCounts(): void;
  countWords(start: number, end: number): number;
  wordCount(which: number): number;
  readStretches(places: number, charsBefore: number): void;
}
