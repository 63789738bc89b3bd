// Saying whether an answer is right, and giving the right one with its evidence.

import { origins } from "./blocks.js";
import { post, service } from "./client.js";
import { $, button, element } from "./dom.js";
import { overlap, slice } from "./views.js";

const MOST_CHARACTERS = 2000;

let onSelection = null; // Of the form that was opened last.

export function showRecordingNotice() {
  if (!service.feedback_days) return;
  const link = Object.assign(element("a", "those who look after its folders"), { href: "feedback" });
  const kept = `Questions to the index are recorded for ${service.feedback_days} days, without your name, and `;
  $("fault").before(element("p.quiet.recording", kept, link, " can see them."));
}

/** In place of a confidence. */
export function correctionMark({ question, time }) {
  const day = new Date(time).toLocaleDateString();
  return element("p.quiet.corrected", element("b", "Corrected"), ` by the document's owner on ${day}, for: ${question}`);
}

/** Nothing for an answer that was not recorded. Its `verdict` is kept with it, for a reload. */
export function feedbackControls(result) {
  if (!result.id) return "";
  const [status, slot] = [element("p.quiet"), element("div")];
  status.setAttribute("role", "status");
  const send = async (verdict, more = {}) => {
    status.textContent = "";
    try {
      await post("v1/feedback", { id: result.id, verdict, ...more });
    } catch (error) {
      status.textContent = `Not sent. ${error.message}`;
      return false;
    }
    result.verdict = verdict;
    showVerdict();
    status.textContent = more.answer || more.evidence ? "Thank you. It applies once an owner accepts it." : "Thank you.";
    return true;
  };
  const choice = (label, verdict) => {
    const action = async () => {
      // To press it again would lose the right answer that was given.
      if (result.verdict !== verdict && !(await send(verdict))) return;
      slot.replaceChildren(verdict === "wrong" ? rightAnswerForm(send) : "");
    };
    return Object.assign(button(label, action), { value: verdict });
  };
  const choices = [choice("Right", "right"), choice("Wrong", "wrong")];
  const showVerdict = () => choices.forEach((each) => each.setAttribute("aria-pressed", each.value === result.verdict));
  showVerdict();
  return element("div.feedback", element("p.row", choices), slot, status);
}

function rightAnswerForm(send) {
  const input = Object.assign(element("input"), { type: "text", maxLength: MOST_CHARACTERS, autocomplete: "off" });
  const chosen = element("p.quiet.excerpt", "To give its evidence, select that in a document's text.");
  const form = element("form", element("label", "The right answer, if you know it", input), chosen, element("button", "Send"));
  let evidence;
  const take = ({ text, ...place }) => {
    evidence = place;
    chosen.textContent = `Evidence: ${text}`;
  };
  onSelection = take;
  form.addEventListener("focusin", () => (onSelection = take));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const answer = input.value.trim() || undefined;
    if (!answer && !evidence) return input.focus();
    if (await send("wrong", { answer, evidence })) onSelection = null;
  });
  return form;
}

/** The whole sentences, items or rows of an indexed document that the selection touches. */
function selectedPlace() {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const nodes = [...$("evidence").querySelectorAll("*")].filter((node) => origins.get(node)?.view.isIndexed && range.intersectsNode(node));
  const touched = nodes.flatMap((node) => touchedIn(node, range));
  if (!touched.length) return null;
  const { view } = origins.get(nodes[0]);
  const text = touched.map((block) => shownText(view, block)).join(" ");
  return { document_id: view.document_id, start: touched[0].start, end: touched.at(-1).end, text };
}

/** A paragraph joins several sentences. They are counted from its end, as a bullet may stand first. */
function touchedIn(node, range) {
  const { view, block } = origins.get(node);
  const size = (text) => text.replace(/\s/g, "").length;
  const toEnd = (container, offset, ifOutside) => {
    if (!node.contains(container)) return ifOutside;
    const rest = new Range();
    rest.selectNodeContents(node);
    rest.setStart(container, offset);
    return size(rest.toString());
  };
  const from = toEnd(range.startContainer, range.startOffset, size(node.textContent));
  const to = toEnd(range.endContainer, range.endOffset, 0);
  if (from <= to) return [];
  if (block.cells.length) return [block];
  let after = 0;
  const isTouched = (each) => {
    const [near, far] = [after, (after += size(shownText(view, each)))];
    return near < from && to < far;
  };
  return view.blocks.filter((each) => overlap(each, block)).reverse().filter(isTouched).reverse();
}

function shownText(view, block) {
  let [text, position] = ["", block.start];
  for (const edit of view.markup.filter((each) => overlap(each, block))) {
    if (edit.start >= block.start) text += slice(view, position, edit.start) + edit.shown;
    position = edit.end;
  }
  return text + slice(view, position, block.end);
}

// It is taken at once, as a click in the form would end it.
document.addEventListener("selectionchange", () => {
  const place = onSelection && selectedPlace();
  if (place) onSelection(place);
});
