// A coloring's legend: on the page, where it hides and shows groups, and in a saved picture.

import { numberText } from "./coloring.js";
import { FONT, clamp, element, lettering, shape, textWidth, wrapped } from "./common.js";
import { symbolShape } from "./dots.js";
import { ticks } from "./frame.js";

const LINE = 19; // The height of a legend's line, in pixels.
const BAR = [170, 12]; // The length and thickness of a colour scale.
const ROWS = 16; // With more keys, the page's legend takes further columns.
const WIDEST = 300; // Of a name in a saved picture, in pixels. A longer one takes more lines.
const NO_VALUE = "(no value)";

const keyShape = ({ symbol, color }, place) => symbolShape(symbol, place, 10, { fill: color });

// The groups, or the one key that a scale may need beside it.
function keysOf({ column, map }) {
  const blank = { name: NO_VALUE, symbol: "circle", color: map.palette.missing };
  return column.groups ?? (column.values.includes(null) ? [blank] : []);
}

// The scale, with its least and greatest values above and round ones beneath, and its size.
function colorScale({ column, map }) {
  const [colors, [shortest, thickness]] = [map.palette.scale, BAR];
  const ends = column.range.map((value) => endText(column, value));
  const length = Math.max(shortest, textWidth(ends.join(" – ")));
  const bands = colors.map((fill, at) => {
    const [x, width] = [(at * length) / colors.length, length / colors.length + 0.5];
    return shape("rect", { x, y: 16, width, height: thickness, fill });
  });
  const texts = ends.map((text, at) =>
    lettering(text, [at * length, 7], { "text-anchor": at ? "end" : "start" }),
  );
  const [low, high] = column.range;
  let free = 0;
  for (const tick of high > low ? ticks(column.range, 5) : []) {
    const text = column.isDate ? endText(column, tick.value) : tick.text;
    const [x, half] = [(length * (tick.value - low)) / (high - low), textWidth(text) / 2];
    if (x - half < free || x + half > length) continue;
    texts.push(shape("rect", { x: x - 0.5, y: 16 + thickness, width: 1, height: 4 }));
    texts.push(lettering(text, [x, thickness + 28], { "text-anchor": "middle" }));
    free = x + half + 6;
  }
  return [shape("g", {}, ...bands, ...texts), [length + 1, thickness + 40]];
}

// With enough digits to tell it from the other end.
function endText(column, value) {
  const [low, high] = column.range;
  if (column.isDate) return numberText(column, high - low > 10 ? Math.floor(value) : value);
  const shared = Math.ceil(Math.log10(Math.abs(value) / (high - low)));
  const short = Number.isInteger(value) ? value : value.toPrecision(clamp(3 + shared || 3, 3, 12));
  return String(Number(short)).replace(/^-/, "−");
}

export function showLegend(holder, coloring, onToggle) {
  const { column, hidden } = coloring;
  const buttons = () => [...holder.querySelectorAll("button")];
  const focused = buttons().indexOf(holder.getRootNode().activeElement);
  const keys = column ? keysOf(coloring) : [];
  const width = 64 + Math.min(160, Math.max(0, ...keys.map(({ name }) => 1.1 * textWidth(name))));
  holder.style.setProperty("--key", `${Math.ceil(width)}px`);
  holder.style.setProperty("--columns", Math.ceil(keys.length / ROWS));
  holder.classList.toggle("many", keys.length > ROWS);
  holder.replaceChildren();
  if (!column) return;
  function showWhere(isShown) {
    const shown = keys.map((_, code) => isShown(code));
    shown.forEach((is, code) => (is ? hidden.delete(code) : hidden.add(code)));
    onToggle();
  }
  const all = element("button", { className: "aside", hidden: !hidden.size }, "all");
  Object.assign(all, { title: "Show all groups", onclick: () => showWhere(() => true) });
  holder.append(element("h3", {}, column.name, all));
  if (column.values) {
    const [scale, [width, height]] = colorScale(coloring);
    const size = { width, viewBox: `0 0 ${width} ${height}`, "font-size": FONT.size };
    holder.append(shape("svg", { class: "scale", ...size }, scale));
  }
  keys.forEach((key, code) => {
    const symbol = shape("svg", { width: 16, height: 16 }, keyShape(key, [8, 9]));
    const name = element("span", {}, key.name);
    if (!column.groups) return holder.append(element("div", { className: "key" }, symbol, name));
    const button = element("button", { className: "key", title: "Hide or show" }, symbol, name);
    button.setAttribute("aria-pressed", !hidden.has(code));
    const only = element("button", { className: "aside", title: `Show only ${key.name}` }, "only");
    only.onclick = () => showWhere((other) => other === code);
    button.onclick = ({ detail }) =>
      detail === 2 ? only.onclick() : showWhere((other) => hidden.has(other) === (other === code));
    holder.append(element("div", { className: "entry" }, button, only));
  });
  buttons()[focused]?.focus();
}

// The legend of what is shown, as an SVG group in columns no taller than `height`, and its width.
export function legendShape(coloring, height) {
  const { column, hidden } = coloring;
  const group = shape("g", { class: "legend" });
  if (!column) return [group, 0];
  let [left, top, right] = [0, 14, 0];
  function write(lines, indent, bold) {
    for (const text of lines) {
      group.append(lettering(text, [left + indent, top], bold ? { "font-weight": "bold" } : {}));
      [top, right] = [top + LINE - 4, Math.max(right, left + indent + textWidth(text, bold))];
    }
    top += 4;
  }
  write(wrapped(column.name, WIDEST, true), 0, true);
  const first = top;
  if (column.values) {
    const [scale, size] = colorScale(coloring);
    scale.setAttribute("transform", `translate(0 ${top - 8})`);
    group.append(scale);
    [top, right] = [top + size[1], Math.max(right, size[0])];
  }
  for (const key of keysOf(coloring).filter((_, code) => !hidden.has(code))) {
    const lines = wrapped(key.name, WIDEST);
    if (top + (lines.length - 0.5) * LINE > height) [left, top] = [right + 16, first];
    group.append(keyShape(key, [left + 6, top]));
    write(lines, 18, false);
  }
  return [group, right];
}
