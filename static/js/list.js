// The list: its filters, and the selection, which holds only what the filters show.

import { openCase } from './editor.js';
import { find, findAll, get, htmx, inputsOf, link, on, request } from './site.js';

const rows = get('#rows');
const filters = get('#filters');
const selectAll = /** @type {HTMLInputElement} */ (get('#select-all'));

/** @type {Set<string>} */
let selected = new Set();
/** The row that a Shift+click extends from. @type {string | undefined} */
let anchor;
/** The one row that Tab stops in, so that a long list is soon passed. @type {string | undefined} */
let cursor;
/** Resolves once the selection agrees with the filters. @type {Promise<unknown>} */
let settled = Promise.resolve();

const filter = () => inputsOf(filters);

/** What a bulk action needs to know. @returns {Record<string, string>} */
export function listSelection() {
  return { files: [...selected].join('\n'), filter: filter().toString() };
}

/** @param {(matches: string[]) => string[]} choose */
function selectAmongMatches(choose) {
  settled = settled.catch(() => {}).then(async () => {
    const matches = (await (await request(link('/list/matches', filter()))).text()).split('\n').filter(Boolean);
    selected = new Set(choose(matches));
    draw();
  });
}

/** @param {HTMLElement} row @param {boolean} isOn */
function setTabStops(row, isOn) {
  if (row.dataset.stops === String(isOn)) return;
  row.dataset.stops = String(isOn);
  for (const control of findAll('a, button, input', row)) control.tabIndex = isOn ? 0 : -1;
}

function draw() {
  const open = openCase()?.dataset.path;
  const shown = findAll('[data-path]', rows);
  const stop = shown.find((row) => row.dataset.path === cursor) ?? shown[0];
  for (const row of shown) {
    setTabStops(row, row === stop);
    /** @type {HTMLInputElement} */ (get('input', row)).checked = selected.has(row.dataset.path ?? '');
    row.ariaCurrent = row.dataset.path === open ? 'true' : null;
  }
  const total = Number(get('#count').textContent?.replace(/\D/g, ''));
  selectAll.checked = selected.size > 0 && selected.size >= total;
  selectAll.indeterminate = selected.size > 0 && selected.size < total;
  get('#selected').textContent = selected.size ? `${selected.size.toLocaleString('en')} selected` : '';
  get('#bulk').hidden = selected.size === 0;
}

/** Loads again as many rows as are there. */
export function refreshList() {
  // The answer that is on its way may be from before the change.
  if (filters.classList.contains('htmx-request')) return void setTimeout(refreshList, 100);
  const query = filter();
  query.set('limit', String(findAll('[data-path]', rows).length));
  // A list of choices must not be replaced while it is open.
  if (!find('#choices :focus')) query.set('with_filters', 'true');
  htmx.ajax('GET', link('/list', query), { source: rows, target: rows });
}

// A refresh from before a filter was chosen would put the old choice back.
on('input', '#filters', () => htmx.trigger(rows, 'htmx:abort'));
on('htmx:beforeRequest', '#filters', () => htmx.trigger(rows, 'htmx:abort'));
on('htmx:afterSettle', '#rows', (_, event) => {
  if (selected.size && event.target === rows) selectAmongMatches((matches) => matches.filter((path) => selected.has(path)));
  draw();
});
document.addEventListener('shown', () => {
  const open = openCase()?.dataset.path;
  const isAnother = open !== undefined && !find('#rows [aria-current]')?.matches(`[data-path="${CSS.escape(open)}"]`);
  if (isAnother) cursor = open;
  draw();
  if (isAnother) find('#rows [aria-current]')?.scrollIntoView({ block: 'nearest' });
});

on('focusin', '#rows [data-path]', (row) => {
  cursor = row.dataset.path;
  for (const other of [...findAll('[data-stops=true]', rows), row]) setTabStops(other, other === row);
});

on('input', '#filters', () => {
  get('[data-reset]').hidden = ![...filter()].some(([name, value]) => value && !['q', 'steps', 'sort', 'view'].includes(name));
});

on('click', '[data-reset]', () => {
  for (const select of findAll('#choices > select')) /** @type {HTMLSelectElement} */ (select).value = '';
  for (const box of findAll('#choices [type=checkbox]')) /** @type {HTMLInputElement} */ (box).checked = false;
  filters.dispatchEvent(new Event('input', { bubbles: true }));
});

on('click', '#rows input', (box, event) => {
  const paths = findAll('[data-path]', rows).map((row) => row.dataset.path ?? '');
  const path = box.parentElement?.dataset.path ?? '';
  const [from, to] = [paths.indexOf(path), paths.indexOf(event.shiftKey && anchor && paths.includes(anchor) ? anchor : path)].sort((a, b) => a - b);
  for (const each of paths.slice(from, to + 1)) selected[/** @type {HTMLInputElement} */ (box).checked ? 'add' : 'delete'](each);
  anchor = path;
  draw();
});

selectAll.addEventListener('change', () => {
  const isOn = selectAll.checked;
  selectAmongMatches((matches) => (isOn ? matches : []));
});

on('htmx:configRequest', '[data-counts]', (_, { detail }) => detail.formData.set('count', String(selected.size)));

on('click', '[data-export]', async (button) => {
  const format = button.dataset.export ?? '';
  await settled;
  const archive = await (await request(link('/list/export'), new URLSearchParams({ from: 'list', format, ...listSelection() }))).blob();
  const href = URL.createObjectURL(archive);
  Object.assign(document.createElement('a'), { href, download: `cases.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
});

// Up and down go from the search box through the rows, and Space selects one.
on('keydown', '#rows [data-path], #filters [name=q]', (element, event) => {
  const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = findAll('#filters [name=q], #rows [data-path]');
  const next = move && stops[stops.indexOf(element) + move];
  if (next) (find('a', next) ?? next).focus();
  else if (event.key === ' ' && find('a:focus', element)) get('input', element).dispatchEvent(new MouseEvent('click', { bubbles: true, shiftKey: event.shiftKey }));
  else return;
  event.preventDefault();
});
