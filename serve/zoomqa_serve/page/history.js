// The questions asked so far, each on its card. One is current, and the document shows its evidence.

import { details, headline } from "./answers.js";
import { choose, chosen, describe, onChoice } from "./choice.js";
import { $, button, element } from "./dom.js";
import { showEvidence, showSource } from "./evidence.js";
import { feedbackControls } from "./feedback.js";
import { SLOW, noticingDelay, showError } from "./messages.js";
import { clearHighlights } from "./viewer.js";

const DEPTH = 5;
const MOST_ANSWERS = 3;
const EARLIER_TURNS = 3;
const EARLIER_ANSWER_CHARACTERS = 2000; // A list of documents can be longer than the service takes.

export const entries = []; // Oldest first.
let current = null;

export function ask(question, source) {
  showError();
  clearHighlights();
  const entry = new Entry(question, source);
  entry.makeCurrent();
  entry.answer();
}

/** After a reload. One without a result was not waited for. */
export function restoreEntry({ question, source, result, isCurrent }) {
  const entry = new Entry(question, source);
  if (result) entry.show(result);
  else entry.fail("Not answered.");
  if (isCurrent) entry.makeCurrent();
}

/** Shows the source that is chosen, at the current answer's evidence if that is from there. */
export const showChosen = () => (current?.source === chosen() ? showEvidence(current.source, current.result) : showSource(chosen()));

export function retryThoseRefusedForKey() {
  for (const entry of entries) if (entry.needsKey) entry.answer();
}

class Entry {
  result = null;
  needsKey = false;
  #hasFailed = false;
  #verdict = element("div");
  #details = element("div.details");
  #elsewhere = button("", () => this.#askElsewhere());

  constructor(question, source) {
    [this.question, this.source] = [question, source];
    const title = element("h3", button(question, () => this.#revisit(), "button.question"));
    this.node = element("li.entry", title, element("cite", source.name), this.#verdict, this.#details);
    entries.push(this);
    $("history").prepend(this.node);
  }

  get isCurrent() {
    return current === this;
  }

  makeCurrent() {
    current?.node.classList.remove("current");
    current = this;
    this.node.classList.add("current");
  }

  async answer() {
    this.#hasFailed = this.needsKey = false;
    const asking = async (signal) => {
      // The evidence is picked in a moment, and the reader then takes seconds.
      const { evidence } = await this.source.ask("v1/select", { question: this.question }, signal);
      this.#details.replaceChildren(details({ evidence, isPending: true }, this.source));
      if (this.#isInView()) showEvidence(this.source, { evidence, isPending: true });
      return this.#ask({ question: this.question, earlier: this.#earlier() }, signal);
    };
    try {
      this.show(await withProgress(this.#verdict, asking));
      if (this.#isInView()) showEvidence(this.source, this.result);
    } catch (error) {
      this.needsKey = error.status === 401;
      this.fail(failure(error));
      if (this.#isInView()) clearHighlights();
    }
  }

  show(result) {
    this.result = result;
    const others = element("div");
    if (result.answer && !result.explanation) others.append(button("Look for other answers", () => this.#addAlternatives(others)));
    fill(this.#verdict, headline(result));
    this.#details.replaceChildren(feedbackControls(result), details(result, this.source), others);
  }

  fail(message) {
    this.#hasFailed = true;
    const again = button("Try again", () => {
      this.#revisit();
      this.answer();
    });
    this.#details.replaceChildren();
    fill(this.#verdict, element("p.failure", message), element("p.row", again, button("Edit", () => this.#edit()), this.#elsewhere));
    this.offerChosenSource();
  }

  offerChosenSource() {
    const source = chosen();
    this.#elsewhere.hidden = !source || source === this.source;
    if (source) this.#elsewhere.textContent = `Ask ${describe(source)} instead`;
  }

  /** An answer that arrives must not take the place of a source that was chosen meanwhile. */
  #isInView() {
    return this.isCurrent && this.source === chosen() && !$("questions").hidden;
  }

  #revisit() {
    this.makeCurrent();
    choose(this.source);
    showEvidence(this.source, this.result);
  }

  #earlier() {
    const turns = entries.slice(0, entries.indexOf(this)).filter((each) => each.source === this.source && !each.#hasFailed);
    return turns.slice(-EARLIER_TURNS).map(({ question, result }) => ({
      question: result?.understood ?? question,
      answer: result?.answer ? [...result.answer].slice(0, EARLIER_ANSWER_CHARACTERS).join("") : null,
    }));
  }

  #ask(body, signal) {
    return this.source.ask("v1/answer", { depth: DEPTH, ...body }, signal);
  }

  async #addAlternatives(slot) {
    const body = { question: this.result.understood ?? this.question, top: MOST_ANSWERS };
    try {
      const { alternatives } = await withProgress(slot, (signal) => this.#ask(body, signal));
      const cards = alternatives.map((each) => element("div.alternative", headline(each), details(each, this.source)));
      fill(slot, cards.length ? cards : element("p.quiet", "No other answer was found."));
    } catch (error) {
      fill(slot, element("p.failure", failure(error)), button("Try again", () => this.#addAlternatives(slot)));
    }
  }

  #edit() {
    this.#remove();
    $("question").value = this.question;
  }

  #askElsewhere() {
    this.#remove();
    ask(this.question, chosen());
  }

  #remove() {
    entries.splice(entries.indexOf(this), 1);
    if (this.isCurrent) current = null;
    this.node.remove();
    $("question").focus();
  }
}

const failure = (error) => (error.name === "AbortError" ? "Cancelled." : `Not answered. ${error.message}`);

/** Fills `slot` with the progress of `asking(signal)`, and a way to cancel it. */
function withProgress(slot, asking) {
  const control = new AbortController();
  const progress = element("span", "Reading… ");
  fill(slot, element("p.quiet", progress, button("Cancel", () => control.abort())));
  return noticingDelay(asking(control.signal), () => progress.append(`${SLOW} `));
}

/** Someone at the keyboard keeps their place when the button that they pressed goes. */
function fill(slot, ...nodes) {
  const hadFocus = slot.contains(document.activeElement);
  slot.replaceChildren(...nodes.flat());
  slot.tabIndex = -1;
  if (hadFocus) slot.focus();
}

onChoice(() => entries.forEach((entry) => entry.offerChosenSource()));
