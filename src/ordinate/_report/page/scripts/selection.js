// The table of the selected objects, from which their ids and coordinates are taken.

import { cellOf } from "./coloring.js";
import { element, plural } from "./common.js";
import { copyOnClick, pastable, saveCsv } from "./saving.js";
import { makeSortable } from "./sorting.js";

const MOST_LISTED = 200;

// The columns of a map's coordinates, as the command line writes them. `cell` takes an object.
export function coordinateFields(ids, points) {
  const axis = (values, at) => ({ name: `dim${at + 1}`, cell: (o) => values[o], isNumber: true });
  return [{ name: "id", cell: (object) => ids[object] }, ...points.map(axis)];
}

export function rowsOf(fields, objects) {
  const row = (object) => fields.map(({ cell }) => cell(object));
  return [fields.map(({ name }) => name), ...objects.map(row)];
}

// Returns a function that takes the selected objects. `shows` tells whether an object is shown.
export function showSelection(byId, map, { shows, onClear }) {
  const table = byId("selected");
  const coordinates = coordinateFields(map.ids, map.points.slice(0, map.width));
  const fields = [
    ...coordinates,
    ...map.columns.map((column) => ({
      name: column.name,
      cell: (object) => cellOf(column, object),
      isNumber: column.values && !column.isDate,
    })),
  ];
  let objects = [];
  let order = (a, b) => a - b;

  function tableCell(tag, { name, isNumber }, value) {
    const cell = element(tag, { className: isNumber ? "number" : "" }, String(value ?? "–"));
    cell.dataset.label = name;
    return cell;
  }

  function list() {
    objects.sort(order);
    const row = (object) =>
      element("tr", {}, ...fields.map((field) => tableCell("td", field, field.cell(object))));
    table.tBodies[0].replaceChildren(...objects.slice(0, MOST_LISTED).map(row));
    const among = map.ids.length < map.total ? " in this sample" : "";
    byId("selected-count").value = `${plural(objects.length, "object")} selected${among}`;
    byId("selected-part").textContent =
      objects.length > MOST_LISTED ? `The first ${MOST_LISTED} are listed.` : "";
    byId("selection").hidden = byId("selection-list").hidden = !objects.length;
    byId("save-csv").textContent = objects.length ? "CSV of selection" : "CSV";
  }

  table.tHead.rows[0].append(...fields.map((field) => tableCell("th", field, field.name)));
  table.classList.toggle("wide", fields.length > 3);
  makeSortable(table, (column, compare) => {
    const { cell } = fields[column];
    order = (a, b) => compare(cell(a), cell(b)) || a - b;
    list();
  });
  const ids = () => objects.map((object) => [map.ids[object]]);
  copyOnClick(byId("copy-ids"), () => pastable(ids()));
  copyOnClick(byId("copy-table"), () => pastable(rowsOf(fields, objects)));
  byId("save-selected").onclick = () => saveCsv("selected", rowsOf(fields, objects));
  byId("save-csv").onclick = () => {
    const saved = objects.length ? objects : [...map.ids.keys()].filter(shows);
    saveCsv("map", rowsOf(coordinates, saved), map.total);
  };
  byId("to-list").onclick = () => byId("selection-list").scrollIntoView({ block: "nearest" });
  byId("unselect").onclick = onClear;
  return (selected) => {
    objects = [...selected];
    list();
  };
}
