// The part of a plane that a chart shows, and its axes. Pixels count from the chart's top left.

import { RULE, extent, lettering, shape, textWidth } from "./common.js";

class Frame {
  // `box` is [[left, right], [bottom, top]] in pixels. With `isPlane`, the ranges are widened
  // until both axes have one scale.
  constructor(ranges, box, isPlane) {
    const lengths = box.map(([from, to]) => to - from);
    const units = ranges.map(([low, high], axis) => (high - low) / Math.abs(lengths[axis]));
    this.box = box;
    this.ranges = ranges.map(([low, high], axis) => {
      const reach = ((isPlane ? Math.max(...units) : units[axis]) * Math.abs(lengths[axis])) / 2;
      return [(low + high) / 2 - reach, (low + high) / 2 + reach];
    });
    this.scales = this.ranges.map(([low, high], axis) => lengths[axis] / (high - low));
  }

  pixel(value, axis) {
    return this.box[axis][0] + (value - this.ranges[axis][0]) * this.scales[axis];
  }

  toPixels([x, y]) {
    return [this.pixel(x, 0), this.pixel(y, 1)];
  }

  fromPixels(pixels) {
    return pixels.map(
      (at, axis) => this.ranges[axis][0] + (at - this.box[axis][0]) / this.scales[axis],
    );
  }

  holds(x, y) {
    const [across, up] = this.ranges;
    return x >= across[0] && x <= across[1] && y >= up[0] && y <= up[1];
  }

  // The ranges after zooming in by `factor`, with what lay at the pixels `from` moved to `to`.
  moved(factor, from = this.box.map(([a, b]) => (a + b) / 2), to = from) {
    const [held, target] = [this.fromPixels(from), this.fromPixels(to)];
    return this.ranges.map((range, axis) =>
      range.map((end) => held[axis] + (end - target[axis]) / factor),
    );
  }

  // The share of the way from `tail` to `tip` at which a line enters the frame, and leaves it.
  crossing(tail, tip) {
    const shares = this.ranges.map((range, axis) =>
      range.map((end) => (end - tail[axis]) / (tip[axis] - tail[axis])).sort((a, b) => a - b),
    );
    return [Math.max(0, shares[0][0], shares[1][0]), Math.min(1, shares[0][1], shares[1][1])];
  }

  rectangle() {
    const [[left, right], [bottom, top]] = this.box;
    return { x: left, y: top, width: right - left, height: bottom - top };
  }
}

// Ranges that hold two lists of values, with a share of room around them.
export function rangesAround(axes, room) {
  const extents = axes.map(extent);
  const widest = Math.max(...extents.map(([low, high]) => high - low));
  return extents.map(([low, high]) => {
    const span = high - low || Math.abs(high) || widest || 1; // An axis may be constant.
    return [low - room * span, high + room * span];
  });
}

// Round values in a range, about `count` of them, each with its text.
export function ticks([low, high], count) {
  const rough = (high - low) / Math.max(count, 2);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => 1.4 * multiple * power >= rough);
  const first = Math.ceil(low / step);
  const decimals = Math.max(0, -Math.floor(Math.log10(step) + 0.01));
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => {
    const value = Number(((first + at) * step).toPrecision(12));
    const isPlain = Math.abs(value) < 1e7 && decimals < 8;
    const text = isPlain ? value.toFixed(decimals) : value.toExponential().replace(/^0e.*/, "0");
    return { value, text: text.replace(/^-/, "−") };
  });
}

// A frame in a chart of `size`, with room for the axes if they have `titles`.
export function frameFor({ ranges, isPlane, titles }, [width, height]) {
  const inset = (left, bottom) =>
    new Frame(
      ranges,
      [
        [left, width - 6],
        [height - bottom, 6],
      ],
      isPlane,
    );
  if (!titles) return inset(6, 6);
  const widths = ticks(inset(56, 44).ranges[1], height / 70).map(({ text }) => textWidth(text));
  return inset(Math.max(56, 30 + Math.max(...widths)), 44);
}

export function drawAxes(frame, titles, [width, height]) {
  const [[left, right], [bottom, top]] = frame.box;
  const roomy = ticks(frame.ranges[0], Math.max(width / 90, 4.5));
  const widest = Math.max(...roomy.map(({ text }) => textWidth(text)));
  const across = widest < 45 ? roomy : ticks(frame.ranges[0], (right - left) / (2 * widest));
  const up = ticks(frame.ranges[1], height / 70);
  const lines = [
    `M${left},${top}V${bottom}H${right}`,
    ...across.map(({ value }) => `M${frame.pixel(value, 0).toFixed(2)},${bottom}v5`),
    ...up.map(({ value }) => `M${left},${frame.pixel(value, 1).toFixed(2)}h-5`),
  ];
  const fits = ({ value, text }) => frame.pixel(value, 0) + textWidth(text) / 2 < width;
  const upright = { transform: `translate(9 ${(top + bottom) / 2}) rotate(-90)`, class: "title" };
  return shape(
    "g",
    { class: "axes", "text-anchor": "middle" },
    shape("path", { d: lines.join(""), fill: "none", stroke: RULE }),
    ...across
      .filter(fits)
      .map(({ value, text }) => lettering(text, [frame.pixel(value, 0), bottom + 15])),
    ...up.map(({ value, text }) =>
      lettering(text, [left - 8, frame.pixel(value, 1)], { "text-anchor": "end" }),
    ),
    lettering(titles[0], [(left + right) / 2, height - 9], { class: "title" }),
    lettering(titles[1], [0, 0], upright),
  );
}
