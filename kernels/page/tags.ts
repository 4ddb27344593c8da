// One record for each tag name, found by 64 bits of hash. The known tags are for good, and the others for one page.
import { addressOf, keyOf, length, source } from "./source";
import { hashKeys } from "./span-hash";

@unmanaged
export class Tag {
  hash: u64;
  nextInBucket: Tag | null;
  /** As `ElementColumn.tag` has it. */
  id: i32;
  nameLength: i32;
  traits: i32;
  /** The depth of its innermost open element, or 0 if none is open. */
  innermost: i32;
}

const tagBytes: usize = 32;
const knownBucketBits = 10;
const knownBuckets = memory.data(4 << knownBucketBits, 4);
const knownTags = memory.data(256 * 32, 8);
let nextKnown = knownTags;

let otherBucketBits = 0;
let otherBuckets: usize = 0;
let nextOther: usize = 0;

function hashOfName(address: usize, chars: i32): u64 {
  // A short name in ASCII is its own key, and the factor is odd, so no two have one hash.
  const key = keyOf(address, chars);
  const isShort = chars < 8 && !(key & 0x8080808080808080);
  return isShort ? (key | ((<u64>chars) << 56)) * 0x9e3779b97f4a7c15 : hashOfLongName(address, chars);
}

function hashOfLongName(address: usize, chars: i32): u64 {
  let hash = <u64>chars;
  for (let index = 0; index < chars; index++) {
    const code = <u32>load<u16>(address + 2 * index);
    hash = (hash ^ (code - 65 < 26 ? code | 32 : code)) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  }
  return hash;
}

function knownBucketOf(hash: u64): usize {
  return knownBuckets + 4 * <usize>(hash >> (64 - knownBucketBits));
}

/** By a random factor, so that no page can put all its names in one. */
function otherBucketOf(hash: u64): usize {
  return otherBuckets + 4 * <usize>((hash * (load<u64>(hashKeys) | 1)) >> (64 - otherBucketBits));
}

function search(bucket: usize, hash: u64): Tag | null {
  let tag = load<Tag | null>(bucket);
  while (tag && tag.hash !== hash) tag = tag.nextInBucket;
  return tag;
}

function add(address: usize, bucket: usize, hash: u64, id: i32, nameLength: i32): Tag {
  const tag = changetype<Tag>(address);
  tag.hash = hash;
  tag.nextInBucket = load<Tag | null>(bucket);
  tag.id = id;
  tag.nameLength = nameLength;
  tag.traits = 0;
  tag.innermost = 0;
  store<Tag>(bucket, tag);
  return tag;
}

function knownAt(address: usize, chars: i32): Tag {
  const hash = hashOfName(address, chars);
  const tag = search(knownBucketOf(hash), hash);
  if (tag) return tag;
  nextKnown += tagBytes;
  return add(nextKnown - tagBytes, knownBucketOf(hash), hash, 0, chars);
}

/** A tag that the kernel treats in a way of its own. The caller must define it too. */
export function known(name: string): Tag {
  return knownAt(changetype<usize>(name), name.length);
}

/** Its name is the source. There is room for 256. */
export function defineTag(id: i32, traits: i32): void {
  const tag = knownAt(source, length);
  tag.id = id;
  tag.traits = traits;
}

/** A bucket for every 64 characters or fewer. */
function bucketBitsFor(chars: i32): i32 {
  return 32 - clz((chars >> 6) | 1);
}

export function otherTagBytes(chars: i32, tagsMax: i32): usize {
  return ((<usize>4) << bucketBitsFor(chars)) + tagBytes * tagsMax;
}

/** Forgets the last page's tags, even if its reading broke off. */
export function beginTags(address: usize): void {
  for (let at = knownTags; at < nextKnown; at += tagBytes) changetype<Tag>(at).innermost = 0;
  otherBucketBits = bucketBitsFor(length);
  otherBuckets = address;
  nextOther = address + (4 << otherBucketBits);
  memory.fill(otherBuckets, 0, nextOther - otherBuckets);
}

/** The tag whose name stands there. Null if it is new and not to be added, since it cannot be open. */
export function tagAt(start: i32, end: i32, addsNew: bool): Tag | null {
  const hash = hashOfName(addressOf(start), end - start);
  let tag = search(knownBucketOf(hash), hash);
  if (!tag) tag = search(otherBucketOf(hash), hash);
  if (tag || !addsNew) return tag;
  nextOther += tagBytes;
  return add(nextOther - tagBytes, otherBucketOf(hash), hash, ~start, end - start);
}
