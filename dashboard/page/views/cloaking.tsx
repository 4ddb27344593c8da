// The verdicts on cloaking, each with what gave the page away.
import { numeral, readable, timeOf } from "../format.js";
import { rowsPerPage, useAnswer, useSession } from "../hooks.js";
import { Card, Filters, Rows } from "../parts.js";
import { hrefOf, hrefWith, pageHref } from "../route.js";
import type { Params, VerdictList, VerdictRow } from "../view.js";
import { CauseChips } from "./pages.js";

const shownExamplesMax = 3;

function Examples({ side, examples }: { side: string; examples: string[] }) {
  const lines = (some: string[]) =>
    some.map((example, at) => (
      <div key={at} dir="auto">
        {example}
      </div>
    ));
  const more = examples.slice(shownExamplesMax);
  return examples.length === 0 ? null : (
    <div>
      <dt>{side} only</dt>
      <dd>
        {lines(examples.slice(0, shownExamplesMax))}
        {more.length > 0 && (
          <details>
            <summary>{numeral(more.length)} more</summary>
            {lines(more)}
          </details>
        )}
      </dd>
    </div>
  );
}

const lineOf = ({ url, verdict, meaning, cloaks, crawlerOnly, browserOnly, checkedAt }: VerdictRow) => (
  <li key={url} class="entry">
    <a class="title cut" href={pageHref(url)}>
      {readable(url)}
    </a>
    <span class="note" data-tone={cloaks ? "bad" : undefined}>
      <strong>{verdict}</strong> · {meaning} · {timeOf(Date.parse(checkedAt))}
    </span>
    {cloaks && (
      <dl class="facts">
        <Examples side="Browser" examples={browserOnly} />
        <Examples side="Crawler" examples={crawlerOnly} />
      </dl>
    )}
  </li>
);

const hostChipOf = ({ host, accused, checked }: VerdictList["hosts"][number]) => (
  <a key={host} href={hrefWith({ q: `//${host}`, cause: undefined })}>
    {host}{" "}
    <strong>
      {numeral(accused)} of {numeral(checked)}
    </strong>
  </a>
);

/** The answer stands still while the crawl runs, so that it can be read, and follows the crawl to its end. */
function useVerdicts(fields: Params) {
  const { crawl } = useSession();
  const version = crawl.state === "running" ? null : crawl.checks?.verdicts;
  return useAnswer("cloaking", { ...fields, rows: rowsPerPage }, { version });
}

export function Cloaking({ params }: { params: Params }) {
  const { checks } = useSession().crawl;
  const { answer, problem } = useVerdicts(params);
  if (!checks) return <p class="card empty">No page was checked for cloaking. The setting is cloaking.enabled.</p>;
  return (
    <Card id="verdicts" title="Cloaking" aside={<a href={hrefOf("export")}>The whole report is in Export</a>}>
      <Filters params={params}>
        <input name="q" type="search" aria-label="Part of a URL" placeholder="Part of a URL" maxLength={1000} />
      </Filters>
      <p class="advice">{checks.remarks.join(" ")}</p>
      <p class="notice" role="status" data-tone={problem && "bad"}>
        {problem ?? (answer ? !answer.isComplete && "Only the latest verdicts are listed." : "Reading the log…")}
      </p>
      {answer && (
        <>
          <nav id="cloakers" class="chips" aria-label="The hosts with the most pages that cloak">
            {answer.hosts.map(hostChipOf)}
          </nav>
          <div class="chips">
            <CauseChips causes={answer.causes} chosen={params.cause} />
          </div>
          <Rows listing={answer} params={params} noun="page" empty="No verdict matches.">
            {lineOf}
          </Rows>
        </>
      )}
    </Card>
  );
}

/** Warns the reader of a page that people are given another. */
export function CloakingWarning({ url }: { url: string }) {
  const [row] = useVerdicts({ url }).answer?.items ?? [];
  return row?.cloaks ? (
    <p id="cloaks" data-tone="bad">
      This page cloaks: {row.meaning}. <a href={hrefOf("cloaking", { q: row.url })}>See what differs</a>
    </p>
  ) : null;
}
