// Looking into a view: a stretch of a document, with its blocks and pages.

const characters = new WeakMap();

/** Offsets count code points, and strings count UTF-16 units. */
export function slice(view, start, end) {
  if (!characters.has(view)) characters.set(view, Array.from(view.text));
  return characters.get(view).slice(Math.max(start - view.start, 0), Math.max(end - view.start, 0)).join("");
}

export const overlap = (one, other) => one.start < other.end && other.start < one.end;

export const pageAt = (view, offset) => (view.pages.findLast(({ start }) => start <= offset) ?? view.pages[0])?.page ?? 1;

/** Where each of a row's cells is in the text; null for one that isn't spelt there as it is shown. */
export function cellSpans(view, row) {
  const text = slice(view, row.start, row.end);
  let [position, offset] = [0, row.start];
  return row.cells.map((cell) => {
    const found = cell ? text.indexOf(cell, position) : -1;
    if (found < 0) return null;
    const start = offset + [...text.slice(position, found)].length;
    [position, offset] = [found + cell.length, start + [...cell].length];
    return { start, end: offset };
  });
}

/** The number of the cell that holds the answer, or -1. */
export function answerColumn(view, row, { answer, span } = {}) {
  const isHere = span?.document_id === view.document_id && overlap(span, row);
  const column = isHere ? cellSpans(view, row).findIndex((each) => each && overlap(each, span)) : -1;
  return column < 0 && answer ? row.cells.indexOf(answer) : column;
}
