import { useEffect, useRef } from "preact/hooks";
import { brief } from "./format.js";
import type { Tone } from "./parts.js";
import { hrefOf, pageHref, type Route, whyHref } from "./route.js";
import type { CrawlView, Params } from "./view.js";

export function SearchBox() {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function focus(event: KeyboardEvent): void {
      const isTyping = document.activeElement?.matches("input, textarea, select") || document.querySelector("dialog");
      if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      input.current?.focus();
      input.current?.select();
    }
    addEventListener("keydown", focus);
    return () => removeEventListener("keydown", focus);
  }, []);
  function ask(event: SubmitEvent): void {
    event.preventDefault();
    const text = input.current?.value.trim() ?? "";
    if (event.submitter?.id === "ask-why") location.hash = whyHref(text);
    else location.hash = /^https?:\/\/\S+$/i.test(text) ? pageHref(text) : hrefOf("pages", { q: text });
  }
  return (
    <form id="search" onSubmit={ask}>
      <input
        ref={input}
        type="search"
        aria-label="Words, a URL or a host"
        aria-keyshortcuts="/"
        placeholder="Words or a URL"
        required
        maxLength={4000}
        spellcheck={false}
        autocapitalize="off"
        autocomplete="off"
      />
      <button type="submit">Search</button>
      <button type="submit" id="ask-why">
        Why?
      </button>
    </form>
  );
}

interface ActionsProps {
  /** Undefined if nothing can be done. */
  isPaused: boolean | undefined;
  onSteer(verb: "pause" | "resume"): void;
  onAddSeeds(): void;
}

/** Pause and Resume are two buttons, so that a second click never undoes the first. Each keeps the focus once pressed. */
export function Actions({ isPaused, onSteer, onAddSeeds }: ActionsProps) {
  const button = (verb: "pause" | "resume", label: string, applies: boolean) => (
    <button type="button" id={verb} aria-disabled={!applies} onClick={() => applies && onSteer(verb)}>
      {label}
    </button>
  );
  return (
    <div id="actions">
      {button("pause", "Pause", isPaused === false)}
      {button("resume", "Resume", isPaused === true)}
      <button type="button" class="primary" disabled={isPaused === undefined} onClick={onAddSeeds}>
        Add seeds
      </button>
    </div>
  );
}

export const setAsideCountOf = ({ setAside }: CrawlView) => setAside.reduce((sum, { count }) => sum + count, 0);

type Entry = [label: string, view: string, params?: Params, count?: number, tone?: Tone];

export function Menu({ crawl, route }: { crawl: CrawlView; route: Route }) {
  const { failed, skipped, duplicates } = crawl.totals;
  const entries: Entry[] = [
    ["Overview", ""],
    ["Pages", "pages"],
    ["Map", "map"],
    ["Changed", "pages", { change: "changed" }],
    ["Copies", "pages", { copies: "only" }, duplicates],
    ["Failed", "pages", { outcome: "failed" }, failed, "bad"],
    ["Broken links", "broken"],
    ["Skipped", "skipped", {}, skipped],
    ["Set aside", "set-aside", {}, setAsideCountOf(crawl), "warn"],
    ...(crawl.checks ? [["Cloaking", "cloaking", {}, crawl.checks.accused, "bad"] as Entry] : []),
    ["Export", "export"],
  ];
  const current = entries.findLast(
    ([, view, params = {}]) =>
      view === route.view && Object.entries(params).every(([name, value]) => route.params[name] === value),
  );
  const menu = useRef<HTMLElement>(null);
  // On a phone the menu scrolls sideways.
  useEffect(() => {
    menu.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [current?.[0]]);
  return (
    <nav id="menu" ref={menu} aria-label="Views">
      {entries.map((entry) => {
        const [label, view, params, count, tone] = entry;
        return (
          <a key={label} href={hrefOf(view, params)} aria-current={entry === current ? "page" : undefined}>
            {label}{" "}
            {count ? (
              <span class="badge" data-tone={tone}>
                {brief(count)}
              </span>
            ) : null}
          </a>
        );
      })}
    </nav>
  );
}
