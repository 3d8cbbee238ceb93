// The Source tab's line numbers.

import { find, get, on } from './site.js';

const box = () => /** @type {HTMLTextAreaElement | null} */ (find('.source textarea'));

function numberLines() {
  const lines = box()?.value.split('\n');
  if (lines) get('.source pre').textContent = lines.map((_, index) => index + 1).join('\n');
}

document.addEventListener('shown', numberLines);
on('input', '.source', numberLines);

on('click', '[data-line]', (button) => {
  const lines = box()?.value.split('\n').slice(0, Number(button.dataset.line)) ?? [];
  const end = lines.join('\n').length;
  box()?.setSelectionRange(end - (lines.at(-1)?.length ?? 0), end);
  box()?.focus();
});
