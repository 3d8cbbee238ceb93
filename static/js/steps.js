// Adding, moving and removing the form's steps and extra keys.

import { noteEdit } from './editor.js';
import { find, findAll, get, inputsOf, link, on, request } from './site.js';

/** The row that the server makes of these inputs. @param {URLSearchParams} inputs @returns {Promise<HTMLElement>} */
async function rowOf(inputs) {
  const template = document.createElement('template');
  template.innerHTML = await (await request(link('/cases/step'), inputs)).text();
  return get('.step', template.content);
}

/** @param {HTMLElement} row */
function focusWords(row) {
  find('.words [name]', row)?.focus();
}

on('click', '[data-add-step]', async (button) => {
  const row = await rowOf(new URLSearchParams([['step', ''], ['step.verb', button.dataset.addStep ?? '']]));
  get('#steps').append(row);
  focusWords(row);
  noteEdit();
});

on('change', '[name="step.verb"]', async (select) => {
  const old = /** @type {HTMLElement} */ (select.closest('.step'));
  const inputs = inputsOf(old);
  const row = await rowOf(inputs);
  // Arrow keys change the verb faster than rows arrive.
  if (inputsOf(old).get('step.verb') !== inputs.get('step.verb')) return;
  for (const part of ['.words', '.further']) get(part, old).replaceWith(get(part, row));
  noteEdit();
});

/** What each of a step's buttons does. @type {Record<string, (row: HTMLElement) => unknown>} */
const JOBS = {
  // The neighbour moves, so that the focus stays where it is.
  up: (row) => row.previousElementSibling && row.after(row.previousElementSibling),
  down: (row) => row.nextElementSibling && row.before(row.nextElementSibling),
  remove(row) {
    find('[data-step=remove]', row.nextElementSibling ?? row.previousElementSibling ?? row)?.focus();
    row.remove();
  },
  async copy(row) {
    const copy = await rowOf(inputsOf(row));
    row.after(copy);
    focusWords(copy);
  },
};

/** @param {string} job @param {HTMLElement} inside */
async function change(job, inside) {
  const row = /** @type {HTMLElement} */ (inside.closest('.step'));
  await JOBS[job](row);
  if (row.isConnected) row.scrollIntoView({ block: 'nearest' });
  noteEdit();
}

on('click', '[data-step]', (button) => {
  if (button.dataset.step === 'open') button.setAttribute('aria-expanded', String(button.closest('.step')?.classList.toggle('open')));
  else change(button.dataset.step ?? '', button);
});

on('keydown', '.step', (row, event) => {
  if (!event.altKey || !['ArrowUp', 'ArrowDown'].includes(event.key)) return;
  event.preventDefault();
  change(event.key === 'ArrowUp' ? 'up' : 'down', row);
});

on('click', '[data-add-extra]', (button) => {
  const row = /** @type {HTMLElement} */ (get('.extra', /** @type {HTMLTemplateElement} */ (get('#new-extra')).content).cloneNode(true));
  for (const input of findAll('[name]', row)) input.setAttribute('name', `${button.parentElement?.dataset.prefix}${input.getAttribute('name')}`);
  button.before(row);
  get('[name$=".key"]', row).focus();
});

on('click', '[data-remove-extra]', (button) => {
  button.parentElement?.remove();
  noteEdit();
});
