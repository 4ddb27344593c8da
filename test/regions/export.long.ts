import assert from "node:assert/strict";
import { test } from "node:test";
import { contextOf } from "../../library/crawl.js";
import { withCatalog } from "../../operations/export/catalog.js";
import { sourcesOf } from "../../operations/export/sources.js";
import { withoutCloaking } from "../../operations/export/verdicts.js";
import { cloakers } from "../support/cloaking-sites.js";
import { dragline } from "../support/dragline.js";
import { temporaryFolder } from "../support/folders.js";
import { article } from "../support/prose.js";
import { isRoutine, serveSite } from "../support/web-server.js";

test("an export that joins logs follows the verdicts on cloaking of each", async (t) => {
  const site = await serveSite(({ path, headers }) => {
    const visitor = { userAgent: headers["user-agent"], referrer: headers.referer ?? "", count: 0 };
    return isRoutine(path) ? undefined : cloakers.referrer.serve(article(path), visitor);
  });
  t.after(() => site.close());
  const sources = [];
  for (const [checks, host] of Object.entries({ off: "127.0.0.1", on: "localhost" })) {
    const out = temporaryFolder(t);
    const flags = ["--delay", "0", "--set", `cloaking.enabled=${checks}`, "--out", out];
    assert.equal((await dragline(["crawl", site.url(`/${checks}`, host), ...flags])).status, 0);
    sources.push(...(await sourcesOf({ ...contextOf(out, []), signal: t.signal }, false)));
  }
  const kept = [];
  await withCatalog(sources, temporaryFolder(t), async (catalog) => {
    for await (const { page } of withoutCloaking(catalog.versions(), catalog)) kept.push(page.url);
  });
  assert.deepEqual(kept, [site.url("/off")]);
});
