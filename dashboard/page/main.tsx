import { type FunctionComponent, render } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { call, findToken, hasToken, keepToken, messageOf, ServerLostError, TokenError } from "./api.js";
import { type Connection, refresh, useConnection } from "./connection.js";
import { timeOf } from "./format.js";
import { Actions, Menu, SearchBox } from "./header.js";
import { SessionContext } from "./hooks.js";
import { FlagsContext, Prose, type Tone } from "./parts.js";
import { useRoute } from "./route.js";
import { type Draft, SeedsDialog } from "./seeds.js";
import type { Params, Remedy } from "./view.js";
import { Cloaking } from "./views/cloaking.js";
import { Export } from "./views/export.js";
import { Broken, SetAside, Skipped } from "./views/lacks.js";
import { SiteMap } from "./views/map.js";
import { Overview } from "./views/overview.js";
import { OnePage } from "./views/page.js";
import { Pages } from "./views/pages.js";
import { Why } from "./views/why.js";

const views = new Map<string, FunctionComponent<{ params: Params }>>([
  ["", Overview],
  ["pages", Pages],
  ["page", OnePage],
  ["map", SiteMap],
  ["broken", Broken],
  ["skipped", Skipped],
  ["set-aside", SetAside],
  ["cloaking", Cloaking],
  ["why", Why],
  ["export", Export],
]);
const NoView = () => <p class="card empty">There is no such view.</p>;

function stateOf({ view, failure, ending }: Connection): [label: string, tone?: Tone] {
  if (failure instanceof TokenError) return ["Locked"];
  if (failure && !ending) return ["Disconnected", "bad"];
  if (!view) return ["Connecting"];
  if (!view.crawl || view.problem) return ["Waiting", "warn"];
  const { state, hasWorkers } = view.crawl;
  if (state === "idle") return hasWorkers ? ["Idle"] : ["Finished", "good"];
  return state === "running" ? ["Running", "good"] : [state === "paused" ? "Paused" : "Stopped", "warn"];
}

function problemOf({ view, heardAt, failure, ending }: Connection): string | null {
  if (ending || failure instanceof TokenError) return null;
  if (!(failure instanceof ServerLostError)) return failure ? messageOf(failure) : (view?.problem ?? null);
  return `Lost the server, and trying again.${heardAt ? ` What you see is from ${timeOf(heardAt)}.` : ""}`;
}

function TokenForm() {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => input.current?.focus(), []);
  function open(event: Event): void {
    event.preventDefault();
    keepToken(input.current?.value ?? "");
    input.current?.form?.reset();
  }
  return (
    <form id="token-form" class="card" onSubmit={open}>
      <h2>
        <label for="token">This dashboard needs its token</label>
      </h2>
      <p class="note">It is the value of ui.token, or else in the address that the command gave when it started.</p>
      <input id="token" ref={input} type="password" required autocomplete="off" />
      <button type="submit" class="primary">
        Open
      </button>
      <p role="alert">{hasToken() && "That is not the token."}</p>
    </form>
  );
}

function App() {
  const [connection, route] = [useConnection(), useRoute()];
  const [draft, setDraft] = useState<Draft>();
  const [outcome, setOutcome] = useState<{ text: string; tone?: Tone }>();
  const [changeCount, setChangeCount] = useState(0);
  const main = useRef<HTMLElement>(null);
  const { view, ending, failure } = connection;
  const [crawl, problem, [state, tone]] = [view?.crawl, problemOf(connection), stateOf(connection)];
  const canAct = Boolean(crawl) && !problem && !ending;
  const Shown = views.get(route.view) ?? NoView;
  const place = [route.view, route.params.url, route.params.about, route.params.from].join();

  useEffect(() => {
    document.title = `${state} · Dragline`;
  }, [state]);
  // The link that led here may be gone, and the keyboard's place with it.
  useLayoutEffect(() => {
    setOutcome(undefined);
    scrollTo(0, 0);
    if (crawl && !document.activeElement?.closest("form")) main.current?.focus({ preventScroll: true });
  }, [place]);

  const changed = () => refresh().then(() => setChangeCount((count) => count + 1));
  async function act(asking: Promise<{ outcome: string } | null>): Promise<void> {
    const failed = (error: unknown) => ({ text: `That failed. ${messageOf(error)}`, tone: "bad" as const });
    setOutcome(await asking.then((answer) => (answer ? { text: answer.outcome } : undefined), failed));
    await changed();
  }
  function apply(remedy: Remedy): void {
    if ("url" in remedy) setDraft({ text: remedy.url, refetch: remedy.do === "refetch" });
    else if (
      remedy.do !== "ignoreRobots" ||
      confirm(`Is ${remedy.host} yours, or has it agreed that you ignore its robots.txt?`)
    ) {
      void act(call("remedy", remedy));
    }
  }

  return (
    <FlagsContext value={view?.flags ?? ""}>
      <header>
        <h1>
          <img src="icon.svg" alt="" width="24" height="24" />
          Dragline
        </h1>
        <span id="state" class="badge" role="status" data-tone={tone}>
          {state}
        </span>
        <span id="name" class="cut">
          {view?.name}
        </span>
        {view && <SearchBox />}
        {view && (
          <Actions
            isPaused={canAct ? crawl?.isPaused : undefined}
            onSteer={(verb) => act(call(verb))}
            onAddSeeds={() => setDraft({ text: "" })}
          />
        )}
        {crawl && <Menu crawl={crawl} route={route} />}
      </header>
      <main ref={main} tabIndex={-1}>
        {failure instanceof TokenError && <TokenForm />}
        {problem && (
          <p id="problem" class="banner" role="alert" data-tone="bad">
            {problem}
          </p>
        )}
        {ending && (
          <p id="ending" class="banner" role="status">
            <Prose text="The crawl has ended, and this dashboard with it. To browse its pages: `dragline ui`" />
          </p>
        )}
        {crawl && (
          <SessionContext key={crawl.id} value={{ crawl, ending, canAct, apply, changeCount }}>
            <div id="view" class={problem ? "stale" : undefined}>
              <Shown params={route.params} />
            </div>
          </SessionContext>
        )}
      </main>
      <div id="outcome" role="status">
        {outcome && (
          <p class="banner" data-tone={outcome.tone}>
            <span>
              <Prose text={outcome.text} />
            </span>
            <button type="button" class="small" onClick={() => setOutcome(undefined)}>
              Close
            </button>
          </p>
        )}
      </div>
      {draft && <SeedsDialog draft={draft} onAdded={changed} onClose={() => setDraft(undefined)} />}
    </FlagsContext>
  );
}

findToken();
render(<App />, document.body.appendChild(document.createElement("div")));
