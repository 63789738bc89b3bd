// Choosing a source, and asking. The checked radio button alone says which source it is.

import { learnAboutService, service } from "./client.js";
import { $, element } from "./dom.js";
import { ask } from "./history.js";
import { perform, showError } from "./messages.js";
import { hideDocument, showDocument } from "./reader.js";
import { showShelf } from "./shelf.js";
import { OwnDocument, index } from "./sources.js";

const SAMPLE_QUESTION = "Why did Pump 2 stop?";
const RETRY_MS = 2000;

const radio = (value) => document.querySelector(`[name=source][value=${value}]`);
const choice = () => document.querySelector("[name=source]:checked").value;
let upload = null;
let pasted = null;

function chosenSource() {
  if (choice() === "index") return index;
  if (choice() === "file") return upload;
  if (!$("document").value.trim()) return null;
  return (pasted ??= new OwnDocument(new File([$("document").value], "Pasted text")));
}

function showSource() {
  hideDocument();
  $("warnings").replaceChildren();
  if (choice() === "index") return showShelf();
  const file = choice() === "file" && upload;
  return perform(file ? `Opening ${file.name}…` : "", async (signal) => {
    if (!file) return;
    const view = await file.open(signal);
    $("warnings").replaceChildren(...view.warnings.map((text) => element("li.warning", `Note: ${text}.`)));
    showDocument(view);
  });
}

function choose(file) {
  upload = new OwnDocument(file);
  $("file-name").textContent = file.name;
  $("file-choice").hidden = false;
  radio("file").checked = true;
  return showSource();
}

async function adaptToService() {
  if (!(await learnAboutService())) return setTimeout(adaptToService, RETRY_MS);
  $("index-choice").hidden = !service.index;
  $("key-row").hidden = !service.api_key;
}

$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  const source = chosenSource();
  if (!source) return showError("There is nothing to look in yet. Paste a text, or upload a file.");
  ask($("question").value, source);
  $("question").value = "";
});

$("file").addEventListener("change", () => {
  const [file] = $("file").files;
  if (file) choose(file);
  $("file").value = ""; // Or choosing the same file again would be no change.
});

$("sample").addEventListener("click", () =>
  perform("Fetching the sample…", async (signal) => {
    const response = await fetch("page/sample.md", { signal }).catch(() => null);
    if (!response?.ok) throw new Error("The server can't be reached. Check that it is running, and try again.");
    choose(new File([await response.blob()], "sample.md"));
    $("question").value ||= SAMPLE_QUESTION;
    $("question").focus();
  }),
);

for (const input of document.getElementsByName("source")) input.addEventListener("change", showSource);
$("document").addEventListener("input", () => (pasted = null));
$("key").addEventListener("change", () => $("reader").hidden && showSource());

addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  const { files } = event.dataTransfer;
  if (!files.length) return;
  event.preventDefault();
  if (files.length > 1) showError("Drop one file at a time.");
  else choose(files[0]);
});

// After Back, the browser restores the form but not the file, and fires no change.
addEventListener("pageshow", () =>
  setTimeout(() => {
    if (choice() === "file" && !upload) radio("text").checked = true;
    if (choice() === "index" && $("reader").hidden) showSource();
  }),
);

adaptToService();
