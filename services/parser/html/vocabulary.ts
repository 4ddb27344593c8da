// What the page kernel and its callers agree on. AssemblyScript compiles this file too, so it holds enums alone.

/** What the HTML Standard says of a tag, as bits. */
export enum Trait {
  /** Has no content and no end tag. */
  empty = 1 << 0,
  /** Stands on lines of its own. */
  block = 1 << 1,
  cell = 1 << 2,
  /** Holds text up to its end tag, with no markup. */
  rawText = 1 << 3,
  /** Its text has no character references either. */
  literal = 1 << 4,
  /** Its content is not text for a reader. */
  unrendered = 1 << 5,
  preformatted = 1 << 6,
  endsParagraph = 1 << 7,
  /** End tags inside it do not reach elements outside it. */
  scope = 1 << 8,
  /** Is ended by its end tag even when a block has begun inside it. */
  formatting = 1 << 9,
  heading = 1 << 10,
  tablePart = 1 << 11,
  foreign = 1 << 12,
  /** Holds HTML again, inside SVG or MathML. */
  integration = 1 << 13,
  /** Is drawn as a box within a line, so words do not run on across its edges. */
  box = 1 << 14,
}

/** What an element has from itself or an ancestor, as bits. */
export enum Context {
  /** In a script, a style, a title or the like. */
  unrendered = 1 << 0,
  /** Kept from view by `hidden`, an inline style, `noscript` or a closed dialog. */
  hidden = 1 << 1,
  /** In a template, where nothing has any effect. */
  inert = 1 << 2,
  preformatted = 1 << 3,
  /** In SVG or MathML. */
  foreign = 1 << 4,
  /** Any of the three that keep text from a reader. */
  unseen = unrendered | hidden | inert,
}

/** What parts a run from the one before it. A larger gap takes in a smaller. */
export enum Gap {
  none = 0,
  space = 1,
  cell = 2,
  line = 3,
}

/** The kernel's tables have rows of 32-bit numbers. These are their columns: see `Element` and `Run` for the meanings. */
export enum ElementColumn {
  /** The number of a known tag, or else the complement of where its name first stood. */
  tag,
  nameLength,
  traits,
  context,
  parent,
  end,
  runStart,
  runEnd,
  attributeStart,
  attributeEnd,
  attributeBits,
  /** The last element before it that has its tag, if that is a known one, or else 0. */
  previousAlike,
  count,
}

export enum RunColumn {
  element,
  start,
  end,
  gap,
  isEncoded,
  size,
  /** Its size with the white space between its characters. */
  extent,
  lastCode,
  count,
}

export enum AttributeColumn {
  nameStart,
  nameLength,
  valueStart,
  valueEnd,
  /** The first eight characters of the name, in 64 bits. */
  lowKey,
  highKey,
  element,
  /** The last attribute before it in its chain, or -1. */
  previousAlike,
  count,
}

/** Elements are chained by their tag, and attributes by the first letter and the length of their name. */
export enum Chains {
  ofTags = 256,
  ofAttributes = 512,
}

/** For each element that may lead to another page. */
export enum LinkColumn {
  element,
  /** Attributes, or -1. */
  target,
  rel,
  /** The first row whose target is written the same, but for its fragment. */
  firstAlike,
  lowHash,
  highHash,
  count,
}

export enum Hashed {
  charsMax = 400,
}

/** How many rows the tables of a page have. */
export enum Reading {
  elementCount,
  runCount,
  attributeCount,
  /** Bits of `Context` that any element has. */
  contexts,
  isCut,
  count,
}

/** What the kernel asks its caller about an attribute's decoded value. An answer has 16 bits. */
export enum Question {
  hiddenHides,
  styleHides,
  hintsOfNames,
  hintsOfRole,
  hintsOfItemProperty,
  isSectionClass,
  isCommentsId,
  isFurniture,
  isFragment,
}

/** What is known of the words in a stretch of text. */
export enum WordCount {
  words,
  /** Words that are not function words, and how many of them had come twice before. */
  keywords,
  repeats,
  sentenceEnds,
  /** How often the commonest keyword came, and the commonest pair of them. */
  topSingle,
  topPair,
}
