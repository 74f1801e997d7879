// Users' text reaches the page only as textContent, or through `escaped` for Plotly.

const INK = "#22272e";
const ACCENT = "#d55e00";
const FONT = { family: "system-ui, sans-serif", size: 12, color: INK };
const AXIS = {
  showgrid: false,
  zeroline: false,
  showline: true,
  linecolor: "#b9c0c9",
  ticks: "outside",
};
const STILL = { displayModeBar: false, responsive: true, showTips: false, typesetMath: false };

const byId = (id) => document.getElementById(id);
const escaped = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const counted = (number) => number.toLocaleString("en");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function fillMenu(menu, names, selected) {
  menu.replaceChildren(...names.map((name) => element("option", {}, name)));
  menu.selectedIndex = selected;
}

// Math.min(...values) would overflow the stack on a large map.
function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value !== null && value < low) low = value;
    if (value !== null && value > high) high = value;
  }
  return [low, high];
}

// `facts` are lines of [name, value].
function showTooltip([heading, facts], { clientX, clientY }) {
  const tooltip = byId("tooltip");
  const lines = facts.map(([name, value]) => element("div", {}, `${name}: ${value}`));
  tooltip.replaceChildren(element("strong", {}, heading), ...lines);
  Object.assign(tooltip.style, { left: 0, top: 0 });
  tooltip.hidden = false;
  const beside = (at, size, room) => Math.max(0, at + 14 + size > room ? at - 14 - size : at + 14);
  const { offsetWidth, offsetHeight } = tooltip;
  tooltip.style.left = `${beside(clientX, offsetWidth, innerWidth)}px`;
  tooltip.style.top = `${beside(clientY, offsetHeight, innerHeight)}px`;
}

function hideTooltip() {
  byId("tooltip").hidden = true;
}

function addTooltip(plot, describe) {
  plot.on("plotly_hover", ({ points, event }) =>
    showTooltip(describe(points[0].customdata), event),
  );
  plot.on("plotly_unhover", hideTooltip);
}
