// A recorded question, with the form that makes a correction of it; and a correction.

import { post, remove } from "../client.js";
import { button, element } from "../dom.js";
import { sentence } from "../wording.js";

const MOST_CHARACTERS = 2000;
const IDS_AT_ONCE = 100;

const day = (time) => new Date(time).toLocaleDateString();
const quotation = ({ location, text }) => element("span", element("cite", location), text);

/** `done(message)` is called after a change. */
export function recordCard(record, done) {
  const { ids, question, answer, explanation, mark } = record;
  const fault = faultLine();
  const form = correctionForm(record, fault, done);
  const erase = async () => {
    if (!confirm(`Delete ${ids.length > 1 ? `all ${ids.length} records` : "the record"} of this question, and any correction made from it?`)) return;
    for (let first = 0; first < ids.length; first += IDS_AT_ONCE) {
      await remove("v1/feedback", ids.slice(first, first + IDS_AT_ONCE).map((id) => ["id", id]));
    }
    done("Deleted.");
  };
  const asked = ids.length > 1 ? `Asked ${ids.length} times, last on` : "Asked on";
  return element(
    "li.entry",
    element("h3", question),
    element("p.quiet", `${asked} ${day(record.time)}.`, mark && ` Marked ${mark.verdict}.`),
    element("p.given", answer === null ? "It was refused." : ["It was answered: ", element("b", answer)]),
    explanation && element("p.quiet", sentence(explanation)),
    form && Object.assign(element("details", element("summary", "Correct it"), form), { open: mark?.verdict === "wrong" }),
    !form && mark?.answer && element("p", "The asker says: ", element("b", mark.answer)),
    button("Delete", () => attempt(erase, fault)),
    fault,
  );
}

function correctionForm({ ids, question, evidence, mark }, fault, done) {
  const selected = mark?.verdict === "wrong" && mark.evidence;
  const isOther = (each) => ["document_id", "start", "end"].some((name) => each[name] !== selected[name]);
  const passages = selected ? [selected, ...evidence.filter(isOther)] : evidence;
  if (!passages.length) return null;
  const limits = { required: true, maxLength: MOST_CHARACTERS };
  const asked = Object.assign(element("input"), { type: "text", value: question, ...limits });
  const right = Object.assign(element("textarea"), { rows: 2, value: mark?.answer ?? (selected ? selected.text : ""), ...limits });
  const choice = (passage, number) => {
    const radio = { type: "radio", name: "passage", value: number, required: true, checked: passage === selected };
    return element("label.passage", Object.assign(element("input"), radio), quotation(passage));
  };
  const form = element(
    "form",
    element("label", "The question, as everyone who gets the correction will see it", asked),
    element("label", "The right answer", right),
    element("fieldset", element("legend", "Its evidence"), passages.map(choice)),
    element("button.primary", "Accept"),
  );
  const accept = async () => {
    const { document_id, start, end, text } = passages[new FormData(form).get("passage")];
    await post("v1/corrections", { id: ids[0], question: asked.value, answer: right.value, evidence: { document_id, start, end, text } });
    done("Accepted. It applies from now on.");
  };
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(accept, fault);
  });
  return form;
}

export function correctionCard({ id, time, question, answer, document_id: name, evidence }, done) {
  const fault = faultLine();
  const withdraw = async () => {
    if (!confirm("Delete this correction?")) return;
    await remove("v1/corrections", { id });
    done("Deleted.");
  };
  return element(
    "li.entry",
    element("h3", question),
    element("p.quiet", `Accepted on ${day(time)}.`),
    element("p.answer", answer),
    evidence ? element("p", quotation(evidence)) : element("p.warning", `It has lapsed, as its passage in ${name} has changed or gone.`),
    button("Delete", () => attempt(withdraw, fault)),
    fault,
  );
}

function faultLine() {
  const node = element("p.warning");
  node.setAttribute("role", "alert");
  return node;
}

async function attempt(work, fault) {
  fault.textContent = "";
  await work().catch((error) => (fault.textContent = error.message));
}
