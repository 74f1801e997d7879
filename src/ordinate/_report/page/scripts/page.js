// The report's own elements. The modules that draw a map do not import this one: they are given
// their elements, so that they also work in another page.

import { Tooltip } from "./tooltip.js";

export const byId = (id) => document.getElementById(id);
export const tooltip = new Tooltip(byId("tooltip"));
