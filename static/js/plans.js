// A plan's form: unsaved edits, Ctrl+S and the reader's time zone.

import { find, findAll, get, on } from './site.js';

const form = /** @type {HTMLFormElement} */ (get('#plan'));
const unsaved = get('#unsaved');

on('input', '#plan', () => {
  unsaved.hidden = false;
  for (const button of findAll('[data-needs-saved]')) Object.assign(button, { disabled: true, title: 'Save first' });
});

// An answer that leads on to another page has saved or deleted the plan.
on('htmx:beforeOnLoad', 'main', (_, { detail }) => {
  if (detail.xhr.getResponseHeader('HX-Redirect')) unsaved.hidden = true;
});

window.addEventListener('beforeunload', (event) => unsaved.hidden || event.preventDefault());

document.addEventListener('keydown', (event) => {
  if (event.key !== 's' || !(event.ctrlKey || event.metaKey) || find('fieldset:disabled')) return;
  event.preventDefault();
  form.requestSubmit();
});

if (!find('[name=revision]')) get('[name=timezone]').setAttribute('value', new Intl.DateTimeFormat().resolvedOptions().timeZone);
