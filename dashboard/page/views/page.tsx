import { counted, readable, timeOf } from "../format.js";
import { useList, useSession } from "../hooks.js";
import { Answered, LiveLink, RemedyButton, Rows, Status } from "../parts.js";
import { hrefWith, pageHref } from "../route.js";
import type { Backlink, PageDetails, Params } from "../view.js";
import { CloakingWarning } from "./cloaking.js";
import { Content } from "./content.js";
import { Visits } from "./visits.js";
import { Story } from "./why.js";

const backlinkLine = ({ url, title, text }: Backlink) => (
  <li key={url} class="entry">
    <a class="title cut" href={pageHref(url)} dir="auto">
      {title || "No title"}
    </a>
    <span class="note cut">{readable(url)}</span>
    {text && <span class="note cut">As “{text}”</span>}
  </li>
);

const Backlinks = ({ params }: { params: Params }) => (
  <Answered asked={useList("backlinks", { url: params.url, from: params.from })}>
    {(listing) => (
      <Rows listing={listing} params={params} noun="page" empty="No page links to it.">
        {backlinkLine}
      </Rows>
    )}
  </Answered>
);

const isEmpty = (value: unknown) => value === null || (typeof value === "object" && Object.keys(value).length === 0);
/** What selectors and plug-ins added comes first, since the user asked for it. */
const placeOf = ([name]: [string, unknown]) => (name === "fields" ? 0 : 1);

function Value({ value }: { value: unknown }) {
  if (typeof value !== "object") return <>{String(value)}</>;
  const json = JSON.stringify(value, null, 2);
  if (json.length < 500) return <pre>{json}</pre>;
  return (
    <details>
      <summary>{counted(Object.keys(value ?? {}).length, "item")}</summary>
      <pre>{json}</pre>
    </details>
  );
}

const Fields = ({ fields }: Pick<PageDetails, "fields">) => (
  <dl class="facts">
    {Object.entries(fields)
      .filter(([, value]) => !isEmpty(value))
      .sort((a, b) => placeOf(a) - placeOf(b))
      .map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <Value value={value} />
          </dd>
        </div>
      ))}
  </dl>
);

function Heading({ page, facts, visits }: PageDetails) {
  const { url, title, status, error, location, duplicateOf, fetchedAt, pass } = page;
  const { checks } = useSession().crawl;
  const other = location ?? duplicateOf;
  const latest = visits.at(-1)?.pass ?? pass;
  return (
    <div class="heading">
      <h2 dir="auto">{title || "No title"}</h2>
      <p class="subject">
        <Status status={status} error={error} /> {readable(url)}
      </p>
      <p class="note">{[`Fetched at ${timeOf(Date.parse(fetchedAt))}`, ...facts].join(" · ")}</p>
      {error && <p data-tone="bad">{error.message}</p>}
      {checks && checks.accused > 0 && <CloakingWarning url={url} />}
      {other && (
        <p>
          {location ? "Redirects to" : "A copy of"} <a href={pageHref(other)}>{readable(other)}</a>
        </p>
      )}
      <p class="remedies">
        <LiveLink url={url}>Open the live page</LiveLink>
        <RemedyButton remedy={{ do: "refetch", url }} />
      </p>
      {latest > pass && (
        <p class="advice">
          This is the page as pass {pass} found it. <a href={hrefWith({ pass: undefined })}>Show the latest</a>
        </p>
      )}
    </div>
  );
}

const tabs = { "": "Content", fields: "Fields", links: "Linked from", visits: "Visits", why: "Why" };

function Tabs({ names, chosen }: { names: (keyof typeof tabs)[]; chosen: string }) {
  return (
    <nav class="tabs" aria-label="Parts of the page">
      {names.map((name) => (
        <a key={name} href={hrefWith({ tab: name })} aria-current={name === chosen ? "page" : undefined}>
          {tabs[name]}
        </a>
      ))}
    </nav>
  );
}

/** A URL that has no page still has a story, and pages that link to it. */
function NoPage({ params }: { params: Params }) {
  const { url = "", tab } = params;
  return (
    <>
      <div class="heading">
        <h2>The crawl has no page for this URL</h2>
        <p class="subject">{readable(url)}</p>
        <p class="remedies">
          <LiveLink url={url}>Open the live page</LiveLink>
        </p>
      </div>
      <Tabs names={["why", "links"]} chosen={tab === "links" ? tab : "why"} />
      {tab === "links" ? <Backlinks params={params} /> : <Story about={url} isOnPage />}
    </>
  );
}

function Details({ params }: { params: Params }) {
  const { url = "", pass, tab = "" } = params;
  const asked = useList("page", { url, pass });
  return (
    <Answered asked={asked}>
      {(details) =>
        details ? (
          <>
            <Heading {...details} />
            <Tabs names={["", "fields", "links", "visits", "why"]} chosen={tab} />
            {tab === "" && <Content params={params} />}
            {tab === "fields" && <Fields fields={details.fields} />}
            {tab === "links" && <Backlinks params={params} />}
            {tab === "visits" && <Visits url={url} visits={details.visits} params={params} />}
            {tab === "why" && <Story about={url} isOnPage />}
          </>
        ) : (
          asked.indexing === null && <NoPage params={params} />
        )
      }
    </Answered>
  );
}

export const OnePage = ({ params }: { params: Params }) => (
  <section id="page" class="card">
    <Details key={params.url} params={params} />
  </section>
);
