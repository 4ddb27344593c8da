/** By a file's first bytes, read as Latin-1. The first that fits wins. */
const signatures: [start: RegExp, format: string, mediaType: string][] = [
  [/^\x89PNG\r\n/, "png", "image/png"],
  [/^\xff\xd8\xff/, "jpeg", "image/jpeg"],
  [/^GIF8[79]a/, "gif", "image/gif"],
  [/^RIFF.{4}WEBP/s, "webp", "image/webp"],
  [/^BM.{4}\0{4}.{4}.\0{3}/s, "bmp", "image/bmp"],
  [/^\0\0\cA\0[^\0]\0/, "ico", "image/x-icon"],
  [/^(II\*\0|MM\0\*)/, "tiff", "image/tiff"],
  [/^\0.{3}ftypavi[fs]/s, "avif", "image/avif"],
  [/^\0.{3}ftyp(hei[cx]|mif1)/s, "heic", "image/heic"],
  [/^\0.{3}ftypM4[AB]/s, "m4a", "audio/mp4"],
  [/^\0.{3}ftypqt/s, "mov", "video/quicktime"],
  [/^\0.{3}ftyp/s, "mp4", "video/mp4"],
  [/^\cZE\xdf\xa3.{0,60}webm/s, "webm", "video/webm"],
  [/^\cZE\xdf\xa3/, "mkv", "video/x-matroska"],
  [/^RIFF.{4}AVI /s, "avi", "video/x-msvideo"],
  [/^RIFF.{4}WAVE/s, "wav", "audio/wave"],
  [/^fLaC[\0\x80]/, "flac", "audio/flac"],
  [/^OggS\0.*\x80theora/s, "ogv", "video/ogg"],
  [/^OggS\0/, "ogg", "audio/ogg"],
  [/^(ID3[\cB-\cD]\0|\xff[\xfb\xfa\xf3\xf2\xe3])/, "mp3", "audio/mpeg"],
  [/^\xff[\xf1\xf9]/, "aac", "audio/aac"],
];

const svgStart = /^(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<svg[\s>]/;

export interface MediaFormat {
  format: string;
  mediaType: string;
}

/** By the bytes, or else by a declared type of image, audio or video. */
export function mediaFormatOf(body: Buffer, declared: string | null): MediaFormat | null {
  // No signature begins as markup does.
  if (declared === "text/html" && body[0] === 0x3c) return null;
  const start = body.toString("latin1", 0, 1024);
  const [, format, mediaType] = signatures.find(([signature]) => signature.test(start)) ?? [];
  if (format && mediaType) {
    // These containers hold sound as well as video, and the server may know which.
    const isSound = /^(mp4|webm|mkv)$/.test(format) && declared?.startsWith("audio/");
    return { format, mediaType: isSound && declared ? declared : mediaType };
  }
  // A page may begin with an icon.
  if (declared !== "text/html" && svgStart.test(start)) return { format: "svg", mediaType: "image/svg+xml" };
  const subtype = /^(?:image|audio|video)\/(?:x-)?([^+]+)/.exec(declared ?? "")?.[1];
  return subtype && declared && body.length > 0 ? { format: subtype, mediaType: declared } : null;
}
