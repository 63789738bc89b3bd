// Talking to the service, and saying what went wrong in plain words.

import { $ } from "./dom.js";
import { sentence, tooLarge } from "./wording.js";

export const UNREACHABLE = "The server can't be reached. Check that it is running, and try again.";

export class Failure extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export const service = { max_upload_bytes: Infinity };

function authorization() {
  const key = $("key").value.trim();
  const [odd] = key.match(/[^ -~]/u) ?? [];
  if (odd) {
    throw new Failure(`The API key holds “${odd}”, which no key has. Pasting may have changed it: type it again.`, 401);
  }
  return key ? { Authorization: `Bearer ${key}` } : {};
}

function explanation(status, message) {
  switch (status) {
    case 401:
      return $("key").value.trim()
        ? "The server didn't accept that API key. Check it, and try again."
        : "This server needs an API key. Enter it at the top, and try again.";
    case 413:
      return "That document is too large for this server. Split it, and ask about one part.";
    case 503:
      return `The server can't answer just now: ${message ?? "it is unavailable"}. Try again in a moment.`;
    case 504:
      return "The server took too long and gave up. Try again, or ask about a shorter document.";
    default:
      return message ? sentence(message) : "The server failed. Try again.";
  }
}

/** `as` is "json" or "blob". */
async function send(route, { headers, as = "json", ...options } = {}) {
  const request = { headers: { ...headers, ...authorization() }, ...options };
  const response = await fetch(route, request).catch(() => null);
  const result = await response?.[response.ok ? as : "json"]().catch(() => null);
  options.signal?.throwIfAborted();
  if (!response) throw new Failure(UNREACHABLE);
  if (response.ok && result) return result;
  if (response.status === 401) $("key-row").hidden = false;
  throw new Failure(explanation(response.status, result?.error?.message), response.status);
}

export const get = (route, parameters, signal) => send(`${route}?${new URLSearchParams(parameters)}`, { signal });

export const remove = (route, parameters) => send(`${route}?${new URLSearchParams(parameters)}`, { method: "DELETE" });

export function post(route, body, signal, as) {
  const headers = { "Content-Type": "application/json" };
  return send(route, { method: "POST", headers, body: JSON.stringify(body), signal, as });
}

export async function postFile(route, file, signal) {
  if (file.size > service.max_upload_bytes) {
    const sizes = tooLarge(file.size, service.max_upload_bytes);
    throw new Failure(`That file is too large. ${sizes}. Split it, or save it without pictures.`, 413);
  }
  return send(route, { method: "POST", body: file, signal });
}

export async function learnAboutService() {
  const response = await fetch("healthz").catch(() => null);
  if (response?.ok) Object.assign(service, await response.json());
  return Boolean(response?.ok);
}
