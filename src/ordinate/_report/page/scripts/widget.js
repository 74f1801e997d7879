// The map as an anywidget. A shadow tree keeps its styles and ids apart from the notebook's.

import { element } from "./common.js";
import { showExplorer } from "./explorer.js";
import { Tooltip } from "./tooltip.js";

function render({ model, el }) {
  const host = element("div", {});
  const root = host.attachShadow({ mode: "open" });
  root.innerHTML = model.get("_markup");
  el.append(host);
  // Keys that are typed here are no commands to the notebook, where "dd" would delete the cell.
  host.dataset.lmSuppressShortcuts = true;
  host.onkeydown = (event) => event.stopPropagation();

  const byId = (id) => root.getElementById(id);
  let isFollowing = false;
  function onSelect(objects) {
    if (isFollowing) return;
    model.set("_selected", objects.sort((a, b) => a - b));
    model.save_changes();
  }
  const [tooltip, map] = [new Tooltip(byId("tooltip")), JSON.parse(model.get("_map"))];
  const { view, select, redraw } = showExplorer(byId, tooltip, map, { onSelect });

  // What Python selects comes out of hiding.
  function follow() {
    const [objects, { coloring }] = [model.get("_selected"), view];
    const hidden = objects.filter((object) => coloring.hidden.delete(coloring.group(object)));
    isFollowing = true;
    select(objects);
    isFollowing = false;
    if (hidden.length) redraw();
  }
  model.on("change:_selected", follow);
  follow();
  return () => model.off("change:_selected", follow);
}

export default { render };
