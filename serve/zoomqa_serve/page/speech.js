// Reading an answer aloud, with the browser's own voice.

import { showError } from "./messages.js";

export const canSpeak = "speechSynthesis" in window;

export function speak(text) {
  const utterance = new SpeechSynthesisUtterance(text);
  utterance.addEventListener("error", ({ error }) => {
    if (error === "canceled" || error === "interrupted") return;
    showError("This browser couldn't read the answer aloud. Check that it has a voice, and that sound is allowed.");
  });
  showError();
  speechSynthesis.cancel();
  speechSynthesis.speak(utterance);
}
