import ipaddr from "ipaddr.js";
import { LRUCache } from "lru-cache";

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const globalUnicast = ipaddr.IPv6.parseCIDR("2000::/3");
const nat64 = ipaddr.IPv6.parseCIDR("64:ff9b::/96");

const lastFourBytesOf = (address: ipaddr.IPv6) => new ipaddr.IPv4(address.toByteArray().slice(12));

/** Where a connection really goes: a mapped or NAT64 address is only a spelling of an IPv4 one. */
function destinationOf(address: Address): Address {
  if (address instanceof ipaddr.IPv4) return address;
  return address.isIPv4MappedAddress() || address.match(nat64) ? lastFourBytesOf(address) : address;
}

/** The other forms that hold an IPv4 address (compatible, translated, 6to4, Teredo) are never public. */
function isPublic(address: Address): boolean {
  if (address.range() !== "unicast") return false;
  if (address instanceof ipaddr.IPv4) return true;
  const isIsatap = address.parts[5] === 0x5efe && ((address.parts[4] ?? 0) & ~0x300) === 0;
  return address.match(globalUnicast) && (!isIsatap || isPublic(lastFourBytesOf(address)));
}

/**
 * Says whether an address may be reached: it is public unicast, or lies in one of the ranges.
 *
 *     const mayReach = addressGuard(["10.0.0.0/8"]); // mayReach("10.1.2.3"), but not mayReach("::ffff:127.0.0.1")
 */
export function addressGuard(allowedRanges: readonly string[]): (address: string) => boolean {
  const ranges = allowedRanges.map((range) => ipaddr.parseCIDR(range));
  const isAllowed = (address: Address) =>
    ranges.some((range) => range[0].kind() === address.kind() && address.match(range));
  const mayReach = (text: string) => {
    // ipaddr.js reads the compatible form, `::10.0.0.1`, as the mapped one, but a socket takes it to another place.
    if (!ipaddr.isValid(text) || /^::\d+\./.test(text)) return false;
    const address = ipaddr.parse(text);
    const destination = destinationOf(address);
    return isPublic(destination) || isAllowed(destination) || isAllowed(address);
  };
  // Each of a host's orders asks again.
  const verdicts = new LRUCache<string, boolean>({ max: 4096, memoMethod: mayReach });
  return (text) => verdicts.memo(text);
}

/** A URL's hostname as sockets and `isIP` take it. */
export function withoutBrackets(hostname: string): string {
  return hostname.startsWith("[") ? hostname.slice(1, -1) : hostname;
}

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === "https:" ? 443 : 80));
}
