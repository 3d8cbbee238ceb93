// The form's Emulator Setup: its entries, and the phase steps that follow their phases.

import { noteEdit } from './editor.js';
import { ask } from './messages.js';
import { find, findAll, get, inputsOf, link, on, request } from './site.js';

/** The section that the server makes of these inputs. @param {URLSearchParams} inputs @returns {Promise<HTMLElement>} */
async function sectionOf(inputs) {
  const template = document.createElement('template');
  inputs.append('emulator.own', inputs.get('emulator.own') ?? 'true');
  template.innerHTML = await (await request(link('/cases/emulator'), inputs)).text();
  return get('#emulator', template.content);
}

/** @param {HTMLElement} section */
export function replaceSection(section) {
  get('#emulator').replaceWith(section);
  offerPhases();
  noteEdit();
}

const phases = () => findAll('[data-list=phases] > li');
const phaseChoices = () => /** @type {HTMLSelectElement[]} */ (findAll('[data-phases]'));

/** Lists the phases by name in each phase step. @param {(number: string) => string} [renumbered] */
function offerPhases(renumbered = (number) => number) {
  const names = phases().map((phase) => /** @type {HTMLInputElement} */ (get('[name$=".head"]', phase)).value);
  for (const select of phaseChoices()) {
    const chosen = renumbered(select.value);
    const options = names.map((name, at) => new Option(`${at + 1}: ${name || 'Unnamed'}`, String(at + 1)));
    const lacking = chosen || (names.length > 0 ? 'Choose a phase' : 'Add a phase under Emulator Setup');
    if (options.every(({ value }) => value !== chosen)) options.unshift(new Option(lacking, chosen));
    if (String(options.map(({ text }) => text)) !== String([...select.options].map(({ text }) => text))) select.replaceChildren(...options);
    select.value = chosen;
  }
}

/** A step whose phase is removed is left without one, which a save refuses. @param {() => unknown} change */
function keepingPhases(change) {
  const before = phases();
  change();
  const after = phases();
  offerPhases((number) => (before[Number(number) - 1] ? String(after.indexOf(before[Number(number) - 1]) + 1 || '') : number));
  noteEdit();
}

/** @type {Record<string, (entry: Element) => unknown>} */
const MOVES = {
  // The neighbour moves, so that the focus stays where it is.
  up: (entry) => entry.previousElementSibling && entry.after(entry.previousElementSibling),
  down: (entry) => entry.nextElementSibling && entry.before(entry.nextElementSibling),
  remove: (entry) => entry.remove(),
};

on('click', '[data-entry]', (button) => keepingPhases(() => MOVES[button.dataset.entry ?? ''](/** @type {Element} */ (button.closest('.entry')))));

on('click', '[data-add-entry]', async ({ dataset: { addEntry: list } }) => {
  const entry = get('.entry', await sectionOf(new URLSearchParams([[`emulator.${list}`, '']])));
  keepingPhases(() => get(`[data-list=${list}]`).append(entry));
  get('[name$=".head"]', entry).focus();
});

/** @param {HTMLElement} inside */
async function offerArguments(inside) {
  const entry = /** @type {HTMLElement} */ (inside.closest('.entry'));
  const inputs = inputsOf(entry);
  const fresh = await sectionOf(new URLSearchParams(inputs));
  // Keys are faster than the server, and what they typed meanwhile must not be replaced.
  if (String(inputsOf(entry)) !== String(inputs)) await offerArguments(inside);
  else for (const part of ['.about', '.arguments']) get(part, entry).replaceWith(get(part, fresh));
}

on('change', '[name="emulator.ui_preconditions.head"]', offerArguments);
on('click', '[data-emulator=offer]', offerArguments);

on('click', '[data-emulator=add]', async () => {
  replaceSection(await sectionOf(new URLSearchParams({ 'emulator.tree_file': '181.xml' })));
  get('#emulator select').focus();
});

on('click', '[data-emulator=remove]', async () => {
  if (!(await ask('Remove the Emulator Setup, with its parameters and phases?', 'Remove it'))) return;
  replaceSection(await sectionOf(new URLSearchParams({ 'emulator.own': 'false' })));
});

document.addEventListener('edited', () => find('[data-phases]') && offerPhases());
document.addEventListener('shown', () => offerPhases());
on('focusin', '[data-phases]', () => offerPhases());
