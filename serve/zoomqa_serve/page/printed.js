// A PDF's page as it is printed, with the evidence marked on it. The service says where each word is.
// The evidence is sought by its letters alone, as spaces and hyphens differ from the page's.

import { mark } from "./blocks.js";
import { element } from "./dom.js";
import { overlap, slice } from "./views.js";

const SHORTEST_RUN = 12; // Letters. A shorter part of a quotation could be anywhere.
const CONTEXT_CHARACTERS = 200;

const lettersOf = (text) => text.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** Gives the node, and the first highlight of each of `places` that was found. */
export function renderPrinted({ image, words }, number, view, places) {
  const picture = Object.assign(element("img"), { src: image, alt: `Page ${number}, as it is printed` });
  const [node, marks] = [element("div.printed", picture), new Map()];
  const pieces = words.map(({ text }) => lettersOf(text));
  const letters = pieces.join("");
  const wordOfLetter = pieces.flatMap((piece, word) => Array(piece.length).fill(word));
  for (const place of places) {
    const runs = quotations(view, number, place).flatMap((each) => runsOf(letters, each));
    const lines = runs.flatMap(({ start, end }) => linesOf(words.slice(wordOfLetter[start], wordOfLetter[end - 1] + 1)));
    const highlights = lines.map((box) => placed(mark(place), box));
    node.append(...highlights);
    if (highlights.length) marks.set(place, highlights[0]);
  }
  return { node, marks, picture };
}

/** The parts of a place that are on this page, each with what stands around it. */
function quotations(view, number, place) {
  if (!overlap(place, view)) return place.page === number ? [{ text: place.text, before: "", after: "" }] : [];
  return view.pages
    .map(({ page, start }, at) => ({ page, start, end: view.pages[at + 1]?.start ?? Infinity }))
    .filter((stretch) => stretch.page === number && overlap(stretch, place))
    .map((stretch) => [Math.max(stretch.start, place.start), Math.min(stretch.end, place.end)])
    .map(([start, end]) => ({
      text: slice(view, start, end),
      before: slice(view, start - CONTEXT_CHARACTERS, start),
      after: slice(view, end, end + CONTEXT_CHARACTERS),
    }));
}

/** The longest run that the page shares with the quotation, and so on for the rest of it. */
function runsOf(letters, { text, before, after }) {
  const whole = lettersOf(before) + lettersOf(text) + lettersOf(after);
  const [first, length] = [lettersOf(before).length, lettersOf(text).length];
  const shortest = Math.min(SHORTEST_RUN, length);

  function within(from, to, left, right) {
    let best = null;
    for (let at = from; shortest && at + shortest <= to && !(best?.size > to - at); at++) {
      const seed = whole.slice(at, at + shortest);
      for (let start = letters.indexOf(seed, left); start >= 0 && start + shortest <= right; start = letters.indexOf(seed, start + 1)) {
        const ahead = agreement(letters, start, whole, at, 1);
        const size = Math.min(ahead, to - at, right - start);
        const fit = ahead + agreement(letters, start - 1, whole, at - 1, -1); // Words may stand twice on a page.
        if (!best || size > best.size || (size === best.size && fit > best.fit)) best = { at, start, size, fit };
      }
    }
    if (!best) return [];
    const { at, start, size } = best;
    return [...within(from, at, left, start), { start, end: start + size }, ...within(at + size, to, start + size, right)];
  }

  return within(first, first + length, 0, letters.length);
}

function agreement(one, start, other, otherStart, step) {
  let count = 0;
  while (one[start + count * step] && one[start + count * step] === other[otherStart + count * step]) count++;
  return count;
}

/** One box for the words that stand side by side. */
function linesOf(words) {
  const lines = [];
  for (const [left, top, right, bottom] of words.map((word) => word.box)) {
    const [line, middle] = [lines.at(-1), (top + bottom) / 2];
    const goesOn = line && line.top < middle && middle < line.bottom;
    if (goesOn) Object.assign(line, { left: Math.min(line.left, left), right: Math.max(line.right, right) });
    else lines.push({ left, top, right, bottom });
  }
  return lines;
}

function placed(node, { left, top, right, bottom }) {
  const shares = { left, top, width: right - left, height: bottom - top };
  for (const [name, share] of Object.entries(shares)) node.style[name] = `${100 * share}%`;
  return node;
}
