// Names that stand on a part of the map, such as a group.
//
// A place has a `name`, a `point` on all axes, a `radius`, perhaps a `color`, and `zoom`: the least
// and the greatest magnification at which it is named, where 1 shows all and null sets no limit.

import { RULE, textWidth, wrapped } from "./common.js";

const WIDEST = 180; // In pixels. A longer name takes more lines.
const LEAST_RADIUS = 14; // In pixels. A smaller place would be hidden by its name.

// Labels for the places that are in the frame at this magnification.
export function placeNames(places, dims, frame, magnification) {
  const isDue = ({ zoom: [least, most] }) =>
    magnification >= (least ?? 0) && magnification < (most ?? Infinity);
  return places.filter(isDue).flatMap(({ name, point, radius, color }) => {
    const at = dims.map((dim) => point[dim]);
    if (!frame.holds(...at)) return [];
    const parts = textWidth(name, true) > WIDEST ? name.split(", ") : [name]; // A line each.
    return {
      lines: parts.flatMap((part) => wrapped(part, WIDEST, true)),
      anchor: frame.toPixels(at),
      bold: true,
      border: color ?? RULE,
      isCentred: radius * frame.scales[0] >= LEAST_RADIUS,
    };
  });
}
