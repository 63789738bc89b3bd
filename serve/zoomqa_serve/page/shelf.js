// The list of the index's documents.

import { get } from "./client.js";
import { $, button, element } from "./dom.js";
import { perform } from "./messages.js";
import { openAt } from "./reader.js";

export function showShelf() {
  return perform("Looking in the index…", async (signal) => {
    const { total, ids } = await get("v1/documents", { contains: $("filter").value.trim() }, signal);
    const count = `${total.toLocaleString("en")} ${total === 1 ? "document" : "documents"}`;
    $("shelf-count").textContent = total > ids.length ? `The first ${ids.length} of ${count}` : count;
    $("shelf-list").replaceChildren(...ids.map((id) => element("li", button(id, () => openAt(id, 0), "button.step"))));
  });
}

$("filter").addEventListener("input", showShelf);
