// Adding, moving and removing the form's steps and extra keys.

import { isUnsaved, noteEdit } from './editor.js';
import { toast } from './messages.js';
import { find, findAll, get, htmx, inputsOf, link, on, request } from './site.js';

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
  get('.step-list', button.closest('.own-steps') ?? document).append(row);
  focusWords(row);
  noteEdit();
});

/** What was typed into each row, also into inputs that its verb no longer has. @type {WeakMap<Element, URLSearchParams>} */
const typed = new WeakMap();

/** Gives these parts of a row all the inputs of its verb. @param {HTMLElement} old @param {string[]} parts */
async function refill(old, parts) {
  const now = inputsOf(old);
  const inputs = new URLSearchParams(now);
  for (const name of ['step.target', 'step.value']) if (!now.has(name)) inputs.set(name, typed.get(old)?.get(name) ?? '');
  typed.set(old, inputs);
  const row = await rowOf(inputs);
  // Keys are faster than the server, and what they typed meanwhile must not be replaced.
  if (String(inputsOf(old)) !== String(now)) await refill(old, parts);
  else for (const part of parts) get(part, old).replaceWith(get(part, row));
}

on('change', '[name="step.verb"]', async (select) => {
  await refill(/** @type {HTMLElement} */ (select.closest('.step')), ['.words', '.further']);
  noteEdit();
});

on('change', '[list="procedures"]', (input) => refill(/** @type {HTMLElement} */ (input.closest('.step')), ['.further']));

/** A step may name several rules, so each is offered after those that it has. @param {HTMLElement} element */
function offerRules(element) {
  const { value, list } = /** @type {HTMLInputElement} */ (element);
  const earlier = value.match(/^.*,\s*/)?.[0] ?? '';
  for (const option of list?.options ?? []) option.value = earlier + option.text;
}

on('input', '[list="for-check_rules"]', offerRules);
on('focusin', '[list="for-check_rules"]', offerRules);

/** A row comes with only its own verb, which keeps a long case light. @param {HTMLElement} element */
function offerVerbs(element) {
  const select = /** @type {HTMLSelectElement} */ (element);
  if (find('optgroup', select)) return;
  const [own] = select.options;
  for (const section of findAll('.add-step section')) {
    const group = Object.assign(document.createElement('optgroup'), { label: section.ariaLabel });
    for (const button of findAll('[data-add-step]', section)) {
      group.append(button.dataset.addStep === own.value ? own : new Option(button.textContent ?? '', button.dataset.addStep));
    }
    select.append(group);
  }
  own.selected = true;
}

on('pointerover', '[name="step.verb"]', offerVerbs);
on('focusin', '[name="step.verb"]', offerVerbs);

/** @param {HTMLElement} row @param {boolean} isOpen */
async function setOpen(row, isOpen) {
  if (isOpen && !find('[data-add-extra]', row)) await refill(row, ['.further']);
  row.classList.toggle('open', isOpen);
  get('[data-step=open]', row).ariaExpanded = String(isOpen);
}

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

/** @param {HTMLElement} row */
function recordFrom(row) {
  if (isUnsaved()) return toast('Save your edits first. The recorder replays the saved steps.', true);
  const values = { step: findAll('#steps > .step').indexOf(row) + 1 };
  htmx.ajax('GET', get('#open-recorder').getAttribute('hx-get') ?? '', { source: get('#open-recorder'), target: '#dialog', values });
}

on('click', '[data-step]', (button) => {
  const row = /** @type {HTMLElement} */ (button.closest('.step'));
  if (button.dataset.step === 'open') setOpen(row, !row.classList.contains('open'));
  else if (button.dataset.step === 'record') recordFrom(row);
  else change(button.dataset.step ?? '', button);
});

/** Whether an arrow has nothing left to do in this control. @param {HTMLElement} control @param {string} way */
function canLeave(control, way) {
  if (control instanceof HTMLTextAreaElement) return control.selectionStart === (way === 'up' ? 0 : control.value.length);
  return !control.matches('select, [list]');
}

on('keydown', '.step', (row, event) => {
  const way = { ArrowUp: 'up', ArrowDown: 'down' }[event.key];
  if (!way || event.shiftKey || event.isComposing) return;
  const neighbour = way === 'up' ? row.previousElementSibling : row.nextElementSibling;
  if (event.altKey) change(way, row);
  else if (neighbour && canLeave(/** @type {HTMLElement} */ (event.target), way)) get('.words :is(input, textarea), .tools > :last-child', neighbour).focus();
  else return;
  event.preventDefault();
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
