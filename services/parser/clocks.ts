// What a server writes anew into each copy of a page that has not changed.

/** Opening hours and timetables have no seconds. */
const time = /\d\d?:\d\d:\d\d(?:[.,]\d+)?(?:\s?[AP]M)?/g;
const dateForms =
  /\d{1,4}[-./]\d\d?[-./]\d{1,4}|(?:L{3,10}\.?,? )?(?:\d\d?(?:\.|st|nd|rd|th)? L{3,10}\.?|L{3,10}\.? \d\d?(?:st|nd|rd|th)?),? \d{4}/;
const dateCharsMax = 48;
const mayBeOtherLetter = /[\xaa\xb5\xba\xc0-\u1fff\u2071-\uffff]/;

/** `L` stands for a letter. Those of all scripts are slow to compile, so most text goes without them. */
function remover(pattern: string, flags: string): (text: string) => string {
  const ofAscii = new RegExp(pattern.replaceAll("L", "[a-zA-Z]"), flags);
  let ofAny: RegExp | undefined;
  return (text) => {
    if (!mayBeOtherLetter.test(text)) return text.replace(ofAscii, "");
    ofAny ??= new RegExp(pattern.replaceAll("L", "\\p{L}"), `${flags}u`);
    return text.replace(ofAny, "");
  };
}

const withoutDates = remover(dateForms.source, "g");
const withoutClosingDate = remover(`(?:${dateForms.source})(?:T|,? (?:L{1,3} )?)$`, "");

/** A footer with no markup to say so ends up in the main text, as its last lines. */
const footer = { lines: 3, lineCharsMax: 160 };
const stamp =
  /\b(?:(?:generated|rendered|served|loaded) (?:in|at|on)|(?:current|server|local|load) time|time (?:is )?now|today is|visitor (?:number|no|#)|(?:visitors|visits|hits|views): ?\d)|\d (?:visitors|hits|page ?views|queries)\b|^1\d{9}(?:\d{3}|\.\d+)?$/i;

function withoutTimes(text: string): string {
  return text
    .split(time)
    .map((part, index, { length }) =>
      index === length - 1 ? part : part.slice(0, -dateCharsMax) + withoutClosingDate(part.slice(-dateCharsMax)),
    )
    .join("");
}

function withoutStamps(text: string): string {
  let start = text.length;
  for (let lines = 0; lines < footer.lines && start > 0; lines++) start = text.lastIndexOf("\n", start - 1);
  const tail = text.slice(start + 1);
  if (!/\d/.test(tail)) return text;
  const last = tail.split("\n");
  const isStamp = (line: string) => line.length <= footer.lineCharsMax && stamp.test(line);
  if (!last.some(isStamp)) return text;
  const kept = last.map((line) => (isStamp(line) ? withoutDates(line).replace(/\d[\d.,:]*(?:\s?[AP]M)?/gi, "") : line));
  return text.slice(0, start + 1) + kept.join("\n");
}

/** The text less its times to the second with their dates, and the numbers of a closing timer or counter. */
export function withoutClocks(text: string): string {
  return withoutStamps(/:\d\d:\d\d/.test(text) ? withoutTimes(text) : text);
}
