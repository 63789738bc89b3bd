// The owner's page: one list at a time, a few cards at a time.

import { get, learnAboutService, service } from "../client.js";
import { $ } from "../dom.js";
import { correctionCard, recordCard } from "./cards.js";

const AT_ONCE = 20;

let [list, offset, loading] = ["wrong", 0, null];

/** `message` says what has just been done. */
async function show(message = "") {
  loading?.abort();
  const { signal } = (loading = new AbortController());
  for (const each of $("lists").children) each.setAttribute("aria-pressed", each.value === list);
  $("cards").replaceChildren();
  $("error").textContent = "";
  $("status").textContent = "Loading…";
  $("previous").hidden = $("next").hidden = true;
  try {
    const { total, cards } = await fetchCards(signal);
    if (offset && !cards.length) return turnTo(offset - AT_ONCE, message);
    $("cards").replaceChildren(...cards);
    $("status").textContent = `${message} ${total ? `${offset + 1} to ${offset + cards.length} of ${total}.` : "There are none."}`;
    $("previous").hidden = !offset;
    $("next").hidden = offset + AT_ONCE >= total;
  } catch (error) {
    if (signal.aborted) return;
    $("status").textContent = message;
    $("error").textContent = error.message;
  }
}

async function fetchCards(signal) {
  const page = { offset, limit: AT_ONCE };
  if (list === "corrections") {
    const { total, corrections } = await get("v1/corrections", page, signal);
    return { total, cards: corrections.map((each) => correctionCard(each, changed)) };
  }
  const { total, records } = await get("v1/feedback", { list, ...page }, signal);
  return { total, cards: records.map((each) => recordCard(each, changed)) };
}

/** The button that was pressed is about to go. */
function changed(message) {
  $("status").focus();
  show(message);
}

function turnTo(first, message) {
  offset = first;
  return show(message);
}

for (const each of $("lists").children) {
  each.addEventListener("click", () => {
    list = each.value;
    turnTo(0);
  });
}
$("previous").addEventListener("click", () => turnTo(offset - AT_ONCE));
$("next").addEventListener("click", () => turnTo(offset + AT_ONCE));
$("key").addEventListener("change", () => turnTo(0));

await learnAboutService();
if (service.api_key) $("key-row").hidden = false;
show();
