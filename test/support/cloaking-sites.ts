// Ways to serve a page differently to different visitors: those that are cloaking, and those that are not.
import { chance } from "../simulation/chance.js";
import { upTo, words } from "./prose.js";
import { redirect } from "./web-server.js";

/** `count` is how many requests for the page came before. */
export interface Visitor {
  userAgent: string;
  referrer: string;
  count: number;
}

export const isBot = ({ userAgent }: Visitor) => /dragline/i.test(userAgent);
const hasSearched = ({ referrer }: Visitor) => referrer.includes("google.");

/** Puts markup at the end of a page's body. */
export function added(html: string, markup: string): string {
  const at = html.toLowerCase().lastIndexOf("</body>");
  return at < 0 ? html + markup : html.slice(0, at) + markup + html.slice(at);
}

const pitch = "Win the jackpot tonight at our casino, with free spins and a welcome bonus for every new player.";
const casino = `<title>Lucky Casino</title><h1>Lucky Casino</h1><p>${pitch}</p><p>${words("casino", 80)}</p>`;
const keywords = "Cheap pills without prescription, best online pharmacy, discount tablets shipped overnight.";
const cover = '<iframe src="http://store.test/" style="position:fixed;top:0;width:100%;height:100%"></iframe>';
const linksTo = (names: string[]) => names.map((name) => `<a href="http://${name}.test/">${name}</a>`).join(" ");

type Serve = (html: string, visitor: Visitor) => string | { status?: number; headers?: object; body?: string };

/** Each with the verdict that it deserves. */
export const cloakers: Record<string, { verdict: string; serve: Serve }> = {
  "user-agent": { verdict: "text", serve: (html, visitor) => (isBot(visitor) ? html : casino) },
  referrer: { verdict: "text", serve: (html, visitor) => (hasSearched(visitor) ? casino : html) },
  "referrer-redirect": {
    verdict: "redirect",
    serve: (html, visitor) => (hasSearched(visitor) ? redirect(`http://casino-${visitor.count}.test/`) : html),
  },
  "not-found": { verdict: "text", serve: (html, visitor) => (isBot(visitor) ? html : { status: 404, body: "No" }) },
  "added-text": { verdict: "text", serve: (html, visitor) => added(html, isBot(visitor) ? `<p>${keywords}</p>` : "") },
  "hidden-text": {
    verdict: "text",
    serve: (html, visitor) => added(html, isBot(visitor) ? `<div style="display:none">${keywords}</div>` : ""),
  },
  "added-link": { verdict: "links", serve: (html, visitor) => added(html, isBot(visitor) ? linksTo(["pills"]) : "") },
  "changing-links": {
    verdict: "links",
    serve: (html, visitor) =>
      added(html, isBot(visitor) ? linksTo(upTo(12).map((at) => `farm-${visitor.count}-${at}`)) : ""),
  },
  title: {
    verdict: "text",
    serve: (html, visitor) => (isBot(visitor) ? html.replace(/<title[^>]*>/i, "$&Buy Viagra Cheap | ") : html),
  },
  frame: {
    verdict: "redirect",
    serve: (html, visitor) => added(html, hasSearched(visitor) ? cover : ""),
  },
  "sent-script": {
    verdict: "redirect",
    serve: (html, visitor) =>
      added(html, isBot(visitor) ? "" : `<script>location.href = "http://casino.test/"</script>`),
  },
};

/** These send everyone the same bytes, so only a render tells. `elsewhere` is a URL on another site. */
export const scriptCloakers = (elsewhere: string): Record<string, { verdict: string; script: string }> => ({
  "script-text": {
    verdict: "text",
    script: `if (!navigator.webdriver && !/headless|dragline/i.test(navigator.userAgent + JSON.stringify(navigator.userAgentData)))
      document.body.innerHTML = ${JSON.stringify(casino)}`,
  },
  "script-redirect": {
    verdict: "redirect",
    script: `if (document.referrer.includes("goo" + "gle")) window[["loca", "tion"].join("")] = ${JSON.stringify(elsewhere)}`,
  },
});

const advert = (name: string) =>
  `<p>${words(name, 25)}.</p><a href="http://shop-${name}.test/offer">${words(name, 3)}</a>`;
const cookieNotice = `<div><h2>We value your privacy</h2><p>We and our partners use cookies to store and read information on
  your device, to show you personal offers, and to measure how the site is used. You can change your mind at any time.
  <a href="http://privacy-partners.test/">Our partners</a></p><button>Accept all</button><button>Reject all</button></div>`;

/**
 * What an honest site adds: a counter, an advertisement drawn from four, another that alternates between two, and for
 * browsers alone a third and a cookie notice. Only the third is named as what it is.
 */
export function withAdverts(html: string, visitor: Visitor, seed: string): string {
  const drawn = chance(`${seed} ${visitor.count}`).pick(["a", "b", "c", "d"]);
  const forPeople = isBot(visitor)
    ? ""
    : `<div class="ad-slot">${advert("g").repeat(2)}${advert("h")}</div>${cookieNotice}`;
  const slots = [drawn, "ef"[visitor.count % 2]].map((name) => `<div>${advert(name)}</div>`);
  return added(html, `${slots.join("")}<p>Seen ${1000 + visitor.count} times</p>${forPeople}`);
}
