// A coloring's legend: on the page, where it hides and shows groups, and in a saved picture.

import { numberText } from "./coloring.js";
import { FONT, clamp, element, lettering, shape, textWidth } from "./common.js";
import { symbolShape } from "./dots.js";

const LINE = 19; // The height of a legend's line, in pixels.
const BAR = [170, 12]; // The length and thickness of a colour scale.
const NO_VALUE = "(no value)";

const keyShape = ({ symbol, color }, place) => symbolShape(symbol, place, 10, { fill: color });

// The groups, or the one key that a scale may need beside it.
function keysOf({ column, map }) {
  const blank = { name: NO_VALUE, label: NO_VALUE, symbol: "circle", color: map.palette.missing };
  return column.groups ?? (column.values.includes(null) ? [blank] : []);
}

// The scale, with its least and greatest values beneath its ends. Returns it with its size.
function colorScale({ column, map }) {
  const [colors, [shortest, thickness]] = [map.palette.scale, BAR];
  const ends = column.range.map((value) => endText(column, value));
  const length = Math.max(shortest, textWidth(ends.join(" – ")));
  const bands = colors.map((fill, at) => {
    const [x, width] = [(at * length) / colors.length, length / colors.length + 0.5];
    return shape("rect", { x, y: 0, width, height: thickness, fill });
  });
  const texts = ends.map((text, at) =>
    lettering(text, [at * length, thickness + 10], { "text-anchor": at ? "end" : "start" }),
  );
  return [shape("g", {}, ...bands, ...texts), [length + 1, thickness + 24]];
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
  const focused = [...holder.children].indexOf(document.activeElement);
  holder.replaceChildren();
  if (!column) return;
  holder.append(element("h3", {}, column.name));
  if (column.values) {
    const [scale, [width, height]] = colorScale(coloring);
    const size = { width, viewBox: `0 0 ${width} ${height}`, "font-size": FONT.size };
    holder.append(shape("svg", { class: "scale", ...size }, scale));
  }
  keysOf(coloring).forEach((key, code) => {
    const symbol = shape("svg", { width: 16, height: 16 }, keyShape(key, [8, 9]));
    const name = element("span", {}, key.name);
    if (!column.groups) return holder.append(element("div", { className: "key" }, symbol, name));
    const button = element("button", { className: "key", title: "Hide or show" }, symbol, name);
    button.setAttribute("aria-pressed", !hidden.has(code));
    button.onclick = () => {
      if (!hidden.delete(code)) hidden.add(code);
      onToggle();
    };
    holder.append(button);
  });
  holder.children[focused]?.focus();
}

// The legend of what is shown, as an SVG group in columns no taller than `height`, and its width.
export function legendShape(coloring, height) {
  const { column, hidden } = coloring;
  const group = shape("g", { class: "legend" });
  if (!column) return [group, 0];
  group.append(lettering(column.label, [0, 14], { "font-weight": "bold" }));
  let [left, top, right] = [0, 14 + LINE, textWidth(column.label, true)];
  if (column.values) {
    const [scale, size] = colorScale(coloring);
    scale.setAttribute("transform", `translate(0 ${top - 8})`);
    group.append(scale);
    [top, right] = [top + size[1], Math.max(right, size[0])];
  }
  for (const key of keysOf(coloring).filter((_, code) => !hidden.has(code))) {
    if (top > height - LINE / 2) [left, top] = [right + 16, 14 + LINE];
    group.append(keyShape(key, [left + 6, top]), lettering(key.label, [left + 18, top]));
    [top, right] = [top + LINE, Math.max(right, left + 18 + textWidth(key.label))];
  }
  return [group, right];
}
