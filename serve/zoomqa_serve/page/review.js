// The same questions, put to each of many documents, a cell at a time.

import { onChoice, removeUploads, uploads } from "./choice.js";
import { get, post } from "./client.js";
import { MAX_CELLS, MAX_QUESTIONS } from "./constants.js";
import { $, element } from "./dom.js";
import { drawGrid } from "./grid.js";
import { showError } from "./messages.js";
import { IndexedDocument } from "./sources.js";
import { hideDocument } from "./viewer.js";
import { counted } from "./wording.js";

const MOST_DOCUMENTS = 1000; // The most that the service lists at once.
const TOO_MANY = "Choose fewer, or use the command “zoomqa review”.";
const NO_DOCUMENTS_FAULT = [undefined, 401, 403, 503]; // The next one would fail too.
const DOWNLOAD_MS = 60_000;

export let grid = null;
let control = null;
let needsKey = false;

export function restoreGrid(kept) {
  drawGrid((grid = kept));
  showProgress();
}

export const retryReviewRefusedForKey = () => needsKey && review();

async function review() {
  if (control) return;
  const { signal } = (control = new AbortController());
  needsKey = false;
  showError();
  showProgress();
  try {
    grid = planned(typedQuestions(), await documents(signal));
    const redraw = drawGrid(grid);
    for (const row of grid.rows) await fillRow(row, redraw, signal);
  } catch (error) {
    needsKey = error.status === 401;
    if (!signal.aborted) showError(error.message);
  } finally {
    control = null;
    showProgress();
  }
}

function typedQuestions() {
  const questions = [...new Set($("columns").value.split("\n").map((line) => line.trim()))].filter(Boolean);
  if (!questions.length) throw new Error("Type the questions, one on each line.");
  if (questions.length > MAX_QUESTIONS) throw new Error(`A review takes up to ${MAX_QUESTIONS} questions.`);
  return questions;
}

async function documents(signal) {
  if (!$("of-index").checked) {
    if (!uploads.length) throw new Error("There is nothing to review yet. Upload or drop the files.");
    return uploads;
  }
  const folder = $("folder").value.trim().replace(/[/\\]+$/, "");
  const { total, ids } = await get("v1/documents", { contains: folder, limit: MOST_DOCUMENTS }, signal);
  if (total > ids.length) throw new Error(`The page reviews up to ${counted(MOST_DOCUMENTS, "document")}. ${TOO_MANY}`);
  const slashed = (path) => `/${path}`.replace(/[/\\]+/g, "/").toLowerCase();
  const within = ids.filter((id) => slashed(id).includes(slashed(`${folder}/`)));
  if (!within.length) throw new Error(folder ? `The index has no documents in a folder “${folder}”.` : "The index is empty.");
  return within.map((id) => IndexedDocument.called(id));
}

/** Answers that are there already are kept, unless it is the same review, and that was finished. */
function planned(questions, sources) {
  if (questions.length * sources.length > MAX_CELLS) throw new Error(`The page reviews up to ${counted(MAX_CELLS, "cell")}. ${TOO_MANY}`);
  const rowsWith = (answerOf) => sources.map((source) => ({ source, error: null, answers: questions.map((q) => answerOf(source, q) ?? null) }));
  const old = new Map(grid?.rows.map((row) => [row.source, row.answers]));
  const rows = rowsWith((source, question) => old.get(source)?.[grid.questions.indexOf(question)]);
  const isSameSize = rows.length === old.size && questions.length === grid.questions.length;
  const isRepeated = isSameSize && rows.every((row) => row.answers.every(Boolean));
  return { questions, rows: isRepeated ? rowsWith(() => null) : rows };
}

async function fillRow(row, redraw, signal) {
  for (const [number, question] of grid.questions.entries()) {
    if (row.answers[number] || row.error) continue;
    showProgress(row.source.name);
    try {
      row.answers[number] = await row.source.ask("v1/answer", { question }, signal);
    } catch (error) {
      if (signal.aborted || NO_DOCUMENTS_FAULT.includes(error.status)) throw error;
      row.error = error.message;
    }
    redraw(row);
  }
}

function showProgress(reading) {
  const cells = grid?.rows.flatMap((row) => row.answers.map((answer) => answer ?? row.error)) ?? [];
  const done = cells.filter(Boolean).length;
  const count = grid ? `${done} of ${counted(cells.length, "cell")} done.` : "";
  $("filled").textContent = reading ? `${count} Reading ${reading}…` : count;
  Object.assign($("meter"), { max: cells.length || 1, value: done, hidden: !control });
  $("fill").textContent = control ? "Stop" : done < cells.length ? "Continue" : "Fill the grid";
  $("downloads").hidden = !done;
}

async function download(format) {
  const rows = grid.rows.map(({ source, error, answers }) => ({
    document: source.name,
    error,
    warnings: source.warnings ?? [],
    answers: answers.map((each) => each && forSheet(each)),
  }));
  showError();
  try {
    const sheet = await post(`v1/review/sheet?format=${format}`, { questions: grid.questions, rows }, undefined, "blob");
    const link = Object.assign(element("a"), { href: URL.createObjectURL(sheet), download: `review.${format}` });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_MS);
  } catch (error) {
    showError(error.status === 413 ? `The grid is too large for this server to write. ${TOO_MANY}` : error.message);
  }
}

/** A request has a limit, and most of an answer is what was merely read. */
const forSheet = ({ answer, confidence, withheld, explanation, evidence }) => ({
  answer,
  confidence,
  withheld,
  explanation,
  evidence: evidence.filter((place) => place.supports),
});

$("fill").addEventListener("click", () => (control ? control.abort() : review()));
$("folder").addEventListener("keydown", ({ key }) => key === "Enter" && review());
$("folder").addEventListener("input", () => ($("of-index").checked = true));
$("remove-files").addEventListener("click", () => {
  removeUploads();
  hideDocument();
});
for (const format of ["xlsx", "csv"]) $(`as-${format}`).addEventListener("click", () => download(format));
onChoice(() => {
  $("file-count").textContent = counted(uploads.length, "uploaded file");
  $("remove-files").hidden = !uploads.length;
});
