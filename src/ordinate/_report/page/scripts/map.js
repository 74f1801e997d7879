// What the main map shows, and the scene that draws it.

import { arrowInFrame, arrowsOn } from "./arrows.js";
import { Coloring } from "./coloring.js";
import { ACCENT, INK, clamp, extent } from "./common.js";
import { markerSize, shuffled, symbolShape } from "./dots.js";
import { rangesAround } from "./frame.js";
import { placeLabels } from "./labels.js";
import { pathShapes } from "./paths.js";
import { placeNames } from "./places.js";

const MOST_NAMED = 100; // Objects are named once no more than this many are in view.
const MOST_RINGED = 50;
const MOST_AVOIDED = 1500; // So many objects tell where a place's name would hide the map.
const NEIGHBORS_SHOWN = 12; // Around an object that was found.
const DEEPEST_ZOOM = 1e5; // Coordinates have six digits.

export class MapView {
  constructor(map) {
    this.map = map;
    this.order = shuffled(map.ids.keys());
    this.coloring = new Coloring(map);
    this.dims = [0, 1];
    this.ranges = null; // Or the part that was zoomed into.
    this.hasNames = true;
    this.hasArrows = false;
    this.selected = new Set();
    this.found = new Set();
    this.current = undefined; // Among those found.
  }

  get axes() {
    return this.dims.map((dim) => this.map.points[dim]);
  }

  get arrows() {
    return (this.hasArrows && arrowsOn(this.map, this.dims)) || [];
  }

  // Those of the groups that are shown, or else the map's own. Both would crowd the same clumps.
  get places() {
    const { column, hidden } = this.coloring;
    const groups = (column?.groups ?? []).filter((_, code) => !hidden.has(code));
    const places = groups.flatMap(({ place }) => place ?? []);
    return places.length ? places : this.map.places;
  }

  magnification(frame) {
    const span = ([low, high]) => high - low;
    const shares = this.fullRanges().map((full, axis) => span(full) / span(frame.ranges[axis]));
    return Math.max(...shares);
  }

  fullRanges() {
    const tips = (axis) => this.arrows.map(({ tip }) => tip[axis]);
    const ends = this.axes.map((values, axis) => [...extent(values), ...tips(axis)]);
    return rangesAround(ends, this.order.length <= MOST_NAMED || this.arrows.length ? 0.1 : 0.04);
  }

  // The view can neither shrink to nothing, nor leave the map far behind.
  show(ranges) {
    const full = this.fullRanges();
    const spans = full.map(([low, high]) => high - low);
    this.ranges = ranges?.map(([low, high], axis) => {
      const span = this.map.isPlane ? Math.max(...spans) : spans[axis];
      const reach = clamp(high - low, span / DEEPEST_ZOOM, 8 * span) / 2;
      const centre = clamp((low + high) / 2, ...full[axis]);
      return [centre - reach, centre + reach];
    });
  }

  // Some objects, and the nearest neighbours of the first.
  showAround(objects) {
    const [x, y] = this.axes;
    const spans = this.fullRanges().map(([low, high]) => (this.map.isPlane ? 1 : high - low));
    const [first] = objects;
    const gaps = Float64Array.from(x, (_, other) =>
      Math.max(Math.abs(x[other] - x[first]) / spans[0], Math.abs(y[other] - y[first]) / spans[1]),
    )
      .filter((gap) => gap > 0)
      .sort();
    const reach = gaps[Math.min(NEIGHBORS_SHOWN, gaps.length >> 2)] ?? 0;
    const ends = [x, y].map((values, axis) => [
      ...extent(objects.map((object) => values[object])),
      values[first] - reach * spans[axis],
      values[first] + reach * spans[axis],
    ]);
    this.show(rangesAround(ends, 0.1));
  }

  // An object with all its columns, those that coincide with it, and whether it is hidden.
  describe(object) {
    const [x, y] = this.axes;
    const isWith = (other) => other !== object && x[other] === x[object] && y[other] === y[object];
    const [id, facts] = this.coloring.describe([object, ...this.order.filter(isWith)]);
    const hidden = this.coloring.shows(object) ? [] : [["Note", "its group is hidden"]];
    return [id, [...facts, ...hidden]];
  }

  scene() {
    return {
      ranges: this.ranges ?? this.fullRanges(),
      isPlane: this.map.isPlane,
      titles: this.dims.map((dim) => this.map.axes[dim]),
      paint: (frame) => this.paint(frame),
    };
  }

  paint(frame) {
    const { coloring, found, selected, current, map } = this;
    const [x, y] = this.axes;
    const pixels = (object) => frame.toPixels([x[object], y[object]]);
    const inView = this.order.filter(
      (o) => frame.holds(x[o], y[o]) && (coloring.shows(o) || found.has(o)),
    );
    const others = inView.filter((object) => found.has(object) && object !== current);
    const ringed = [...(inView.includes(current) ? [current] : []), ...others].slice(0, MOST_RINGED);
    const items = inView.filter((object) => object >= map.firstItem); // Those of an unfolding.
    const named = [items, inView].findLast((objects) => objects.length <= MOST_NAMED) ?? [];
    const plain = named.filter((object) => !ringed.includes(object));
    plain.sort((a, b) => (b >= map.firstItem) - (a >= map.firstItem));
    const arrows = this.arrows.flatMap((arrow) => arrowInFrame(arrow, frame));

    const label = (object) => ({
      text: map.labels[object] ?? map.ids[object],
      anchor: pixels(object),
      bold: object >= map.firstItem,
    });
    const labels = [
      ...ringed.map((object) => ({ ...label(object), bold: true })),
      ...(this.hasNames ? placeNames(this.places, this.dims, frame, this.magnification(frame)) : []),
      ...arrows.map((arrow) => arrow.label),
      ...(this.hasNames ? plain.map(label) : []),
    ];
    const obstacles = [...[...ringed, ...plain].map(pixels), ...arrows.flatMap((a) => a.covered)];
    const ring = (object) =>
      symbolShape("circle", pixels(object), 17, {
        class: "ring",
        fill: "none",
        stroke: object === current ? ACCENT : INK,
        "stroke-width": 2,
      });
    return {
      under: pathShapes(map.paths ?? [], [x, y], coloring, frame),
      dots: {
        ...coloring.dots(inView, [x, y], markerSize(inView.length)),
        isFaint: selected.size ? (object) => !selected.has(object) && !found.has(object) : null,
      },
      over: [
        ...arrows.map((arrow) => arrow.shape),
        ...ringed.map(ring).reverse(),
        placeLabels(labels, obstacles, frame, inView.slice(0, MOST_AVOIDED).map(pixels)),
      ],
    };
  }
}
