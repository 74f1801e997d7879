// What sets a region, or any selection, apart from the other objects.
//
// The page has no features of single objects. So a selection is told by the regions that it is made
// of, and by the columns that the page does hold, which are compared as the regions' traits were.

import { numberText } from "./coloring.js";
import { counted, element } from "./common.js";

const FEWEST = 3;
const MOST_REGIONS = 3;
const MOST_TRAITS = 5;
const [FAINT, PLAIN, BY_CHANCE] = [0.15, 0.75, 4.3]; // As in the library's naming of regions.

const sum = (values) => values.reduce((total, value) => total + value, 0);
const percent = (share) =>
  `${share % 1 ? Math.min(99, Math.max(1, Math.round(100 * share))) : 100 * share}%`;

// How often each value occurs among the selected objects, and among the others.
function tallies(values, selected, isKnown) {
  const counts = new Map();
  values.forEach((value, object) => {
    if (!isKnown(value)) return;
    if (!counts.has(value)) counts.set(value, [0, 0]);
    counts.get(value)[selected.has(object) ? 0 : 1] += 1;
  });
  const rows = [...counts].sort(([a], [b]) => a - b);
  return [rows, [0, 1].map((side) => sum(rows.map(([, both]) => both[side])))];
}

// The share of the selection that `matches` counts less that of the others, or 0 if it may be chance.
function strengthOf(matches, totals) {
  const [inside, outside] = matches.map((count, side) => count / totals[side]);
  const share = sum(matches) / sum(totals);
  const error = Math.sqrt(share * (1 - share) * (1 / totals[0] + 1 / totals[1]));
  const least = Math.min(PLAIN, Math.max(FAINT, BY_CHANCE * error));
  return Math.min(matches[0], totals[1]) >= FEWEST && inside - outside >= least ? inside - outside : 0;
}

function levelTraits({ name, codes, levels }, selected) {
  const [rows, totals] = tallies(codes, selected, (code) => levels[code] !== null);
  return rows.map(([code, both]) => ({
    text: `${name} ${levels[code]}`,
    sizes: both.map((count, side) => percent(count / totals[side])),
    strength: strengthOf(both, totals),
  }));
}

function quantityTrait(column, selected) {
  const [rows, totals] = tallies(column.values, selected, (value) => value !== null);
  const sizes = totals.map((total, side) => {
    const mean = sum(rows.map(([value, both]) => value * both[side])) / total || 0;
    if (column.isDate) return numberText(column, Math.round(mean));
    return Math.abs(mean) >= 100 ? counted(Math.round(mean)) : String(+mean.toPrecision(3));
  });
  const [low, high] = column.isDate ? ["early", "late"] : ["low", "high"];
  let [below, best] = [[0, 0], { strength: 0 }];
  for (const [, both] of rows) {
    below = below.map((count, side) => count + both[side]);
    const above = totals.map((total, side) => total - below[side]);
    for (const [word, matches] of [[low, below], [high, above]]) {
      const strength = strengthOf(matches, totals);
      if (strength > best.strength) best = { text: `${word} ${column.name}`, sizes, strength };
    }
  }
  return best;
}

// The objects of each region that the page holds.
function membersOf({ columns, regions }) {
  const members = regions.table.map(() => []);
  if (regions.column === null) return members;
  const { codes, levels } = columns[regions.column];
  const places = levels.map((level) => regions.table.findIndex(({ name }) => name === level));
  codes.forEach((code, object) => members[places[code]]?.push(object));
  return members;
}

// Returns a function that describes the selected objects. `select` takes those of a region.
export function showRegions(byId, map, select) {
  const { summary, table, column: own } = map.regions ?? { summary: "", table: [] };
  const members = map.regions ? membersOf(map) : [];
  byId("regions").hidden = !map.regions;
  byId("regions-summary").textContent = summary;
  byId("regions-list").hidden = !table.length;
  byId("regions-rows").replaceChildren(
    ...table.map(({ name, size, traits }, at) =>
      element(
        "li",
        {},
        element("button", { title: "Select it", onclick: () => select(members[at]) }, name),
        ` ${counted(size)} objects${traits && ": "}${traits}`,
      ),
    ),
  );

  return (objects) => {
    const selected = new Set(objects);
    const parts = members
      .map((all, at) => ({ ...table[at], all, count: all.filter((o) => selected.has(o)).length }))
      .filter(({ count }) => count && count >= selected.size / 10)
      .sort((a, b) => b.count - a.count)
      .slice(0, MOST_REGIONS)
      .map(({ name, traits, all, count }) => {
        const [ofThem, ofIt] = [count / selected.size, count / all.length].map(percent);
        const more = `They are ${ofIt} of that region${traits && ", which has: "}${traits}.`;
        return element("details", {}, element("summary", {}, `${ofThem} in ${name}`), more);
      });
    const traits = map.columns
      .filter((column, at) => selected.size >= FEWEST && at !== own && !column.isError)
      .flatMap((column) => (column.levels ? levelTraits : quantityTrait)(column, selected))
      .filter(({ strength }) => strength)
      .sort((a, b) => b.strength - a.strength)
      .slice(0, MOST_TRAITS)
      .map(({ text, sizes }) => element("p", {}, `${text} (${sizes.join(" against ")})`));
    byId("described").replaceChildren(...parts, ...traits);
  };
}
