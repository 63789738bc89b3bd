// How an answer looks: its confidence, its evidence and its causes.

import { button, element } from "./dom.js";
import { canSpeak, speak } from "./speech.js";

const DOUBTFUL_BELOW = 0.5;
const NOT_IN_FORCE = ["superseded", "archived", "expired", "draft", "upcoming"];
const REFUSAL = "The documents don't seem to answer this question.";

/** What the answer rests on first, and then the rest by score. */
export const ranked = (evidence) => evidence.toSorted((a, b) => b.supports - a.supports || b.score - a.score);

export function headline({ answer, confidence }) {
  if (!answer) return element("div.verdict.refusal", element("p.answer", REFUSAL));
  const percent = `${Math.round(100 * confidence)}% confident`;
  const isDoubtful = confidence < DOUBTFUL_BELOW;
  return element(
    isDoubtful ? "div.verdict.doubtful" : "div.verdict",
    element("p.answer", answer),
    element("p.quiet", isDoubtful ? `Doubtful: only ${percent}. Check the evidence.` : percent),
  );
}

/** `open(target, places)` shows a place in its document. */
export function particulars(result, open) {
  const { answer, causes = [], chain = [], warnings = [], set_aside: setAside = [], isPending } = result;
  const places = ranked(result.evidence);
  const step = (place) => stepTo(place, place.text, () => open(place, answer || isPending ? places : []));
  const [proof, read] = [true, false].map((wanted) => places.filter((place) => place.supports === wanted));
  const links = chain.length ? [...chain, ...causes.slice(1)] : causes;
  const chained = (cause) => (chain.includes(cause) && cause !== chain[0] ? "li.deeper" : "li");
  return element(
    "div",
    warnings.map((warning) => element("p.warning", warning)),
    answer && canSpeak && button("Read aloud", () => speak(answer)),
    proof.length && [element("h4", "It rests on"), element("ul.steps", proof.map((p) => element("li", step(p))))],
    setAside.length && element("p.quiet", `Other versions, not read: ${setAside.join(", ")}`),
    links.length && [
      element("h4", chain.length > 1 ? "The chain of causes" : "Stated causes"),
      element("ul.steps.causes", links.map((cause) => element(chained(cause), link(cause, open)))),
    ],
    isPending && read.length && [element("h4", "Being read"), element("ul.steps", read.map((p) => element("li", step(p))))],
    !isPending &&
      read.length &&
      element(
        "details",
        element("summary", `${answer ? "Also read" : "What was read"} (${read.length})`),
        element("ul.steps", read.map((place) => element("li", step(place)))),
      ),
  );
}

function link(cause, open) {
  const text = element("span", element("b", cause.cause), " → ", cause.effect);
  if (cause.start === null) return element("p", where(cause), text); // From a file of pairs.
  return stepTo(cause, text, () => open({ ...cause, supports: true }, []));
}

function stepTo(place, text, action) {
  const node = button(
    [where(place), edition(place), element("span.excerpt", text)],
    () => {
      for (const other of document.querySelectorAll(".step[aria-current]")) other.removeAttribute("aria-current");
      node.setAttribute("aria-current", "true");
      action();
    },
    "button.step",
  );
  return node;
}

function edition({ title, version, date, status }) {
  const text = [title, version && `version ${version}`, date, status].filter(Boolean).join(" · ");
  return text && element(NOT_IN_FORCE.includes(status) ? "span.edition.warning" : "span.edition.quiet", text);
}

function where({ location, headings = [], elsewhere }) {
  const parts = [elsewhere ? `From another source: ${location}` : location, ...headings.slice(-1)];
  return element("cite", parts.join(" › "));
}
