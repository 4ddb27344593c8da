// The rows of elements, runs and attributes that a page becomes. The builder has made room for all that it can have.
import { AttributeColumn, Chains, ElementColumn, RunColumn } from "../../services/parser/html/vocabulary";

export let elementCount = 0;
export let runCount = 0;
export let attributeCount = 0;
/** The last row of each chain: those of tags, and then those of attributes. */
export let chains: usize = 0;
let elements: usize = 0;
let runs: usize = 0;
let attributes: usize = 0;

export const chainBytes: usize = 4 * (Chains.ofTags + Chains.ofAttributes);

/** Begins empty tables, far enough apart for so many rows. */
export function beginTables(address: usize, elementsMax: i32, runsMax: i32): void {
  openTables(address, elementsMax, runsMax, 0);
  elementCount = runCount = 0;
  memory.fill(chains, 0, 4 * Chains.ofTags);
  memory.fill(chains + 4 * Chains.ofTags, 0xff, 4 * Chains.ofAttributes);
}

/** Moves the tables together, so that the page is one block that can be copied out and in again. */
export function packTables(): void {
  const runsFrom = runs;
  const attributesFrom = attributes;
  openTables(chains, elementCount, runCount, attributeCount);
  memory.copy(runs, runsFrom, attributes - runs);
  memory.copy(attributes, attributesFrom, attributeRow(attributeCount) - attributes);
}

/** Takes up packed tables. */
export function openTables(address: usize, elementRows: i32, runRows: i32, attributeRows: i32): void {
  chains = address;
  elements = chains + chainBytes;
  runs = elementRow(elementRows);
  attributes = runRow(runRows);
  elementCount = elementRows;
  runCount = runRows;
  attributeCount = attributeRows;
}

function elementRow(element: i32): usize {
  return elements + 4 * ElementColumn.count * element;
}

function runRow(run: i32): usize {
  return runs + 4 * RunColumn.count * run;
}

export function attributeRow(attribute: i32): usize {
  return attributes + 4 * AttributeColumn.count * attribute;
}

export function newElementRow(): usize {
  return elementRow(elementCount++);
}

export function newRunRow(): usize {
  return runRow(runCount++);
}

export function newAttributeRow(): usize {
  return attributeRow(attributeCount++);
}

/** In any row or list of 32-bit numbers. */
export function cell(row: usize, column: i32): i32 {
  return load<i32>(row + 4 * column);
}

export function setCell(row: usize, column: i32, value: i32): void {
  store<i32>(row + 4 * column, value);
}

export function ofElement(element: i32, column: ElementColumn): i32 {
  return cell(elementRow(element), column);
}

export function setElement(element: i32, column: ElementColumn, value: i32): void {
  setCell(elementRow(element), column, value);
}

export function ofRun(run: i32, column: RunColumn): i32 {
  return cell(runRow(run), column);
}

export function ofAttribute(attribute: i32, column: AttributeColumn): i32 {
  return cell(attributeRow(attribute), column);
}
