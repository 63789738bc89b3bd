// What survives a reload. It stays in this tab, and goes with it. The API key is never kept.

import { choose, chosen, uploads } from "./choice.js";
import { $ } from "./dom.js";
import { entries, restoreEntry } from "./history.js";
import { showError } from "./messages.js";
import { grid, restoreGrid } from "./review.js";
import { IndexedDocument, OwnDocument, index } from "./sources.js";

const STATE = "zoomqa-page-v1"; // Another release's has another name, and is left alone.
const FIELDS = ["document", "question", "filter", "folder", "columns"];
const MOST_FILE_BYTES = 3_000_000; // A tab has room for about 5,000,000 characters.

const contents = new WeakMap(); // In Base64. A page that is closing can't wait for a file to be read.
let isForgotten = false;

export function remember(source) {
  if (source.file.size > MOST_FILE_BYTES) return;
  const reader = new FileReader();
  reader.addEventListener("load", () => contents.set(source, reader.result.replace(/^data:.*,/, "")));
  reader.readAsDataURL(source.file);
}

export function forget() {
  isForgotten = true;
  discard();
  location.reload();
}

function save() {
  if (isForgotten) return;
  const sources = [...new Set([...uploads, chosen(), ...[...entries, ...(grid?.rows ?? [])].map((each) => each.source)])];
  const numbered = (each) => ({ ...each, source: sources.indexOf(each.source) });
  const state = {
    fields: Object.fromEntries(FIELDS.map((id) => [id, $(id).value])),
    isReviewing: !$("review").hidden,
    reviewsIndex: $("of-index").checked,
    sources: sources.map(described),
    chosen: sources.indexOf(chosen()),
    entries: entries.map(({ question, source, result, isCurrent }) => numbered({ question, source, result, isCurrent })),
    grid: grid && { questions: grid.questions, rows: grid.rows.map(numbered) },
  };
  discard();
  const lesser = [{}, { grid: null, lost: "the grid" }, { grid: null, entries: [], sources: [], lost: "the answers and the files" }];
  if (!lesser.some((less) => put(STATE, JSON.stringify({ ...state, ...less })))) put(STATE, JSON.stringify({ lost: "anything" }));
  for (const [number, source] of sources.entries()) if (contents.has(source)) put(`${STATE}/${number}`, contents.get(source));
}

/** Gives whether a review was in view. */
export function restore() {
  const state = JSON.parse(storage()?.getItem(STATE) ?? "{}");
  for (const [id, value] of Object.entries(state.fields ?? {})) $(id).value = value;
  $(state.reviewsIndex ? "of-index" : "of-uploads").checked = true;
  const sources = (state.sources ?? []).map(revived);
  const withSource = (each) => ({ ...each, source: sources[each.source] });
  choose(sources[state.chosen] ?? null);
  for (const entry of state.entries ?? []) restoreEntry(withSource(entry));
  if (state.grid) restoreGrid({ ...state.grid, rows: state.grid.rows.map(withSource) });
  if (state.lost) showError(`This tab had no room to keep ${state.lost} over the reload.`);
  return Boolean(state.isReviewing);
}

function described(source) {
  if (!source) return null;
  if (!(source instanceof OwnDocument)) return source === index ? { kind: "index" } : { kind: "indexed", name: source.name };
  const { name, text, stamp, handle, warnings } = source;
  return { kind: uploads.includes(source) ? "upload" : "own", name, text, stamp, handle, warnings };
}

function revived(kept, number) {
  if (!kept) return null;
  if (kept.kind === "index") return index;
  if (kept.kind === "indexed") return IndexedDocument.called(kept.name);
  const content = storage().getItem(`${STATE}/${number}`);
  const file = content === null ? undefined : new File([Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0))], kept.name);
  const source = new OwnDocument({ ...kept, file });
  if (file) contents.set(source, content);
  if (kept.kind === "upload") uploads.push(source);
  return source;
}

/** Null where the browser is set to keep nothing. */
function storage() {
  try {
    return sessionStorage;
  } catch {
    return null;
  }
}

/** Gives whether there was room. */
function put(name, value) {
  try {
    sessionStorage.setItem(name, value);
    return true;
  } catch {
    return false;
  }
}

function discard() {
  for (const name of Object.keys(storage() ?? {})) if (name.startsWith(STATE)) sessionStorage.removeItem(name);
}

addEventListener("pagehide", save);
document.addEventListener("visibilitychange", () => document.hidden && save()); // A phone may then close it unannounced.
