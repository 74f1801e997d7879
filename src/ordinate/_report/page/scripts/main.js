// Puts the page together.

import { showCode } from "./common.js";
import { showExplorer } from "./explorer.js";
import { byId, tooltip } from "./page.js";
import { copyOnClick } from "./saving.js";
import { showSearch } from "./search.js";
import { recallSettings, rememberSettings } from "./settings.js";

document.body.classList.remove("still");
const report = JSON.parse(byId("data").textContent);
const showTrials = report.search && showSearch(report.search, report.map, () => explorer.redraw());
const explorer = showExplorer(byId, tooltip, report.map, {
  onReady: recallSettings,
  onChange(view) {
    rememberSettings();
    showTrials?.(view);
  },
});

for (const code of document.querySelectorAll(".code pre")) {
  showCode(code, code.textContent);
  copyOnClick(code.parentElement.querySelector("button"), () => ({ plain: code.textContent }));
}
addEventListener("scroll", () => tooltip.hide());
document.body.dataset.ready = true;
