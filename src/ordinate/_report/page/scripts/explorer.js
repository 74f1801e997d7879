// The controls of the main map.

import { arrowNote } from "./arrows.js";
import { Chart } from "./chart.js";
import { Coloring } from "./coloring.js";
import { fillMenu } from "./common.js";
import { showRegions } from "./describing.js";
import { showFinder } from "./finder.js";
import { ZOOM_STEP, addGestures } from "./gestures.js";
import { showLegend } from "./legend.js";
import { MapView } from "./map.js";
import { figure, savePng, saveSvg } from "./saving.js";
import { showSelection } from "./selection.js";
import { factSheet } from "./tooltip.js";

export const SETTINGS = ["color", "x-axis", "y-axis", "names", "arrows"];
const PRINTED_MAP = [660, 500];

// `byId` finds the elements of explorer.html. `onReady` may set the controls before they are first
// read. `onChange` gets the view whenever its colours or axes change, and `onSelect` the objects.
export function showExplorer(byId, tooltip, map, { onReady, onChange, onSelect }) {
  const view = new MapView(map);
  const chart = new Chart(byId("map"), () => view.scene(), PRINTED_MAP);
  const [colorMenu, xMenu, yMenu, names, arrows] = SETTINGS.map(byId);
  const shows = (object) => view.coloring.shows(object);
  const listSelected = showSelection(byId, map, { shows, onClear: () => select([]) });
  const describeSelected = showRegions(byId, map, select);
  const tool = () => byId("tools").querySelector(":checked").value;
  let beforeFinding = null;

  function show(ranges) {
    view.show(ranges);
    tooltip.hide();
    chart.drawSoon();
  }

  // What is hidden is never selected.
  function select(objects, isAdded) {
    view.selected = new Set([...(isAdded ? view.selected : []), ...objects].filter(shows));
    listSelected(view.selected);
    describeSelected(view.selected);
    onSelect?.([...view.selected]);
    chart.drawSoon();
  }

  // A click adds objects to the selection or takes them out. With other tools it shows their facts.
  function pick(objects, isSelecting) {
    if (!isSelecting) {
      byId("picked").hidden = !objects.length;
      if (objects.length) byId("picked").replaceChildren(...factSheet(view.describe(objects[0])));
    } else if (view.selected.has(objects[0])) {
      select([...view.selected].filter((object) => !objects.includes(object)));
    } else if (objects.length) select(objects, true);
  }

  function onFind(found, current, shown) {
    if (!view.found.size) beforeFinding = view.ranges;
    Object.assign(view, { found: new Set(found), current });
    if (found.length) view.showAround(shown);
    else view.ranges = beforeFinding;
    chart.drawSoon();
  }

  // All settings are read from the controls each time, so the picture cannot disagree with them.
  function update() {
    const column = map.columns[colorMenu.selectedIndex - 1];
    const dims = [xMenu.selectedIndex, yMenu.selectedIndex];
    if (column !== view.coloring.column) view.coloring = new Coloring(map, column);
    if (String(dims) !== String(view.dims) || arrows.checked !== view.hasArrows) {
      view.ranges = beforeFinding = null;
    }
    Object.assign(view, { dims, hasNames: names.checked, hasArrows: arrows.checked });
    byId("map").dataset.tool = tool();
    byId("color-note").hidden = !column?.isFeature;
    byId("arrow-note").textContent = map.arrows && arrows.checked ? arrowNote(map, dims) : "";
    redraw();
  }

  function redraw() {
    if (![...view.selected].every(shows)) select(view.selected);
    showLegend(byId("legend"), view.coloring, redraw);
    chart.draw();
    finder.refresh();
    onChange?.(view);
  }

  const describe = (object) => view.describe(object);
  const finder = showFinder(byId, map, { describe, onFind, select });
  fillMenu(colorMenu, ["Nothing", ...map.columns.map(({ name }) => name)], (map.color ?? -1) + 1);
  [xMenu, yMenu].forEach((menu, axis) => {
    fillMenu(menu, map.axes, axis);
    menu.parentElement.hidden = map.axes.length < 3;
  });
  arrows.parentElement.hidden = !map.arrows;
  onReady?.();
  for (const id of [...SETTINGS, "tools"]) byId(id).onchange = update;
  byId("zoom-in").onclick = () => show(chart.frame.moved(ZOOM_STEP));
  byId("zoom-out").onclick = () => show(chart.frame.moved(1 / ZOOM_STEP));
  byId("show-all").onclick = () => show(null);
  byId("save-svg").onclick = () => saveSvg("map", figure(chart, view.coloring));
  byId("save-png").onclick = () => savePng("map", figure(chart, view.coloring));
  addGestures(chart, { tool, show, select, pick });
  chart.addTooltip(tooltip, (objects) => view.coloring.describe(objects));
  update();
  return { view, redraw, select };
}
