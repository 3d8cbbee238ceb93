// What the pages share. The portal has no server: its state lives in the browser tab.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @param {ParentNode} [within]
 * @returns {T}
 */
export function find(selector, kind, within = document) {
  const element = within.querySelector(selector);
  if (!(element instanceof kind)) throw new Error(`The page has no ${selector}`);
  return element;
}

/**
 * @template T
 * @param {string} key
 * @param {T} initial
 * @returns {T}
 */
export function load(key, initial) {
  const stored = sessionStorage.getItem(key);
  return stored === null ? initial : JSON.parse(stored);
}

/**
 * @param {string} key
 * @param {unknown} value
 */
export function store(key, value) {
  sessionStorage.setItem(key, JSON.stringify(value));
}

let toastTimer = 0;

/** @param {string} message */
export function toast(message) {
  const element = find("#toast", HTMLElement);
  element.textContent = message;
  element.hidden = false;
  window.clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => (element.hidden = true), 8000);
}

/** Fills in the header, or sends a visitor to the sign-in page. */
export function requireAccount() {
  const account = load("account", "");
  if (!account) location.replace("./");
  find("#account", HTMLElement).textContent = account;
  find("#sign-out", HTMLButtonElement).addEventListener("click", () => {
    store("account", "");
    location.assign("./");
  });
}
