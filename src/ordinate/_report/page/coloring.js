// The colours of the objects by one column, and their legend.

const GLYPHS = { circle: "●", "triangle-up": "▲", square: "■", x: "✖" };
const MOST_FACTS = 8;
const SYMBOL_SIZES = { "triangle-up": 1.25, square: 0.9 }; // For equal areas.
const MOST_AS_MARKERS = 2000;

const markerSize = (count) => Math.min(11, Math.max(2, 36 / count ** 0.25));

function numberText(column, value) {
  if (!column.isDate) return String(value);
  const moment = new Date(Math.round(value * 86400) * 1000);
  return moment
    .toISOString()
    .replace(/T00:00:00.*|\.000Z/, "")
    .replace("T", " ");
}

function valueText(column, object) {
  if (column.levels) return column.levels[column.codes[object]];
  return column.values[object] === null ? null : numberText(column, column.values[object]);
}

class Coloring {
  constructor(map, column) {
    Object.assign(this, { map, column, hidden: new Set() });
    if (column?.values) this.range = extent(column.values);
  }

  group(object) {
    return this.column.groupOf[this.column.codes[object]];
  }

  shows(object) {
    return !this.hidden.size || !this.hidden.has(this.group(object));
  }

  describe(object) {
    const others = this.map.columns.filter((column) => column !== this.column);
    const facts = [...(this.column ? [this.column] : []), ...others]
      .slice(0, MOST_FACTS)
      .map((column) => [column.name, valueText(column, object)]);
    return [this.map.ids[object], facts.filter(([, value]) => value !== null)];
  }

  color(object) {
    const { plain, missing, scale } = this.map.palette;
    if (!this.column) return plain;
    if (this.column.groups) return this.column.groups[this.group(object)].color;
    if (this.isBlank(object)) return missing;
    const [low, high] = this.range;
    return scale[
      Math.round(((this.column.values[object] - low) / (high - low || 1)) * (scale.length - 1))
    ];
  }

  isBlank(object) {
    return this.column?.values?.[object] === null;
  }

  // The places in `objects` of those to draw, starting with any that have no number.
  order(objects) {
    const places = [...objects.keys()].filter((at) => this.shows(objects[at]));
    return places.sort((a, b) => this.isBlank(objects[b]) - this.isBlank(objects[a]));
  }

  // One trace for all groups keeps them mixed, so that none hides another.
  trace(objects, x, y, scale = 1) {
    const places = this.order(objects);
    const members = places.map((at) => objects[at]);
    const symbols = members.map(
      (object) => this.column?.groups?.[this.group(object)].symbol ?? "circle",
    );
    const size = scale * markerSize(objects.length);
    return {
      mode: "markers",
      x: places.map((at) => x[at]),
      y: places.map((at) => y[at]),
      customdata: members,
      hoverinfo: "none",
      marker: {
        color: members.map((object) => this.color(object)),
        symbol: symbols,
        size: symbols.map((symbol) => size * (SYMBOL_SIZES[symbol] ?? 1)),
        opacity: 0.9,
        line: { color: "white", width: objects.length <= 1000 ? 0.7 : 0 },
      },
    };
  }

  legend(onToggle) {
    const { column } = this;
    if (!column) return [];
    return [
      element("h3", {}, column.name),
      ...(column.values ? this.scale() : this.keys(onToggle)),
    ];
  }

  scale() {
    const [low, high] = this.range;
    // Enough digits to tell the ticks apart, however far from 0 they lie.
    const digits =
      3 + Math.max(0, Math.floor(Math.log10(Math.max(-low, high) / (high - low || 1))));
    const tidy = (value) => (this.column.isDate && high - low > 10 ? Math.floor(value) : value);
    const ticks = [0, 0.25, 0.5, 0.75, 1].map((share) => {
      const value = tidy(low + share * (high - low));
      const short = this.column.isDate ? value : Number(value.toPrecision(Math.min(digits, 17)));
      return element("span", {}, numberText(this.column, short));
    });
    const bar = element("div", { className: "bar" });
    bar.style.background = `linear-gradient(to top, ${this.map.palette.scale})`;
    const parts = [
      element("div", { className: "scale" }, bar, element("div", { className: "ticks" }, ...ticks)),
    ];
    if (this.column.values.includes(null)) {
      parts.push(element("div", {}, swatch("●", this.map.palette.missing), " (no value)"));
    }
    return parts;
  }

  keys(onToggle) {
    const isLarge = this.map.ids.length > MOST_AS_MARKERS;
    return this.column.groups.map((group, code) => {
      const symbol = swatch(GLYPHS[isLarge ? "circle" : group.symbol], group.color);
      const key = element(
        "button",
        { title: "Hide or show" },
        symbol,
        element("span", {}, group.name),
      );
      key.setAttribute("aria-pressed", true);
      key.onclick = () => {
        const wasHidden = this.hidden.delete(code);
        if (!wasHidden) this.hidden.add(code);
        key.setAttribute("aria-pressed", wasHidden);
        onToggle();
      };
      return key;
    });
  }
}

function swatch(glyph, color) {
  const symbol = element("span", { className: "symbol" }, glyph);
  symbol.style.color = color;
  return symbol;
}
