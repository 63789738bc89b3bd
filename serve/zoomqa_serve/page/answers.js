// How an answer looks on a card: its verdict, and then its evidence and its causes.

import { DOUBTFUL_BELOW, NOT_IN_FORCE } from "./constants.js";
import { button, element } from "./dom.js";
import { excerpt, openPlace, ranked } from "./evidence.js";
import { correctionMark } from "./feedback.js";
import { canSpeak, speak } from "./speech.js";
import { placeName, sentence } from "./wording.js";

const LONG_ANSWER = 200; // Characters.
const MOST_UNFOLDED = 5;
const REFUSAL = "The documents don't seem to answer this question.";

export const isDoubtful = ({ answer, confidence }) => Boolean(answer) && confidence < DOUBTFUL_BELOW;

export function headline(result) {
  const { answer, confidence, understood, explanation } = result;
  const question = understood && element("p.understood", element("span.quiet", "Understood as: "), understood);
  if (!answer) return element("div.verdict.refusal", question, element("p.answer", explanation ? sentence(explanation) : REFUSAL));
  const percent = `${Math.floor(100 * confidence + 1e-6)}% confident`; // Down, as in a review's sheet.
  return element(
    isDoubtful(result) ? "div.verdict.doubtful" : "div.verdict",
    question,
    element(answer.length > LONG_ANSWER ? "p.answer.long" : "p.answer", answer),
    explanation && element("p.explanation", sentence(explanation)),
    result.correction
      ? correctionMark(result.correction)
      : element("p.quiet", isDoubtful(result) ? `Doubtful: only ${percent}. Check the evidence.` : percent),
  );
}

/** `source` is where the question was asked. */
export function details(result, source) {
  const { answer, warnings = [], set_aside: setAside = [], isPending } = result;
  const places = ranked(result.evidence);
  const open = (place) => openPlace(source, place, answer || isPending ? places : [], result);
  const step = (place) => element("li", stepTo(place, excerpt(source, place, result), () => open(place)));
  const list = (some) => element("ul.steps", some.map(step));
  const folded = (label, some) => some.length && element("details", element("summary", `${label} (${some.length})`), list(some));
  const [proof, read] = [true, false].map((wanted) => places.filter((place) => place.supports === wanted));
  return element(
    "div",
    warnings.map((warning) => element("p.warning", sentence(warning))),
    answer && canSpeak && button("Read aloud", () => speak(answer)),
    proof.length && [element("h4", "It rests on"), list(proof.slice(0, MOST_UNFOLDED))],
    folded("It also rests on", proof.slice(MOST_UNFOLDED)),
    setAside.length && element("p.quiet", `Other versions, not read: ${setAside.join(", ")}`),
    causesOf(result, source),
    isPending ? read.length && [element("h4", "Being read"), list(read)] : folded(answer ? "Also read" : "What was read", read),
  );
}

function causesOf({ causes = [], chain = [] }, source) {
  const links = chain.length ? [...chain, ...causes.slice(1)] : causes;
  const item = (cause, number) => element(number && number < chain.length ? "li.deeper" : "li", link(cause, source));
  const heading = element("h4", chain.length > 1 ? "The chain of causes" : "Stated causes");
  return links.length && [heading, element("ul.steps.causes", links.map(item))];
}

function link(cause, source) {
  const text = element("span.excerpt", element("b", cause.cause), " → ", cause.effect);
  if (cause.start === null) return element("p", where(cause), text); // From a file of pairs.
  return stepTo(cause, text, () => openPlace(source, { ...cause, supports: true }, []));
}

function stepTo(place, text, action) {
  const node = button(
    [where(place), edition(place), text],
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
  const parts = [`${elsewhere ? "From another source: " : ""}${placeName(location)}`, ...headings.slice(-1)];
  return element("cite", parts.join(" › "));
}
