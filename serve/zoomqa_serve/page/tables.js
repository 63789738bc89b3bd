// A table, drawn a row at a time. Its header is the names that its rows have for their columns,
// since a header's own cells may come from several rows, and are given once each.

import { element } from "./dom.js";

export class Table {
  #caption = element("caption");
  #head = element("tr");
  #body = element("tbody");
  #header;
  #names = null; // Until it has a row.
  node = element("table", this.#caption, element("thead", this.#head), this.#body);

  /** `header` has the cells of the table's header, if that is in view. */
  constructor(header = []) {
    this.#header = header;
    this.#head.append(...header.map((cell) => element("th", cell)));
  }

  get head() {
    return this.#head;
  }

  /** In the index, each piece of a very wide row has columns of its own. */
  fits({ columns }) {
    if (!this.#names) return true;
    const agree = columns.every((name, number) => number >= this.#names.length || name === this.#names[number]);
    return agree && Boolean(columns.length) === Boolean(this.#names.length);
  }

  addRow(columns, cells) {
    if (columns.length > (this.#names?.length ?? -1)) this.#name(columns);
    return this.#body.appendChild(element("tr", cells));
  }

  addSubheading(text) {
    const cell = Object.assign(element("th", text), { colSpan: Math.max(this.#head.cells.length, 1) });
    return this.#body.appendChild(element("tr.subheading", cell));
  }

  #name(columns) {
    this.#names = columns;
    this.#head.replaceChildren(...columns.map((name) => element("th", name)));
    this.#caption.textContent = this.#header.filter((cell) => !columns.some((name) => name.includes(cell))).join(" · ");
  }
}
