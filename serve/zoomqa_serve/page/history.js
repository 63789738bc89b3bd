// The questions asked so far. One is current, and the document shows its evidence.

import { headline, particulars, ranked } from "./answers.js";
import { $, button, element } from "./dom.js";
import { SLOW, impatiently, perform, showError } from "./messages.js";
import { hideDocument, revealDocument, showDocument } from "./reader.js";

const DEPTH = 5;
const MOST_ANSWERS = 3;

let current = null;

export function ask(question, source) {
  const entry = new Entry(question, source);
  $("history").prepend(entry.node);
  entry.makeCurrent();
  entry.answer();
}

class Entry {
  #question;
  #source;
  #result = null;
  #verdict = element("div");
  #particulars = element("div.particulars");

  constructor(question, source) {
    [this.#question, this.#source] = [question, source];
    const title = element("h3", button(question, () => this.makeCurrent(), "button.question"));
    this.node = element("li.entry", title, element("cite", source.name), this.#verdict, this.#particulars);
  }

  makeCurrent() {
    current?.node.classList.remove("current");
    current = this;
    this.node.classList.add("current");
    this.#showEvidence();
  }

  answer() {
    const asking = async (signal) => {
      // The evidence is picked in a moment, and the reader then takes seconds.
      const picked = await this.#source.ask("v1/select", { question: this.#question }, signal);
      this.#result = { evidence: picked.evidence, isPending: true };
      this.#particulars.replaceChildren(this.#particularsOf(this.#result));
      if (current === this) this.#showEvidence();
      return this.#ask({}, signal);
    };
    this.#request(this.#verdict, asking, (result) => {
      const others = element("div");
      if (result.answer) others.append(button("Look for other answers", () => this.#addAlternatives(others)));
      this.#result = result;
      this.#particulars.replaceChildren(this.#particularsOf(result), others);
      if (current === this) this.#showEvidence();
      return [headline(result)];
    });
  }

  #addAlternatives(slot) {
    this.#request(slot, (signal) => this.#ask({ top: MOST_ANSWERS }, signal), ({ alternatives }) => {
      if (!alternatives.length) return [element("p.quiet", "No other answer was found.")];
      return alternatives.map((each) => element("div.alternative", headline(each), this.#particularsOf(each)));
    });
  }

  #ask(options, signal) {
    return this.#source.ask("v1/answer", { question: this.#question, depth: DEPTH, ...options }, signal);
  }

  /** Fills `slot` with the progress, and then with what `show` makes of the result, or the fault. */
  async #request(slot, asking, show) {
    const control = new AbortController();
    const progress = element("span", "Reading… ");
    showError();
    fill(slot, element("p.quiet", progress, button("Cancel", () => control.abort())));
    try {
      fill(slot, ...show(await impatiently(asking(control.signal), () => progress.append(`${SLOW} `))));
    } catch (error) {
      if (this.#result?.isPending) this.#particulars.replaceChildren();
      const again = button("Try again", () => this.#request(slot, asking, show));
      fill(slot, element("p.quiet", control.signal.aborted ? "Cancelled. " : "Not answered. ", again));
      if (!control.signal.aborted) showError(error.message);
    }
  }

  #particularsOf(result) {
    return particulars(result, async (target, places) => {
      await this.#open(target, places);
      revealDocument();
    });
  }

  /** A refusal shows the document, and nothing in it as proof. */
  #showEvidence() {
    if (!this.#result) return;
    const places = ranked(this.#result.evidence);
    if (!places.length) hideDocument();
    else if (this.#result.answer || this.#result.isPending) this.#open(places[0], places);
    else this.#open(places[0], [], { plain: true });
  }

  #open(target, places, { plain = false } = {}) {
    return perform("Opening the document…", async (signal) => {
      const view = await this.#source.viewOf(target, signal);
      if (!signal.aborted) showDocument(view, places, plain ? null : target);
    });
  }
}

/** Someone at the keyboard keeps their place when the button that they pressed goes. */
function fill(slot, ...nodes) {
  const hadFocus = slot.contains(document.activeElement);
  slot.replaceChildren(...nodes);
  slot.tabIndex = -1;
  if (hadFocus) slot.focus();
}
