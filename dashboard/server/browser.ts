// The views that come from the crawl's index. It is made when the first of them is opened.
import type { CrawlIndex, LackList, PageQuery, PageView, Paging } from "../../operations/browse/browse.js";
import type { Context, CrawlEvent } from "../../operations/context.js";
import { criteriaChoices } from "../../operations/export/filter.js";
import { counted, sizeInWords } from "../../operations/wording/words.js";
import { systemClock as clock, sleep } from "../../runtime/clock.js";
import type { PageKind } from "../../schemas/labels.js";
import type { Change } from "../../schemas/standing.js";
import { pageJson } from "../../services/store/view.js";
import { resolveUrl } from "../../web/url.js";
import type { CrawlView, Indexed, Lists, PageDetails } from "../page/view.js";
import { choiceIn, type Fields, numberIn, optionalIn, type Routes, textIn } from "./fields.js";
import { Refusal } from "./guard.js";
import type { Watch } from "./watch.js";

/** A question waits this long for the index to catch up, and is then answered from what there is. */
const catchUpMsMax = 250;
const markdownCharsMax = 300_000;
const lackLists = ["skipped", "setAside", "broken"] as const;

const listOf = <Item>(item: Item | undefined) => (item === undefined ? [] : [item]);

const pagingIn = (fields: Fields): Paging => ({ offset: numberIn(fields, "from"), limit: numberIn(fields, "rows") });

function urlIn(fields: Fields, name = "url"): string {
  const url = resolveUrl(textIn(fields, name).trim());
  if (url === null) throw new Refusal(400, `The ${name} must be an http or https URL.`);
  return url;
}

const folderIn = (fields: Fields) => (fields.folder ? urlIn(fields, "folder") : undefined);

function queryIn(fields: Fields): PageQuery {
  const copies = choiceIn(fields, "copies", ["only", "none"]);
  return {
    ...pagingIn(fields),
    words: optionalIn(fields, "q"),
    hosts: listOf(optionalIn(fields, "host")),
    folder: folderIn(fields),
    kinds: listOf(choiceIn(fields, "kind", criteriaChoices.kinds as PageKind[])),
    changes: listOf(choiceIn(fields, "change", criteriaChoices.changes as Change[])),
    outcome: choiceIn(fields, "outcome", ["fetched", "redirected", "failed"]),
    cause: optionalIn(fields, "cause"),
    copies: copies && copies === "only",
    scripts: choiceIn(fields, "scripts", ["rendered", "likely", "growing", "incomplete"]),
    order: choiceIn(fields, "order", ["url", "newest"]),
  };
}

function detailsOf({ page, visits }: PageView): PageDetails {
  const { text: _text, markdown: _markdown, ...fields } = JSON.parse(pageJson(page));
  const { url, title, status, error, location, duplicateOf, fetchedAt, pass } = page;
  const sizes = page.status === null ? [] : [sizeInWords(page.bytes), counted(page.links.length, "link")];
  const { render } = page;
  const rendered = render && `rendered (${render.outcome}), with ${Math.round(100 * render.gain)}% of its text new`;
  const facts = [page.mediaType, page.kind, page.language, ...sizes, `depth ${page.depth}`, rendered].flatMap(
    (one) => one ?? [],
  );
  return { fields, page: { url, title, status, error, location, duplicateOf, fetchedAt, pass }, facts, visits };
}

type Questions = { [Name in keyof Lists]: (index: CrawlIndex, fields: Fields) => Promise<Lists[Name]> };

