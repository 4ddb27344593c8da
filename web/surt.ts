/** The key by which web archives index a URL. It must equal the one that pywb makes, or replay finds nothing. */

const pathSessions = [
  /^(.*\/)\((?:[a-z]\([0-9a-z]{24}\))+\)\/([^?]+\.aspx.*)$/,
  /^(.*\/)\([0-9a-z]{24}\)\/([^?]+\.aspx.*)$/,
];

const querySessions = [
  "jsessionid=[0-9a-z]{32}",
  "phpsessid=[0-9a-z]{32}",
  "sid=[0-9a-z]{32}",
  "aspsessionid[a-z]{8}=[a-z]{24}",
  "cfid=[^&]+&cftoken=[^&]+",
].map((parameter) => new RegExp(`^(.*)${parameter}(?:&(.*))?$`));

/** `surtOf("https://www.example.com/A/?b=2&a=1")` is `com,example)/a?a=1&b=2`. */
export function surtOf(url: string): string {
  const { hostname, port, pathname, search } = new URL(url);
  const query = search && queryKey(search.slice(1));
  return `${hostKey(hostname)}${port && port !== "0" ? `:${port}` : ""})${pathKey(pathname)}${query && `?${query}`}`;
}

function hostKey(hostname: string): string {
  return hostname
    .replaceAll("..", ".")
    .replace(/^[.[]+|[.\]]+$/g, "")
    .replace(/^www\d*\./, "")
    .split(".")
    .reverse()
    .join(",");
}

/** It has no escapes, dot segments, empty segments or sessions, and no slash at its end. */
const plainPath = /^(?:\/[\w~-][\w.~,=+-]*)+$/;

function pathKey(pathname: string): string {
  if (plainPath.test(pathname)) return pathname.toLowerCase();
  const segments: string[] = [];
  for (const segment of unescaped(pathname).split("/").slice(1)) {
    if (segment === ".." && segments.length > 0) segments.pop();
    else if (segment !== ".") segments.push(segment);
  }
  const kept = segments.filter((segment, index) => segment !== "" || index === segments.length - 1);
  const path = without(pathSessions, escaped(`/${kept.join("/")}`).toLowerCase());
  return path.length > 1 && path.endsWith("/") ? path.slice(0, -1) : path;
}

function queryKey(query: string): string {
  // With the first "=" as the lowest character, parameters sort by name and then by value.
  return without(querySessions, escaped(unescaped(query)).toLowerCase())
    .split("&")
    .map((parameter) => parameter.replace("=", "\0"))
    .sort()
    .join("&")
    .replaceAll("\0", "=");
}

function without(patterns: RegExp[], text: string): string {
  return patterns.reduce((rest, pattern) => rest.replace(pattern, "$1$2"), text);
}

/** Undoes escapes until none is left. Each byte becomes the character of the same number. */
function unescaped(text: string): string {
  for (let rest = text; ; ) {
    const next = rest.replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
    if (next === rest) return rest;
    rest = next;
  }
}

function escaped(bytes: string): string {
  return bytes.replace(/[^!-~]|[#%]/g, (byte) => `%${byte.charCodeAt(0).toString(16).padStart(2, "0")}`);
}
