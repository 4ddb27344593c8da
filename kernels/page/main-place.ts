import { ElementColumn, RunColumn } from "../../services/parser/html/vocabulary";
import { cell, elementCount, ofElement, ofRun, runCount, setCell } from "./tables";

/**
 * Takes the noise out of `includesRun`, and fills `includes` with the elements under the root that keep some of their
 * runs or have none. Those three have a byte each. `keptBefore` is room for a number for each run, and one more.
 */
export function placeMainText(root: i32, noise: usize, includesRun: usize, includes: usize, keptBefore: usize): void {
  let kept = 0;
  for (let run = 0; run < runCount; run++) {
    const isKept = <i32>load<u8>(includesRun + run) & ~(<i32>load<u8>(noise + ofRun(run, RunColumn.element)));
    store<u8>(includesRun + run, isKept);
    setCell(keptBefore, run, kept);
    kept += isKept;
  }
  setCell(keptBefore, runCount, kept);
  memory.fill(includes, 0, elementCount);
  store<u8>(includes + root, 1);
  for (let element = root + 1, end = ofElement(root, ElementColumn.end); element < end; element++) {
    const runStart = ofElement(element, ElementColumn.runStart);
    const runEnd = ofElement(element, ElementColumn.runEnd);
    const keeps = <i32>(runStart === runEnd) | <i32>(cell(keptBefore, runEnd) !== cell(keptBefore, runStart));
    const isUnderKept = <i32>load<u8>(includes + ofElement(element, ElementColumn.parent));
    store<u8>(includes + element, keeps & isUnderKept & ~(<i32>load<u8>(noise + element)));
  }
}
