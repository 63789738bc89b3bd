// Which source the next question goes to. The radio buttons and the question's label follow it.

import { $, element } from "./dom.js";
import { showError } from "./messages.js";
import { IndexedDocument, OwnDocument, index } from "./sources.js";

export const uploads = [];

const radios = new Map(); // Of the uploads, and of any other document while it is chosen.
const listeners = [];
let picked = null; // Null for what is in the box.
let pasted = null;

/** Null if there is nothing to look in. */
export function chosen() {
  if (picked) return picked;
  const text = $("document").value;
  if (!text.trim()) return null;
  if (pasted?.text !== text) pasted = new OwnDocument({ name: "Pasted text", text });
  return pasted;
}

/** Null chooses the box. An earlier pasted text doesn't take the place of what is there now. */
export function choose(source) {
  const isInBox = source?.text === $("document").value;
  if (isInBox) pasted = source;
  picked = isInBox ? null : source;
  showError();
  draw();
}

export const onChoice = (listener) => listeners.push(listener);

/** The same file stays one upload. Another of the same name gets a number. */
export function addUpload(file) {
  const stamp = [file.name, file.size, file.lastModified].join();
  const known = uploads.find((each) => each.stamp === stamp);
  if (known) return Object.assign(known, { file });
  let name = file.name;
  for (let number = 2; uploads.some((each) => each.name === name); number++) {
    name = file.name.replace(/(\.\w+)?$/, ` (${number})$1`);
  }
  uploads.push(new OwnDocument({ name, file, stamp }));
  return uploads.at(-1);
}

export function removeUploads() {
  const removed = uploads.splice(0);
  choose(removed.includes(picked) ? null : picked);
}

export function describe(source) {
  return source.text === undefined ? source.name : source.text === $("document").value ? "the pasted text" : "an earlier text";
}

function draw() {
  const offered = new Set([...uploads, ...(picked && picked !== index ? [picked] : [])]);
  for (const [source, input] of radios) {
    if (offered.has(source)) continue;
    input.parentElement.remove();
    radios.delete(source);
  }
  for (const source of offered) if (!radios.has(source)) addRadio(source);
  (picked === index ? $("in-index") : (radios.get(picked) ?? $("in-text"))).checked = true;
  $("document").hidden = Boolean(picked);
  $("listing").hidden = !(picked === index || picked instanceof IndexedDocument);
  $("subject").textContent = picked ? `about ${describe(picked)}` : "";
  for (const listener of listeners) listener();
}

function addRadio(source) {
  const input = Object.assign(element("input"), { type: "radio", name: "source" });
  $("choices").append(element("label", input, ` ${describe(source)}`));
  radios.set(source, input);
}

/** The source that a radio button stands for. */
export function sourceOf(input) {
  if (input === $("in-index")) return index;
  return [...radios.keys()].find((source) => radios.get(source) === input) ?? null;
}

$("document").addEventListener("input", draw);
