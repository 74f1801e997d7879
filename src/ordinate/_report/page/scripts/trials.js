// A trial's map, in the colours and on the axes of the main one.

import { Chart } from "./chart.js";
import { Coloring } from "./coloring.js";
import { markerSize, shuffled } from "./dots.js";
import { rangesAround } from "./frame.js";
import { byId, tooltip } from "./page.js";
import { saveCsv } from "./saving.js";
import { coordinateFields, rowsOf } from "./selection.js";

export const PRINTED_TRIAL = [320, 260];

export class TrialMap {
  constructor(name, search, map) {
    Object.assign(this, { name, search, map, order: shuffled(search.objects) });
    this.chart = new Chart(byId(`${name}-map`), () => this.scene(), PRINTED_TRIAL);
    this.chart.addTooltip(tooltip, (objects) => this.coloring.describe(objects));
  }

  // A trial's values, which follow `search.objects`, indexed by object instead.
  byObject(values) {
    const spread = Array(this.map.ids.length).fill(null);
    this.search.objects.forEach((object, at) => (spread[object] = values?.[at] ?? null));
    return spread;
  }

  // One axis, after the turn that matches the trial to the chosen map. A line is shown by rank.
  axis(dim) {
    const { points, turn } = this.trial;
    if (dim >= turn.length) return ranks(this.axis(0));
    const term = (at) => (sum, values, own) => sum + values[at] * turn[own][dim];
    return points[0].map((_, at) => points.reduce(term(at), 0));
  }

  // The trial's own errors stand in for the chosen map's, on a scale that covers `range`.
  show(trial, coloring, dims, range) {
    const own = (column) =>
      column?.isError ? { ...column, range, values: this.byObject(trial.error) } : column;
    const map = { ...this.map, columns: this.map.columns.map(own) };
    this.trial = trial;
    this.coloring = new Coloring(map, own(coloring.column), coloring.hidden);
    this.axes = trial.points && dims.map((dim) => this.axis(dim));
    this.chart.draw();
    const words = (facts) => facts.map((fact) => fact.join("\u00a0")).join(", ");
    const outcome = trial.points ? words(trial.results) : "This fit failed.";
    const lines = [words(trial.params), outcome, trial.remark];
    byId(`${this.name}-facts`).textContent = lines.filter(Boolean).join("\n");
  }

  scene() {
    const { axes, coloring } = this;
    const objects = axes ? this.order.filter((object) => coloring.shows(object)) : [];
    const size = 0.75 * markerSize(this.order.length);
    const dots = coloring.dots(objects, axes?.map((values) => this.byObject(values)) ?? [], size);
    const ranges = rangesAround(axes ?? [[0], [0]], 0.03);
    return { ranges, isPlane: this.map.isPlane, paint: () => ({ dots }) };
  }

  save() {
    const points = this.trial.points.map((values) => this.byObject(values));
    const objects = this.search.objects.filter((object) => this.coloring.shows(object));
    const rows = rowsOf(coordinateFields(this.map.ids, points), objects);
    saveCsv(this.trial.file, rows, this.map.total);
  }
}

function ranks(values) {
  const places = [];
  [...values.keys()].sort((a, b) => values[a] - values[b]).forEach((at, rank) => (places[at] = rank));
  return places;
}
