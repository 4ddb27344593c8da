// What the page kernel and the labels agree on. AssemblyScript compiles this file too, so it holds enums alone.

/** Where an element stands, as bits. */
export enum Place {
  link = 1,
  furniture = 2,
  code = 4,
  heading = 8,
  control = 16,
}

/** What a tag means for the place of its element. */
export enum Part {
  none,
  heading,
  anchor,
  /** Furniture if it is named so. */
  container,
  /** Furniture unless it is an article's. */
  header,
  furniture,
  main,
  code,
  control,
  image,
}

/** See `Outline` for the meanings. */
export enum Figure {
  visibleChars,
  plainChars,
  linkChars,
  proseChars,
  rowChars,
  passageChars,
  codeChars,
  links,
  linkedHeadings,
  images,
  headingCount,
  /** The first of three elements. */
  headings,
  count = headings + 3,
}
