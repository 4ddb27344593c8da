import { useRef } from "preact/hooks";
import { brief, counted, numeral, size } from "../format.js";
import { setAsideCountOf } from "../header.js";
import { useSession, useSteady } from "../hooks.js";
import { Bar, Card, Prose, type Tone } from "../parts.js";
import { hrefOf, hrefWith } from "../route.js";
import { queueOf, rateOf, spaced } from "../samples.js";
import type { Cause, CrawlView, Params, RecentPage } from "../view.js";
import { Hosts } from "./hosts.js";
import { causeLabel, PageLine, scriptLabels } from "./pages.js";
import { Plot } from "./plot.js";

function Totals({ crawl }: { crawl: CrawlView }) {
  const { done, queued, hostsQueued, failed, duplicates, skipped, changed, bytes } = crawl.totals;
  const count = (amount: number) => (amount < 1e6 ? numeral(amount) : brief(amount));
  const share = (amount: number) => `${Number(((100 * amount) / Math.max(done, 1)).toPrecision(2))}% of pages`;
  const figures: [label: string, value: string, note: string, href?: string][] = [
    ["Pages", count(done), `${size(bytes)} fetched`, hrefOf("pages")],
    ["Rate", brief(crawl.pagesPerSecond), "pages a second"],
    ["Queued", count(queued), `on ${counted(hostsQueued, "host")}`],
    ["Failed", count(failed), share(failed), hrefOf("pages", { outcome: "failed" })],
    ["Copies", count(duplicates), share(duplicates), hrefOf("pages", { copies: "only" })],
    ["Changed", count(changed), "since a last visit", hrefOf("pages", { change: "changed" })],
    ["Skipped", count(skipped), "links, by rule", hrefOf("skipped")],
    ["Set aside", count(setAsideCountOf(crawl)), "URLs to take up", hrefOf("set-aside")],
  ];
  return (
    <ul id="totals" class="card">
      {figures.map(([label, value, note, href]) => (
        <li key={label}>
          <a href={href}>
            <span>{label}</span> <strong class="figure">{value}</strong> <span class="note">{note}</span>
          </a>
        </li>
      ))}
    </ul>
  );
}

/** A lag that fills its bar, on a logarithmic scale, and one that is worth a warning. */
const lags = { full: 100_000, high: 1000 };

function Pipeline({ crawl: { services, state, hasWorkers } }: { crawl: CrawlView }) {
  return (
    <Card title="Pipeline" aside={<span class="note">Lag is unread input. Pending is work in hand.</span>}>
      <ol id="pipeline">
        {services.map(({ name, lag, pending, workers }) => {
          const isLate = lag >= lags.high || (workers === 0 && lag > 0 && state !== "idle");
          const staff =
            workers === 1 || !hasWorkers ? "" : `, ${workers === 0 ? "no worker" : counted(workers, "worker")}`;
          return (
            <li key={name} data-tone={isLate ? "warn" : undefined}>
              <strong>{name}</strong>
              <span class="lag">lag {numeral(lag)}</span>
              <Bar share={Math.log1p(lag) / Math.log1p(lags.full)} />
              <span class="note">
                {brief(pending)} pending{staff}
              </span>
            </li>
          );
        })}
      </ol>
    </Card>
  );
}

interface CausesProps {
  id: string;
  title: string;
  causes: Cause[];
  tone?: Tone;
  labels?: Record<string, string>;
  hrefFor(cause: string): string;
}

function Causes({ id, title, causes, tone, labels, hrefFor }: CausesProps) {
  const total = causes.reduce((sum, { count }) => sum + count, 0);
  if (total === 0) return null;
  return (
    <>
      <h3>{title}</h3>
      <ul id={id} class="causes">
        {causes.map(({ name, meaning, count }) => (
          <li key={name}>
            <a href={hrefFor(name)} title={meaning}>
              <span class="cut">
                {labels?.[name] ?? causeLabel(name)} <span class="note">{meaning}</span>
              </span>{" "}
              <strong>{numeral(count)}</strong>
              <Bar share={count / total} tone={tone} />
            </a>
          </li>
        ))}
      </ul>
    </>
  );
}

function Recent({ pages }: { pages: RecentPage[] }) {
  const list = useRef<HTMLUListElement>(null);
  const [shown, isHeld] = useSteady(pages, ({ id }) => id, list);
  return (
    <Card title="Recent pages" aside={<span class="note">{isHeld && "Held still while you read"}</span>}>
      <ul id="recent" class="rows" ref={list}>
        {shown.map((page) => (
          <PageLine key={page.id} {...page}>
            <span class="cut">{page.text}</span>
          </PageLine>
        ))}
      </ul>
      {shown.length === 0 && <p class="empty">No page yet.</p>}
    </Card>
  );
}

export function Overview({ params }: { params: Params }) {
  const { crawl } = useSession();
  const { remarks, errors, skips, setAside, scripts, checks } = crawl;
  const samples = spaced(crawl.samples, 60_000 * (Number(params.minutes) || Number.POSITIVE_INFINITY));
  return (
    <>
      {remarks.length > 0 && (
        <p id="remarks" class="banner">
          <Prose text={remarks.join(" ")} />
        </p>
      )}
      {checks && checks.accused > 0 && (
        <p id="cloaking" class="banner" data-tone="warn">
          {checks.remarks[0]}{" "}
          <a class="button" href={hrefOf("cloaking")}>
            See which
          </a>
        </p>
      )}
      <Totals crawl={crawl} />
      <Plot id="rate" title="Pages a second" points={rateOf(samples)} />
      <Plot id="queue" title="URLs queued" points={queueOf(samples)} estimatedUntil={crawl.watchedSince}>
        <select
          aria-label="Time shown in both plots"
          value={params.minutes ?? ""}
          onChange={({ currentTarget }) => location.replace(hrefWith({ minutes: currentTarget.value }))}
        >
          <option value="">All</option>
          <option value="60">Last hour</option>
          <option value="5">Last 5 minutes</option>
        </select>
      </Plot>
      <Hosts params={params} />
      <Card class="narrow" title="By cause">
        <Causes
          id="errors"
          title="Failed"
          causes={errors}
          tone="bad"
          hrefFor={(cause) => hrefOf("pages", { outcome: "failed", cause })}
        />
        <Causes
          id="set-aside"
          title="Set aside"
          causes={setAside}
          tone="warn"
          hrefFor={(cause) => hrefOf("set-aside", { cause })}
        />
        <Causes id="skips" title="Skipped" causes={skips} hrefFor={(cause) => hrefOf("skipped", { cause })} />
        <Causes
          id="scripts"
          title="Scripts"
          causes={scripts}
          labels={scriptLabels}
          hrefFor={(scripts) => hrefOf("pages", { scripts })}
        />
        <Causes
          id="checks"
          title="Checked for cloaking"
          causes={checks?.verdicts ?? []}
          hrefFor={(cause) => hrefOf("cloaking", cause === "undecided" ? {} : { cause })}
        />
        {errors.length + skips.length + setAside.length + scripts.length === 0 && (
          <p class="empty">Nothing has failed or been left out.</p>
        )}
      </Card>
      <Pipeline crawl={crawl} />
      <Recent pages={crawl.pages} />
    </>
  );
}
