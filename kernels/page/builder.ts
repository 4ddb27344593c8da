// Makes the tables from tags and text, nesting them much as a browser does.
import {
  AttributeColumn,
  Context,
  ElementColumn,
  Gap,
  Question,
  Reading,
  RunColumn,
  Trait,
} from "../../services/parser/html/vocabulary";
import { addAttribute, ask, attributeAmong, bitOf, giveAttributes } from "./attributes";
import { beginStack, depth, endByTag, endFrom, endImpliedBy, openedBytes, push, topElement } from "./open-elements";
import { rawTextEnd, scriptEnd } from "./raw-text";
import { addElement, addRun, breakLine, gap } from "./rows";
import { length } from "./source";
import {
  attributeCount,
  beginTables,
  chainBytes,
  elementCount,
  ofElement,
  packTables,
  runCount,
  setCell,
  setElement,
} from "./tables";
import { beginTags, known, otherTagBytes, Tag, tagAt } from "./tags";
import { tokenize } from "./tokenizer";

const body = known("body");
const br = known("br");
const dialog = known("dialog");
const head = known("head");
const html = known("html");
const noscript = known("noscript");
const p = known("p");
const plaintext = known("plaintext");
const script = known("script");
const template = known("template");

const hidingBits = bitOf("hidden") | bitOf("style");
const reading = memory.data(4 * Reading.count, 4);

@unmanaged
class Builder {
  isXml: bool;
  nodesMax: i32;
  attributesMax: i32;
  depthMax: i32;
  isTooDeep: bool;
  hasBody: bool;
  /** The first attribute of the start tag that is being read. */
  pendingStart: i32;
  /** Those attributes' bits. */
  pendingBits: i32;
  contexts: i32;

  isFull(): bool {
    return elementCount + runCount >= this.nodesMax || attributeCount >= this.attributesMax;
  }

  attribute(nameStart: i32, nameEnd: i32, valueStart: i32, valueEnd: i32): void {
    this.pendingBits |= addAttribute(nameStart, nameEnd, valueStart, valueEnd);
  }

  startTag(nameStart: i32, nameEnd: i32, isSelfClosing: bool, contentStart: i32): i32 {
    const tag = changetype<Tag>(tagAt(nameStart, nameEnd, true));
    const isOpen = this.begin(tag, isSelfClosing);
    this.pendingStart = attributeCount;
    this.pendingBits = 0;
    if (!isOpen || !(tag.traits & Trait.rawText)) return contentStart;
    if (topContext() & Context.foreign && !(tag.traits & Trait.literal)) return contentStart;
    let end = length;
    if (tag === script) end = scriptEnd(contentStart);
    else if (tag !== plaintext) end = rawTextEnd(nameStart, nameEnd - nameStart, contentStart);
    this.text(contentStart, end);
    return end;
  }

  endTag(nameStart: i32, nameEnd: i32): void {
    const tag = tagAt(nameStart, nameEnd, false);
    if (!tag || tag === body) return;
    if (tag === br) this.begin(tag, true);
    else if (tag === p && tag.innermost === 0) breakLine();
    else endByTag(tag);
  }

  text(start: i32, end: i32): void {
    addRun(topElement(), start, end, gap >= Gap.cell && !(topContext() & Context.preformatted));
  }

  cdata(start: i32, end: i32): void {
    if (this.isXml || topContext() & Context.foreign) this.text(start, end);
  }

  /** Returns whether the element is open. */
  private begin(tag: Tag, isSelfClosing: bool): bool {
    if (tag === html && ofElement(0, ElementColumn.attributeEnd) === 0) giveAttributes(0, this.pendingStart);
    if (tag === html || tag === head || (tag === body && this.hasBody)) return false;
    if (tag === body) this.hasBody = true;
    this.makeRoomFor(tag);
    const context = this.contextOf(tag);
    const element = addElement(tag, topElement(), context, this.pendingStart);
    if (tag === br) addRun(element, 0, 0, false);
    setElement(element, ElementColumn.runEnd, runCount);
    setElement(element, ElementColumn.end, elementCount);
    this.contexts |= context;
    if (tag.traits & Trait.empty || (isSelfClosing && (this.isXml || context & Context.foreign))) return false;
    push(element, tag);
    return true;
  }

