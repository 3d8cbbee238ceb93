// The Import page: a new preview after each change.

import { find, findAll, get, htmx, on } from './site.js';

const form = get('#import');
let areColumnsOpen = false;

function preview() {
  const files = /** @type {HTMLInputElement | null} */ (find('[type=file]', form))?.files;
  if (files?.length === 0) get('#outcome').replaceChildren();
  else htmx.trigger(form, 'preview');
}

on('change', '#import', (_, { target }) => {
  // Other files have other columns.
  if (target instanceof HTMLInputElement && target.type === 'file') findAll('#columns').forEach((columns) => columns.remove());
  areColumnsOpen = Boolean(find('#columns[open]'));
  preview();
});
on('submit', '#import', (_, event) => event.preventDefault());
on('htmx:afterSettle', '#outcome', () => areColumnsOpen && find('#columns')?.toggleAttribute('open', true));
document.addEventListener('changed', preview);
// Scripts that wait for the page run after htmx has read it.
addEventListener('DOMContentLoaded', preview);
