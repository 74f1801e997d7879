// The trials of a search. Clicking one shows its map beside the untuned one.

function showSearch(search, map) {
  const pareto = byId("pareto");
  const menu = byId("criterion");
  const rows = [...byId("trials").tBodies[0].rows];
  const listed = (facts) => facts.map((fact) => fact.join("\u00a0")).join(", ");
  let selected = search.chosen;
  let coloring;

  function drawMap(name, trial) {
    const plot = byId(`${name}-map`);
    const isNew = !plot.layout;
    const bare = { visible: false, fixedrange: true };
    const layout = {
      xaxis: { ...bare },
      yaxis: { ...bare, scaleanchor: map.isPlane && "x" },
      margin: { l: 4, r: 4, t: 4, b: 4 },
      showlegend: false,
      hovermode: "closest",
    };
    Plotly.react(
      plot,
      trial.points ? [coloring.trace(search.objects, ...trial.points, 0.75)] : [],
      layout,
      STILL,
    );
    if (isNew) addTooltip(plot, (object) => coloring.describe(object));
    const outcome = trial.points ? listed(trial.results) : "This fit failed.";
    byId(`${name}-facts`).textContent = [listed(trial.params), outcome, trial.remark].join("\n");
  }

  function drawTrials() {
    const view = search.views[menu.selectedIndex];
    const at = (trials) => ({
      x: trials.map((trial) => trial.scores[view.x]),
      y: trials.map((trial) => trial.scores[view.y]),
    });
    const place = (numbers) => at(numbers.map((number) => search.trials[number]));
    const clickable = (numbers, marker) => ({
      ...place(numbers),
      customdata: numbers,
      mode: "markers",
      hoverinfo: "none",
      marker,
    });
    const mark = (where, marker) => ({ ...where, mode: "markers", hoverinfo: "skip", marker });
    const others = [...search.trials.keys()].filter((number) => number !== search.chosen);
    const onFront = (number) => search.front.includes(number);
    const traces = [
      {
        ...place(view.edge),
        mode: "lines",
        hoverinfo: "skip",
        line: { shape: "hv", color: map.palette.plain, width: 1 },
      },
      clickable(
        others.filter((number) => !onFront(number)),
        { size: 8, symbol: "circle-open", color: "#59616b" },
      ),
      clickable(others.filter(onFront), { size: 9, color: map.palette.plain }),
      clickable([search.chosen], { size: 14, symbol: "star", color: ACCENT }),
      mark(at([search.untuned]), { size: 15, symbol: "square-open", color: INK }),
      mark(place([selected]), {
        size: 22,
        symbol: "circle-open",
        color: ACCENT,
        line: { width: 2 },
      }),
    ];
    const [xaxis, yaxis] = view.titles.map((title) => ({
      ...AXIS,
      title: { text: escaped(title) },
    }));
    const layout = {
      xaxis,
      yaxis,
      font: FONT,
      showlegend: false,
      hovermode: "closest",
      uirevision: menu.value,
    };
    Plotly.react(pareto, traces, { ...layout, margin: { l: 62, r: 8, t: 8, b: 46 } }, STILL);
  }

  function select(number) {
    selected = number;
    byId("trial-title").textContent =
      `Trial ${number}${number === search.chosen ? " (chosen)" : ""}`;
    rows.forEach((row, at) => row.setAttribute("aria-current", at === number));
    drawTrials();
    drawMap("trial", search.trials[number]);
  }

  fillMenu(
    menu,
    search.views.map((view) => view.y),
    0,
  );
  menu.parentElement.hidden = search.views.length < 2;
  menu.onchange = drawTrials;
  drawTrials();
  pareto.on("plotly_click", ({ points }) => select(points[0].customdata));
  addTooltip(pareto, (number) => {
    const { params, results } = search.trials[number];
    return [`Trial ${number}`, [...params, ...results]];
  });
  rows.forEach((row, number) => {
    row.tabIndex = 0;
    row.onclick = () => select(number);
    row.onkeydown = ({ key }) => {
      if (key === "Enter") select(number);
    };
  });
  return {
    recolor(next) {
      coloring = next;
      select(selected);
      drawMap("untuned", search.untuned);
    },
  };
}
