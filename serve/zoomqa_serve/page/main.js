// Choosing a task and a source, and asking.

import { addUpload, choose, chosen, sourceOf } from "./choice.js";
import { UNREACHABLE, learnAboutService, service } from "./client.js";
import { $ } from "./dom.js";
import { showSource } from "./evidence.js";
import { showRecordingNotice } from "./feedback.js";
import { ask, retryThoseRefusedForKey, showChosen } from "./history.js";
import { fillListing } from "./listing.js";
import { perform, showError } from "./messages.js";
import { retryReviewRefusedForKey } from "./review.js";
import { forget, remember, restore } from "./session.js";
import { hideDocument } from "./viewer.js";

const SAMPLE_QUESTION = "Why did Pump 2 stop?";
const RETRY_MS = 2000;

const isReviewing = () => !$("review").hidden;

function showTask(reviewing) {
  for (const id of ["source", "questions"]) $(id).hidden = reviewing;
  for (const id of ["review", "cell"]) $(id).hidden = !reviewing;
  $("to-asking").setAttribute("aria-pressed", !reviewing);
  $("to-review").setAttribute("aria-pressed", reviewing);
  if (reviewing) hideDocument();
  else showChosen();
}

function take(files) {
  const sources = [...files].map(addUpload);
  sources.forEach(remember);
  choose(sources[0]);
  $("of-uploads").checked = true;
  if (isReviewing()) hideDocument();
  else showSource(sources[0]);
}

function retryWithKey() {
  showError();
  if (!$("listing").hidden) fillListing();
  if (!isReviewing() && $("viewer").hidden) showChosen();
  retryThoseRefusedForKey();
  retryReviewRefusedForKey();
}

async function adaptToService() {
  if (!(await learnAboutService())) return setTimeout(adaptToService, RETRY_MS);
  $("index-choice").hidden = $("folder-choice").hidden = !service.index;
  if (service.api_key) $("key-row").hidden = false;
  showRecordingNotice();
}

$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  const [question, source] = [$("question").value.trim(), chosen()];
  if (!question) return showError("Type a question first.");
  if (!source) return showError("There is nothing to look in yet. Paste a text, or upload a file.");
  ask(question, source);
  $("question").value = "";
});

$("choices").addEventListener("change", ({ target }) => {
  choose(sourceOf(target));
  showSource(target === $("in-text") ? null : chosen());
});
$("document").addEventListener("input", hideDocument);

$("add-files").addEventListener("click", () => $("file").click());
$("file").addEventListener("change", () => {
  if ($("file").files.length) take($("file").files);
  $("file").value = ""; // Or choosing the same file again would be no change.
});

addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  take(event.dataTransfer.files);
});

$("sample").addEventListener("click", () =>
  perform("Fetching the sample…", async (signal) => {
    const response = await fetch("page/sample.md", { signal }).catch(() => null);
    if (!response?.ok) throw new Error(UNREACHABLE);
    take([new File([await response.blob()], "sample.md", { lastModified: 0 })]);
    $("question").value ||= SAMPLE_QUESTION;
    $("question").focus();
  }),
);

$("key").addEventListener("change", retryWithKey);
$("key").addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault(); // Or a change would follow.
  retryWithKey();
});
$("to-asking").addEventListener("click", () => showTask(false));
$("to-review").addEventListener("click", () => showTask(true));
$("forget").addEventListener("click", () => confirm("Clear this tab's files, questions and answers?") && forget());

showTask(restore());
adaptToService();
