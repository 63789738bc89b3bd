// A document's blocks as headings, paragraphs and tables, with its page numbers and highlights.

import { element } from "./dom.js";

/** Each of `places` has `start` and `end`. Gives the nodes, and each place's first highlight. */
export function render(view, places) {
  const renderer = new Renderer(view, places);
  const whole = { kind: "paragraph", start: view.start, end: view.start + view.text.length, headings: [], cells: [] };
  for (const block of view.blocks.length ? renderer.joined(view.blocks) : [whole]) renderer.add(block);
  return { nodes: renderer.nodes, marks: renderer.marks };
}

class Renderer {
  nodes = document.createDocumentFragment();
  marks = new Map();
  #view;
  #places;
  #characters;
  #pages;
  #table = null;
  #headings = [];
  #nextMarkup = 0;

  constructor(view, places) {
    this.#view = view;
    this.#places = places.toSorted((one, other) => one.start - other.start);
    this.#characters = Array.from(view.text); // Offsets count code points; strings count UTF-16 units.
    this.#pages = [...view.pages];
  }

  /** The index keeps sentences, which become paragraphs again. */
  joined(blocks) {
    if (this.#view.whole) return blocks;
    const result = [];
    for (const block of blocks) {
      const last = result.at(-1);
      const parting = block.kind === "item" ? /\n/ : /\n\s*\n/;
      const goesOn =
        last?.kind === block.kind &&
        !block.cells.length &&
        last.headings.join() === block.headings.join() &&
        !parting.test(this.#slice(last.end, block.start));
      if (goesOn) last.end = block.end;
      else result.push({ ...block });
    }
    return result;
  }

  add(block) {
    while (this.#pages[0]?.start <= block.start) this.#append(element("p.page", `Page ${this.#pages.shift().page}`));
    if (!this.#view.whole) this.#addHeadingsOf(block);
    if (block.cells.length) this.#addRow(block);
    else this.#append(element(tagOf(block), this.#bullet(block), this.#marked(block)));
  }

  /** In a text file, an item's number or dash stands just before it. */
  #bullet({ kind, start }) {
    const before = this.#slice(Math.max(start - 12, this.#view.start), start);
    return kind === "item" && before.match(/(?:^|\n)[ \t]*(\S+[ \t])[ \t]*$/)?.[1].replace(/^[-*+]/, "•");
  }

  #append(node) {
    this.#table = null;
    this.nodes.append(node);
  }

  /** The index keeps no headings of their own, but each sentence knows those above it. */
  #addHeadingsOf({ headings }) {
    const first = headings.findIndex((heading, level) => heading !== this.#headings[level]);
    for (let level = first; level >= 0 && level < headings.length; level++) {
      this.#append(element(headingTag(level), headings[level]));
    }
    this.#headings = headings;
  }

  #addRow(block) {
    if (!this.#table) {
      const table = element("table");
      this.#append(element("div.table", table));
      this.#table = table;
      if (block.kind === "row" && block.columns.length) {
        table.append(element("tr", block.columns.map((name) => element("th", name))));
      }
    }
    const places = this.#within(block);
    const place = places.find((each) => each.supports) ?? places[0];
    const cell = (text) => element(block.kind === "header" ? "th" : "td", place && text ? mark(place, text) : text);
    const row = element("tr", block.cells.map(cell));
    for (const each of places) if (!this.marks.has(each)) this.marks.set(each, row);
    this.#table.append(row);
  }

  #within({ start, end }) {
    return this.#places.filter((place) => place.start < end && place.end > start);
  }

  #marked(block) {
    const pieces = [];
    let position = block.start;
    const advance = (end) => this.#shown(position, (position = Math.max(position, Math.min(end, block.end))));
    for (const place of this.#within(block)) {
      pieces.push(advance(place.start), mark(place, advance(place.end)));
      if (!this.marks.has(place)) this.marks.set(place, pieces.at(-1));
    }
    return [...pieces, advance(block.end)];
  }

  /** Without markup. It is called for one stretch after another, in order. */
  #shown(start, end) {
    const { markup } = this.#view;
    let text = "";
    let position = start;
    for (; markup[this.#nextMarkup]?.start < end; this.#nextMarkup++) {
      const edit = markup[this.#nextMarkup];
      if (edit.start >= start) text += this.#slice(position, edit.start) + edit.shown;
      position = Math.max(position, edit.end);
      if (edit.end > end) break;
    }
    return text + this.#slice(position, end);
  }

  #slice(start, end) {
    return this.#characters.slice(start - this.#view.start, end - this.#view.start).join("");
  }
}

const headingTag = (level) => `h${Math.min(level + 3, 6)}`;

function tagOf({ kind, headings }) {
  if (kind === "heading") return headingTag(headings.length);
  return kind === "code" ? "pre" : `p.${kind}`;
}

function mark(place, text) {
  const node = element(place.supports ? "mark.supports" : "mark.read", text);
  node.title = place.supports ? "The answer rests on this" : "This was read";
  return node;
}
