import { isUtf8 } from "node:buffer";

/** How a text file that a person saved is encoded, judged by its first bytes. "8-bit" is for `decodeEightBit`. */
export function encodingOf(head: Buffer): "utf-16le" | "utf-16be" | "8-bit" {
  const [first, second, third, fourth] = head;
  if ((first === 0xff && second === 0xfe) || (first && second === 0 && fourth === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second && third === 0)) return "utf-16be";
  return "8-bit";
}

/** Windows-1252 from 0x80 to 0x9f, which Node 20's TextDecoder takes for Latin-1. */
const windowsLetters = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

/** UTF-8 where that is valid, and otherwise Windows-1252, which is what Excel and older editors write. */
export function decodeEightBit(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString("latin1").replace(/[\x80-\x9f]/g, (byte) => windowsLetters.charAt(byte.charCodeAt(0) - 0x80));
}

/** One UTF-16 code unit as JSON may write any. */
export const unicodeEscape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
