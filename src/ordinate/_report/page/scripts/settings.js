// The map's settings last through Back and Reload, in the window's history.
//
// Browsers would restore the controls themselves, but after the map is drawn and without an event,
// so the page turns that off. A menu is kept by its text, since the file may be written anew.

import { SETTINGS } from "./explorer.js";
import { byId } from "./page.js";

export function rememberSettings() {
  const values = SETTINGS.map(byId).map((control) => control.checked ?? control.value);
  history.replaceState({ values, start: byId("color").dataset.start }, "");
}

export function recallSettings() {
  byId("color").dataset.start = byId("color").value;
  if (history.state?.start !== byId("color").value) return;
  SETTINGS.map(byId).forEach((control, at) => {
    const value = history.state.values[at];
    if (!control.options) control.checked = value;
    else if ([...control.options].some((option) => option.value === value)) control.value = value;
  });
}
