// The lines that join each unit's objects in order. A path is a list of stops, and a stop is a list
// of objects, through whose mean the line goes.

import { along, shape } from "./common.js";

const MIXED = "#8a9099"; // For a path whose objects differ in colour.

// One shape for each colour, since there may be thousands of paths.
export function pathShapes(paths, axes, coloring, frame) {
  const strokes = new Map();
  for (const path of paths) {
    const shown = path.flat().filter((object) => coloring.shows(object));
    if (!shown.length) continue;
    const colors = new Set(shown.map((object) => coloring.color(object)));
    const color = colors.size === 1 ? [...colors][0] : MIXED;
    const stops = path.map((stop) =>
      axes.map((values) => stop.reduce((sum, object) => sum + values[object], 0) / stop.length),
    );
    const steps = stops.slice(1).map((to, at) => step(stops[at], to, at + 2 === stops.length, frame));
    strokes.set(color, (strokes.get(color) ?? "") + steps.join(""));
  }
  const style = { class: "path", fill: "none", "stroke-width": 1.2, "stroke-opacity": 0.7 };
  return [...strokes].map(([stroke, d]) => shape("path", { d, stroke, ...style }));
}

// The part of a step that is in the frame. The last has an arrowhead, just short of its marker.
function step(from, to, isLast, frame) {
  const [enters, leaves] = frame.crossing(from, to);
  if (!(enters < leaves)) return "";
  const [start, end] = [enters, leaves].map((share) => frame.toPixels(along(from, to, share)));
  const length = Math.hypot(end[0] - start[0], end[1] - start[1]);
  if (!isLast || leaves < 1 || !length) return `M${start}L${end}`;
  const [dx, dy] = end.map((at, axis) => (at - start[axis]) / length);
  const back = (by, side) => [end[0] - by * dx - side * dy, end[1] - by * dy + side * dx];
  return `M${start}L${end}M${back(14, 4)}L${back(6, 0)}L${back(14, -4)}`;
}
