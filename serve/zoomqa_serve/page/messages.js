// What is going on, and what went wrong. An error stays until the user does something else.

import { $ } from "./dom.js";

const SLOW_MS = 30_000;
export const SLOW = "This is taking longer than usual. You can wait, or cancel.";

let current = null;

export function showError(message = "") {
  $("error").textContent = message;
  if (message) $("fault").scrollIntoView({ block: "nearest" });
}

/** Awaits `promise`, and calls `onSlow` if that takes long. */
export async function noticingDelay(promise, onSlow) {
  const timer = setTimeout(onSlow, SLOW_MS);
  try {
    return await promise;
  } finally {
    clearTimeout(timer);
  }
}

/** Runs `work(signal)` with a way to cancel it. Newer work cancels it too. */
export async function perform(activity, work) {
  cancel();
  const own = (current = new AbortController());
  showProgress(activity);
  try {
    await noticingDelay(work(own.signal), () => current === own && showProgress(`${activity} ${SLOW}`));
  } catch (error) {
    if (!own.signal.aborted) showError(error.message);
  } finally {
    if (current === own) showProgress("");
  }
}

export function cancel() {
  current?.abort();
}

function showProgress(text) {
  $("status").textContent = text;
  $("cancel").hidden = !text;
}

$("cancel").addEventListener("click", cancel);
$("dismiss").addEventListener("click", () => showError());
