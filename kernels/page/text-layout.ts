import { Context, ElementColumn, Gap, RunColumn } from "../../services/parser/html/vocabulary";
import { decodeReferences } from "./references";
import { source } from "./source";
import { ofElement, ofRun } from "./tables";
import { known } from "./tags";
import { beginText, widenGap, writeLineBreak, writePreformatted, writeWords } from "./text-writer";

const br = known("br");

/**
 * Writes the text of these runs at `text`, and returns where it ends. It stops once it is past `charsMax`. A run is
 * left out, but for its gap, if its byte at `wanted` is 0, or if it has a skipped context and is not the owner's.
 * `wanted` may be 0 itself. The room must hold twice the source.
 */
export function layOut(
  text: usize,
  runStart: i32,
  runEnd: i32,
  wanted: usize,
  skippedContexts: i32,
  owner: i32,
  charsMax: i32,
): usize {
  let textEnd = text;
  let gap = Gap.none;
  beginText(text);
  for (let run = runStart; run < runEnd && textEnd - text <= <usize>(2 * charsMax); run++) {
    const element = ofRun(run, RunColumn.element);
    const context = ofElement(element, ElementColumn.context);
    gap = max(gap, ofRun(run, RunColumn.gap));
    if (context & skippedContexts && element !== owner) continue;
    if (wanted && !load<u8>(wanted + run - runStart)) continue;
    const isBreak = ofElement(element, ElementColumn.tag) === br.id;
    widenGap(isBreak && !(context & Context.preformatted) ? Gap.line : gap);
    gap = Gap.none;
    let start = ofRun(run, RunColumn.start);
    let end = ofRun(run, RunColumn.end);
    if (ofRun(run, RunColumn.isEncoded)) {
      const decoded = textEnd + 2 * (end - start + 10);
      const chars = decodeReferences(decoded, start, end);
      start = <i32>((decoded - source) >> 1);
      end = start + chars;
    }
    if (!(context & Context.preformatted)) textEnd = writeWords(start, end);
    else if (isBreak) textEnd = writeLineBreak();
    else textEnd = writePreformatted(start, end, ofRun(run, RunColumn.gap) === Gap.line);
  }
  return textEnd;
}
