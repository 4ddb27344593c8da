// The walks of services/parser/html/main-text/outline.ts. An element's marks have 16 bits, and all else 32.
import { Found, LineColumn, Within } from "../../services/parser/html/main-text/vocabulary";
import { Context, ElementColumn, Gap, Question, RunColumn, Trait } from "../../services/parser/html/vocabulary";
import { ask, attributeOf, bitOf, valueStartOf } from "./attributes";
import { Code, codeAt } from "./source";
import { cell, elementCount, ofElement, ofRun, runCount, setCell } from "./tables";
import { known } from "./tags";

const a = known("a");
const body = known("body");
const br = known("br");
const button = known("button");
const dt = known("dt");
const header = known("header");
const section = known("section");

const inlineDepthMax = 32;
const found = memory.data(4 * Found.count, 4);

/** Fills `marks` and `unseen` by element, and the two lists. Returns the address of a `Found`. */
export function markElements(marksByTag: usize, marks: usize, unseen: usize, blocks: usize, hinted: usize): usize {
  let blockCount = 0;
  let hintedCount = 0;
  let codeCount = 0;
  memory.fill(marks, 0, 2 * elementCount);
  memory.fill(unseen, 0, elementCount);
  for (let element = 1; element < elementCount; element++) {
    if (ofElement(element, ElementColumn.context) & Context.unseen) {
      store<u8>(unseen + element, 1);
      continue;
    }
    const tag = ofElement(element, ElementColumn.tag);
    const ofTag = tag >= 0 ? cell(marksByTag, tag) : 0;
    const above = marksOf(marks, ofElement(element, ElementColumn.parent)) & Within.any;
    let own = above | (ofTag & Within.any);
    if (tag === a.id && attributeOf(element, "href") >= 0) own |= Within.link;
    // Highlighted code has classes such as `comment`.
    if (!(above & Within.code) || tag === button.id) own |= ofTag | hintsOfAttributes(element, tag);
    store<u16>(marks + 2 * element, own);
    const holdsRuns = ofElement(element, ElementColumn.runEnd) > ofElement(element, ElementColumn.runStart);
    setCell(blocks, blockCount, element);
    blockCount += <i32>isBlock(element) & <i32>holdsRuns;
    setCell(hinted, hintedCount, element);
    hintedCount += <i32>((own & ~Within.any) !== 0) | <i32>(tag === header.id);
    codeCount += <i32>((own & Within.code) !== 0);
  }
  setCell(found, Found.blocks, blockCount);
  setCell(found, Found.hinted, hintedCount);
  setCell(found, Found.codeElements, codeCount);
  return found;
}

function marksOf(marks: usize, element: i32): i32 {
  return load<u16>(marks + 2 * element);
}

function isBlock(element: i32): bool {
  return (ofElement(element, ElementColumn.traits) & (Trait.block | Trait.cell)) !== 0;
}

function hintsOfAttributes(element: i32, tag: i32): i32 {
  const bits = ofElement(element, ElementColumn.attributeBits);
  if (bits === 0 || tag === body.id) return 0;
  const names = attributeOf(element, "class");
  let hints = ask(Question.hintsOfNames, names) | ask(Question.hintsOfItemProperty, attributeOf(element, "itemprop"));
  if (!(bits & (bitOf("role") | bitOf("id"))) || !isBlock(element)) return hints;
  hints |= ask(Question.hintsOfRole, attributeOf(element, "role"));
  const id = attributeOf(element, "id");
  return id < 0 || isNamedForHeading(element, names, id) ? hints : hints | ask(Question.hintsOfNames, id);
}

/** Manuals make an id of each heading or term, so that `id="cookie-objects"` is no cookie notice. */
function isNamedForHeading(element: i32, names: i32, id: i32): bool {
  const tag = ofElement(element, ElementColumn.tag);
  if (ofElement(element, ElementColumn.traits) & Trait.heading || tag === dt.id) return true;
  if (tag !== section.id && !ask(Question.isSectionClass, names)) return false;
  // Such ids seldom come twice, so few are asked about.
  const first = codeAt(valueStartOf(id));
  return !((first === "c".charCodeAt(0) || first === Code.ampersand) && ask(Question.isCommentsId, id));
}

/** Fills rows of `LineColumn` and returns their count. `linesBefore` gets a number for each run, and one more. */
export function findLines(marks: usize, lines: usize, linesBefore: usize): i32 {
  let count = 0;
  let line: usize = 0;
  for (let run = 0; run < runCount; run++) {
    const element = ofRun(run, RunColumn.element);
    const context = ofElement(element, ElementColumn.context);
    const size = ofRun(run, RunColumn.size);
    setCell(linesBefore, run, count);
    if (ofRun(run, RunColumn.gap) >= Gap.cell) line = 0;
    if (ofElement(element, ElementColumn.tag) === br.id && !(context & Context.preformatted)) line = 0;
    if (size === 0 || context & Context.unseen) continue;
    if (line === 0) {
      line = lines + 4 * LineColumn.count * count++;
      setCell(line, LineColumn.runStart, run);
      setCell(line, LineColumn.block, blockAround(element));
      setCell(line, LineColumn.size, 0);
      setCell(line, LineColumn.linkSize, 0);
    }
    const linkSize = select(size, 0, marksOf(marks, element) & Within.link);
    setCell(line, LineColumn.runEnd, run + 1);
    setCell(line, LineColumn.size, cell(line, LineColumn.size) + size);
    setCell(line, LineColumn.linkSize, cell(line, LineColumn.linkSize) + linkSize);
    setCell(line, LineColumn.lastCode, ofRun(run, RunColumn.lastCode));
  }
  setCell(linesBefore, runCount, count);
  return count;
}

function blockAround(element: i32): i32 {
  let block = element;
  for (let steps = 0; steps < inlineDepthMax && block !== 0 && !isBlock(block); steps++) {
    block = ofElement(block, ElementColumn.parent);
  }
  return block;
}
