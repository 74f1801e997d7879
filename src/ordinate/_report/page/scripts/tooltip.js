// What is known of an object, as lines of text and in a box beside the pointer.

import { element } from "./common.js";

// `facts` are lines of [name, value].
export function factSheet([heading, facts]) {
  const lines = facts.map(([name, value]) => element("div", {}, `${name}: ${value}`));
  return [element("strong", {}, heading), ...lines];
}

export class Tooltip {
  constructor(box) {
    this.box = box;
  }

  show(description, { clientX, clientY }) {
    const { box } = this;
    box.replaceChildren(...factSheet(description));
    Object.assign(box.style, { left: 0, top: 0 });
    box.hidden = false;
    const beside = (at, size, room) => Math.max(0, at + 14 + size > room ? at - 14 - size : at + 14);
    const { offsetWidth, offsetHeight } = box;
    box.style.left = `${beside(clientX, offsetWidth, innerWidth)}px`;
    box.style.top = `${beside(clientY, offsetHeight, innerHeight)}px`;
  }

  hide() {
    this.box.hidden = true;
  }
}
