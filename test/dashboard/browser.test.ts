import assert from "node:assert/strict";
import { test } from "node:test";
import { pino } from "pino";
import { Browser } from "../../dashboard/server/browser.js";
import { remoteSource } from "../../dashboard/server/source.js";
import { Watch } from "../../dashboard/server/watch.js";
import { LogUnavailableError } from "../../runtime/log/log.js";
import { defaultSettings } from "../../settings/settings.js";
import { fast, rig } from "../cli/rig.js";
import { page } from "../support/web-server.js";

test("a list is answered though the log breaks off while it is read, as when a crawl ends", async (t) => {
  const { site, out, run } = await rig(t, { "/": page("Home", "/a"), "/a": page("A") });
  await run(["crawl", site.url(), ...fast]);
  const where = { out, settings: defaultSettings, logger: pino({ level: "silent" }) };
  const watch = new Watch({ out });
  const following = watch.follow(remoteSource(where));
  const browser = new Browser({ ...where, layers: [], onEvent() {}, signal: new AbortController().signal }, watch);
  const reads = t.mock.method(watch, "read");
  reads.mock.mockImplementationOnce(() => Promise.reject(new LogUnavailableError("The crawl has ended.")));
  try {
    let told = await browser.routes.pages({});
    while (told.indexing !== null) told = await browser.routes.pages({});
    assert.deepEqual([told.answer.total, reads.mock.callCount()], [2, 2]);
  } finally {
    await browser.close();
    watch.stop();
    await following;
  }
});
