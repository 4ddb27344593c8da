// The walks of services/parser/labels/outline.ts. Places and parts have a byte each.
import { Context, ElementColumn, Gap, Question, RunColumn } from "../../services/parser/html/vocabulary";
import { Figure, Part, Place } from "../../services/parser/labels/vocabulary";
import { ask, attributeOf, valueEndOf, valueStartOf } from "./attributes";
import { Code, codeAt } from "./source";
import { cell, elementCount, ofElement, ofRun, runCount, setCell } from "./tables";
import { known } from "./tags";

const article = known("article");
const h1 = known("h1");

const paragraphCharsMin = 100;
const figures = memory.data(4 * Figure.count, 4);

function add(figure: Figure, amount: i32): void {
  setCell(figures, figure, cell(figures, figure) + amount);
}

export function findPlaces(partsByTag: usize, places: usize): void {
  memory.fill(figures, 0, 4 * Figure.count);
  memory.fill(places, 0, elementCount);
  for (let element = 1; element < elementCount; element++) {
    if (ofElement(element, ElementColumn.context) & Context.inert) continue;
    const tag = ofElement(element, ElementColumn.tag);
    const part = tag >= 0 ? <Part>load<u8>(partsByTag + tag) : Part.none;
    const above = <i32>load<u8>(places + ofElement(element, ElementColumn.parent));
    store<u8>(places + element, part === Part.none ? above : visit(element, part, above));
  }
}

/** Counts the element, and returns its place. */
function visit(element: i32, part: Part, place: i32): i32 {
  const isSeen = !(ofElement(element, ElementColumn.context) & Context.unseen);
  const isOwn = isSeen && !(place & Place.furniture);
  switch (part) {
    case Part.heading: {
      add(Figure.linkedHeadings, <i32>(isOwn && (place & Place.link) !== 0));
      const next = Figure.headings + cell(figures, Figure.headingCount);
      if (next < Figure.count && (isOwn || (isSeen && ofElement(element, ElementColumn.tag) === h1.id))) {
        setCell(figures, next, element);
        add(Figure.headingCount, 1);
      }
      return place | Place.heading;
    }
    case Part.anchor:
      if (!leadsAway(attributeOf(element, "href"))) return place;
      add(Figure.links, <i32>isOwn);
      add(Figure.linkedHeadings, <i32>(isOwn && (place & Place.heading) !== 0));
      return place | Place.link;
    case Part.container:
      return isOwn && isNamedFurniture(element) ? place | Place.furniture : place;
    case Part.header:
      return ofElement(ofElement(element, ElementColumn.parent), ElementColumn.tag) === article.id
        ? place
        : place | Place.furniture;
    case Part.furniture:
      return place | Place.furniture;
    case Part.main:
      return place & ~Place.furniture;
    case Part.code:
      return place | Place.code;
    case Part.control:
      return place | Place.control;
    default:
      add(Figure.images, <i32>isOwn);
      return place;
  }
}

function leadsAway(href: i32): bool {
  if (href < 0) return false;
  const first = valueStartOf(href) < valueEndOf(href) ? codeAt(valueStartOf(href)) : 0;
  return first === Code.ampersand ? !ask(Question.isFragment, href) : first !== Code.numberSign;
}

function isNamedFurniture(element: i32): bool {
  return saysFurniture(element, "class") || saysFurniture(element, "id") || saysFurniture(element, "role");
}

function saysFurniture(element: i32, name: string): bool {
  return ask(Question.isFurniture, attributeOf(element, name)) !== 0;
}

/** After `findPlaces`, fills `charsBefore` for each run and the end. Returns the address of the `Figure`s. */
export function measurePlaces(places: usize, charsBefore: usize): usize {
  let total = 0;
  let plain = 0;
  let linked = 0;
  let code = 0;
  let passage = 0;
  for (let run = 0; run < runCount; run++) {
    const element = ofRun(run, RunColumn.element);
    const context = ofElement(element, ElementColumn.context);
    const place = <i32>load<u8>(places + element);
    // In a preformatted listing, each link begins a row.
    const startsRow = context & Context.preformatted && place & Place.link;
    if (
      ofRun(run, RunColumn.gap) === Gap.line ||
      ofRun(run, RunColumn.start) === ofRun(run, RunColumn.end) ||
      startsRow
    ) {
      passage = addLine(plain, linked, code, passage);
      plain = linked = code = 0;
    }
    const chars = select(0, ofRun(run, RunColumn.extent), context & (Context.unrendered | Context.inert));
    setCell(charsBefore, run, total);
    total += chars;
    if (context & Context.hidden) continue;
    add(Figure.visibleChars, chars);
    const own = select(0, chars, place & (Place.furniture | Place.control));
    linked += select(own, 0, place & Place.link);
    plain += select(0, own, place & Place.link);
    code += select(own, 0, (place & (Place.link | Place.code)) === Place.code);
  }
  setCell(charsBefore, runCount, total);
  addLine(plain, linked, code, passage);
  return figures;
}

/** Returns the characters of the passage that the line leaves open. */
function addLine(plain: i32, linked: i32, code: i32, passageBefore: i32): i32 {
  const isRow = linked > 0 && plain < paragraphCharsMin;
  const passage = isRow && 5 * linked > plain ? 0 : passageBefore + plain;
  add(Figure.proseChars, select(plain - code, 0, plain - code >= paragraphCharsMin));
  add(Figure.rowChars, select(plain, 0, isRow));
  add(Figure.plainChars, plain);
  add(Figure.linkChars, linked);
  add(Figure.codeChars, code);
  setCell(figures, Figure.passageChars, max(cell(figures, Figure.passageChars), passage));
  return passage;
}
