// The objects' markers, as SVG shapes or painted on a canvas.
//
// Dots are { objects, x, y, size, color, symbol, isFaint }. `x` and `y` are indexed by object, the
// last three are functions of it, and later objects lie on top.

import { clamp, element, shape } from "./common.js";

const FAINT = 0.18;
const SMALLEST_SYMBOL = 3; // Below this many pixels, all symbols look alike.

export const markerSize = (count) => clamp(36 / count ** 0.25, 2, 11);
const opacity = (size) => (size < 4 ? 0.6 : 0.9);

const corners = (radii, turn) =>
  radii.map((radius, at) => {
    const angle = turn + (2 * Math.PI * at) / radii.length;
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  });

// Each has about the area of a circle of radius 1.
const POLYGONS = {
  triangle: corners([1.5, 1.5, 1.5], 0),
  square: corners([1.25, 1.25, 1.25, 1.25], Math.PI / 4),
  cross: corners(Array(4).fill([0.55, 1.3, 1.3]).flat(), 0),
  star: corners(Array(5).fill([1.6, 0.7]).flat(), 0),
};

export function symbolShape(symbol, [x, y], size, attributes) {
  if (symbol === "circle") return shape("circle", { cx: x, cy: y, r: size / 2, ...attributes });
  const corner = ([dx, dy]) => [x + (dx * size) / 2, y + (dy * size) / 2].map((v) => v.toFixed(2));
  return shape("polygon", { points: POLYGONS[symbol].map(corner).join(" "), ...attributes });
}

export function dotShapes({ objects, x, y, size, color, symbol, isFaint }, frame) {
  const edge = objects.length <= 1000 ? { stroke: "white", "stroke-width": 0.7 } : {};
  const group = shape("g", { class: "dots", "fill-opacity": opacity(size), ...edge });
  for (const object of objects) {
    const style = { fill: color(object), ...(isFaint?.(object) && { "fill-opacity": FAINT }) };
    group.append(symbolShape(symbol(object), frame.toPixels([x[object], y[object]]), size, style));
  }
  return group;
}

export function dotCanvas({ objects, x, y, size, color, symbol, isFaint }, frame, room, density) {
  const canvas = element("canvas", { width: room[0] * density, height: room[1] * density });
  // In memory, since many small shapes are slow on a computer with no graphics card.
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  pen.scale(density, density);
  pen.rect(...Object.values(frame.rectangle()));
  pen.clip();
  let lastColor;
  for (const object of objects) {
    const [across, down] = [frame.pixel(x[object], 0), frame.pixel(y[object], 1)];
    if (color(object) !== lastColor) pen.fillStyle = lastColor = color(object);
    pen.globalAlpha = isFaint?.(object) ? FAINT / 2 : opacity(size);
    if (size < SMALLEST_SYMBOL) {
      pen.fillRect(across - size / 2, down - size / 2, size, size);
      continue;
    }
    const polygon = POLYGONS[symbol(object)];
    pen.beginPath();
    if (!polygon) pen.arc(across, down, size / 2, 0, 2 * Math.PI);
    else for (const [dx, dy] of polygon) pen.lineTo(across + (dx * size) / 2, down + (dy * size) / 2);
    pen.fill();
  }
  return canvas;
}

// A fixed random order, so that no group hides another.
export function shuffled(objects) {
  const order = [...objects];
  for (let at = order.length - 1, seed = 1; at > 0; at--) {
    seed = (seed * 48271) % 2147483647;
    const other = seed % (at + 1);
    [order[at], order[other]] = [order[other], order[at]];
  }
  return order;
}
