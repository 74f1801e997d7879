// A picture that follows the size of its element, and that can be drawn at any other.
//
// A scene is { ranges, isPlane, titles, paint }. `paint(frame)` gives what lies in the frame:
// `dots` (see dots.js), and SVG elements to go `under` and `over` them.

import { FONT, INK, shape } from "./common.js";
import { dotCanvas, dotShapes } from "./dots.js";
import { drawAxes, frameFor } from "./frame.js";

const MOST_AS_SHAPES = 2000; // More are painted on a canvas, which is quicker.
const MOST_SAVED_AS_SHAPES = 20000; // With more, a drawing program is slow to open the file.
const NARROWEST = 160; // In pixels. The axes' text alone takes half of it.
const REACH = 14; // Of the pointer, in pixels.

export class Chart {
  constructor(holder, scene, printedSize) {
    Object.assign(this, { holder, scene, printedSize, isPrinting: false });
    new ResizeObserver(() => {
      if (this.size && String(this.size) !== String(this.room())) this.draw();
    }).observe(holder);
    addEventListener("beforeprint", () => {
      this.isPrinting = true;
      this.draw();
    });
    addEventListener("afterprint", () => {
      this.isPrinting = false;
      this.drawSoon(); // Firefox still has the paper's layout.
    });
  }

  room() {
    const { clientWidth, clientHeight } = this.holder;
    return this.isPrinting ? this.printedSize : [Math.max(clientWidth, NARROWEST), clientHeight];
  }

  draw() {
    this.size = this.room();
    const { frame, dots, picture, canvas } = this.render(MOST_AS_SHAPES, devicePixelRatio);
    Object.assign(this, { frame, dots, picture });
    this.holder.replaceChildren(...(canvas ? [canvas] : []), picture);
  }

  // Once for all the changes before the screen is next refreshed.
  drawSoon() {
    cancelAnimationFrame(this.request);
    this.request = requestAnimationFrame(() => this.draw());
  }

  // The same picture as one SVG element that needs nothing from the page.
  standalone(density) {
    const { picture, canvas } = this.render(MOST_SAVED_AS_SHAPES, density);
    if (canvas) {
      const image = shape("image", { width: this.size[0], height: this.size[1] });
      image.setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", canvas.toDataURL());
      picture.prepend(image);
    }
    return picture;
  }

  render(mostShapes, density) {
    const scene = this.scene();
    const frame = frameFor(scene, this.size);
    const { dots, under = [], over = [] } = scene.paint(frame);
    const isPainted = dots.objects.length > mostShapes;
    const clip = `${this.holder.id}-frame`;
    const inside = [...under, ...(isPainted ? [] : [dotShapes(dots, frame)]), ...over];
    const picture = shape(
      "svg",
      {
        viewBox: `0 0 ${this.size.join(" ")}`,
        "font-family": FONT.family,
        "font-size": FONT.size,
        fill: INK,
      },
      shape("clipPath", { id: clip }, shape("rect", frame.rectangle())),
      shape("g", { "clip-path": `url(#${clip})` }, ...inside),
      ...(scene.titles ? [drawAxes(frame, scene.titles, this.size)] : []),
    );
    const canvas = isPainted && dotCanvas(dots, frame, this.size, density);
    return { frame, dots, picture, canvas };
  }

  pixelsOf({ clientX, clientY }) {
    const { left, top } = this.holder.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  // The dot nearest a pointer, if one is within reach, and then all others at the same place.
  objectsAt(event) {
    const { objects, x, y } = this.dots;
    const [across, down] = this.pixelsOf(event);
    let [nearest, least] = [null, (event.pointerType === "touch" ? 2 * REACH : REACH) ** 2];
    for (const object of objects) {
      const gap =
        (this.frame.pixel(x[object], 0) - across) ** 2 +
        (this.frame.pixel(y[object], 1) - down) ** 2;
      if (gap <= least) [nearest, least] = [object, gap];
    }
    return objects.filter((object) => x[object] === x[nearest] && y[object] === y[nearest]).reverse();
  }

  // `describe` takes what `objectsAt` gives. A finger has no hover, so a tap serves as well.
  addTooltip(tooltip, describe) {
    const point = (event) => {
      const objects = event.buttons ? [] : this.objectsAt(event);
      if (objects.length) tooltip.show(describe(objects), event);
      else tooltip.hide();
    };
    this.holder.addEventListener("pointermove", point);
    this.holder.addEventListener("click", point);
    this.holder.addEventListener("mouseleave", () => tooltip.hide());
  }
}
