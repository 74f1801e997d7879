// The controls of the main map.

import { arrowNote } from "./arrows.js";
import { Chart } from "./chart.js";
import { Coloring } from "./coloring.js";
import { fillMenu } from "./common.js";
import { showFinder } from "./finder.js";
import { ZOOM_STEP, addGestures } from "./gestures.js";
import { showLegend } from "./legend.js";
import { MapView } from "./map.js";
import { byId, tooltip } from "./page.js";
import { figure, savePng, saveSvg } from "./saving.js";
import { showSelection } from "./selection.js";
import { SETTINGS, recallSettings, rememberSettings } from "./settings.js";

const PRINTED_MAP = [660, 500];

// `onChange` gets the view whenever its colours or axes change.
export function showExplorer(map, onChange) {
  const view = new MapView(map);
  const chart = new Chart(byId("map"), () => view.scene(), PRINTED_MAP);
  const [colorMenu, xMenu, yMenu, names, arrows] = SETTINGS.map(byId);
  const listSelected = showSelection(map, () => select([]));
  const tool = () => byId("tools").querySelector(":checked").value;
  let beforeFinding = null;

  function show(ranges) {
    view.show(ranges);
    tooltip.hide();
    chart.drawSoon();
  }

  function select(objects, isAdded) {
    view.selected = new Set(isAdded ? [...view.selected, ...objects] : objects);
    listSelected(view.selected);
    chart.drawSoon();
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
    rememberSettings();
    redraw();
  }

  function redraw() {
    showLegend(byId("legend"), view.coloring, redraw);
    chart.draw();
    finder.refresh();
    onChange(view);
  }

  const finder = showFinder(map, { describe: (object) => view.describe(object), onFind, select });
  fillMenu(colorMenu, ["Nothing", ...map.columns.map(({ name }) => name)], (map.color ?? -1) + 1);
  [xMenu, yMenu].forEach((menu, axis) => {
    fillMenu(menu, map.axes, axis);
    menu.parentElement.hidden = map.axes.length < 3;
  });
  arrows.parentElement.hidden = !map.arrows;
  recallSettings();
  for (const id of [...SETTINGS, "tools"]) byId(id).onchange = update;
  byId("zoom-in").onclick = () => show(chart.frame.moved(ZOOM_STEP));
  byId("zoom-out").onclick = () => show(chart.frame.moved(1 / ZOOM_STEP));
  byId("show-all").onclick = () => show(null);
  byId("save-svg").onclick = () => saveSvg("map", figure(chart, view.coloring));
  byId("save-png").onclick = () => savePng("map", figure(chart, view.coloring));
  addGestures(chart, { tool, show, select });
  chart.addTooltip(tooltip, (objects) => view.coloring.describe(objects));
  update();
  return { redraw };
}
