// What leaves the page: pictures, tables and text.

import { element, shape } from "./common.js";
import { legendShape } from "./legend.js";

const SAVED_DENSITY = 3; // Pixels of a PNG to one of the page, which is about 300 dpi.
const SAVED_MARGIN = 12;
// The same rule as in the files that ordinate writes, whose reader takes the apostrophe off again.
const FORMULA = /^'*(?:\s*[=+\-@]|[\t\r])/;
const SIGNED_NUMBER = /^[-+](?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i;

function download(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// The chart as it is now, beside its legend, as the text of an SVG file and its size.
export function figure(chart, coloring) {
  const picture = chart.standalone(SAVED_DENSITY);
  const [legend, legendWidth] = legendShape(coloring, chart.size[1]);
  legend.setAttribute("transform", `translate(${chart.size[0] + SAVED_MARGIN} 0)`);
  const inner = [chart.size[0] + (legendWidth && SAVED_MARGIN + legendWidth), chart.size[1]];
  const [width, height] = inner.map((length) => Math.ceil(length + 2 * SAVED_MARGIN));
  const box = { x: -SAVED_MARGIN, y: -SAVED_MARGIN, width, height };
  picture.prepend(shape("rect", { ...box, fill: "white" }));
  picture.append(legend);
  picture.setAttribute("viewBox", Object.values(box).join(" "));
  picture.setAttribute("width", width);
  picture.setAttribute("height", height);
  return [new XMLSerializer().serializeToString(picture), [width, height]];
}

export function saveSvg(name, [text]) {
  download(`${name}.svg`, new Blob([text], { type: "image/svg+xml" }));
}

export async function savePng(name, [text, size]) {
  const [width, height] = size.map((length) => SAVED_DENSITY * length);
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const canvas = element("canvas", { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  canvas.toBlob((blob) => download(`${name}.png`, blob));
}

// Rows of numbers, texts and nulls. No text becomes a formula in a spreadsheet.
export function delimited(rows, separator) {
  const field = (value) => {
    if (typeof value !== "string") return value ?? "";
    const text = FORMULA.test(value) && !SIGNED_NUMBER.test(value) ? `'${value}` : value;
    const isPlain = !text.includes(separator) && !/["\r\n]/.test(text);
    return isPlain ? text : `"${text.replaceAll('"', '""')}"`;
  };
  return rows.map((row) => `${row.map(field).join(separator)}\n`).join("");
}

// Excel takes a file for UTF-8 only if it starts with a byte order mark.
export function saveCsv(name, rows) {
  const text = delimited(rows, ",");
  const mark = /[^\0-\x7f]/.test(text) ? "\ufeff" : "";
  download(`${name}.csv`, new Blob([mark, text], { type: "text/csv" }));
}

// The clipboard's own interface is closed to a page that is served without HTTPS.
export function copyOnClick(button, text) {
  const { textContent } = button;
  button.onclick = () => {
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text());
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    button.textContent = document.execCommand("copy") ? "Copied" : "Could not copy";
    document.removeEventListener("copy", fill);
    setTimeout(() => (button.textContent = textContent), 1500);
  };
}
