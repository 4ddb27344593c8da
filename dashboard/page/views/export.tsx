import { useState } from "preact/hooks";
import { call, messageOf } from "../api.js";
import { useAnswer, useSession } from "../hooks.js";
import { Card, Filters } from "../parts.js";
import { currentRoute } from "../route.js";
import type { ExportFormat, ExportJob, Params } from "../view.js";

/** The browser saves the file itself, so that none of it is held in the page. */
async function save(id: string): Promise<void> {
  const { ticket } = await call("export-ticket", { id });
  Object.assign(document.createElement("a"), { href: `download?ticket=${ticket}`, download: "" }).click();
}

const lookMs = 300;

function Offer({ name, fileName, holds }: ExportFormat) {
  const { canAct } = useSession();
  const [job, setJob] = useState<Pick<ExportJob, "state" | "messages">>();

  /** It goes on if the user turns to another view. */
  async function download(): Promise<void> {
    if (job?.state === "working") return;
    setJob({ state: "working", messages: [] });
    try {
      // The click may be what ended the typing of a filter, which only the address has yet.
      let latest = await call("export-start", { ...currentRoute().params, format: name });
      while (latest.state === "working") {
        setJob(latest);
        await new Promise((passed) => setTimeout(passed, lookMs));
        latest = await call("export-state", { id: latest.id });
      }
      if (latest.state === "ready") await save(latest.id);
      setJob(latest);
    } catch (error) {
      setJob({ state: "failed", messages: [messageOf(error)] });
    }
  }

  const lead = { working: "Making it…", ready: "Ready:", failed: "That failed." };
  return (
    <li class="entry">
      <strong>{name}</strong>
      <button type="button" disabled={!canAct} aria-disabled={job?.state === "working"} onClick={download}>
        Download {fileName}
      </button>
      <span class="note">{holds}</span>
      <span class="note" role="status" data-tone={job?.state === "failed" ? "bad" : "good"}>
        {job && `${lead[job.state]} ${job.messages.join(" · ")}`}
      </span>
    </li>
  );
}

export function Export({ params }: { params: Params }) {
  const { checks } = useSession().crawl;
  const { answer = [], problem } = useAnswer("formats", {});
  return (
    <Card title="Export" aside={<span class="note">The latest version of each page.</span>}>
      <Filters params={params}>
        <input
          name="host"
          type="search"
          aria-label="Host"
          placeholder="Only this host or *.domain"
          maxLength={300}
          spellcheck={false}
          autocapitalize="off"
        />
        <select name="copies" aria-label="Copies">
          <option value="">With copies</option>
          <option value="none">Without copies</option>
        </select>
        {checks && (
          <select name="cloaking" aria-label="Pages that cloak">
            <option value="">With pages that cloak</option>
            <option value="none">Without pages that cloak</option>
          </select>
        )}
      </Filters>
      <p class="notice" data-tone="bad">
        {problem}
      </p>
      <ul class="rows">
        {answer.map((format) => (
          <Offer key={format.name} {...format} />
        ))}
      </ul>
    </Card>
  );
}
