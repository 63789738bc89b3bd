// Where a question is asked: in the index, in one of its documents, or in the user's own.
// Each source has a `name`, `ask` and `documentOf`. A document also has `viewOf` and `printed`.

import { Failure, get, post, postFile } from "./client.js";
import { aboutFile } from "./wording.js";

const AROUND_CHARACTERS = 20_000;

export const index = {
  name: "the index",
  ask: post,
  documentOf: (place) => IndexedDocument.called(place.document_id),
};

export class IndexedDocument {
  static #known = new Map();

  /** Always the same object, by which its questions are known to belong together. */
  static called(id) {
    if (!this.#known.has(id)) this.#known.set(id, new IndexedDocument(id));
    return this.#known.get(id);
  }

  constructor(id) {
    this.name = id;
    this.isPdf = /\.pdf$/i.test(id);
  }

  ask(route, body, signal) {
    return post(route, { ...body, within: [this.name] }, signal);
  }

  documentOf(place) {
    return index.documentOf(place);
  }

  async viewOf({ start, end }, signal, characters = AROUND_CHARACTERS) {
    const view = await get("v1/context", { document_id: this.name, start, end, characters }, signal);
    return { ...view, isIndexed: true };
  }

  printed(number, signal) {
    return get("v1/page", { document_id: this.name, number }, signal);
  }
}

/** After a reload, a large one has only its `handle`, and no `file`. */
export class OwnDocument {
  #view = null;
  #opening = null;
  #lastPrinted = null;

  /** `text` is what was pasted. `stamp` tells one file from another of its name. */
  constructor({ name, file, text, stamp, handle, warnings = [] }) {
    Object.assign(this, { name, text, stamp, handle, warnings });
    this.file = text === undefined ? file : new File([text], name);
    this.isPdf = /\.pdf$/i.test(name);
  }

  async ask(route, body, signal) {
    const asking = () => post(route, { ...body, documents: [{ id: this.name, handle: this.handle }] }, signal);
    if (!this.handle) await this.#open(signal);
    try {
      return await asking();
    } catch (error) {
      if (error.status !== 404) throw error;
      await this.#extract(signal); // The server has let it go meanwhile.
      return asking();
    }
  }

  /** A cause may come from the index. */
  documentOf(place) {
    return place.document_id === this.name ? this : index.documentOf(place);
  }

  async viewOf({ start, end }, signal, characters = AROUND_CHARACTERS) {
    if (this.file || !this.handle) return this.#open(signal);
    try {
      return await get("v1/context", { document_id: this.name, handle: this.handle, start, end, characters }, signal);
    } catch (error) {
      throw error.status === 404 ? this.#lost() : error;
    }
  }

  async printed(number, signal) {
    if (!this.file) throw this.#lost();
    if (this.#lastPrinted?.number !== number) {
      this.#lastPrinted = { ...(await postFile(`v1/page?number=${number}`, this.file, signal)), number };
    }
    return this.#lastPrinted;
  }

  /** The file is sent once, however many wait for it. After a failure it is sent again. */
  async #open(signal) {
    if (this.#opening) await Promise.race([this.#opening.catch(() => {}), abortOf(signal)]);
    signal?.throwIfAborted();
    if (!this.#view) await (this.#opening = this.#extract(signal));
    return this.#view;
  }

  async #extract(signal) {
    if (!this.file) throw this.#lost();
    const format = this.name.toLowerCase().match(/\.(\w{1,10})$/)?.[1] ?? "txt";
    const extracted = await postFile(`v1/extract?format=${format}`, this.file, signal).catch((error) => {
      throw error.status === 422 ? new Failure(`${this.name} can't be read. ${aboutFile(error.message)}`, 422) : error;
    });
    this.#view = { ...extracted, document_id: this.name, start: 0, end: Infinity };
    [this.handle, this.warnings] = [extracted.handle, extracted.warnings.map(aboutFile)];
  }

  #lost() {
    return new Failure(`This tab had no room to keep ${this.name} over a reload. Upload it again.`, 404);
  }
}

const abortOf = (signal) => new Promise((resolve) => signal?.addEventListener("abort", resolve));
