// The arrows of numeric columns, which were fitted on each pair of the first few axes.

import { INK, along, dotsAlong, line, plural, shape } from "./common.js";

// Those for two axes, in their order, or null if none were fitted there.
export function arrowsOn(map, dims) {
  const fitted = map.arrows?.planes[[...dims].sort((a, b) => a - b).join()];
  const tail = dims.map((dim) => map.arrows?.centre[dim]);
  const inOrder = ([a, b]) => (dims[0] < dims[1] ? [a, b] : [b, a]);
  return fitted?.map(({ label, tip }) => ({ label, tail, tip: inOrder(tip) })) ?? null;
}

export function arrowNote(map, dims) {
  const [arrows, { tested, madeFrom, axes }] = [arrowsOn(map, dims), map.arrows];
  if (!arrows) return `Arrows need two different axes among the first ${axes}.`;
  const which = `of ${plural(tested, "numeric column")}`;
  if (!arrows.length) return `None ${which} follows these axes at p ≤ 0.05, so there is no arrow.`;
  const untested = madeFrom ? ", or with no p because they went into the map" : "";
  return (
    "An arrow points the way in which a column rises fastest. The longer it is, the more closely " +
    `the column follows these axes. Shown: the ${arrows.length} ${which} with p\u00a0≤\u00a00.05` +
    `${untested}.`
  );
}

// The part of an arrow that is in the frame: its shapes, its label, and the pixels that it covers.
export function arrowInFrame({ label, tail, tip }, frame) {
  const [enters, leaves] = frame.crossing(tail, tip);
  if (!(enters < leaves)) return [];
  const [start, end] = [enters, leaves].map((share) => frame.toPixels(along(tail, tip, share)));
  const length = Math.hypot(end[0] - start[0], end[1] - start[1]) || 1;
  const toward = end.map((at, axis) => (at - start[axis]) / length);
  const barb = (side) => [
    end[0] - 9 * toward[0] - side * toward[1],
    end[1] - 9 * toward[1] + side * toward[0],
  ];
  const head = shape("polygon", { points: [end, barb(3.5), barb(-3.5)].join(" ") });
  return {
    shape: shape("g", { class: "arrow" }, line(start, end, INK, 1.1), ...(leaves < 1 ? [] : [head])),
    label: { text: label, anchor: end, bold: true, toward },
    covered: dotsAlong(start, end),
  };
}
