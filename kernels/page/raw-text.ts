// Where the content of a script, style, title or the like ends: at its end tag, or else with the source.
import { Code, codeAt, endsName, find, findEither, hasAt, hasNameAt, length } from "./source";

/** The element's name, which is all letters, stands at `nameStart`. */
export function rawTextEnd(nameStart: i32, nameLength: i32, start: i32): i32 {
  for (let at = find(Code.less, start); at < length; at = find(Code.less, at + 1)) {
    if (codeAt(at + 1) !== Code.slash || !endsNameAt(at + 2 + nameLength)) continue;
    let same = 0;
    while (same < nameLength && (codeAt(at + 2 + same) | 32) === (codeAt(nameStart + same) | 32)) same++;
    if (same === nameLength) return at;
  }
  return length;
}

enum Within {
  plain,
  comment,
  innerScript,
}

/** Within `<!--`, a script may write another script, whose end tag is not its own. */
export function scriptEnd(start: i32): i32 {
  let state = Within.plain;
  for (let at = find(Code.less, start); at < length; ) {
    if (codeAt(at) === Code.dash) {
      if (hasAt(at, "-->")) state = Within.plain;
    } else if (codeAt(at + 1) === Code.slash && isScriptAt(at + 2)) {
      if (state !== Within.innerScript) return at;
      state = Within.comment;
    } else if (state === Within.plain ? hasAt(at, "<!--") : isScriptAt(at + 1)) {
      state = state === Within.plain ? Within.comment : Within.innerScript;
    }
    at = state === Within.plain ? find(Code.less, at + 1) : findEither(Code.less, Code.dash, at + 1);
  }
  return length;
}

function isScriptAt(at: i32): bool {
  return hasNameAt(at, "script") && endsNameAt(at + "script".length);
}

function endsNameAt(at: i32): bool {
  return at < length && endsName(codeAt(at));
}
