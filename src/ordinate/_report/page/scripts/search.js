// The trials of a search. Choosing one shows its map beside the untuned one, and how to refit it.

import { Chart } from "./chart.js";
import { ACCENT, INK, RULE, clamp, counted, extent, fillMenu, shape, showCode } from "./common.js";
import { symbolShape } from "./dots.js";
import { rangesAround } from "./frame.js";
import { showLegend } from "./legend.js";
import { byId, tooltip } from "./page.js";
import { makeSortable } from "./sorting.js";
import { PRINTED_TRIAL, TrialMap } from "./trials.js";

// Returns a function that takes the main map's view. `onToggle` follows a click on the legend.
export function showSearch(search, map, onToggle) {
  const { trials, chosen, untuned } = search;
  const menu = byId("criterion");
  const table = byId("trials");
  const rows = [...table.tBodies[0].rows];
  const [trialMap, untunedMap] = ["trial", "untuned"].map((name) => new TrialMap(name, search, map));
  const front = new Chart(byId("pareto"), frontScene, PRINTED_TRIAL);
  let selected = chosen;
  let view;
  const held = `${counted(search.objects.length)} of the ${counted(map.total)} objects`;
  if (search.objects.length < map.total) byId("save-trial").append(` for ${held}`);

  function frontScene() {
    const criteria = search.views[menu.selectedIndex];
    const [x, y] = [criteria.x, criteria.y].map((name) => trials.map(({ scores }) => scores[name]));
    const objects = [...trials.keys()].filter((at) => x[at] !== null && y[at] !== null);
    const best = criteria.edge.length ? criteria.edge : search.front;
    const color = (at) => (best.includes(at) ? map.palette.plain : RULE);

    function paint(frame) {
      const pixels = (at) => frame.toPixels([x[at], y[at]]);
      const mark = (at, symbol, size, style) =>
        objects.includes(at) ? [symbolShape(symbol, pixels(at), size, style)] : [];
      const steps = criteria.edge.map(pixels).map(([h, v], at) => (at ? `H${h}V${v}` : `M${h},${v}`));
      return {
        dots: { objects, x, y, size: 9, color, symbol: () => "circle" },
        under: [shape("path", { d: steps.join(""), fill: "none", stroke: map.palette.plain })],
        over: [
          ...mark(untuned, "square", 16, { fill: "none", stroke: INK }),
          ...mark(chosen, "star", 12, { fill: ACCENT, stroke: "white", "stroke-width": 0.6 }),
          ...mark(selected, "circle", 23, { fill: "none", stroke: ACCENT, "stroke-width": 2 }),
        ],
      };
    }
    const shown = [x, y].map((values) => objects.map((at) => values[at]));
    return { ranges: rangesAround(shown, 0.07), titles: criteria.titles, paint };
  }

  function select(number) {
    const trial = trials[(selected = number)];
    const role = number === chosen ? " (chosen)" : "";
    byId("trial-title").textContent = trial.name + role;
    byId("refit-title").textContent = `${trial.name}${role}: take it away`;
    for (const kind of ["command", "code"]) showCode(byId(`trial-${kind}`), trial[kind]);
    byId("save-trial").disabled = !trial.points;
    rows.forEach((row, at) => {
      row.setAttribute("aria-current", at === number);
      row.tabIndex = at === number ? 0 : -1;
    });
    front.draw();
    const errors = [trial, trials[untuned]].flatMap(({ error }) => error ?? []);
    const range = errors.length ? extent(errors) : [0, 1];
    trialMap.show(trial, view.coloring, view.dims, range);
    untunedMap.show(trials[untuned], view.coloring, view.dims, range);
    showLegend(byId("trial-legend"), trialMap.coloring, onToggle);
  }

  // Only the table scrolls, so that the map stays where it is.
  function reveal(row) {
    const { scrollTop, clientHeight } = table.parentElement;
    const least = row.offsetTop + row.offsetHeight - clientHeight;
    table.parentElement.scrollTop = clamp(scrollTop, least, row.offsetTop - table.tHead.offsetHeight);
  }

  function selectRow(row) {
    select(rows.indexOf(row));
    row.focus({ preventScroll: true });
    reveal(row);
    byId("trial-figure").scrollIntoView({ block: "nearest" });
  }

  fillMenu(menu, search.views.map(({ y }) => y), 0);
  menu.parentElement.hidden = search.views.length < 2;
  menu.onchange = () => front.draw();
  const describe = ({ name, params, results }) => [name, [...params, ...results]];
  front.addTooltip(tooltip, ([at]) => describe(trials[at]));
  front.holder.onclick = (event) => {
    const here = front.objectsAt(event);
    if (!here.length) return;
    select(here[(here.indexOf(selected) + 1) % here.length]); // Clicks go round those that coincide.
    reveal(rows[selected]);
  };
  for (const row of rows) {
    row.onclick = () => selectRow(row);
    row.onkeydown = (event) => {
      const other = { ArrowUp: row.previousElementSibling, ArrowDown: row.nextElementSibling };
      if (!other[event.key]) return;
      event.preventDefault();
      selectRow(other[event.key]);
    };
  }
  rows[chosen].classList.add("is-chosen");
  makeSortable(table, (column, compare) => {
    const value = (at) => trials[at].cells[column];
    const order = [...rows.keys()].sort((a, b) => compare(value(a), value(b)));
    table.tBodies[0].append(...order.map((at) => rows[at]));
  });
  byId("save-trial").onclick = () => trialMap.save();

  return (next) => {
    view = next;
    select(selected);
    const [across, up] = view.dims.map((dim) => dim + 1);
    const which = `They show axes ${across} and ${up} of ${map.width}, as the main map does.`;
    byId("trial-axes").textContent = map.width > 2 ? which : "";
  };
}
