// A review's grid as a table. It marks a cell as the downloaded sheet does.

import { details, headline, isDoubtful } from "./answers.js";
import { choose } from "./choice.js";
import { DOUBTFUL_BELOW } from "./constants.js";
import { $, button, element } from "./dom.js";
import { showEvidence } from "./evidence.js";

let opened = null;

/** Gives a function that draws one of its rows again. Each row has a `source`, `answers` and perhaps an `error`. */
export function drawGrid({ questions, rows }) {
  const lines = new Map(rows.map((row) => [row, element("tr", cellsOf(row, questions))]));
  const names = ["Document", ...questions].map((name) => element("th", name));
  $("grid").replaceChildren(element("table", element("thead", element("tr", names)), element("tbody", [...lines.values()])));
  $("cell").replaceChildren();
  return (row) => {
    // Only what differs, so that the focus stays on a cell.
    const old = [...lines.get(row).cells];
    for (const [number, cell] of cellsOf(row, questions).entries()) {
      if (cell.textContent !== old[number].textContent) old[number].replaceWith(cell);
    }
  };
}

function cellsOf({ source, answers, error }, questions) {
  const notes = [error, ...(source.warnings ?? [])].map((text) => text && element("p.warning", text));
  const cell = (question, number) => {
    if (answers[number]) return answered(source, question, answers[number]);
    return element("td.quiet", error && "not read");
  };
  return [element("td", source.name, notes), ...questions.map(cell)];
}

function answered(source, question, result) {
  const text = result.answer || (result.explanation ? "not answered" : "not stated");
  const label = [element(result.answer ? "span.excerpt" : "span.excerpt.quiet", text), doubtOf(result) && element("b.warning", "Check")];
  const cell = element(doubtOf(result) ? "td.doubt" : "td", button(label, () => open(cell, source, question, result), "button.step"));
  return cell;
}

function doubtOf({ answer, confidence, withheld, explanation }) {
  if (answer) return isDoubtful({ answer, confidence }) && `the confidence is below ${100 * DOUBTFUL_BELOW}%`;
  if (withheld) return `the guess “${withheld}” was withheld`;
  return explanation && "the question was not answered";
}

async function open(cell, source, question, result) {
  opened?.classList.remove("current");
  (opened = cell).classList.add("current");
  const doubt = doubtOf(result) && element("p.warning", `Check this: ${doubtOf(result)}.`);
  const parts = [element("h3", question), element("cite", source.name), headline(result), doubt, details(result, source)];
  $("cell").replaceChildren(element("div.entry.current", parts));
  choose(source);
  await showEvidence(source, result);
  $("cell").scrollIntoView({ block: "nearest" });
}
