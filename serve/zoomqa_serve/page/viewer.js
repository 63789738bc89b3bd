// The side of the page that shows the document.

import { render } from "./blocks.js";
import { choose, chosen, onChoice } from "./choice.js";
import { $, button, element } from "./dom.js";
import { cancel, perform } from "./messages.js";
import { renderPrinted } from "./printed.js";
import { pageAt } from "./views.js";

const UNMARKED = "The evidence can't be marked on this page, which may be a scan. The text shows it.";

let wanted = null; // What was last asked for: a `document`, with the options of `showDocument`.
let shown = null; // What is drawn: that, with its `view`, and perhaps its `printed` page.
let prefersText = false;

/**
 * Highlights `target`, and those of `places` that are in this document. It opens at the target, or
 * else at `offset`; or, as it is printed, at `page`. `result` is the answer that they belong to.
 */
export function showDocument(document, { places = [], target = null, offset = target?.start ?? 0, result, page } = {}) {
  if (shown?.request.document !== document) hideDocument();
  const request = (wanted = { document, places, target, offset, result, page });
  return perform(`Opening ${document.name}…`, async (signal) => {
    const view = await document.viewOf(target ?? { start: offset, end: offset }, signal);
    signal.throwIfAborted();
    if (!document.isPdf || prefersText) return draw({ request, view });
    if (!shown) draw({ request, view }); // The picture takes a moment.
    const number = page ?? pageAt(view, offset);
    const outcome = await document.printed(number, signal).then(
      (printed) => ({ printed, number }),
      (error) => ({ note: `This is its text, as the printed page can't be shown. ${error.message}` }),
    );
    signal.throwIfAborted();
    await draw({ request, view, ...outcome });
  });
}

export function hideDocument() {
  cancel();
  wanted = shown = null;
  $("viewer").hidden = true;
}

/** The document stays where it is, and so does one that is on its way. */
export function clearHighlights() {
  for (const request of [wanted, shown?.request]) if (request) Object.assign(request, { places: [], target: null });
  for (const node of $("evidence").querySelectorAll("mark")) node.replaceWith(...node.childNodes);
  for (const node of $("evidence").querySelectorAll(".current, .answering")) node.classList.remove("current", "answering");
}

/** On a phone the document is below the answers. */
export function revealDocument() {
  $("viewer").scrollIntoView({ block: "nearest" });
}

async function draw(state) {
  const { request, view, printed, note } = (shown = state);
  const own = request.places.filter((place) => place.document_id === view.document_id);
  const places = request.target && !own.includes(request.target) ? [...own, request.target] : own;
  $("title").textContent = view.document_id;
  $("form-of-page").textContent = printed ? "Show the text" : "Show the printed page";
  $("form-of-page").hidden = !request.document.isPdf;
  $("warnings").replaceChildren();
  for (const text of [...(request.document.warnings ?? []), note]) warn(text);
  $("viewer").hidden = false;
  offerOnly();
  await (printed ? drawPrinted(state, places) : drawText(state, places));
}

function drawText({ request, view }, places) {
  const { nodes, marks, nodeAt } = render(view, places, request.result);
  const more = (label, offset) => button(label, () => move({ target: null, offset }), "button.more");
  if (view.more_before) nodes.prepend(more("Earlier", view.start));
  if (view.more_after) nodes.append(more("Later", view.end));
  $("evidence").replaceChildren(nodes);
  const current = marks.get(request.target);
  current?.classList.add("current");
  scrollTo(current?.querySelector(".answering") ?? current?.querySelector("mark") ?? current ?? (request.offset && nodeAt(request.offset)));
}

async function drawPrinted({ request, view, printed, number }, places) {
  const { node, marks, picture } = renderPrinted(printed, number, view, places);
  const turn = (label, page) => page >= 1 && page <= printed.pages && button(label, () => move({ page }));
  const count = element("span", `Page ${number} of ${printed.pages}`);
  $("evidence").replaceChildren(element("p.pager.row", count, turn("Previous", number - 1), turn("Next", number + 1)), node);
  const current = marks.get(request.target);
  current?.classList.add("current");
  if (request.target && !current && number === pageAt(view, request.offset)) warn(UNMARKED);
  await picture.decode().catch(() => {}); // Until then, it has no height.
  if (node.isConnected) scrollTo(current);
}

function warn(text) {
  if (text) $("warnings").append(element("li.warning", text));
}

async function move(changes) {
  await showDocument(wanted.document, { ...wanted, ...changes });
  $("evidence").focus({ preventScroll: true });
}

/** To a third of the way down. It moves sideways only if it must. */
function scrollTo(node) {
  const pane = $("evidence");
  pane.scrollTo(0, 0);
  if (!node) return;
  const [box, frame] = [node, pane].map((each) => each.getBoundingClientRect());
  const [left, top] = [box.left - frame.left, box.top - frame.top];
  const isInReach = left + box.width <= pane.clientWidth;
  const kept = node.closest("td:not(:first-child)")?.parentElement.firstChild.offsetWidth ?? 0; // It stays in view.
  pane.scrollTo(isInReach ? 0 : left - kept - Math.max((pane.clientWidth - kept - box.width) / 2, 0), top - pane.clientHeight / 3);
}

/** An answer from the whole index shows one of its documents. */
function offerOnly() {
  $("only").hidden = !shown || shown.request.document === chosen() || $("questions").hidden;
}

onChoice(offerOnly);
$("only").addEventListener("click", () => {
  choose(shown.request.document);
  $("question").focus();
});
$("form-of-page").addEventListener("click", () => {
  prefersText = Boolean(shown.printed);
  move({ page: undefined });
});
