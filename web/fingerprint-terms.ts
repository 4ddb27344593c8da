// What the fingerprint kernel and its callers agree on. AssemblyScript compiles this file too, so it holds enums alone.

export enum MinHash {
  binCount = 128,
  /** The minimum of a bin that has had no hash. */
  empty = 0x7fffffff,
  /** How much text the kernel takes at a time. */
  stretchChars = 4096,
}

/** What a character counts as, if not as a letter of that code. */
export enum WordCode {
  /** Parts words. */
  separator = 1,
  /** Does not count, and does not part words: an accent, a soft hyphen, a joiner. */
  ignored = 2,
  /** A bit: the word ends after this character. */
  endsWord = 1 << 24,
}
