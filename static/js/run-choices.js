// The environment and the model that were last picked hold for the next case and the next run, in this tab.

import { findAll, on } from './site.js';

const CHOICES = ':is(#case > header, #dialog) select:is([name=environment], [name=model])';

/** @param {HTMLSelectElement} select */
const keyOf = (select) => `casebook ${select.name} ${document.body.dataset.base}`;

function pickAgain() {
  for (const select of /** @type {HTMLSelectElement[]} */ (findAll(CHOICES))) {
    const picked = sessionStorage.getItem(keyOf(select));
    if (picked === null || picked === select.value || [...select.options].every(({ value }) => value !== picked)) continue;
    select.value = picked;
    select.dispatchEvent(new Event('change', { bubbles: true }));
  }
}

on('change', CHOICES, (element) => {
  const select = /** @type {HTMLSelectElement} */ (element);
  sessionStorage.setItem(keyOf(select), select.value);
  pickAgain();
});
document.addEventListener('shown', pickAgain);
on('htmx:afterSwap', '#dialog', pickAgain);
