// Talking to the server, and finding things on the page.

const { base = '', csrf = '' } = document.body.dataset;

/** @type {Htmx} */
export const htmx = /** @type {{htmx: Htmx}} */ (/** @type {unknown} */ (window)).htmx;

export const CSRF_HEADER = { 'X-CSRF-Token': csrf };

/** @param {string} route @param {Record<string, string> | string[][] | URLSearchParams} [query] @returns {string} */
export function link(route, query) {
  return `${base}${route}${query ? `?${new URLSearchParams(query)}` : ''}`;
}

/** @param {string} selector @param {ParentNode} [parent] @returns {HTMLElement | null} */
export function find(selector, parent = document) {
  return parent.querySelector(selector);
}

/** @param {string} selector @param {ParentNode} [parent] @returns {HTMLElement[]} */
export function findAll(selector, parent = document) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/** For what the page always has. @param {string} selector @param {ParentNode} [parent] @returns {HTMLElement} */
export function get(selector, parent = document) {
  const element = find(selector, parent);
  if (!element) throw new Error(`the page has no ${selector}`);
  return element;
}

/**
 * Hears events from all that fit a selector, now or later.
 * @template {keyof PageEvents} Type
 * @param {Type} type @param {string} selector @param {(element: HTMLElement, event: PageEvents[Type]) => unknown} handle
 */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element ? event.target.closest(selector) : null;
    if (element instanceof HTMLElement) handle(element, /** @type {PageEvents[Type]} */ (event));
  });
}

/** @param {Element} parent @returns {URLSearchParams} The inputs below an element, in page order. */
export function inputsOf(parent) {
  const inputs = new URLSearchParams();
  for (const input of /** @type {HTMLInputElement[]} */ (findAll('[name]:not(button, [data-not-content])', parent))) {
    if (input.type !== 'checkbox' || input.checked) inputs.append(input.name, input.value);
  }
  return inputs;
}

/** A GET, or with a body a POST. A refusal is told to the user and thrown. @param {string} url @param {URLSearchParams | FormData} [body] @param {RequestInit} [options] */
export async function request(url, body, options) {
  const response = await fetch(url, { method: body ? 'POST' : 'GET', body, headers: { ...CSRF_HEADER, 'HX-Request': 'true' }, ...options });
  if (response.ok) return response;
  document.dispatchEvent(new CustomEvent('refused', { detail: { status: response.status, body: await response.text() } }));
  throw new Error(`${url} answered ${response.status}`);
}

/** Posts as a button of the page would. @param {string} route @param {Record<string, string>} values */
export function act(route, values) {
  return htmx.ajax('POST', link(route), { source: get('#toasts'), target: '#dialog', values });
}
