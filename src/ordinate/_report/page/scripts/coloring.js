// The colours of the objects by one column, and what the columns say of an object.

import { clamp, listed } from "./common.js";

export function numberText(column, value) {
  if (!column.isDate) return String(value);
  const moment = new Date(Math.round(value * 86400) * 1000);
  return moment
    .toISOString()
    .replace(/T00:00:00.*|\.000Z/, "")
    .replace("T", " ");
}

// A number, a text or null.
export function cellOf(column, object) {
  if (column.levels) return column.levels[column.codes[object]];
  const value = column.values[object];
  return value !== null && column.isDate ? numberText(column, value) : value;
}

export class Coloring {
  constructor(map, column, hidden = new Set()) {
    Object.assign(this, { map, column, hidden });
  }

  group(object) {
    return this.column?.groupOf?.[this.column.codes[object]];
  }

  shows(object) {
    return !this.hidden.size || !this.hidden.has(this.group(object));
  }

  // For a fact sheet: the first of some objects that coincide, with its columns.
  describe([object, ...others]) {
    const { ids, columns } = this.map;
    const rest = columns.filter((column) => column.name !== this.column?.name);
    const facts = [...(this.column ? [this.column] : []), ...rest]
      .map((column) => [column.name, cellOf(column, object)])
      .filter(([, value]) => value !== null);
    const names = others.map((other) => ids[other]);
    return [ids[object], others.length ? [["Also here", listed(names, 5)], ...facts] : facts];
  }

  color(object) {
    const { plain, missing, scale } = this.map.palette;
    if (!this.column) return plain;
    if (this.column.groups) return this.column.groups[this.group(object)].color;
    if (this.isBlank(object)) return object >= this.map.firstItem ? "#222" : missing;
    const [low, high] = this.column.range;
    const share = (this.column.values[object] - low) / (high - low || 1);
    return scale[Math.round(clamp(share, 0, 1) * (scale.length - 1))];
  }

  isBlank(object) {
    return this.column?.values?.[object] === null;
  }

  // Objects with no number lie beneath the others.
  dots(objects, [x, y], size) {
    const blank = objects.filter((object) => this.isBlank(object));
    return {
      objects: blank.length ? blank.concat(objects.filter((o) => !this.isBlank(o))) : objects,
      x,
      y,
      size,
      color: (object) => this.color(object),
      symbol: (object) => this.column?.groups?.[this.group(object)].symbol ?? "circle",
    };
  }
}
