// What the vocabulary kernel and its caller agree on. AssemblyScript compiles this file too, so it holds enums alone.

export enum Wording {
  /** As a power of two. */
  filterBitsMax = 17,
  textCharsMax = 16_000,
  passageWords = 8,
  /** Most pages are settled by their first lines. What is not read is learnt from a later page that repeats it. */
  plainlyFreshPhrases = 100,
}

export enum Tally {
  phrases,
  newPhrases,
  newPassages,
  newWords,
  /** Words with a digit. */
  newNumbers,
  /** In the filter. */
  setBits,
  count,
}
