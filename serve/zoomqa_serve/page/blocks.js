// A document's blocks as headings, paragraphs and tables, with its page numbers and highlights.

import { element } from "./dom.js";
import { Table } from "./tables.js";
import { answerColumn, cellSpans, overlap, slice } from "./views.js";

/** From a node that was drawn to its `view` and its `block`. */
export const origins = new WeakMap();

/**
 * Highlights `places`, each of which has `start` and `end`, and the cell that `result` answered with.
 * Gives the nodes, each place's first highlight, and `nodeAt(offset)`.
 */
export function render(view, places, result) {
  const renderer = new Renderer(view, places, result);
  const whole = { kind: "paragraph", start: view.start, end: view.start + view.text.length, headings: [], cells: [] };
  const blocks = view.blocks.length ? renderer.joined(view.blocks) : [whole];
  const drawn = blocks.map((block) => renderer.add(block));
  drawn.forEach((node, number) => origins.set(node, { view, block: blocks[number] }));
  const nodeAt = (offset) => drawn[blocks.findIndex((block) => block.end > offset)];
  return { nodes: renderer.nodes, marks: renderer.marks, nodeAt };
}

class Renderer {
  nodes = document.createDocumentFragment();
  marks = new Map();
  #view;
  #places;
  #result;
  #pages;
  #table = null;
  #headings = [];
  #nextMarkup = 0;

  constructor(view, places, result) {
    this.#view = view;
    this.#places = places.toSorted((one, other) => one.start - other.start);
    this.#result = result;
    this.#pages = [...view.pages];
  }

  /** The index keeps sentences, which become paragraphs again. */
  joined(blocks) {
    if (!this.#view.isIndexed) return blocks;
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
    if (this.#view.isIndexed) this.#addHeadingsOf(block);
    if (block.cells.length) return this.#addRow(block);
    return this.#append(element(tagOf(block), this.#bullet(block), this.#marked(block)));
  }

  /** In a text file, an item's number or dash stands just before it. */
  #bullet({ kind, start }) {
    const before = this.#slice(Math.max(start - 12, this.#view.start), start);
    return kind === "item" && before.match(/(?:^|\n)[ \t]*(\S+[ \t])[ \t]*$/)?.[1].replace(/^[-*+]/, "•");
  }

  #append(node) {
    this.#table = null;
    return this.nodes.appendChild(node);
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
    const places = this.#within(block);
    const row = block.kind === "row" ? this.#addCells(block, places) : this.#addHeader(block, places);
    for (const place of places) if (!this.marks.has(place)) this.marks.set(place, row);
    return row;
  }

  /** Within a table, a header of one cell stands over the rows that follow. */
  #addHeader({ cells }, [place]) {
    if (this.#table && cells.length === 1) return this.#table.addSubheading(place ? mark(place, cells[0]) : cells[0]);
    this.#beginTable(cells);
    return this.#table.head;
  }

  #addCells(row, places) {
    if (!this.#table?.fits(row)) this.#beginTable();
    const spans = places.length ? cellSpans(this.#view, row) : [];
    const answer = places.some((each) => each.supports) ? answerColumn(this.#view, row, this.#result) : -1;
    const cells = row.cells.map((text, column) => {
      const own = places.filter((each) => !spans[column] || overlap(each, spans[column]));
      const place = own.find((each) => each.supports) ?? own[0];
      return element(column === answer ? "td.answering" : "td", place && text ? mark(place, text) : text);
    });
    return this.#table.addRow(row.columns, cells);
  }

  #beginTable(header) {
    const table = new Table(header);
    this.#append(table.node);
    this.#table = table;
  }

  #within(block) {
    return this.#places.filter((place) => overlap(place, block));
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
    return slice(this.#view, start, end);
  }
}

const headingTag = (level) => `h${Math.min(level + 3, 6)}`;

function tagOf({ kind, headings }) {
  if (kind === "heading") return headingTag(headings.length);
  return kind === "code" ? "pre" : `p.${kind}`;
}

export function mark(place, text) {
  const node = element(place.supports ? "mark.supports" : "mark.read", text);
  node.title = place.supports ? "The answer rests on this" : "This was read";
  return node;
}