const questions: Questions = {
  pages: (index, fields) => index.pages(queryIn(fields)),
  async page(index, fields) {
    const view = await index.page(urlIn(fields), numberIn(fields, "pass"));
    return view && detailsOf(view);
  },
  async content(index, fields) {
    const url = urlIn(fields);
    const markdown = await index.markdown(url, numberIn(fields, "pass"));
    if (!markdown) return null;
    const { markupOf } = await import("./markup.js");
    return { markup: markupOf(markdown.slice(0, markdownCharsMax), url), isCut: markdown.length > markdownCharsMax };
  },
  backlinks: (index, fields) => index.linksTo(urlIn(fields), pagingIn(fields)),
  diff(index, fields) {
    const pass = numberIn(fields, "pass");
    return index.diff(urlIn(fields), { sincePass: pass, untilPass: pass });
  },
  folders: (index, fields) => index.folders(folderIn(fields), pagingIn(fields)),
  lacks: (index, fields) =>
    index.lacks({
      ...pagingIn(fields),
      list: choiceIn(fields, "list", lackLists) ?? "skipped",
      cause: optionalIn(fields, "cause"),
      part: optionalIn(fields, "q"),
    }),
};

type Moment = Pick<CrawlView, "id" | "committedAt">;

/** Returns a function that says whether a part of the index has, or soon gets, all that was written by that moment. */
function follower(catchUp: () => Promise<void>): (wanted: Moment, now: Moment) => Promise<boolean> {
  let reached: Moment | undefined;
  let work: Promise<void> | undefined;
  return async (wanted, now) => {
    const hasReached = () => reached?.id === wanted.id && reached.committedAt >= wanted.committedAt;
    if (hasReached()) return true;
    work ??= catchUp().then(() => {
      [reached, work] = [now, undefined];
    });
    // A failure is kept until a question has been told of it.
    await Promise.race([work, sleep(clock, catchUpMsMax)]).catch((error) => {
      work = undefined;
      throw error;
    });
    return hasReached();
  };
}

export class Browser {
  #index: Promise<CrawlIndex> | undefined;
  #crawlId = "";
  #readCount = 0;
  readonly #followers = new Map([undefined, ...lackLists].map((list) => [list, follower(() => this.#catchUp(list))]));
  readonly routes = Object.fromEntries(
    Object.keys(questions).map((name) => [name, (fields: Fields) => this.#ask(name as keyof Lists, fields)]),
  ) as Routes<keyof Lists>;

  constructor(
    private readonly context: Required<Context>,
    private readonly watch: Watch,
  ) {}

  async close(): Promise<void> {
    const index = this.#index;
    this.#index = undefined;
    await (await index)?.close();
  }

  /** A list in a running crawl would never be up to date, so a question says `asOf` when it was first asked. */
  async #ask(name: keyof Lists, fields: Fields): Promise<Indexed<Lists[keyof Lists]>> {
    const { crawl, problem } = await this.watch.view();
    if (!crawl) throw new Refusal(503, problem ?? "There is no crawl yet.");
    if (this.#crawlId !== crawl.id) {
      // Until it had caught up, the index would answer with the pages of the crawl that was overwritten.
      this.#crawlId = crawl.id;
      await this.close();
    }
    const now = { id: crawl.id, committedAt: crawl.committedAt };
    const wanted = { ...now, committedAt: Math.min(numberIn(fields, "asOf") ?? now.committedAt, now.committedAt) };
    const isWhole = await this.#followers.get(choiceIn(fields, "list", lackLists))?.(wanted, now);
    const answer = await questions[name](await this.#opened(), fields);
    return { answer, indexing: isWhole ? null : this.#readCount };
  }

  async #catchUp(list: LackList | undefined): Promise<void> {
    const index = await this.#opened();
    this.#readCount = 0;
    const read = () => this.watch.read(({ log }) => index.catchUp(log, list));
    // A crawl that starts or ends breaks off the reading, and a fresh look opens the log as it is now.
    await read().catch(() => this.watch.lastView().then(read));
  }

  #opened(): Promise<CrawlIndex> {
    this.context.signal.throwIfAborted();
    const onEvent = (event: CrawlEvent) => {
      if (event.kind === "progressed") this.#readCount = event.count;
    };
    this.#index ??= import("../../operations/browse/browse.js").then(({ openIndex }) =>
      openIndex({ ...this.context, onEvent }),
    );
    return this.#index;
  }
}
