// Names on the map that keep clear of each other and of the points. All is in pixels.

import { FONT, INK, along, dotsAlong, lettering, line, shape, textWidth } from "./common.js";

const SIDES = [
  [1, 0],
  [-1, 0],
  [0, -1],
  [0, 1],
  [1, -1],
  [-1, -1],
  [1, 1],
  [-1, 1],
];
const GAPS = [7, 20, 34]; // Beyond the first, a line leads to the name.
const WIDER_GAPS = [...GAPS, 52, 75, 105, 140, 180]; // For bold names, which need more room.

const LINE = FONT.size + 2;

const linesOf = (label) => label.lines ?? [label.text];
const isWithin = (a, b, reach) =>
  Math.abs(a[0] - b[0]) < reach[0] && Math.abs(a[1] - b[1]) < reach[1];

// Shapes for the labels that find room, of which earlier ones get the better places.
// A label has a `text` or `lines`, and an `anchor`. It may be `bold`, have a `border`, or lean
// `toward` a direction. One that `isCentred` stands on its anchor if it can.
// One with a border, which is large, also keeps off the `crowd`.
export function placeLabels(labels, obstacles, frame, crowd = []) {
  const taken = [];
  for (const label of labels) {
    const costed = placesFor(label).map((place) => ({
      ...place,
      cost: isFree(place, taken, frame) ? costOf(place, obstacles, crowd) : Infinity,
    }));
    const best = costed.reduce((a, b) => (b.cost < a.cost ? b : a));
    if (best.cost < Infinity) taken.push(best);
  }
  return shape("g", { class: "labels", "text-anchor": "middle" }, ...taken.flatMap(labelShapes));
}

function placesFor(label) {
  const widths = linesOf(label).map((text) => textWidth(text, label.bold));
  const half = [Math.max(...widths) / 2 + (label.border ? 4 : 2), (widths.length * LINE) / 2 + 1];
  const beside = (label.bold ? WIDER_GAPS : GAPS).flatMap((gap) =>
    SIDES.map((side) => {
      const unit = side.map((step) => step / Math.hypot(...side));
      const near = label.anchor.map((at, axis) => at + unit[axis] * gap);
      const centre = near.map((at, axis) => at + side[axis] * half[axis]);
      const leader = gap > GAPS[0] ? dotsAlong(along(label.anchor, near, 6 / gap), near) : [];
      return { label, gap, unit, half, centre, leader };
    }),
  );
  return label.isCentred ? [{ label, half, centre: label.anchor, leader: [] }, ...beside] : beside;
}

function isFree({ centre, half, leader }, taken, frame) {
  const middle = frame.box.map(([from, to]) => (from + to) / 2);
  const room = frame.box.map(([from, to], axis) => Math.abs(to - from) / 2 - half[axis]);
  const meets = (other) =>
    isWithin(centre, other.centre, [half[0] + other.half[0], half[1] + other.half[1]]) ||
    other.leader.some((dot) => isWithin(dot, centre, half)) ||
    leader.some((dot) => isWithin(dot, other.centre, other.half));
  return isWithin(centre, middle, room) && !taken.some(meets);
}

function costOf({ label, gap, unit, half, centre, leader }, obstacles, crowd) {
  const { bold, border, toward = [0, 0] } = label;
  if (!gap) return -Infinity;
  const reach = half.map((length) => length + 4);
  const avoided = border ? [...obstacles, ...crowd] : obstacles;
  const covered = avoided.filter((point) => isWithin(centre, point, reach)).length;
  const isPierced = leader.some((dot) => obstacles.some((point) => isWithin(dot, point, [3, 3])));
  if (!bold && (covered || isPierced)) return Infinity; // Zooming in will make room.
  const lean = unit[0] * toward[0] + unit[1] * toward[1];
  return gap / 14 + 6 * Math.min(covered, 3 + Math.log1p(covered)) + 4 * isPierced - lean;
}

function labelShapes({ label, centre: [x, y], half, leader }) {
  const { bold, border } = label;
  const box = { x: x - half[0], y: y - half[1], width: 2 * half[0], height: 2 * half[1] };
  const edge = border ? { class: "place", rx: 4, stroke: border, "stroke-width": 1.5 } : {};
  const weight = bold ? { "font-weight": "bold" } : {};
  return [
    ...(leader.length ? [line(leader[0], leader.at(-1), border ? INK : "#8a9099", 0.7)] : []),
    shape("rect", { ...box, ...edge, fill: "white", "fill-opacity": bold ? 0.85 : 0.6 }),
    ...linesOf(label).map((text, at, { length }) =>
      lettering(text, [x, y + (at - (length - 1) / 2) * LINE], weight),
    ),
  ];
}
