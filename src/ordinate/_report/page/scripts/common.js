// Elements, lines and words. Users' text reaches the page only as text nodes.

export const INK = "#22272e";
export const RULE = "#b9c0c9";
export const ACCENT = "#d55e00";
export const FONT = { family: "system-ui, Helvetica, Arial, sans-serif", size: 12 };
const ruler = document.createElement("canvas").getContext("2d");

export const counted = (number) => number.toLocaleString("en");
export const plural = (number, noun) => `${counted(number)} ${noun}${number === 1 ? "" : "s"}`;
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
export const along = (start, end, share) => start.map((at, axis) => at + (end[axis] - at) * share);
export const dotsAlong = (start, end) =>
  Array.from({ length: 15 }, (_, at) => along(start, end, at / 14));

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// An SVG element. Numbers are pixels, of which two decimals are enough.
export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, typeof value === "number" ? +value.toFixed(2) : value);
  }
  made.append(...children);
  return made;
}

export function line([x1, y1], [x2, y2], stroke, width) {
  return shape("line", { x1, y1, x2, y2, stroke, "stroke-width": width });
}

// SVG text whose middle is at the height `y`. XML has no room for control characters.
export function lettering(text, [x, y], attributes = {}) {
  const legal = text.replace(/\s/g, " ").replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, "\ufffd");
  return shape("text", { x, y: y + 0.35 * FONT.size, ...attributes }, legal);
}

export function textWidth(text, bold = false) {
  ruler.font = `${bold ? "bold " : ""}${FONT.size}px ${FONT.family}`;
  return ruler.measureText(text).width;
}

// Lines of at most `width` pixels, broken after a space or a separator where there is one.
export function wrapped(text, width, bold = false) {
  const fits = (part) => textWidth(part.trimEnd(), bold) <= width;
  const words = text.match(/[^\s;,/|_-]*[\s;,/|_-]*/gu);
  const lines = [""];
  for (const part of words.flatMap((word) => (fits(word) ? word : [...word]))) {
    if (fits(lines.at(-1) + part)) lines.push(lines.pop() + part);
    else lines.push(part);
  }
  return lines.map((each) => each.trimEnd());
}

export function fillMenu(menu, names, selected) {
  menu.replaceChildren(...names.map((name) => element("option", {}, name)));
  menu.selectedIndex = selected;
}

// Lines then break between words, and not inside a flag.
export function showCode(holder, code) {
  const parts = code.split(/(\s+)/);
  holder.replaceChildren(...parts.map((part, at) => (at % 2 ? part : element("span", {}, part))));
  holder.parentElement.hidden = !code;
}

// Math.min(...values) would overflow the stack on a large map.
export function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value !== null && value < low) low = value;
    if (value !== null && value > high) high = value;
  }
  return [low, high];
}

export function listed(names, most) {
  const rest = names.length > most ? ` and ${counted(names.length - most)} more` : "";
  return names.slice(0, most).join(", ") + rest;
}
