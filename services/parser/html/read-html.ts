import { type Cuts, limits } from "../limits.js";
import { PageModel } from "./model.js";
import { PageImage } from "./page-image.js";
import { answer, dropKernelIfHuge, pageKernel } from "./page-kernel.js";
import { Question, Reading } from "./vocabulary.js";

answer(Question.hiddenHides, (hidden) => hidden !== "until-found");
answer(Question.styleHides, (style) => /(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*hidden)/i.test(style));

/**
 * The one pass over a page, given as text or as valid UTF-8. With `isXml`, as for XHTML, `<x/>` is a whole element and
 * CDATA is text.
 */
export function readHtml(source: string | Buffer, cuts: Cuts, isXml = false): PageModel {
  const { nodesMax, attributesMax, depthMax } = limits;
  // A page that failed, or that a plug-in has seen, is never released.
  dropKernelIfHuge();
  const kernel = pageKernel();
  const length = kernel.setSource(source);
  kernel.reserveRoom(kernel.roomAt + kernel.exports.readingBytes(nodesMax, attributesMax, depthMax));
  const reading = kernel.exports.read(kernel.roomAt, Number(isXml), nodesMax, attributesMax, depthMax) >> 2;
  if (kernel.numbers[reading + Reading.isCut]) cuts.isAny = true;
  return new PageModel(new PageImage(kernel, length, reading));
}
