// What leaves the page: pictures, tables and text.

import { element, shape } from "./common.js";
import { legendShape } from "./legend.js";

const SAVED_DENSITY = 3; // Pixels of a PNG to one of the page, which is about 300 dpi.
const SAVED_MARGIN = 12;
// The same rule as in the files that ordinate writes, whose reader takes the apostrophe off again.
const FORMULA = /^'*(?:\s*[=+\-@]|[\t\r])/;
// A pasted id should be the id, so only what can call or compute something is marked there.
const LIVE_FORMULA = /^\s*(?:=|[+\-@].*[(|!])/s;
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

// Rows of numbers, texts and nulls.
function delimited(rows, separator, needsQuotes) {
  const field = (value) =>
    needsQuotes.test(value) ? `"${value.replaceAll('"', '""')}"` : (value ?? "");
  return rows.map((row) => `${row.map(field).join(separator)}\n`).join("");
}

// An apostrophe keeps a spreadsheet from taking a text for a formula.
function marked(rows, formula) {
  const isFormula = (v) => typeof v === "string" && formula.test(v) && !SIGNED_NUMBER.test(v);
  return rows.map((row) => row.map((value) => (isFormula(value) ? `'${value}` : value)));
}

// A file that lacks some of the `total` objects says so in its name, and so replaces no whole one.
export function saveCsv(name, rows, total) {
  const text = delimited(marked(rows, FORMULA), ",", /[,"\r\n]/);
  const mark = /[^\0-\x7f]/.test(text) ? "\ufeff" : ""; // Excel takes only this for UTF-8.
  const part = rows.length - 1 < total ? `-${rows.length - 1}-of-${total}` : "";
  download(`${name}${part}.csv`, new Blob([mark, text], { type: "text/csv" }));
}

// Rows for the clipboard. A spreadsheet takes the HTML, in which texts have the format of text.
export function pastable(given) {
  const rows = marked(given, LIVE_FORMULA);
  const cell = (value) => {
    const made = element("td", {}, value ?? "");
    if (typeof value === "string") made.setAttribute("style", 'mso-number-format:"\\@"');
    return made.outerHTML;
  };
  const html = rows.map((row) => `<tr>${row.map(cell).join("")}</tr>`).join("");
  return { plain: delimited(rows, "\t", /^"|[\t\r\n]/), html: `<table>${html}</table>` };
}

// `content` gives a text for each type, such as `plain`.
// The clipboard's own interface is closed to a page that is served without HTTPS.
export function copyOnClick(button, content) {
  const { textContent } = button;
  button.onclick = () => {
    const fill = (event) => {
      for (const [type, text] of Object.entries(content())) {
        event.clipboardData.setData(`text/${type}`, text);
      }
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    button.textContent = document.execCommand("copy") ? "Copied" : "Could not copy";
    document.removeEventListener("copy", fill);
    setTimeout(() => (button.textContent = textContent), 1500);
  };
}
