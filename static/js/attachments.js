// Attaching files by pasting or dropping them on the open case.

import { toast } from './messages.js';
import { find, on } from './site.js';

const picker = () => /** @type {HTMLInputElement | null} */ (find('#attachments [type=file]'));

/** @param {File[]} files @param {Event} event */
function attach(files, event) {
  const input = picker();
  if (!input || files.length === 0 || find('dialog[open]')) return;
  event.preventDefault();
  const chosen = new DataTransfer();
  for (const file of files) chosen.items.add(file);
  input.files = chosen.files;
  input.dispatchEvent(new Event('change', { bubbles: true }));
}

/** Every pasted picture is called image.png, and one would replace the other. @param {File} file */
function named(file) {
  const stamp = new Date().toISOString().slice(0, 23).replace(/[T:.]/g, '-');
  return /^image\.\w+$/.test(file.name) ? new File([file], file.name.replace('image', `pasted-${stamp}`), { type: file.type }) : file;
}

document.addEventListener('paste', (event) => {
  // Cells copied from a spreadsheet come with a picture of themselves.
  const isText = event.clipboardData?.types.includes('text/plain') && event.target instanceof Element && event.target.matches('input, textarea');
  if (!isText) attach([...(event.clipboardData?.files ?? [])].map(named), event);
});
on('dragover', '#pane', (_, event) => picker() && event.dataTransfer?.types.includes('Files') && event.preventDefault());
on('drop', '#pane', (_, event) => attach([...(event.dataTransfer?.files ?? [])], event));

on('htmx:beforeRequest', '#attachments form', (_, event) => {
  const input = /** @type {HTMLInputElement} */ (picker());
  const largest = Number(input.dataset.largest);
  const tooLarge = [...(input.files ?? [])].find((file) => file.size > largest);
  if (!tooLarge) return toast(`Attaching ${[...(input.files ?? [])].map((file) => file.name).join(', ')}`);
  event.preventDefault();
  input.value = '';
  return toast(`${tooLarge.name} is larger than ${largest >> 20} MB.`, true);
});
