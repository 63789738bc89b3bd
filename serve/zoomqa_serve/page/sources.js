// Where a question is asked: in a reader's own document, or in the index.

import { extract, get, post } from "./client.js";

const AROUND_CHARACTERS = 20_000;

export const index = {
  name: "the index",
  ask: post,
  viewOf: ({ document_id, start, end }, signal) =>
    get("v1/context", { document_id, start, end, characters: AROUND_CHARACTERS }, signal),
};

export class OwnDocument {
  #file;
  #view = null;
  #opening = null;

  constructor(file) {
    this.#file = file;
    this.name = file.name;
  }

  /** The file is sent once, however many wait for it. After a failure it is sent again. */
  async open(signal) {
    if (this.#opening) await Promise.race([this.#opening.catch(() => {}), abortOf(signal)]);
    signal.throwIfAborted();
    if (!this.#view) {
      this.#opening = extract(this.#file, signal).then((extracted) => {
        this.#view = { ...extracted, document_id: this.name, start: 0, whole: true };
      });
      await this.#opening;
    }
    return this.#view;
  }

  async ask(route, body, signal) {
    const about = ({ handle }) => post(route, { ...body, documents: [{ id: this.name, handle }] }, signal);
    const view = await this.open(signal);
    try {
      return await about(view);
    } catch (error) {
      if (error.status !== 404) throw error;
      return about(await extract(this.#file, signal)); // The server has let it go meanwhile.
    }
  }

  /** A cause may come from the index. */
  viewOf(place, signal) {
    return place.document_id === this.name ? this.open(signal) : index.viewOf(place, signal);
  }
}

const abortOf = (signal) => new Promise((resolve) => signal.addEventListener("abort", resolve));
