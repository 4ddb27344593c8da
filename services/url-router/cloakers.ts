// Picks the pages that are checked for cloaking, and keeps what the checks have shown of each host.
// A host's links pass on as little as spam's until its first check has ended. If that clears it, they get the rest.
import { checkEndings, hostCloaks, requestOfViews } from "../../domain/cloaking.js";
import { gauges } from "../../domain/counters.js";
import { isPage } from "../../domain/purposes.js";
import { isResent } from "../../domain/resend.js";
import { PositionLostError } from "../../runtime/log/log.js";
import type { Input } from "../../runtime/service.js";
import type { ParsedPage } from "../../schemas/pages.js";
import type { CheckedHost } from "../../schemas/tables/url-router.js";
import { topics } from "../../schemas/topics.js";
import type { Candidate } from "../../schemas/urls.js";
import { settingsForHost } from "../../settings/settings.js";
import { commandOf } from "../../web/action-links.js";
import { isHtmlType } from "../../web/media-type.js";
import { hashOfKey, hostOf, keyOf } from "../../web/url.js";
import type { RouterTask } from "./edges.js";

const firstPages = 2;
/** Further pages are trusted while the first check lasts. */
const owedMax = 64;

const unchecked: CheckedHost = { picked: 0, checked: 0, accused: 0, owed: [] };

/** A page that was checked has a row too, so that its host is judged by each page's latest verdict. */
const pageRowOf = (url: string) => `page ${hashOfKey(keyOf(url))}`;

/** A page that refused the crawler never is. Nor is one that may do something each time that it is asked for. */
function mayBeChecked({ target, page, version, isListed }: ParsedPage): boolean {
  const { status, mediaType, kind, error, truncated } = page;
  const isWhole = status === 200 && isHtmlType(mediaType) && error === null && truncated === null;
  const isUnchanged = status === 304 && version?.parts?.isUnread === false;
  const isRefusal = kind === "blocked" || kind === "login" || kind === "error";
  return isListed && isPage(target) && (isWhole || isUnchanged) && !isRefusal && commandOf(target.url) === null;
}

function asSpam(record: Input<ParsedPage>): Input<ParsedPage> {
  const { value } = record;
  return { ...record, value: { ...value, page: { ...value.page, spam: { score: 1, reasons: [] } } } };
}

export class Cloakers {
  constructor(private readonly task: RouterTask) {}

  /** Sends some of these new pages to the comparer. Returns them all, as they are to be routed. */
  async pickFrom(records: readonly Input<ParsedPage>[]): Promise<Input<ParsedPage>[]> {
    const { tables, outputs } = this.task;
    const routed: Input<ParsedPage>[] = [];
    const earlier = await tables.checked.getMany(records.map(({ value }) => pageRowOf(value.target.url)));
    for (const [at, record] of records.entries()) {
      const { target, page } = record.value;
      const host = hostOf(target.url);
      const known = (await tables.checked.get(host)) ?? unchecked;
      const own = earlier[at] ?? unchecked;
      const isAmongFirst = known.picked < firstPages && own.picked === 0;
      // Each visit checks these again, to see a site that has begun to cloak, or has stopped.
      const isWatched = isAmongFirst || own.picked > 0 || own.accused > 0;
      let row = known;
      if (mayBeChecked(record.value) && (isWatched || this.#isSampled(record.value))) {
        const digest = page.status === 200 ? page.digest : null;
        const request = requestOfViews(page.pass, page.language);
        outputs.checks.emit(host, { page: { target: { ...target, request }, pass: page.pass, digest }, view: null });
        if (isAmongFirst) {
          row = { ...row, picked: row.picked + 1 };
          tables.checked.put(pageRowOf(target.url), { ...own, picked: 1 });
        }
      }
      const beginsTrial = known.picked === 0 && row.picked > 0;
      const isOnTrial = row.owed.length > 0 && row.owed.length < owedMax && page.links.length > 0;
      const isOwed = (beginsTrial || isOnTrial) && !isResent(record);
      if (isOwed) row = { ...row, owed: [...row.owed, record.offset] };
      if (row !== known) tables.checked.put(host, row);
      routed.push(isOwed || hostCloaks(row) ? asSpam(record) : record);
    }
    return routed;
  }

  /** Pages from the log, as they are to be routed again. */
  async weigh(records: readonly Input<ParsedPage>[]): Promise<Input<ParsedPage>[]> {
    const rows = await this.task.tables.checked.getMany(records.map(({ value }) => hostOf(value.target.url)));
    return records.map((record, at) => (hostCloaks(rows[at] ?? unchecked) ? asSpam(record) : record));
  }

  /** Takes the comparer's word that a check has ended, and yields the pages whose links are now to get their due. */
  async *learn({ url, refusal }: Candidate): AsyncGenerator<ParsedPage> {
    const { task } = this;
    const [before = unchecked, own = unchecked] = await task.tables.checked.getMany([hostOf(url), pageRowOf(url)]);
    const isUndecided = refusal?.code === checkEndings.undecided.code;
    const latest = isUndecided ? own : { ...own, checked: 1, accused: Number(refusal !== null) };
    const row = {
      ...before,
      checked: before.checked + latest.checked - own.checked,
      accused: before.accused + latest.accused - own.accused,
      owed: [],
    };
    task.tables.checked.put(hostOf(url), row);
    if (!isUndecided) task.tables.checked.put(pageRowOf(url), latest);
    const change = Number(hostCloaks(row)) - Number(hostCloaks(before));
    if (change !== 0) task.gauge(gauges.hostsCloaking, task.countOf(gauges.hostsCloaking) + change);
    for (const offset of hostCloaks(row) ? [] : before.owed) {
      try {
        for await (const [record] of task.reread(topics.pagesJudged, { from: offset, to: offset + 1 })) {
          if (record) yield record.value;
        }
      } catch (error) {
        if (!(error instanceof PositionLostError)) throw error;
      }
    }
  }

  /** By a hash, so that a step that is run again picks the same. Each pass has another sample. */
  #isSampled({ target, page }: ParsedPage): boolean {
    const { sample } = settingsForHost(this.task.settings, hostOf(target.url)).cloaking;
    const draw = Buffer.from(hashOfKey(`${page.pass} ${target.key}`), "base64url").readUInt32BE() / 2 ** 32;
    return draw < sample || Boolean(page.spam?.reasons.length);
  }
}
