// The side of the page that shows the document.

import { render } from "./blocks.js";
import { $, button } from "./dom.js";
import { perform } from "./messages.js";
import { index } from "./sources.js";

/** Highlights those of `places` that are in this document, and scrolls to `target`. */
export function showDocument(view, places = [], target = null) {
  const own = places.filter((place) => place.document_id === view.document_id);
  const { nodes, marks } = render(view, target && !own.includes(target) ? [...own, target] : own);
  const more = (label, offset) => button(label, () => openAt(view.document_id, offset, places), "button.more");
  if (view.more_before) nodes.prepend(more("Earlier", view.start));
  if (view.more_after) nodes.append(more("Later", view.end - 1));
  $("title").textContent = view.document_id;
  $("evidence").replaceChildren(nodes);
  $("reader").hidden = false;
  scrollTo(marks.get(target));
}

export function hideDocument() {
  $("reader").hidden = true;
}

/** On a phone the document is below the answers. */
export function revealDocument() {
  $("reader").scrollIntoView({ block: "nearest" });
}

/** Opens one of the index's documents. */
export function openAt(document_id, start, places = []) {
  const target = { document_id, start, end: start + 1 };
  return perform("Opening the document…", async (signal) => {
    showDocument(await index.viewOf(target, signal), places, start ? target : null);
    revealDocument();
    $("evidence").focus({ preventScroll: true });
  });
}

function scrollTo(node) {
  const pane = $("evidence");
  node?.classList.add("current");
  pane.scrollTop = 0;
  if (node) pane.scrollTop = node.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 3;
}
