// What our elements share: properties from the page, calls to the server, and asking who is there.

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export class PageElement extends HTMLElement {
  #awaitingName = [];

  /** Take the page's properties. The first call builds the element, and each call updates it. */
  receive({ who, props }, tellPage) {
    const isFirst = !this.props;
    Object.assign(this, { who, props, tellPage });
    if (isFirst) {
      this.leaving = new AbortController();
      this.build();
    }
    this.update?.();
    if (who) this.#awaitingName.splice(0).forEach((resume) => resume());
  }

  disconnectedCallback() {
    this.leaving?.abort();
  }

  /** Wait until the person has a name, which the page asks for if need be. */
  async named() {
    if (this.who) return;
    this.tellPage("needs name");
    await new Promise((resume) => (this.#awaitingName = [resume]));
  }

  part(name) {
    return this.querySelector(`.${name}`);
  }

  /** Handle keys anywhere on the page, except while something is being typed. */
  onKeys(handle) {
    const listener = (event) => {
      const [target] = event.composedPath();
      const isTyping = target.closest?.("input, textarea, select, [role=dialog]");
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
      if (handle(event, target)) event.preventDefault();
    };
    document.addEventListener("keydown", listener, { signal: this.leaving.signal, capture: true });
  }

  say(text, isProblem = false) {
    this.part("status").textContent = text;
    this.part("status").classList.toggle("problem", isProblem);
  }
}

export function address(path, query = {}) {
  return `/api/${path}?${new URLSearchParams(query)}`;
}

export function headersFor(who) {
  return { "X-Smilereel": encodeURIComponent(who ?? "") };
}

export async function checked(response) {
  if (response.ok) return response;
  throw new Refusal(explain(response.status, await response.text()), response.status);
}

export function explain(status, text) {
  const isOurWords = text && !text.startsWith("<");
  if (isOurWords) return text;
  return status === 401 ? "You are signed out. Reload the page to sign in." : `Error ${status}.`;
}

export function post(url, body, who) {
  const request = { method: "POST", headers: headersFor(who), body: JSON.stringify(body) };
  return fetch(url, request).then(checked);
}

/** Name an action, so that the server acts on it once however often it is sent. */
export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