  private makeRoomFor(tag: Tag): void {
    // A block is HTML, so it ends a drawing that was left open.
    while (tag.traits & Trait.block && topContext() & Context.foreign) endFrom(depth);
    endImpliedBy(tag);
    if (depth < this.depthMax) return;
    this.isTooDeep = true;
    endFrom(depth);
  }

  private contextOf(tag: Tag): i32 {
    let context = topContext();
    if (tag.traits & (Trait.unrendered | Trait.preformatted | Trait.foreign | Trait.integration)) {
      if (tag.traits & Trait.unrendered) context |= Context.unrendered;
      if (tag.traits & Trait.preformatted) context |= Context.preformatted;
      if (tag.traits & Trait.foreign) context |= Context.foreign;
      if (tag.traits & Trait.integration) context &= ~Context.foreign;
    }
    if (tag === template && this.pending("shadowrootmode") < 0) context |= Context.inert;
    return this.hides(tag) ? context | Context.hidden : context;
  }

  private hides(tag: Tag): bool {
    // A page that hides its whole body shows it again by script.
    if (tag === body) return false;
    if (tag === noscript || (tag === dialog && this.pending("open") < 0)) return true;
    if (!(this.pendingBits & hidingBits)) return false;
    return (ask(Question.hiddenHides, this.pending("hidden")) | ask(Question.styleHides, this.pending("style"))) !== 0;
  }

  /** That attribute of the start tag that is being read, or -1. */
  private pending(name: string): i32 {
    return attributeAmong(this.pendingStart, attributeCount, name);
  }
}

const builder = changetype<Builder>(memory.data(32, 4));

function topContext(): i32 {
  return ofElement(topElement(), ElementColumn.context);
}

/** Each takes that many characters at least. The last token may pass the limit by one, and the root is one more. */
function rowsMax(charsEach: i32, limit: i32): i32 {
  return min(length / charsEach, limit) + 4;
}

function tableBytes(nodesMax: i32, attributesMax: i32): usize {
  const nodeCells = ElementColumn.count * rowsMax(3, nodesMax) + RunColumn.count * rowsMax(1, nodesMax);
  return chainBytes + 4 * (nodeCells + AttributeColumn.count * rowsMax(2, attributesMax));
}

/** The room that `read` needs for this source. Most of it is never touched, and so takes no memory. */
export function readingBytes(nodesMax: i32, attributesMax: i32, depthMax: i32): usize {
  const stackBytes = openedBytes * rowsMax(3, depthMax);
  return tableBytes(nodesMax, attributesMax) + stackBytes + otherTagBytes(length, rowsMax(3, nodesMax));
}

/** Reads the source into packed tables at the start of the room, and returns the address of a `Reading`. */
export function read(room: usize, isXml: bool, nodesMax: i32, attributesMax: i32, depthMax: i32): usize {
  const stackAt = room + tableBytes(nodesMax, attributesMax);
  beginTables(room, rowsMax(3, nodesMax), rowsMax(1, nodesMax));
  beginStack(stackAt, html);
  beginTags(stackAt + openedBytes * rowsMax(3, depthMax));
  builder.isXml = isXml;
  builder.nodesMax = nodesMax;
  builder.attributesMax = attributesMax;
  builder.depthMax = depthMax;
  builder.isTooDeep = builder.hasBody = false;
  builder.pendingStart = builder.pendingBits = builder.contexts = 0;

  breakLine();
  addElement(html, -1, 0, 0);
  tokenize(builder);
  endFrom(1);
  setElement(0, ElementColumn.runEnd, runCount);
  setElement(0, ElementColumn.end, elementCount);
  packTables();

  setCell(reading, Reading.elementCount, elementCount);
  setCell(reading, Reading.runCount, runCount);
  setCell(reading, Reading.attributeCount, attributeCount);
  setCell(reading, Reading.contexts, builder.contexts);
  setCell(reading, Reading.isCut, <i32>(builder.isTooDeep || builder.isFull()));
  return reading;
}
