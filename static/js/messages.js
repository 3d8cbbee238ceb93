// Toasts, questions and the dialog.

import { find, findAll, get, link, on } from './site.js';

export const dialog = /** @type {HTMLDialogElement} */ (get('#dialog'));
const question = /** @type {HTMLDialogElement} */ (get('#question'));
const toasts = get('#toasts');
const CARRIED = 'casebook message';

/** @typedef {{textContent: string} | {innerHTML: string}} Content HTML comes only from the server, which has escaped it. */

/** @param {string | Content} message @param {boolean} [isBad] */
export function toast(message, isBad = false) {
  const element = Object.assign(document.createElement('div'), { className: isBad ? 'toast bad' : 'toast' });
  element.append(Object.assign(document.createElement('span'), typeof message === 'string' ? { textContent: message } : message));
  toasts.append(element);
  showAlone(element);
}

/** @param {HTMLElement} element */
function showAlone(element) {
  toasts.replaceChildren(element);
  setTimeout(() => element.remove(), element.matches('.bad, :has(button)') ? 15000 : 4000);
}

/** Loads the page again, and goes on showing its message. */
export function reload() {
  sessionStorage.setItem(CARRIED, find('.toast[data-done] > span')?.innerHTML ?? '');
  location.reload();
}

const carried = sessionStorage.getItem(CARRIED);
sessionStorage.removeItem(CARRIED);
if (carried) toast({ innerHTML: carried });

/** @param {string} text @param {string} yes The button that agrees. @returns {Promise<boolean>} */
export function ask(text, yes, destroys = true) {
  get('h2', question).textContent = text;
  get('.primary', question).textContent = yes;
  get('.primary', question).classList.toggle('danger', destroys);
  question.returnValue = '';
  question.showModal();
  return new Promise((resolve) => question.addEventListener('close', () => resolve(question.returnValue === 'yes'), { once: true }));
}

/** @param {{open?: string, select: string[]}} detail */
function announce(detail) {
  document.dispatchEvent(new CustomEvent('changed', { detail }));
}

on('htmx:afterSwap', '#dialog', () => {
  dialog.ariaLabel = find('h2', dialog)?.textContent ?? null;
  if (!dialog.open) {
    dialog.showModal();
    const name = /** @type {HTMLInputElement | null} */ (find('[name=name][autofocus]', dialog));
    name?.setSelectionRange(0, name.value.replace(/\.\w+$/, '').length);
  }
  if (find('[data-changed]', dialog)) announce({ select: [] });
});

on('htmx:load', '[data-done]', (done) => {
  dialog.close();
  showAlone(done);
  announce({ open: done.dataset.open, select: findAll('data', done).map((data) => data.getAttribute('value') ?? '') });
});

// A job's dialog keeps its buttons while only its figures change, and stays shut once it was closed.
on('htmx:beforeSwap', '[id=dialog]', (_, { detail }) => {
  const figures = find('[data-follows]', dialog);
  if (!figures || !detail.xhr.responseURL.endsWith(figures.getAttribute('hx-get') ?? '') || !detail.serverResponse.includes('data-follows')) return;
  Object.assign(detail, { target: figures, selectOverride: '[data-follows]', swapOverride: 'outerHTML' });
  figures.addEventListener('htmx:afterSwap', (event) => event.stopPropagation());
});

dialog.addEventListener('close', () => {
  if (!dialog.open) Object.assign(dialog, { ariaLabel: null }).replaceChildren();
});
on('click', '[data-closes], #dialog > img, #dialog [data-pane]', () => dialog.close());
on('click', '.toast.bad', (element) => element.remove());
document.addEventListener('keydown', ({ key }) => key === 'Escape' && find('.toast.bad')?.remove());

on('click', '[data-picture]', (picture, event) => {
  if (event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  dialog.replaceChildren(get('img', picture).cloneNode());
  dialog.showModal();
});

document.addEventListener('refused', ({ detail: { status, body, source } }) => {
  if (status === 401) {
    document.body.dataset.leaving = '';
    location.assign(link('/login', { next: location.pathname + location.search }));
    return;
  }
  const { html, error = status ? `The server answered ${status}.` : 'The server cannot be reached.' } = body.startsWith('{') ? JSON.parse(body) : {};
  const message = html ? { innerHTML: html } : { textContent: error };
  const form = source?.closest('#dialog[open], .settings form');
  const alert = form && find('[role=alert]', form);
  if (alert) Object.assign(alert, message, { hidden: false });
  else toast(message, true);
});
