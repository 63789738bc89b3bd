// Text from documents, questions and answers only ever enters the page as text nodes.
"use strict";

const $ = (id) => document.getElementById(id);
const usesIndex = () => $("form").elements.source.value === "index";
let latestTask = 0;
let upload = null; // The last file's text and layout.

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

async function post(route, body, type) {
  const key = $("key").value.trim();
  const headers = { "Content-Type": type, ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(route, { method: "POST", headers, body }).catch(() => {
    throw new Error("The server can't be reached.");
  });
  const result = await response.json().catch(() => null);
  if (response.ok && result) return result;
  if (response.status === 401) {
    $("key-row").hidden = false;
    throw new Error("Enter the server's API key.");
  }
  throw new Error(result?.error?.message ?? `The server answered with status ${response.status}.`);
}

// Shows progress and failure. An answer that arrives after a newer request began is dropped.
async function perform(activity, request, show) {
  const task = ++latestTask;
  $("status").textContent = activity;
  $("error").textContent = "";
  $("result").hidden = true;
  try {
    const result = await request();
    if (task !== latestTask) return;
    $("status").textContent = (result.warnings ?? []).join(" ");
    show(result);
  } catch (error) {
    if (task !== latestTask) return;
    $("status").textContent = "";
    $("error").textContent = error.message;
  }
}

function marked(region) {
  const mark = element("mark", region.text);
  mark.className = region.supports ? "supports" : "read";
  mark.title = `${region.supports ? "The answer rests on this" : "Also read"}: ${region.location}`;
  return mark;
}

function markInPlace(text, evidence) {
  const characters = Array.from(text); // Offsets count code points; strings count UTF-16 units.
  const pieces = [];
  let position = 0;
  for (const region of evidence) {
    pieces.push(characters.slice(position, region.start).join(""), marked(region));
    position = region.end;
  }
  return [...pieces, characters.slice(position).join("")];
}

function showAnswer(result, text) {
  const { answer, evidence, causes } = result;
  $("answer").textContent = answer ?? "The documents don't seem to answer this question.";
  $("confidence").textContent = answer ? `Confidence ${result.confidence.toFixed(2)}` : "";
  $("speak").hidden = !answer || !window.speechSynthesis;
  const quoted = (region) => element("p", element("cite", region.location), marked(region));
  $("evidence").replaceChildren(...(text === null ? evidence.map(quoted) : markInPlace(text, evidence)));
  const relations = causes.map(({ cause, effect, elsewhere, location }) =>
    element("li", element("b", cause), " → ", effect, elsewhere ? ` (from another source: ${location})` : ""));
  $("causes").replaceChildren(...(relations.length ? relations : [element("li", "None matched.")]));
  $("result").hidden = false;

  const scores = evidence.map((region) => region.score);
  const best =
    $("evidence").querySelector("mark.supports") ??
    $("evidence").querySelectorAll("mark")[scores.indexOf(Math.max(...scores))];
  if (best) $("evidence").scrollTop = best.offsetTop - $("evidence").clientHeight / 3;
  $("answer").focus();
}

$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = usesIndex() ? null : $("document").value;
  const layout = text === upload?.text ? upload.layout : null;
  const body = { question: $("question").value, documents: text === null ? null : [{ id: "document", text, layout }] };
  const request = () => post("v1/answer", JSON.stringify(body), "application/json");
  perform("Reading…", request, (result) => showAnswer(result, text));
});

$("file").addEventListener("change", () => {
  const [file] = $("file").files;
  if (!file) return;
  const format = file.name.toLowerCase().match(/\.(\w{1,10})$/)?.[1] ?? "txt";
  const request = () => post(`v1/extract?format=${format}`, file, "application/octet-stream");
  perform("Opening the file…", request, (extracted) => {
    upload = extracted;
    $("document").value = extracted.text;
  });
});

$("source").addEventListener("change", () => {
  $("own").hidden = $("own").disabled = usesIndex();
});

$("speak").addEventListener("click", () => {
  speechSynthesis.cancel();
  speechSynthesis.speak(new SpeechSynthesisUtterance($("answer").textContent));
});

fetch("healthz")
  .then((response) => response.json())
  .then((service) => {
    $("source").hidden = !service.index;
    $("key-row").hidden = !service.api_key;
  });
