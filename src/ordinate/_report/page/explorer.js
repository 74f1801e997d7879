// The interactive map: colours, axes, names, arrows and finding an id.

const MARGIN = { l: 64, r: 8, t: 28, b: 48, autoexpand: false };
const MOST_NAMED = 100; // Objects are named once no more than this many are in view.
const MOST_RINGED = 50;
const HOVER_RADIUS = 14;

function matchingObjects(ids, query) {
  const wanted = query.trim().toLowerCase();
  if (!wanted) return [];
  const containing = [...ids.keys()].filter((object) => ids[object].toLowerCase().includes(wanted));
  const exact = containing.filter((object) => ids[object].trim().toLowerCase() === wanted);
  return exact.length ? exact : containing;
}

function showExplorer(map, onColoring) {
  const plot = byId("map");
  const [colorMenu, xMenu, yMenu] = ["color", "x-axis", "y-axis"].map(byId);
  const objects = [...map.ids.keys()];
  const isLarge = objects.length > MOST_AS_MARKERS;
  const pointOf = (object) => [axes[0][object], axes[1][object]];
  const arrows = () => (byId("arrows").checked && !byId("arrows").disabled ? map.arrows : []);
  let axes = map.points.slice(0, 2);
  let coloring;
  let inView = [];
  let found = [];

  function fullRanges() {
    return axes.map((values, axis) => {
      const [low, high] = extent([...extent(values), ...arrows().map((arrow) => arrow.tip[axis])]);
      const span = high - low || extent(map.points[0])[1] || 1; // An axis may be all zeros.
      const room = span * (objects.length <= MOST_NAMED ? 0.1 : 0.04);
      return [low - room, high + room];
    });
  }

  function frame() {
    const { xaxis, yaxis } = plot.layout;
    const size = [plot.clientWidth - MARGIN.l - MARGIN.r, plot.clientHeight - MARGIN.t - MARGIN.b];
    const along = (value, [low, high], pixels) => ((value - low) / (high - low)) * pixels;
    const toPixels = ([x, y]) => [along(x, xaxis.range, size[0]), along(y, yaxis.range, size[1])];
    const holds = (point) => toPixels(point).every((at, axis) => at >= 0 && at <= size[axis]);
    return { toPixels, holds, ranges: [xaxis.range, yaxis.range], width: size[0], height: size[1] };
  }

  // After a change of view or of colours.
  function refresh() {
    const view = frame();
    inView = objects.filter((object) => coloring.shows(object) && view.holds(pointOf(object)));
    const images = isLarge ? [rasterImage(inView, axes, coloring, view)] : [];
    return Plotly.relayout(plot, { images, ...marks(view) });
  }

  function annotate() {
    return Plotly.relayout(plot, marks(frame()));
  }

  function marks(view) {
    const ringed = found.slice(0, MOST_RINGED).filter((object) => view.holds(pointOf(object)));
    const isSparse = inView.length <= MOST_NAMED;
    const named =
      isSparse && byId("names").checked ? inView.filter((o) => !ringed.includes(o)) : [];
    const shown = arrows().filter(({ tip }) => view.holds(tip));
    const labels = [
      ...ringed.map((object) => ({ name: map.ids[object], point: pointOf(object), bold: true })),
      ...shown.map(({ name, tip }) => ({
        name,
        point: tip,
        bold: true,
        toward: tip.map((at) => at / Math.hypot(...tip)),
      })),
      ...named.map((object) => ({ name: map.ids[object], point: pointOf(object) })),
    ];
    const alongShaft = ({ tail, tip }) => dotsAlong(tail, tip);
    const obstacles = [
      ...[...ringed, ...(isSparse ? inView : [])].map(pointOf),
      ...shown.flatMap(alongShaft),
    ];
    const annotations = [...shown.map(shaft), ...placeLabels(labels, obstacles, view)];
    return { annotations, shapes: ringed.map(pointOf).map(ring) };
  }

  function hover(event) {
    const [view, box] = [frame(), plot.getBoundingClientRect()];
    const pointer = [event.clientX - box.left - MARGIN.l, box.bottom - MARGIN.b - event.clientY];
    let [nearest, least] = [null, HOVER_RADIUS];
    for (const object of inView) {
      const [across, up] = view.toPixels(pointOf(object));
      const gap = Math.hypot(across - pointer[0], up - pointer[1]);
      if (gap < least) [nearest, least] = [object, gap];
    }
    if (nearest === null) hideTooltip();
    else showTooltip(coloring.describe(nearest), event);
  }

  function zoomOut() {
    const [x, y] = fullRanges();
    return Plotly.relayout(plot, { "xaxis.range": x, "yaxis.range": y });
  }

  async function draw(ranges) {
    const [xaxis, yaxis] = [xMenu, yMenu].map((menu, axis) => ({
      ...AXIS,
      title: { text: escaped(menu.value) },
      type: "linear",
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
    const layout = {
      xaxis,
      yaxis,
      margin: MARGIN,
      font: FONT,
      showlegend: false,
      hovermode: false,
    };
    const traces = isLarge ? [] : [coloring.trace(objects, ...axes)];
    await Plotly.react(plot, traces, { ...layout, dragmode: plot.layout?.dragmode }, config);
    await refresh();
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

  fillMenu(
    colorMenu,
    ["Nothing", ...map.columns.map((column) => column.name)],
    (map.color ?? -1) + 1,
  );
  fillMenu(xMenu, map.axes, 0);
  fillMenu(yMenu, map.axes, 1);
  for (const menu of [xMenu, yMenu]) {
    menu.parentElement.hidden = map.axes.length < 3;
    menu.onchange = () => {
      axes = [xMenu, yMenu].map(({ selectedIndex }) => map.points[selectedIndex]);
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
    Object.assign(plot, { onpointermove: hover, onpointerup: hover, onmouseleave: hideTooltip });
    addEventListener("scroll", hideTooltip);
    plot.on("plotly_doubleclick", zoomOut);
    plot.on("plotly_relayout", (change) => {
      // A map that was seen whole is fitted to the window's new size.
      if (change.autosize && inView.length === objects.length) zoomOut();
      else if (!change.annotations) refresh();
    });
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
