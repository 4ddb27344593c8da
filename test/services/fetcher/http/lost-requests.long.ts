// The network here is a loopback device of the test's own, which it takes down and brings up again.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { createSecureServer } from "node:http2";
import { test } from "node:test";
import { certificateMaker } from "../../../support/certificates.js";
import { enterLoopbackOnly, loopbackOnlyNeeds } from "../../../support/loopback-only.js";
import { findProgram, needs } from "../../../support/programs.js";
import { openClient } from "./wire.js";

const tools = needs({ programs: [...loopbackOnlyNeeds.programs, "openssl"] });
if (!tools.skip) enterLoopbackOnly();

const setLink = (state: string) => execFileSync(findProgram("ip"), ["link", "set", "lo", state]);

const endings = {
  "times out": { kind: "failure", fields: () => ({ timeoutMs: 100 }) },
  "is broken off": { kind: "void", fields: () => ({ signal: AbortSignal.timeout(100) }) },
};

for (const protocol of ["HTTP", "HTTPS", "HTTP/2"]) {
  for (const [ending, { kind, fields }] of Object.entries(endings)) {
    test(`an ${protocol} request that ${ending} in an outage does not reach the host afterwards`, tools, async (t) => {
      const { key, cert, path } = certificateMaker(t)("own", { hosts: "DNS:a.test" });
      const paths = [];
      const answer = (request, response) => response.end(String(paths.push(request.url)));
      // Its probes are how the server learns that the other end is gone.
      const options = { keepAlive: true, keepAliveInitialDelay: 1000 };
      const server =
        protocol === "HTTP"
          ? createServer({ ...options, keepAliveTimeout: 0 }, answer)
          : createSecureServer({ ...options, key, cert, allowHTTP1: protocol === "HTTPS" }, answer);
      let closing: Promise<void>;
      server.on(protocol === "HTTP" ? "connection" : "secureConnection", (socket) => {
        closing = new Promise((resolve) => socket.on("close", resolve));
      });
      await once(server.listen(0, "127.0.0.1"), "listening");
      t.after(() => server.close());
      const origin = `${protocol === "HTTP" ? "http" : "https"}://a.test:${server.address().port}`;
      const fetch = openClient(t, { "fetch.extraCas": path });
      assert.equal((await fetch(`${origin}/before`)).exchange.httpVersion, protocol === "HTTP/2" ? "2" : "1.1");

      setLink("down");
      const lost = await fetch(`${origin}/lost`, fields()).finally(() => setLink("up"));
      await closing;
      await fetch(`${origin}/after`);

      assert.deepEqual([lost.kind, paths], [kind, ["/before", "/after"]]);
    });
  }
}
