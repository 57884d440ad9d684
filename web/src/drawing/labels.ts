import { groupedBy } from "../ui/groupedBy";

/** The weight and size of a text, as in CSS: "500 14px". */
export type Font = `${number} ${number}px`;

const pen = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
const family = getComputedStyle(document.documentElement).getPropertyValue("--sans");
const segmenter = new Intl.Segmenter();
let penFont: Font | undefined;

export function widthOf(text: string, font: Font) {
  if (font !== penFont) pen.font = `${font} ${family}`;
  penFont = font;
  return Math.ceil(pen.measureText(text).width);
}

const lettersOf = (text: string) => Array.from(segmenter.segment(text), ({ segment }) => segment);

/** Cuts out the middle of a text that is too wide: names differ most at their ends. */
export function shorten(text: string, font: Font, width: number) {
  if (widthOf(text, font) <= width) return text;
  const letters = lettersOf(text);
  const keeping = (count: number) =>
    [...letters.slice(0, Math.floor(count / 2)), "…", ...letters.slice(-Math.ceil(count / 2))].join("");
  // No letter is narrower than two pixels.
  let count = Math.min(letters.length - 1, Math.floor(width / 2));
  while (count > 1 && widthOf(keeping(count), font) > width) count--;
  return keeping(count);
}

// A short last part may be a file's ending.
const qualifier = /^[^/\s]+\.(?=[^./]{8,}$)/;

/** The text from the first word in which it differs from its rivals. */
function fromDifference(text: string, rivals: string[]) {
  const letters = lettersOf(text);
  const others = rivals.map(lettersOf);
  const differs = letters.findIndex((letter, index) => others.some((other) => other[index] !== letter));
  const wordStart = letters.slice(0, differs).findLastIndex((letter) => /[^\p{L}\p{N}]/u.test(letter)) + 1;
  return `…${letters.slice(Math.max(wordStart, differs - 5)).join("")}`;
}

/**
 * Shortens texts that are shown together. A qualified name first loses its qualifier. Those that would then look alike
 * show where they differ instead.
 */
export function shortener(texts: string[], font: Font, width: number) {
  const bare = (text: string) => (widthOf(text, font) > width ? text.replace(qualifier, "…") : text);
  const short = new Map(texts.map((text) => [text, shorten(bare(text), font, width)]));
  const alike = groupedBy(short.keys(), (text) => short.get(text));
  for (const rivals of alike.values()) {
    if (rivals.length === 1) continue;
    for (const text of rivals) short.set(text, shorten(fromDifference(text, rivals), font, width));
  }
  return (text: string) => short.get(text) ?? text;
}
