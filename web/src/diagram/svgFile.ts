const namespace = "http://www.w3.org/2000/svg";
const margin = 24;

/** All are inherited, so an element needs only those in which it differs from its parent. */
const looks = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "stroke-linecap",
  "font-family",
  "font-size",
  "font-weight",
];

const ofThePage = /^(class|href|role|data-.*|aria-.*)$/;

// A name may hold characters that XML cannot, even escaped.
const notXml = /[^\t\n\r\u0020-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu;

/** Copies an element with its looks as attributes, which every editor reads. Names stay in text nodes. */
function copyOf(element: Element, inherited: string[]): Element {
  const copy = document.createElementNS(namespace, element.localName === "a" ? "g" : element.localName);
  for (const { name, value } of element.attributes) if (!ofThePage.test(name)) copy.setAttribute(name, value);
  const style = getComputedStyle(element);
  const values = looks.map((name) => style.getPropertyValue(name).replace(/^currentcolor$/i, style.color));
  looks.forEach((name, index) => values[index] === inherited[index] || copy.setAttribute(name, values[index] ?? ""));
  for (const child of element.childNodes)
    copy.append(child instanceof Element ? copyOf(child, values) : child.cloneNode());
  return copy;
}

/** The picture as a file that needs nothing else: no style sheet, script or link. */
export function svgFile(picture: SVGSVGElement, title: string) {
  // From afar, the picture is painted as a map.
  const sheet = picture.closest(".far");
  sheet?.classList.remove("far");
  const svg = copyOf(picture, []);
  sheet?.classList.add("far");
  const [width, height] = [picture.width, picture.height].map(({ baseVal }) => Math.ceil(baseVal.value) + 2 * margin);
  const paper = document.createElementNS(namespace, "rect");
  const fill = getComputedStyle(picture).getPropertyValue("--surface");
  for (const [name, value] of Object.entries({ x: -margin, y: -margin, width, height, fill })) {
    paper.setAttribute(name, String(value));
  }
  for (const [name, value] of Object.entries({ width, height, viewBox: [-margin, -margin, width, height].join(" ") })) {
    svg.setAttribute(name, String(value));
  }
  const heading = document.createElementNS(namespace, "title");
  heading.textContent = title;
  svg.prepend(heading, paper);
  return new XMLSerializer().serializeToString(svg).replace(notXml, "\uFFFD");
}
