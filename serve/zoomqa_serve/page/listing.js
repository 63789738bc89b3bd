// The list of the index's documents.

import { choose, onChoice } from "./choice.js";
import { get } from "./client.js";
import { $, button, element } from "./dom.js";
import { showError } from "./messages.js";
import { IndexedDocument } from "./sources.js";
import { revealDocument, showDocument } from "./viewer.js";
import { counted } from "./wording.js";

let control = null;
let wasInView = false;

export async function fillListing() {
  control?.abort();
  const { signal } = (control = new AbortController());
  try {
    const { total, ids } = await get("v1/documents", { contains: $("filter").value.trim() }, signal);
    const count = counted(total, "document");
    $("listing-count").textContent = total > ids.length ? `The first ${ids.length} of ${count}` : count;
    $("listing-list").replaceChildren(...ids.map((id) => element("li", button(id, () => open(id), "button.step"))));
  } catch (error) {
    if (!signal.aborted) showError(error.message);
  }
}

async function open(id) {
  const source = IndexedDocument.called(id);
  choose(source);
  await showDocument(source);
  revealDocument();
}

$("filter").addEventListener("input", fillListing);
onChoice(() => {
  if (!$("listing").hidden && !wasInView) fillListing();
  wasInView = !$("listing").hidden;
});
