// Answers on their way to the server, in order. They are kept in the browser until it has them,
// so a reload, a dropped connection or a lapsed sign-in loses none.

import { address, post, sleep } from "./element.js";

const RETRY_MS = 1500;
const outboxes = new Map();

export function outboxOf(who) {
  if (!outboxes.has(who)) outboxes.set(who, new Outbox(who));
  return outboxes.get(who);
}

class Outbox {
  onChange = () => {};
  #sending = null;

  constructor(who) {
    this.who = who;
    this.prefix = `smilereel outbox ${JSON.stringify(who)} `;
    this.last = 0;
  }

  /** An item each, so that two tabs cannot overwrite each other's. */
  get keys() {
    return Object.keys(localStorage).filter((key) => key.startsWith(this.prefix)).sort();
  }

  add(path, body) {
    this.last = Math.max(this.last + 1, Date.now());
    localStorage.setItem(`${this.prefix}${this.last} ${body.id}`, JSON.stringify({ path, body }));
    this.onChange();
    this.flush();
  }

  flush() {
    this.#sending ??= this.#sendAll().finally(() => (this.#sending = null));
    return this.#sending;
  }

  async #sendAll() {
    for (let key; (key = this.keys[0]); ) {
      const { path, body } = JSON.parse(localStorage.getItem(key));
      try {
        await post(address(path), body, this.who);
        localStorage.removeItem(key);
        this.onChange();
      } catch (error) {
        const isFinal = [409, 422].includes(error.status);
        if (isFinal) localStorage.removeItem(key);
        this.onChange(error, isFinal);
        if (!isFinal) await sleep(RETRY_MS);
      }
    }
  }
}
