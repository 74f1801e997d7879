// What is known of an object, as lines of text and in a box beside the pointer.

import { element } from "./common.js";

const MOST_FACTS = 20;

// `facts` are lines of [name, value].
export function factSheet([heading, facts]) {
  const lines = facts.map(([name, value]) => element("div", {}, `${name}: ${value}`));
  return [element("strong", {}, heading), ...lines];
}

export class Tooltip {
  constructor(box) {
    this.box = box;
  }

  show([heading, facts], { clientX, clientY }) {
    const { box } = this;
    box.replaceChildren(...factSheet([heading, facts.slice(0, MOST_FACTS)]));
    const more = facts.length - MOST_FACTS;
    if (more > 0) box.append(element("em", {}, `${more} more: click it on the main map`));
    Object.assign(box.style, { left: 0, top: 0 });
    box.hidden = false;
    const beside = (at, size, room) => Math.max(0, at + 14 + size > room ? at - 14 - size : at + 14);
    // In a notebook, a fixed position may count from the corner of a panel.
    const { left, top, width, height } = box.getBoundingClientRect();
    box.style.left = `${beside(clientX, width, innerWidth) - left}px`;
    box.style.top = `${beside(clientY, height, innerHeight) - top}px`;
  }

  hide() {
    this.box.hidden = true;
  }
}
