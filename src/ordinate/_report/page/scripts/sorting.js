// Tables that sort by the column whose heading is clicked.

import { element } from "./common.js";

const naturally = new Intl.Collator("en", { numeric: true }).compare;

// `onSort` gets the column's place, and a comparison of two of its values that puts gaps last.
export function makeSortable(table, onSort) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    const button = element("button", { title: "Sort" }, ...heading.childNodes);
    heading.append(button);
    button.onclick = () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      onSort(column, (a, b) => {
        if (a === null || b === null) return (a === null) - (b === null);
        return sign * (typeof a === "number" ? a - b : naturally(a, b));
      });
    };
  });
}
