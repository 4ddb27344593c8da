// A sentence's terms are its long words, and its pairs of characters in scripts that have no spaces.

const sentenceCharsMax = 400;
const termCharsMin = 5;
/** Room for the terms of nine sentences. */
const slotBits = 12;
const hashes = new Int32Array(1 << slotBits);
/** For each term, a bit for each sentence that has it, and the highest for the title. 0 in a free slot. */
const holders = new Uint16Array(1 << slotBits);
const titleBit = 1 << 15;
const titleWeight = 2;

/** For each of up to eight sentences: how many different terms it has, and how often the title and the others have them. */
export function sharedTerms(sentences: readonly string[], title: string): { count: number; shared: number }[] {
  const used: number[] = [];
  addTerms(title, titleBit, used);
  for (const [at, sentence] of sentences.entries()) addTerms(sentence, 1 << at, used);
  const results = sentences.map(() => ({ count: 0, shared: 0 }));
  for (const slot of used) {
    const bits = (holders[slot] as number) & ~titleBit;
    let others = (holders[slot] as number) & titleBit ? titleWeight - 1 : -1;
    for (let rest = bits; rest !== 0; rest &= rest - 1) others++;
    for (let rest = bits; rest !== 0; rest &= rest - 1) {
      const result = results[31 - Math.clz32(rest & -rest)] as (typeof results)[number];
      result.count++;
      result.shared += others;
    }
    holders[slot] = 0;
  }
  return results;
}

function addTerms(sentence: string, bit: number, used: number[]): void {
  const lower = sentence.slice(0, sentenceCharsMax).toLowerCase();
  let hash = 0;
  let length = 0;
  let dense = 0;
  for (let at = 0; at <= lower.length; at++) {
    const code = at < lower.length ? lower.charCodeAt(at) : 32;
    if ((code >= 97 && code <= 122) || (code >= 0xc0 && code <= 0x1fff)) {
      hash = (Math.imul(hash ^ code, 0x01000193) + 1) | 0;
      length++;
      dense = 0;
      continue;
    }
    if (length >= termCharsMin) addTerm(hash, bit, used);
    hash = length = 0;
    const isDense = (code >= 0x3040 && code <= 0x9fff) || (code >= 0xac00 && code <= 0xd7af);
    if (isDense && dense !== 0) addTerm((dense << 16) | code, bit, used);
    dense = isDense && dense === 0 ? code : 0;
  }
}

function addTerm(hash: number, bit: number, used: number[]): void {
  let slot = Math.imul(hash, 0x9e3779b1) >>> (32 - slotBits);
  while (holders[slot] !== 0 && hashes[slot] !== hash) slot = (slot + 1) % hashes.length;
  if (holders[slot] === 0) used.push(slot);
  hashes[slot] = hash;
  (holders[slot] as number) |= bit;
}
