// A file's text: its line numbers, and the preview beside it.

import { find, get, on } from './site.js';

const box = () => /** @type {HTMLTextAreaElement | null} */ (find('.source textarea'));

function numberLines() {
  const lines = box()?.value.split('\n');
  if (lines) get('.source pre').textContent = lines.map((_, index) => index + 1).join('\n');
}

document.addEventListener('shown', numberLines);
on('input', '.source', numberLines);

// Of a long file, the preview shows the cases from the one that is being typed in.
on('htmx:configRequest', '#read', (_, { detail }) => {
  detail.formData.set('line', String(box()?.value.slice(0, box()?.selectionStart).split('\n').length));
});

document.addEventListener('shown', () => {
  const open = find('.read-case[aria-current]');
  if (!open || !box()) return open?.scrollIntoView({ block: 'nearest' });
  get('#read').scrollTop = open.offsetTop - 8;
  get('.source').scrollTop = (Number(get('h3', open).dataset.line) - 2) * parseFloat(getComputedStyle(get('.source')).lineHeight);
});

on('click', '[data-line]', (button) => {
  const lines = box()?.value.split('\n').slice(0, Number(button.dataset.line)) ?? [];
  const end = lines.join('\n').length;
  box()?.setSelectionRange(end - (lines.at(-1)?.length ?? 0), end);
  box()?.focus();
});
