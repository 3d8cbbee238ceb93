// The preview of a TestRail import: Select all, and the number on the button.

import { findAll, get, on } from './site.js';

on('change', '.candidates', (form, { target }) => {
  const every = /** @type {HTMLInputElement} */ (get('[name=every]', form));
  const boxes = /** @type {HTMLInputElement[]} */ (findAll('[name=case]', form));
  const total = Number(every.dataset.all);
  if (target === every) for (const box of boxes) box.checked = every.checked;
  const ticked = boxes.filter((box) => box.checked).length;
  if (target !== every) every.checked = ticked === total;
  const count = every.checked ? total : ticked;
  get('[data-ticked]', form).textContent = `${count.toLocaleString('en')} case${count === 1 ? '' : 's'}`;
});
