// Which document a body is, by its bytes alone, and what reads it. Each reader is loaded when it is first needed.
import { CompoundFile } from "./compound-file.js";
import type { Content } from "./content.js";
import { encrypted } from "./file-error.js";
import { summaryTitle } from "./summary-title.js";
import { Zip } from "./zip.js";

export interface Format {
  mediaType: string;
  read(content: Content): Promise<void>;
}

const openXml = "application/vnd.openxmlformats-officedocument.";
const openDocumentType = /^application\/vnd\.oasis\.opendocument\.(text|spreadsheet|presentation|graphics)(-[a-z]+)?$/;

/** Whether a server that gives this type promises a document. */
export function isDocumentType(mediaType: string | null): boolean {
  const others = /^(application\/(pdf|x-pdf|msword|vnd\.ms-(excel|powerpoint))|(application|text)\/rtf)$/;
  return (
    mediaType !== null && (others.test(mediaType) || mediaType.startsWith(openXml) || openDocumentType.test(mediaType))
  );
}

/** Null for anything else. It throws for a container that is too damaged to say what it holds. */
export async function formatOf(body: Buffer, declared: string | null): Promise<Format | null> {
  switch (containerOf(body)) {
    case "compound":
      return compoundFormat(new CompoundFile(body), declared);
    case "archive":
      return archiveFormat(body, declared);
    case "rtf": {
      const rtf = body.subarray(body.indexOf("{"));
      return {
        mediaType: "application/rtf",
        read: async (content) => (await import("./rtf.js")).readRtf(rtf, content),
      };
    }
    case "pdf":
      return {
        mediaType: "application/pdf",
        read: async (content) => (await import("./pdf.js")).readPdf(body, content),
      };
    default:
      return null;
  }
}

export function containerOf(body: Buffer): "compound" | "archive" | "rtf" | "pdf" | null {
  const head = body.toString("latin1", 0, 1024);
  const start = head.slice(0, 64);
  if (start.startsWith("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")) return "compound";
  if (start.startsWith("PK\x03\x04")) return "archive";
  if (/^(\xef\xbb\xbf)?\s*\{\\rtf/.test(start)) return "rtf";
  return isPdf(body, head) ? "pdf" : null;
}

/** Readers allow stray bytes before the header, but a page that merely quotes one does not end as a PDF does. */
function isPdf(body: Buffer, head: string): boolean {
  if (!head.includes("%PDF-")) return false;
  if (/^(\xef\xbb\xbf)?\s*%PDF-/.test(head.slice(0, 64))) return true;
  return /%%EOF[\s\0]*$/.test(body.subarray(-64).toString("latin1"));
}

function compoundFormat(file: CompoundFile, declared: string | null): Format | null {
  const format = (mediaType: string, load: () => Promise<(file: CompoundFile, content: Content) => void>): Format => ({
    mediaType,
    async read(content) {
      content.title = summaryTitle(file);
      (await load())(file, content);
    },
  });
  if (file.has("WordDocument")) return format("application/msword", async () => (await import("./doc.js")).readDoc);
  if (file.has("Workbook") || file.has("Book")) {
    return format("application/vnd.ms-excel", async () => (await import("./xls.js")).readXls);
  }
  if (file.has("PowerPoint Document")) {
    return format("application/vnd.ms-powerpoint", async () => (await import("./ppt.js")).readPpt);
  }
  // An encrypted DOCX, PPTX or XLSX is wrapped in a compound file.
  if (!file.has("EncryptedPackage")) return null;
  return { mediaType: declared ?? "application/octet-stream", read: () => Promise.reject(encrypted()) };
}

async function archiveFormat(body: Buffer, declared: string | null): Promise<Format | null> {
  const firstNames = body.toString("latin1", 30, 100);
  const looksLikeOffice =
    /^(\[Content_Types\]|_rels\/|docProps\/|word\/|xl\/|ppt\/|mimetypeapplication\/vnd\.oasis)/.test(firstNames);
  let zip: Zip;
  try {
    zip = new Zip(body);
  } catch (error) {
    if (looksLikeOffice || isDocumentType(declared)) throw error;
    return null;
  }
  const ownType = zip.has("mimetype") ? zip.read("mimetype").toString("latin1", 0, 100).trim() : "";
  if (openDocumentType.test(ownType)) {
    return {
      mediaType: ownType,
      read: async (content) => (await import("./open-document.js")).readOpenDocument(zip, content),
    };
  }
  const { mainPartOf, readDocx, readPptx } = await import("./office-package.js");
  const main = mainPartOf(zip) ?? "";
  const format = (type: string, read: (zip: Zip, content: Content) => void): Format => ({
    mediaType: openXml + type,
    read: async (content) => read(zip, content),
  });
  if (/workbook\d*\.xml$/i.test(main)) return format("spreadsheetml.sheet", (await import("./xlsx.js")).readXlsx);
  if (/presentation\d*\.xml$/i.test(main)) return format("presentationml.presentation", readPptx);
  return /^word\/|^document\d*\.xml$/i.test(main) ? format("wordprocessingml.document", readDocx) : null;
}
