import type { PeerOverview, RegionOverview } from "../regions/overview.js";
import type { RegionStory, Story } from "../why/story.js";
import { section, type Telling } from "./host-lines.js";
import { counted, numeral } from "./words.js";

export function peerStateInWords({ state, reason }: Pick<PeerOverview, "state" | "reason">): string {
  return {
    linked: "linked",
    unreachable: `unreachable${reason ? `: ${reason}` : ""}`,
    unagreed: "has not agreed on regions.peers and regions.rules, so new domains wait",
    leaving: "being retired",
    retired: "retired",
  }[state];
}

function factsOf(overview: RegionOverview | null): [label: string, text: string][] {
  if (!overview) return [];
  const { name, state, domains, undecided, peers } = overview;
  const stage = { active: "", leaving: ", being retired", retired: ", retired" }[state];
  const ofPeer = (peer: PeerOverview) =>
    `${peer.name}: ${counted(peer.domains, "domain")}, ${counted(peer.waiting, "URL")} waiting for it, ` +
    `${numeral(peer.sent)} sent, ${numeral(peer.received)} received; ${peerStateInWords(peer)}`;
  return [
    ["Region", `${name}${stage}: ${counted(domains, "domain")}, ${counted(undecided, "URL")} waiting for an owner`],
    ...peers.map((peer): [string, string] => ["Peer", ofPeer(peer)]),
  ];
}

/** In the summary's two columns. */
export const regionLines = (overview: RegionOverview | null) =>
  factsOf(overview).map(([label, text]) => label.padEnd(9) + text);

/** As sentences, since the dashboard runs them together. */
export const regionRemarks = (overview: RegionOverview | null) =>
  factsOf(overview).map(([label, text]) => `${label} ${text.replace(/\.$/, "")}.`);

function elsewhereInWords({ name, domain, owner, waitsFor }: RegionStory): string | null {
  if (waitsFor === "owner") return `Waits for ${domain} to be given an owner among the regions.`;
  if (waitsFor === "link")
    return `Waits to be sent to ${owner ? `the region ${owner}` : "the region that chooses its owner"}.`;
  return owner === null || owner === name ? null : `${domain} belongs to the region ${owner}, which can tell more.`;
}

const causes = {
  rule: "by regions.rules",
  nearest: "which connects to it fastest",
  finder: "which found it, since no other is clearly nearer",
  inheritance: "since its owner was retired",
};

const unseenHere = "Not seen in this region. Another may have refused it, or may still hold it, so ask there too.";

/** Adds the domain's owner to a story. If that is another region, this one has little else to tell. */
export function regionTelling(story: Story, telling: Telling): Telling {
  if (!story.region) return telling;
  const { name, domain, owner, by, connectMs } = story.region;
  const times = Object.entries(connectMs).map(([region, ms]) => `${region} ${ms} ms`);
  const ownership = section(
    "Region",
    `this is ${name}; ${by ? `${domain} belongs to ${owner}, ${causes[by]}` : `no owner of ${domain} is known here`}`,
    times.length > 0 && `connections took: ${times.join(", ")}`,
  );
  const headline = (story.kind === "host" || story.state === "elsewhere") && elsewhereInWords(story.region);
  if (headline) return { ...telling, headline, sections: ownership };
  const sections = [...telling.sections, ...ownership];
  const isUnseen = story.kind === "url" && story.state === "unseen" && story.gaps.length === 0;
  return isUnseen ? { ...telling, headline: unseenHere, sections } : { ...telling, sections };
}
