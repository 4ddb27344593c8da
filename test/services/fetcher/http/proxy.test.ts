import assert from "node:assert/strict";
import { test } from "node:test";
import { certificateMaker } from "../../../support/certificates.js";
import { freePorts } from "../../../support/free-port.js";
import { needs } from "../../../support/programs.js";
import { serveProxy } from "../../../support/proxy.js";
import { openClient, serveRaw } from "./wire.js";

const ok = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

test("through a proxy", needs({ programs: ["openssl"] }), async (t) => {
  const certificate = certificateMaker(t)("own", { hosts: "DNS:a.test,IP:127.0.0.1" });
  const [plain, secure] = [await serveRaw(t, ok), await serveRaw(t, ok, certificate)];
  const clientOf = (url) => openClient(t, { "fetch.proxy": url, "fetch.extraCas": certificate.path });

  for (const tls of [undefined, certificate]) {
    await t.test(`on ${tls ? "HTTPS" : "HTTP"}, plain requests are forwarded, and TLS keeps one tunnel`, async () => {
      const proxy = await serveProxy(t, "me:p@ss", tls);
      const fetch = clientOf(proxy.url("me:p%40ss"));
      for (const url of [plain.url, secure.url, secure.url]) {
        const { exchange } = await fetch(url);
        assert.deepEqual([exchange.body.toString(), exchange.ip], ["ok", null]);
        assert.match(exchange.requestHead, /^GET \/ /);
        assert.doesNotMatch(exchange.requestHead + secure.heads, /proxy/i);
      }
      assert.deepEqual(proxy.asked, [`GET ${plain.url}`, `CONNECT a.test:${secure.port}`]);
    });
  }

  const proxy = await serveProxy(t, "me:right");
  await t.test("a wrong password stops the crawl, but a host's own 407 does not", async () => {
    for (const { url } of [plain, secure])
      await assert.rejects(clientOf(proxy.url("me:wrong"))(url), /refused the user/);
    const [fetch, rogue] = [clientOf(proxy.url()), await serveRaw(t, ok.replace("200", "407"))];
    await fetch(plain.url);
    assert.equal((await fetch(rogue.url)).exchange.status, 407);
  });

  await t.test("the host's certificate is still checked, and a failure names the proxy", async () => {
    const { failure } = await clientOf(proxy.url())(`https://b.test:${secure.port}/`);
    assert.equal(failure.code, "tls-certificate");
    const port = (await freePorts(1))[0];
    assert.match((await clientOf(proxy.url())(`https://a.test:${port}/`)).failure.message, /the proxy .* 502/);
    assert.equal((await clientOf(`127.0.0.1:${port}`)(plain.url)).failure.code, "proxy-failed");
  });

  await t.test("an HTTPS proxy that is absent, untrusted or silent fails the request", async (t) => {
    const absent = await clientOf(`https://127.0.0.1:${(await freePorts(1))[0]}`)(plain.url);
    assert.match(absent.failure.message, /the proxy .* ECONNREFUSED/);
    const untrusted = await openClient(t, { "fetch.proxy": `https://127.0.0.1:${secure.port}` })(plain.url);
    assert.match(untrusted.failure.message, /the proxy .*(CERT|VERIFY)/);
    const silent = await serveRaw(t, () => {});
    const { failure } = await clientOf(`https://127.0.0.1:${silent.port}`)(plain.url, { timeoutMs: 100 });
    assert.equal(failure.code, "timeout");
  });
});
