// Finding objects by id, and stepping through them.

import { counted } from "./common.js";
import { factSheet } from "./tooltip.js";

const MOST_AT_ONCE = 5000; // A larger map is drawn only when the typing pauses.
const PAUSE = 300; // In milliseconds.

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").trim().toLowerCase();

// The ids that are the query, then those that begin with it, and then those that hold it.
function matchingObjects(keys, query) {
  const wanted = folded(query);
  if (!wanted) return [];
  const [exact, starting, containing] = [[], [], []];
  keys.forEach((key, object) => {
    const at = key.indexOf(wanted);
    if (at >= 0) (at ? containing : key === wanted ? exact : starting).push(object);
  });
  return exact.concat(starting, containing);
}

// `onFind` gets the matches, the current one, and those to bring into view.
export function showFinder(byId, map, { describe, onFind, select }) {
  const [box, card] = ["find", "match"].map(byId);
  let keys;
  let found = [];
  let place = 0;
  let waiting;
  let isShown = false; // Whether the view has gone to the current match alone.

  function refresh() {
    const among = map.ids.length < map.total ? " in this sample" : "";
    const count = `${found.length ? counted(found.length) : "None"} found${among}`;
    byId("found").value = box.value.trim() ? count : "";
    card.hidden = !found.length;
    if (!found.length) return;
    byId("match-facts").replaceChildren(...factSheet(describe(found[place])));
    byId("match-place").value = `${counted(place + 1)} of ${counted(found.length)}`;
    byId("match-steps").hidden = found.length < 2;
  }

  function search() {
    keys ??= map.ids.map(folded);
    [found, place] = [matchingObjects(keys, box.value), 0];
    isShown = found.length < 2 || keys[found[0]] === folded(box.value);
    refresh();
    clearTimeout(waiting);
    const tell = () => onFind(found, found[0], isShown ? found.slice(0, 1) : found);
    if (keys.length <= MOST_AT_ONCE) tell();
    else waiting = setTimeout(tell, PAUSE);
  }

  function step(by) {
    if (!found.length) return;
    place = (place + (isShown || by < 0 ? by : 0) + found.length) % found.length;
    isShown = true;
    clearTimeout(waiting);
    refresh();
    onFind(found, found[place], [found[place]]);
  }

  box.oninput = search;
  box.onkeydown = (event) => {
    const by = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || (!by && event.key !== "Escape")) return;
    event.preventDefault();
    if (by) return step(by);
    box.value = "";
    search();
  };
  byId("previous").onclick = () => step(-1);
  byId("next").onclick = () => step(1);
  byId("select-found").onclick = () => select(found);
  return { refresh };
}
