// The three views of a capture beside its baseline.

import { findAll, on } from './site.js';

/** @param {HTMLElement} part */
const captureAround = (part) => /** @type {HTMLElement} */ (part.closest('.capture'));

/** In an overlay, pictures of different widths shrink alike. @param {HTMLElement} capture */
function scaleAlike(capture) {
  const images = /** @type {HTMLImageElement[]} */ (findAll('img', capture));
  const widest = Math.max(...images.map((image) => image.naturalWidth));
  for (const image of images.filter(({ naturalWidth }) => naturalWidth)) image.style.maxWidth = `${(100 * image.naturalWidth) / widest}%`;
}

on('click', '[data-show]', (button) => {
  const capture = captureAround(button);
  capture.dataset.shows = button.dataset.show;
  for (const other of findAll('[data-show]', capture)) other.ariaPressed = String(other === button);
  scaleAlike(capture);
});

on('input', '.blend input', (slider) => {
  captureAround(slider).style.setProperty('--blend', `${/** @type {HTMLInputElement} */ (slider).value}%`);
});
