import type { Media } from "../../../schemas/media.js";
import { urlResolver } from "../../../web/url.js";
import type { HtmlPage } from "../html/analyse-html.js";
import { baseOf } from "../html/links.js";
import type { Element, PageModel } from "../html/model.js";
import { lineOf, oneLine } from "../html/text.js";
import { Cuts } from "../limits.js";
import { pixels } from "./fetched-media.js";

const mediaMax = 1000;
const textCharsMax = 1000;
const urlCharsMax = 4096;
/** How far above an image its figure or link may be, and how many runs of text a caption or label may have. */
const ancestorsMax = 5;
const runsMax = 100;

const extensions = {
  image: "jpg jpeg png gif webp avif svg bmp tif tiff heic",
  audio: "mp3 wav ogg oga opus flac m4a aac",
  video: "mp4 m4v webm mov mkv avi ogv mpg mpeg wmv flv",
};
const typeOfExtension = new Map(
  Object.entries(extensions).flatMap(([type, names]) => names.split(" ").map((name) => [name, type] as const)),
);
const captionClass = /caption(?!ed)/i;

/** The images, sounds and videos that a page shows, and then those that it links to. Each URL is listed once. */
export function mediaOf({ url, charset, model, anchors }: HtmlPage): Media[] {
  const byUrl = new Map<string, Media>();
  const captions = new Captions(model);
  const attribute = (element: Element, name: string) => oneLine(model.attribute(element, name) ?? "");
  let resolve: ReturnType<typeof urlResolver> | undefined;

  function add(target: string | null, type: string, element: Element, text: string): void {
    if (target === null || target === url || target.length > urlCharsMax) return;
    const size = (name: string) => pixels(Number(attribute(element, name).replace(/px$/, "")));
    const [width, height] = [size("width"), size("height")];
    // A spacer, or a pixel that counts visitors.
    if (width === 1 || height === 1) return;
    const unfetched = { format: null, bytes: null, width, height, seconds: null };
    const media = byUrl.get(target) ?? { url: target, type, text: null, caption: null, page: url, ...unfetched };
    media.text ??= shortened(text);
    media.caption ??= captions.of(element);
    if (byUrl.size < mediaMax) byUrl.set(target, media);
  }

  function addShown(href: string, type: string, element: Element): void {
    if (href === "") return;
    resolve ??= urlResolver(baseOf(model, url, charset), charset);
    const link = ancestorsOf(element).find(({ tag }) => tag === "a");
    const label = attribute(element, "alt") || attribute(element, "aria-label") || attribute(element, "title");
    add(resolve(href), type, element, label || (link ? textOf(model, link) : ""));
  }

  for (const element of model.withTags(["img", "video", "audio", "source"])) {
    const { tag, parent } = element;
    if (tag === "img") addShown(imageSourceOf(model, element), "image", element);
    else if (tag === "video" || tag === "audio") {
      addShown(attribute(element, "src"), tag, element);
      addShown(attribute(element, "poster"), "image", element);
    } else if (tag === "source" && (parent?.tag === "video" || parent?.tag === "audio")) {
      addShown(attribute(element, "src"), parent.tag, parent);
    }
    if (byUrl.size >= mediaMax) break;
  }
  for (const { index, link } of anchors) {
    const type = typeOfExtension.get(extensionOf(link.url));
    if (type) add(link.url, type, model.elementAt(index), link.text);
  }
  return [...byUrl.values()];
}

function extensionOf(url: string): string {
  const queryStart = url.indexOf("?");
  const end = queryStart < 0 ? url.length : queryStart;
  const start = url[end - 4] === "." ? end - 3 : url[end - 5] === "." ? end - 4 : end;
  return url.slice(start, end).toLowerCase();
}

/** A page that loads its images late keeps a stand-in in `src`. */
function imageSourceOf(model: PageModel, image: Element): string {
  for (const name of ["data-src", "data-lazy-src", "data-original", "src", "srcset", "data-srcset"]) {
    const value = model.attribute(image, name)?.trim();
    if (value && !value.startsWith("data:")) return name.endsWith("srcset") ? (value.split(/,?\s/, 1)[0] ?? "") : value;
  }
  return "";
}

function ancestorsOf(element: Element): Element[] {
  const ancestors: Element[] = [];
  for (let above = element.parent; above && ancestors.length < ancestorsMax; above = above.parent)
    ancestors.push(above);
  return ancestors;
}

function textOf(model: PageModel, element: Element): string {
  return lineOf(model, element, new Cuts(), Math.min(element.runEnd, element.runStart + runsMax));
}

function shortened(text: string): string | null {
  return new Cuts().text(text, textCharsMax) || null;
}

/** A figure's `figcaption`, or else an element with a caption's class that comes soon after the image, beside it. */
class Captions {
  #ofFigures: Map<Element | undefined, Element> | undefined;

  constructor(private readonly model: PageModel) {}

  of(element: Element): string | null {
    const ancestors = ancestorsOf(element);
    const figure = ancestors.find(({ tag }) => tag === "figure");
    const caption = (figure && this.#ofFigure(figure)) ?? this.#following(element, ancestors.slice(0, 3));
    return caption ? shortened(textOf(this.model, caption)) : null;
  }

  #ofFigure(figure: Element): Element | undefined {
    const figureOf = (caption: Element) => ancestorsOf(caption).find(({ tag }) => tag === "figure");
    this.#ofFigures ??= new Map(this.model.all("figcaption").map((caption) => [figureOf(caption), caption]));
    return this.#ofFigures.get(figure);
  }

  #following(element: Element, near: Element[]): Element | undefined {
    for (let index = element.index + 1; index < Math.min(element.index + 5, this.model.elementCount); index++) {
      const next = this.model.elementAt(index);
      if (next.parent === element) continue;
      if (next.tag === "img" || next.runStart > element.runEnd + 2) return undefined;
      const isCaption = captionClass.test(this.model.attribute(next, "class") ?? "");
      if (isCaption && next.parent && near.includes(next.parent)) return next;
    }
    return undefined;
  }
}
