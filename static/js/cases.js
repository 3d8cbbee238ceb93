// The Cases page: joins the list, the tree and the editor, and keeps them in step with the disk.

import './attachments.js';
import './device-trees.js';
import './readings.js';
import './run-choices.js';
import './source.js';
import './steps.js';
import { isUnsaved, openCase, show } from './editor.js';
import { listSelection, refreshList } from './list.js';
import { find, findAll, get, link, on } from './site.js';
import { refreshTree, treeSelection } from './tree.js';

const PULSE_EVERY = 700;
const browser = get('#browser');

/** @param {string[]} [select] */
function refresh(select) {
  refreshList();
  refreshTree(select);
}

/** @param {string} view */
function switchTo(view) {
  browser.classList.toggle('as-tree', view === 'tree');
  for (const button of findAll('[data-view]')) button.ariaPressed = String(button.dataset.view === view);
  get('#filters [name=view]').setAttribute('value', view);
  const open = openCase()?.dataset.path;
  refresh(open ? [open] : []);
}

/** Asks whether the lists or the open case have changed, by whomever. */
async function checkPulse() {
  const shown = openCase();
  const response = await fetch(link('/list/pulse', shown?.dataset.revision ? { file: shown.dataset.path ?? '', revision: shown.dataset.revision } : { file: '' }), { headers: { 'HX-Request': 'true' } });
  if (!response.ok) return;
  /** @type {{generation: string, revision: string | null, moved: string | null}} */
  const { generation, revision, moved } = await response.json();
  if (generation !== browser.dataset.generation) {
    browser.dataset.generation = generation;
    refresh();
  }
  if (shown !== openCase() || !shown?.dataset.path || revision === shown.dataset.revision || find('#pane .htmx-request, #pane.htmx-request')) return;
  const place = revision ? shown.dataset.link : moved;
  if (isUnsaved()) get(place ? '#changed-meanwhile' : '#gone-meanwhile').hidden = false;
  else if (!find('dialog[open]')) await show(place ? place + (find('.source') ? '?tab=source' : '') : link('/cases'));
}

async function keepPulse() {
  // A server that is restarting is asked again next time.
  if (!document.hidden) await checkPulse().catch(() => {});
  setTimeout(keepPulse, PULSE_EVERY);
}

on('click', '[data-view]', (button) => switchTo(button.dataset.view ?? ''));

document.addEventListener('changed', ({ detail: { open, select } }) => {
  refresh(select);
  if (open) show(open);
});

document.addEventListener('shown', () => openCase()?.dataset.saved && refresh());

on('htmx:configRequest', '#dialog form', (form, { detail }) => {
  const selection = { list: listSelection, tree: treeSelection }[form.dataset.from ?? ''];
  for (const [name, value] of Object.entries(selection?.() ?? {})) detail.formData.set(name, value);
  if (form.hasAttribute('data-tells-open')) detail.formData.set('open', openCase()?.dataset.path ?? '');
});

document.addEventListener('searching', () => browser.classList.contains('as-tree') && switchTo(''));

addEventListener('DOMContentLoaded', () => {
  if (browser.classList.contains('as-tree')) refreshTree([openCase()?.dataset.path ?? []].flat());
  setTimeout(keepPulse, PULSE_EVERY);
});
