// Showing what an answer rests on in its document. `source` is where the question was asked.

import { choose, chosen } from "./choice.js";
import { element } from "./dom.js";
import { index } from "./sources.js";
import { hideDocument, revealDocument, showDocument } from "./viewer.js";
import { answerColumn, cellSpans, overlap } from "./views.js";

/** What the answer rests on first, and then the rest by score. */
export const ranked = (evidence) => evidence.toSorted((a, b) => b.supports - a.supports || b.score - a.score);

export const showSource = (source) => (source && source !== index ? showDocument(source) : hideDocument());

/** A refusal shows the document, and nothing in it as proof. */
export function showEvidence(source, result) {
  const places = ranked(result?.evidence ?? []);
  const [target] = places;
  if (!target) return showSource(source);
  const options = result.answer || result.isPending ? { places, target, result } : { offset: target.start };
  return showDocument(source.documentOf(target), options);
}

/** The next question goes to the same source. */
export async function openPlace(source, target, places, result) {
  if (source !== chosen()) choose(source);
  await showDocument(source.documentOf(target), { places, target, result });
  revealDocument();
}

const waiting = new WeakMap();
let lastLookup = Promise.resolve();

const watcher = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    watcher.unobserve(target);
    lastLookup = lastLookup.then(waiting.get(target)).catch(() => {}); // Then it stays as it is quoted.
  }
});

/**
 * A place's text. A row's cells get the names of their columns, which only the document has. There may
 * be 200 rows, so each is looked up when it comes into view, and one at a time.
 */
export function excerpt(source, place, result) {
  const node = element("span.excerpt", place.text);
  waiting.set(node, async () => {
    const view = await source.documentOf(place).viewOf(place, undefined, 0);
    const row = view.blocks.find((block) => block.columns.length && overlap(block, place));
    if (row) node.replaceChildren(...namedCells(view, row, place, result));
  });
  watcher.observe(node);
  return node;
}

/** The row's label and the answer come first, as the end of a long row is cut off. */
function namedCells(view, row, place, result) {
  const [spans, answer] = [cellSpans(view, row), place.supports ? answerColumn(view, row, result) : -1];
  const quoted = [...row.cells.keys()].filter((column) => !spans[column] || overlap(spans[column], place));
  return [...new Set([0, answer, ...quoted])]
    .filter((column) => row.cells[column])
    .map((column, number) => {
      const name = row.columns[column] && element("span.quiet", `${row.columns[column]}: `);
      return element("span", number && " · ", name, element(column === answer ? "b" : "span", row.cells[column]));
    });
}
