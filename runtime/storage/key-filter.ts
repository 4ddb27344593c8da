/** A Bloom filter whose three bits for a key lie in one word, so that a question costs one miss of the cache. */
export class KeyFilter {
  readonly #words: Int32Array;
  #room: number;

  /** It takes two bytes for each key. */
  constructor(keysMax: number) {
    this.#words = new Int32Array(Math.ceil(keysMax / 2));
    this.#room = keysMax;
  }

  /** A full one still misses no key, but claims ever more that it was not given. */
  get isFull(): boolean {
    return this.#room <= 0;
  }

  /** A key is known only under the `salt` with which it was added. */
  add(key: string, salt: number): void {
    const hash = hashOf(key, salt);
    const index = hash % this.#words.length;
    const bits = bitsOf(hash);
    const word = this.#words[index] as number;
    if ((word & bits) !== bits) this.#room--;
    this.#words[index] = word | bits;
  }

  mayHave(key: string, salt: number): boolean {
    const hash = hashOf(key, salt);
    const bits = bitsOf(hash);
    return ((this.#words[hash % this.#words.length] as number) & bits) === bits;
  }
}

export function hashOf(key: string, salt = 0): number {
  let hash = salt;
  for (let at = 0; at < key.length; at++) hash = Math.imul(hash ^ key.charCodeAt(at), 0x01000193);
  return Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> 2;
}

function bitsOf(hash: number): number {
  const mixed = Math.imul(hash, 0x9e3779b1);
  return (1 << (mixed >>> 27)) | (1 << (mixed >>> 22)) | (1 << (mixed >>> 17));
}
