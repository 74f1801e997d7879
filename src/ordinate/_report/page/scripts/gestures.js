// Zooming, moving and selecting on a chart, by mouse, fingers and keyboard.
//
// One finger scrolls the page, as it does anywhere else, until a tool other than "zoom" is chosen.

import { along, clamp, extent, shape } from "./common.js";

const LEAST_DRAG = 5; // In pixels. Less is a click.
export const ZOOM_STEP = 1.6;
const ARROW_KEYS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

// `show` takes ranges, or null for all. `select` takes objects, and whether to add them.
// `pick` takes the objects under a click, and whether the tool is one that selects.
export function addGestures(chart, { tool, show, select, pick }) {
  const { holder } = chart;
  let drag = null;
  let pinch = null;

  holder.onpointerdown = (event) => {
    if (event.button || !event.isPrimary) return;
    drag = { frame: chart.frame, path: [chart.pixelsOf(event)], hasMoved: false };
    holder.setPointerCapture(event.pointerId);
  };

  holder.onpointermove = (event) => {
    if (!drag || !event.isPrimary) return;
    const [start, here] = [drag.path[0], chart.pixelsOf(event)];
    drag.hasMoved ||= Math.hypot(here[0] - start[0], here[1] - start[1]) >= LEAST_DRAG;
    if (!drag.hasMoved || (event.pointerType === "touch" && tool() === "zoom")) return;
    if (tool() === "move") return show(drag.frame.moved(1, start, here));
    drag.path.push(here);
    drag.outline = tool() === "lasso" ? drag.path : boxBetween(start, here);
    drag.shape ??= chart.picture.appendChild(shape("polygon", { class: "outline" }));
    drag.shape.setAttribute("points", drag.outline.join(" "));
  };

  holder.onpointerup = (event) => {
    if (!drag) return;
    const { frame, hasMoved, outline } = drag;
    endDrag();
    const isSelecting = tool() === "box" || tool() === "lasso";
    if (!hasMoved) pick(chart.objectsAt(event), isSelecting);
    if (!outline) return;
    const polygon = outline.map((pixels) => frame.fromPixels(pixels));
    const { objects, x, y } = chart.dots;
    const enclosed = isSelecting && objects.filter((o) => encloses(polygon, x[o], y[o]));
    if (!isSelecting) show([0, 1].map((axis) => extent(polygon.map((corner) => corner[axis]))));
    else if (enclosed.length) select(enclosed, event.shiftKey); // A slip of the hand loses nothing.
  };

  function endDrag() {
    drag?.shape?.remove();
    drag = null;
  }
  holder.onpointercancel = endDrag;

  // Only touch events can keep the browser from scrolling under two fingers but not under one.
  function followFingers(event) {
    if (event.touches.length !== 2) return (pinch = null);
    if (event.cancelable) event.preventDefault();
    endDrag();
    const [a, b] = [...event.touches].map((touch) => chart.pixelsOf(touch));
    const [middle, spread] = [along(a, b, 0.5), Math.hypot(a[0] - b[0], a[1] - b[1]) || 1];
    if (event.type === "touchstart" || !pinch) pinch = { frame: chart.frame, middle, spread };
    else show(pinch.frame.moved(spread / pinch.spread, pinch.middle, middle));
  }
  for (const type of ["touchstart", "touchmove"]) {
    holder.addEventListener(type, followFingers, { passive: false });
  }

  // A touchpad's pinch arrives as the wheel with Ctrl. The wheel alone scrolls the page.
  const wheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    show(chart.frame.moved(ZOOM_STEP ** clamp(-event.deltaY / 40, -1, 1), chart.pixelsOf(event)));
  };
  holder.addEventListener("wheel", wheel, { passive: false });
  holder.ondblclick = () => show(null);

  holder.onkeydown = (event) => {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const step = ARROW_KEYS[key]?.map((sign) => 60 * sign);
    if (step) show(chart.frame.moved(1, [0, 0], step));
    else if (key === "+" || key === "=") show(chart.frame.moved(ZOOM_STEP));
    else if (key === "-") show(chart.frame.moved(1 / ZOOM_STEP));
    else if (key === "0") show(null);
    else if (key === "Enter") select(chart.dots.objects, event.shiftKey);
    else if (key === "Escape") select([], false);
    else return;
    event.preventDefault();
  };
}

const boxBetween = (a, b) => [a, [b[0], a[1]], b, [a[0], b[1]]];

// Whether a line from the point to the right crosses the polygon's edges an odd number of times.
function encloses(polygon, x, y) {
  let isInside = false;
  for (let at = 0, a = polygon.at(-1); at < polygon.length; a = polygon[at++]) {
    const b = polygon[at];
    if (a[1] > y === b[1] > y) continue;
    if (x < a[0] + ((y - a[1]) / (b[1] - a[1])) * (b[0] - a[0])) isInside = !isInside;
  }
  return isInside;
}
