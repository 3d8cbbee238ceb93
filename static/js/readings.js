// Keeps what each sentence will do, and the case's share of such steps, up to date as the form is typed in.

import { find, findAll, get, inputsOf, link, on, request } from './site.js';

const READ_AFTER = 150;
let timer = 0;

/** @param {HTMLElement} form */
function contentOf(form) {
  const inputs = inputsOf(form);
  inputs.set('environment', /** @type {HTMLSelectElement | null} */ (find('#case [name=environment]'))?.value ?? '');
  return inputs;
}

/** @param {HTMLElement | null} old @param {HTMLElement} fresh */
function update(old, fresh) {
  if (old && !old.isEqualNode(fresh)) old.replaceWith(fresh);
}

async function read() {
  const form = find('#editor:has(#steps)');
  if (!form) return;
  const asked = contentOf(form);
  const answer = document.createElement('template');
  answer.innerHTML = await (await request(link('/cases/readings'), asked)).text();
  // A later request is on its way for what was typed meanwhile.
  if (String(contentOf(form)) !== String(asked)) return;
  update(find('.share', form), get('.share', answer.content));
  const rows = new Map(findAll('.step', form).map((row, at) => [answer.content.querySelectorAll('.step')[at], row]));
  for (const fresh of findAll('.reading', answer.content)) {
    const step = fresh.closest('.step');
    update(find(`.reading[data-of=${fresh.dataset.of}]`, (step && rows.get(step)) ?? form), fresh);
  }
}

function readSoon() {
  clearTimeout(timer);
  timer = setTimeout(read, READ_AFTER);
}

document.addEventListener('edited', readSoon);
on('change', '#case [name=environment]', () => find('#save') && readSoon());
