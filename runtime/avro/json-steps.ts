/** The steps of the JSON kernel's programs, with their operands. AssemblyScript compiles this file too. */
export enum JsonStep {
  /** A length, and then that many bytes to be written as they are. */
  text,
  /** A count, and then that many steps. */
  sequence,
  /** A step for each branch of a union, or each symbol of an enum. */
  choice,
  /** The steps for false and for true. */
  boolean,
  /** The step for each item of an array or a map. Commas part them. */
  items,
  whole,
  double,
  string,
  /** A string that holds JSON. */
  json,
}
