// What every page does: requests, confirmations, searching and times.

import './focus.js';
import './menus.js';
import { forgetDrafts } from './drafts.js';
import { ask, reload } from './messages.js';
import { CSRF_HEADER, find, findAll, htmx, on } from './site.js';

/** @param {HTMLElement} live A part of the page that keeps itself up to date. @param {number} delay */
function askAgain(live, delay) {
  setTimeout(() => htmx.ajax('GET', live.getAttribute('hx-get') ?? '', { source: live }), delay);
}

on('htmx:configRequest', 'body', (_, { detail }) => Object.assign(detail.headers, CSRF_HEADER));

on('htmx:confirm', 'body', async (_, event) => {
  const { elt, question, issueRequest } = event.detail;
  const discards = elt.hasAttribute('data-signs-out') && find('#case[data-unsaved]');
  if (!question && !discards) return;
  event.preventDefault();
  const text = [question, discards && 'Your unsaved edits will be lost.'].filter(Boolean).join(' ');
  if (!(await ask(text, elt.dataset.yes ?? 'Discard them', elt.matches('.danger, [hx-delete]')))) return;
  if (discards) discards.dispatchEvent(new Event('discard', { bubbles: true }));
  issueRequest(true);
});

on('htmx:beforeRequest', '[data-signs-out]', forgetDrafts);

// Only a form is answered with a page when it is refused.
on('htmx:beforeSwap', 'body', (_, { detail }) => {
  if (detail.xhr.getResponseHeader('Content-Type') === 'application/json') Object.assign(detail, { shouldSwap: false, isError: true });
});

for (const type of /** @type {const} */ (['htmx:responseError', 'htmx:sendError'])) {
  on(type, 'body', (_, { detail: { elt, xhr } }) => {
    if (elt.hasAttribute('data-live') && xhr.status !== 401) {
      askAgain(elt, 2000);
    } else {
      document.dispatchEvent(new CustomEvent('refused', { detail: { status: xhr.status, body: xhr.responseText, source: elt } }));
    }
  });
}

// A live page must not replace a button between the press and the release.
let isPressed = false;
on('pointerdown', 'body', () => (isPressed = true));
for (const type of /** @type {const} */ (['pointerup', 'pointercancel', 'contextmenu'])) on(type, 'body', () => setTimeout(() => (isPressed = false)));
on('htmx:beforeSwap', '[data-live]', (live, { detail }) => {
  if (!isPressed || detail.target !== live) return;
  detail.shouldSwap = false;
  askAgain(live, 200);
});

// Pages other than Cases show the effect of an action by loading again.
document.addEventListener('changed', ({ detail: { open } }) => {
  if (find('#pane') || find('#dialog[open]')) return;
  if (open) location.assign(open);
  else if (find('[data-reloads]')) reload();
});

document.addEventListener('keydown', (event) => {
  const box = /** @type {HTMLInputElement | null} */ (find('[type=search]'));
  if (!box || event.key !== '/' || find('dialog[open]') || find(':is(input:not([type=checkbox]), textarea, select):focus')) return;
  event.preventDefault();
  document.dispatchEvent(new Event('searching'));
  box.focus();
  box.select();
});

const thisYear = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });
const earlier = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

function showLocalTimes() {
  for (const element of findAll('time:not([title])')) {
    const time = new Date(element.getAttribute('datetime') ?? '');
    element.textContent = (time.getFullYear() === new Date().getFullYear() ? thisYear : earlier).format(time);
    element.title = time.toLocaleString(undefined, { timeZoneName: 'short' });
  }
}
showLocalTimes();
on('htmx:load', 'body', showLocalTimes);

// The clipboard's own interface needs https, which an intranet may not have.
on('click', '[data-copies]', (button) => {
  if (button.previousElementSibling instanceof HTMLInputElement) button.previousElementSibling.select();
  if (document.execCommand('copy')) button.textContent = 'Copied';
});
