// The interactive map: colours, axes, names, arrows and finding an id.

const MARGIN = { l: 64, r: 8, t: 28, b: 48, autoexpand: false };
const MOST_NAMED = 70; // Objects are named once no more than this many are in view.
const MOST_RINGED = 50;

function matchingObjects(ids, query) {
  const wanted = query.trim().toLowerCase();
  if (!wanted) return [];
  const containing = [...ids.keys()].filter((object) => ids[object].toLowerCase().includes(wanted));
  const exact = containing.filter((object) => ids[object].trim().toLowerCase() === wanted);
  return exact.length ? exact : containing;
}

function drawableObjects(map) {
  const objects = [...map.ids.keys()];
  if (objects.length <= MOST_AS_SVG || document.createElement("canvas").getContext("webgl")) return objects;
  byId("map-hint").append(` This browser lacks WebGL, so only ${counted(MOST_AS_SVG)} objects are drawn.`);
  return objects.slice(0, MOST_AS_SVG);
}

function showExplorer(map, onColoring) {
  const plot = byId("map");
  const [colorMenu, xMenu, yMenu] = ["color", "x-axis", "y-axis"].map(byId);
  const objects = drawableObjects(map);
  const axes = () => [xMenu, yMenu].map((menu) => map.points[menu.selectedIndex]);
  const pointOf = (object) => axes().map((axis) => axis[object]);
  const arrows = () => (byId("arrows").checked && !byId("arrows").disabled ? map.arrows : []);
  let coloring;
  let found = [];

  function fullRanges() {
    return axes().map((values, axis) => {
      const [low, high] = extent([...extent(values), ...arrows().map((arrow) => arrow.tip[axis])]);
      const room = (high - low || 1e-3 * Math.abs(extent(map.points[0])[1])) * (objects.length <= MOST_NAMED ? 0.1 : 0.04);
      return [low - room, high + room];
    });
  }

  function frame() {
    const { xaxis, yaxis } = plot.layout;
    const size = [plot.clientWidth - MARGIN.l - MARGIN.r, plot.clientHeight - MARGIN.t - MARGIN.b];
    const along = (value, [low, high], pixels) => ((value - low) / (high - low)) * pixels;
    const toPixels = ([x, y]) => [along(x, xaxis.range, size[0]), along(y, yaxis.range, size[1])];
    const holds = (point) => toPixels(point).every((at, axis) => at >= 0 && at <= size[axis]);
    return { toPixels, holds, width: size[0], height: size[1] };
  }

  function annotate() {
    const view = frame();
    const ringed = found.slice(0, MOST_RINGED).filter((object) => view.holds(pointOf(object)));
    const inView = [];
    for (const object of objects) {
      if (coloring.shows(object) && view.holds(pointOf(object))) inView.push(object);
      if (inView.length > MOST_NAMED) break;
    }
    const isSparse = inView.length <= MOST_NAMED;
    const named = isSparse && byId("names").checked ? inView.filter((o) => !ringed.includes(o)) : [];
    const shown = arrows().filter(({ tip }) => view.holds(tip));
    const labels = [
      ...ringed.map((object) => ({ name: map.ids[object], point: pointOf(object), bold: true })),
      ...shown.map(({ name, tip }) => ({ name, point: tip, bold: true, toward: tip.map((at) => at / Math.hypot(...tip)) })),
      ...named.map((object) => ({ name: map.ids[object], point: pointOf(object) })),
    ];
    const alongShaft = ({ tail, tip }) =>
      Array.from({ length: 21 }, (_, step) => tail.map((at, axis) => at + ((tip[axis] - at) * step) / 20));
    const obstacles = [...[...ringed, ...(isSparse ? inView : [])].map(pointOf), ...shown.flatMap(alongShaft)];
    const annotations = [...shown.map(shaft), ...placeLabels(labels, obstacles, view)];
    return Plotly.relayout(plot, { annotations, shapes: ringed.map(pointOf).map(ring) });
  }

  function zoomOut() {
    const [x, y] = fullRanges();
    return Plotly.relayout(plot, { "xaxis.range": x, "yaxis.range": y });
  }

  async function draw(ranges) {
    const [xaxis, yaxis] = [xMenu, yMenu].map((menu, axis) => ({
      ...AXIS,
      title: { text: escaped(menu.value) },
      range: [...ranges[axis]],
    }));
    if (map.isPlane) yaxis.scaleanchor = "x";
    const reset = { name: "Show all", icon: Plotly.Icons.home, click: zoomOut };
    const config = {
      ...STILL,
      displayModeBar: true,
      displaylogo: false,
      doubleClick: false,
      modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d", reset]],
    };
    const layout = { xaxis, yaxis, margin: MARGIN, font: FONT, showlegend: false, hovermode: "closest" };
    await Plotly.react(plot, coloring.traces(objects, ...axes()), { ...layout, dragmode: plot.layout?.dragmode }, config);
    await annotate();
  }

  function redraw() {
    onColoring(coloring);
    return draw(plot.layout ? [plot.layout.xaxis.range, plot.layout.yaxis.range] : fullRanges());
  }

  function recolor() {
    coloring = new Coloring(map, map.columns[colorMenu.selectedIndex - 1]);
    byId("legend").replaceChildren(...coloring.legend(redraw));
    return redraw();
  }

  function find() {
    found = matchingObjects(map.ids, byId("find").value);
    const ringed = found.length > MOST_RINGED ? `, ${MOST_RINGED} ringed` : "";
    const among = map.ids.length < map.total ? " in this sample" : "";
    const count = `${found.length ? counted(found.length) : "None"} found${among}${ringed}`;
    byId("found").value = byId("find").value.trim() ? count : "";
    return found.length && !frame().holds(pointOf(found[0])) ? zoomOut() : annotate();
  }

  fillMenu(colorMenu, ["Nothing", ...map.columns.map((column) => column.name)], (map.color ?? -1) + 1);
  fillMenu(xMenu, map.axes, 0);
  fillMenu(yMenu, map.axes, 1);
  for (const menu of [xMenu, yMenu]) {
    menu.parentElement.hidden = map.axes.length < 3;
    menu.onchange = () => {
      // The arrows were fitted on the first two axes.
      byId("arrows").disabled = xMenu.selectedIndex !== 0 || yMenu.selectedIndex !== 1;
      draw(fullRanges());
    };
  }
  byId("arrows").parentElement.hidden = !map.arrows.length;
  byId("arrows").onchange = zoomOut;
  byId("names").onchange = annotate;
  byId("find").oninput = find;
  colorMenu.onchange = recolor;
  recolor().then(() => {
    addTooltip(plot, (point) => coloring.describe(point.customdata));
    plot.on("plotly_doubleclick", zoomOut);
    plot.on("plotly_relayout", (change) => "annotations" in change || annotate());
    document.body.dataset.ready = true;
  });
}

function shaft({ tail, tip }) {
  const ends = { x: tip[0], y: tip[1], ax: tail[0], ay: tail[1], axref: "x", ayref: "y" };
  return { ...ends, text: "", arrowhead: 2, arrowwidth: 1.2, arrowsize: 1.3, arrowcolor: INK };
}

function ring([x, y]) {
  const place = { xsizemode: "pixel", ysizemode: "pixel", xanchor: x, yanchor: y };
  return { ...place, type: "circle", x0: -8, x1: 8, y0: -8, y1: 8, line: { color: INK, width: 2 } };
}
