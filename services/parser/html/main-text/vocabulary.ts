// What the page kernel and the search for the main text agree on. AssemblyScript compiles it too, so it holds enums alone.

/** What an element's markup says it is, as bits. */
export enum Hint {
  /** Surely of the site and not of the page: a menu, a footer, a cookie notice. */
  chrome = 1 << 0,
  /** Probably so, but wrappers of the whole page have such names too. */
  clutter = 1 << 1,
  advertising = 1 << 2,
  comments = 1 << 3,
  /** Beside an article's body, though a manual or a forum needs it: a byline, a caption, a note. */
  apparatus = 1 << 4,
  main = 1 << 5,
  articleBody = 1 << 6,
  post = 1 << 7,
  contents = 1 << 8,
  /** Under a post. In a manual the word means a declaration. */
  signature = 1 << 9,
}

/** What an element is or lies in, as bits above those of `Hint`. Both together are its marks. */
export enum Within {
  link = 1 << 10,
  code = 1 << 11,
  heading = 1 << 12,
  item = 1 << 13,
  cell = 1 << 14,
  quote = 1 << 15,
  any = link | code | heading | item | cell | quote,
}

/** See `Line` for the meanings. */
export enum LineColumn {
  runStart,
  runEnd,
  block,
  size,
  linkSize,
  lastCode,
  count,
}

/** How many of each the kernel has found. */
export enum Found {
  blocks,
  hinted,
  codeElements,
  count,
}
