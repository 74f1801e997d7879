// Names on the map that keep clear of each other and of the points.

const SIDES = [
  [1, 0],
  [-1, 0],
  [0, 1],
  [0, -1],
  [1, 1],
  [-1, 1],
  [1, -1],
  [-1, -1],
];
const GAPS = [7, 20, 34]; // In pixels. Beyond the first, a line leads to the name.
const LONGEST_NAME = 32;
const ruler = document.createElement("canvas").getContext("2d");

function shortened(name) {
  const letters = [...name.replace(/\s/g, " ")];
  if (letters.length <= LONGEST_NAME) return letters.join("");
  return `${letters.slice(0, LONGEST_NAME - 12).join("")}…${letters.slice(-11).join("")}`;
}

function dotsAlong(start, end) {
  return Array.from({ length: 15 }, (_, step) =>
    start.map((at, axis) => at + ((end[axis] - at) * step) / 14),
  );
}

// Plotly annotations for the labels that find room, of which earlier ones get the better places.
// A label has a `name` and a `point`, and may be `bold` or lean `toward` a direction.
function placeLabels(labels, obstacles, { toPixels, width, height }) {
  const points = obstacles.map(toPixels);
  const taken = [];
  const leaderDots = [];
  const overlap = (a, b, reach) =>
    Math.abs(a[0] - b[0]) < reach[0] && Math.abs(a[1] - b[1]) < reach[1];
  return labels.flatMap(({ name, point, bold, toward = [0, 0] }) => {
    const text = shortened(name);
    ruler.font = `${bold ? "bold " : ""}${FONT.size}px ${FONT.family}`;
    const half = [ruler.measureText(text).width / 2 + 2, FONT.size / 2 + 2];
    const anchor = toPixels(point);
    let best = { cost: Infinity };
    for (const gap of GAPS) {
      for (const side of SIDES) {
        const unit = side.map((step) => step / Math.hypot(...side));
        const offset = unit.map((step, axis) => step * gap + side[axis] * half[axis]);
        const centre = offset.map((shift, axis) => anchor[axis] + shift);
        const isInside = overlap(
          centre,
          [width / 2, height / 2],
          [width / 2 - half[0], height / 2 - half[1]],
        );
        const meets = (other) =>
          overlap(
            centre,
            other.centre,
            half.map((h, axis) => h + other.half[axis]),
          );
        const dots = gap > GAPS[0] ? dotsAlong(anchor, centre).slice(3) : [];
        const isCrossed = leaderDots.some((dot) => overlap(centre, dot, half));
        const crosses = (other) => dots.some((dot) => overlap(dot, other.centre, other.half));
        if (!isInside || isCrossed || taken.some(meets) || taken.some(crosses)) continue;
        const covered = points.filter((other) =>
          overlap(centre, other, [half[0] + 4, half[1] + 4]),
        ).length;
        const isPierced = dots.some((dot) => points.some((other) => overlap(dot, other, [3, 3])));
        if (!bold && (covered || isPierced)) continue; // Zooming in will make room.
        const cost =
          gap / 14 +
          6 * Math.min(covered, 3) +
          4 * isPierced -
          unit[0] * toward[0] -
          unit[1] * toward[1];
        if (cost < best.cost) best = { cost, gap, offset, centre, half, dots };
      }
    }
    if (!best.centre) return [];
    taken.push(best);
    leaderDots.push(...best.dots);
    const [dx, dy] = best.offset;
    const leader = {
      ax: dx,
      ay: -dy,
      arrowhead: 0,
      arrowwidth: 0.7,
      arrowcolor: "#8a9099",
      standoff: 5,
    };
    return {
      x: point[0],
      y: point[1],
      text: bold ? `<b>${escaped(text)}</b>` : escaped(text),
      xanchor: "center",
      yanchor: "middle",
      borderpad: 0,
      bgcolor: `rgba(255, 255, 255, ${bold ? 0.9 : 0.6})`,
      ...(best.gap > GAPS[0] ? leader : { showarrow: false, xshift: dx, yshift: dy }),
    };
  });
}
