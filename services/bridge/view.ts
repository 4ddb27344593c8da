// What others may know of the bridge. It is read from the changelog.

import { ChunkJoiner } from "../../runtime/chunks.js";
import type { LogClient, StoredRecord } from "../../runtime/log/log.js";
import { partitionOf } from "../../runtime/log/partitioner.js";
import { scanRecords } from "../../runtime/log/scan.js";
import { changelogOf } from "../../runtime/service.js";
import type { DomainOwner, Item } from "../../schemas/regions.js";
import { topics } from "../../schemas/topics.js";
import type { Candidate } from "../../schemas/urls.js";
import { hashOfKey } from "../../web/url.js";
import { edges } from "./edges.js";
import { bridge } from "./service.js";

const { owners, outbox, parked } = edges.tables;

async function* changesOf(log: LogClient, partition: number): AsyncGenerator<StoredRecord[]> {
  const place = { topic: changelogOf(bridge), partition };
  const [{ start, stable } = { start: 0, stable: 0 }] = await log.bounds([place]);
  yield* scanRecords(log, place, { from: start, to: stable });
}

/** Each word on an owner that one task has heard, oldest first. */
export async function* ownerships(log: LogClient, partition: number): AsyncGenerator<DomainOwner> {
  for await (const records of changesOf(log, partition)) {
    for (const { key, value } of records) if (value && key?.startsWith("owners/")) yield owners.codec.decode(value);
  }
}

/** A row in which URLs wait has come, or has gone and has none. */
export interface HeldRow {
  key: string;
  urls: Candidate[];
  /** A peer's name, or null if they wait for their domain to get an owner. */
  waitsFor: string | null;
}

/** Reads a task's changes in order. It decodes only the rows that hold `text`. */
function heldRowReader(text = ""): (record: StoredRecord) => HeldRow | undefined {
  const joiner = new ChunkJoiner();
  const urlsOf = (items: Item[]) => items.flatMap(({ url }) => url ?? []);
  return (record) => {
    const { value } = record;
    const key = record.key ?? "";
    if (key.startsWith("parked/")) {
      return { key, urls: value?.includes(text) ? urlsOf([parked.codec.decode(value).item]) : [], waitsFor: null };
    }
    if (!key.startsWith("outbox/")) return undefined;
    const parcel = value && joiner.add({ ...record, value: outbox.codec.decode(value).value })?.value;
    const urls = parcel?.includes(text) ? urlsOf(topics.regionsIn.codec.decode(parcel).items) : [];
    return { key, urls, waitsFor: key.split("/")[1] ?? "" };
  };
}

export async function* heldRows(log: LogClient, partition: number): AsyncGenerator<HeldRow> {
  const read = heldRowReader();
  for await (const records of changesOf(log, partition)) yield* records.flatMap((record) => read(record) ?? []);
}

export interface DomainView {
  ownership: DomainOwner | undefined;
  /** For what the URLs that were asked about wait, if they do. */
  waitsFor: HeldRow["waitsFor"] | undefined;
}

export async function viewOfDomain(
  log: LogClient,
  domain: string,
  isWanted: (target: Candidate) => boolean,
): Promise<DomainView> {
  const [ownerKey, read] = [`owners/${hashOfKey(domain)}`, heldRowReader(domain)];
  const waiting = new Map<string, string | null>();
  let ownership: DomainOwner | undefined;
  for await (const records of changesOf(log, partitionOf(domain, log.partitions))) {
    for (const record of records) {
      if (record.value && record.key === ownerKey) ownership = owners.codec.decode(record.value);
      const row = read(record);
      if (row?.urls.some(isWanted)) waiting.set(row.key, row.waitsFor);
      else if (row) waiting.delete(row.key);
    }
  }
  return { ownership, waitsFor: waiting.values().next().value };
}
