// The tree of folders: selecting in it, and its menu and keys.

import { openCase, show } from './editor.js';
import { toast } from './messages.js';
import { act, find, findAll, get, htmx, link, on } from './site.js';

const tree = get('#tree');
const menu = find('#tree-menu');
const UNFOLDED = `casebook folders ${document.body.dataset.base}`;

/** @type {Set<string>} */
const unfolded = new Set(JSON.parse(sessionStorage.getItem(UNFOLDED) ?? '[]'));
/** @type {Set<string>} */
let selected = new Set();
/** The row that keys act on, and the one that Shift extends from. */
let cursor = '';
let anchor = '';
/** Files stay in the page: the system's clipboard is left alone. @type {{paths: string[], isCut: boolean}} */
let clipboard = { paths: [], isCut: false };

const nodes = () => findAll('[data-path]', tree);
const paths = () => nodes().map((node) => node.dataset.path ?? '');
/** @param {string} path */
const nodeOf = (path) => nodes().find((node) => node.dataset.path === path);
/** @param {string} path */
const parentOf = (path) => path.split('/').slice(0, -1).join('/');
/** New and pasted things go into the folder under the cursor, or beside the file under it. */
const folder = () => (nodeOf(cursor)?.hasAttribute('data-folder') ? cursor : parentOf(cursor));

/** The selection or, without one, the open case. The project itself is in it only if `withRoot`. */
function chosen(withRoot = false) {
  const open = openCase()?.dataset.path;
  return selected.size === 0 && open ? [open] : [...selected].filter((path) => path || withRoot);
}

/** What the open dialog acts on: what it named, whatever has been selected or has vanished since. @type {string[]} */
let asked = [];

/** @returns {Record<string, string>} */
export function treeSelection() {
  return { files: asked.map((path) => `${path}\n`).join('') };
}

/** @param {string[]} [select] What to select and bring into view. */
export async function refreshTree(select = []) {
  if (!find('#browser.as-tree')) return;
  for (const path of select) for (let above = parentOf(path); above; above = parentOf(above)) unfolded.add(above);
  if (select.length) [selected, cursor, anchor] = [new Set(select), select[0], select[0]];
  sessionStorage.setItem(UNFOLDED, JSON.stringify([...unfolded]));
  // An answer from before the change lacks what is to be selected, and would unselect it.
  htmx.trigger(tree, 'htmx:abort');
  await htmx.ajax('GET', link('/tree', [...unfolded].map((path) => ['open', path])), { source: tree, target: tree }).catch(() => {});
}

function draw() {
  tree.removeAttribute('aria-activedescendant');
  for (const [at, node] of nodes().entries()) {
    const path = node.dataset.path ?? '';
    node.ariaSelected = String(selected.has(path));
    node.ariaCurrent = path === openCase()?.dataset.path ? 'true' : null;
    node.classList.toggle('cursor', path === cursor);
    node.id = `node-${at}`;
    if (path === cursor) tree.setAttribute('aria-activedescendant', node.id);
    node.classList.toggle('cut', clipboard.isCut && clipboard.paths.includes(path));
  }
}

/** @param {string} path @param {{shiftKey?: boolean, ctrlKey?: boolean, metaKey?: boolean}} [keys] */
function moveTo(path, keys = {}) {
  cursor = path;
  if (keys.shiftKey) {
    const [from, to] = [paths().indexOf(anchor), paths().indexOf(path)].sort((a, b) => a - b);
    selected = new Set(paths().slice(Math.max(from, 0), to + 1));
  } else {
    if (!keys.ctrlKey && !keys.metaKey) selected.clear();
    if (!selected.delete(path)) selected.add(path);
    anchor = path;
  }
  draw();
  nodeOf(path)?.scrollIntoView({ block: 'nearest' });
}

/** Opens a file, or folds or unfolds a folder. @param {string} path */
function activate(path) {
  const url = nodeOf(path)?.dataset.link;
  if (url) return show(url);
  if (!unfolded.delete(path)) unfolded.add(path);
  return refreshTree();
}

/** @param {string} name @param {string[]} subjects */
function openDialog(name, subjects) {
  if (subjects.length === 0) return;
  asked = subjects;
  const query = { from: 'tree', path: subjects[0], count: String(subjects.length) };
  htmx.ajax('GET', link(`/dialogs/${name}`, query), { source: get('#toasts'), target: '#dialog' });
}

/** @param {boolean} isCut */
function take(isCut) {
  clipboard = { paths: chosen(), isCut };
  toast(`${isCut ? 'Cut' : 'Copied'} ${clipboard.paths.length === 1 ? clipboard.paths[0] : `${clipboard.paths.length} items`}.`);
  draw();
}

/** @type {Record<string, (name?: string) => unknown>} */
const JOBS = {
  run: () => openDialog('run', chosen(true)),
  'new-file': () => openDialog('new-file', [folder()]),
  'new-md': () => openDialog('new-md', [folder()]),
  'new-csv': () => openDialog('new-csv', [folder()]),
  'new-folder': () => openDialog('new-folder', [folder()]),
  create: (name = '') => act('/tree/new', { kind: 'file', folder: folder(), name }),
  copy: () => take(false),
  cut: () => take(true),
  paste() {
    const values = { files: clipboard.paths.join('\n'), folder: folder() };
    if (clipboard.paths.length === 0) toast('Copy or cut something first.');
    else if (clipboard.isCut) act('/bulk', { ...values, from: 'tree', action: 'move' });
    else act('/tree/paste', values);
    if (clipboard.isCut) clipboard = { paths: [], isCut: false };
  },
  duplicate: () => chosen().length && act('/tree/paste', { files: chosen().join('\n'), beside: 'true' }),
  rename: () => openDialog('rename', cursor ? [cursor] : chosen()),
  move: () => openDialog('move', chosen()),
  delete: () => openDialog('delete', chosen()),
};

/** @type {Record<string, string>} */
const SHORTCUTS = { 'Ctrl+c': 'copy', 'Ctrl+x': 'cut', 'Ctrl+v': 'paste', 'Ctrl+d': 'duplicate', F2: 'rename', Delete: 'delete', m: 'move', n: 'new-file', N: 'new-folder' };

/** @param {string} path @param {number} x @param {number} y */
function openMenu(path, x, y) {
  if (!menu) return;
  if (selected.has(path)) cursor = path;
  else moveTo(path);
  for (const item of findAll('[data-needs-selection]', menu)) item.toggleAttribute('disabled', chosen().length === 0);
  menu.showPopover();
  menu.style.left = `${Math.min(x, innerWidth - menu.offsetWidth - 8)}px`;
  menu.style.top = `${Math.max(8, Math.min(y, innerHeight - menu.offsetHeight - 8))}px`;
  get('button', menu).focus();
}

on('htmx:afterSettle', '#tree', () => {
  const shown = new Set(paths());
  selected = new Set([...selected].filter((path) => shown.has(path)));
  while (cursor && !shown.has(cursor)) cursor = parentOf(cursor);
  draw();
});
document.addEventListener('shown', draw);

on('click', '#tree [data-path]', (node, event) => {
  const path = node.dataset.path ?? '';
  const button = event.target instanceof Element && event.target.closest('[data-menu]');
  tree.focus({ preventScroll: true });
  if (button) return openMenu(path, button.getBoundingClientRect().left, button.getBoundingClientRect().bottom);
  moveTo(path, event);
  return event.shiftKey || event.ctrlKey || event.metaKey || activate(path);
});

on('contextmenu', '#tree', (_, event) => {
  if (!menu) return;
  event.preventDefault();
  const node = event.target === tree && event.button !== 2 ? nodeOf(cursor) : /** @type {Element} */ (event.target).closest('[data-path]');
  const box = event.button === 2 ? null : node?.getBoundingClientRect();
  openMenu(node?.getAttribute('data-path') ?? '', box ? box.left + 80 : event.clientX, box ? box.bottom : event.clientY);
});

/** Popovers that close by themselves would do so on the release of the button that opened this one. */
function closeMenu() {
  if (!menu?.matches(':popover-open')) return;
  menu.hidePopover();
  tree.focus({ preventScroll: true });
}
on('pointerdown', 'body', (_, { target }) => menu?.contains(/** @type {Node} */ (target)) || closeMenu());

on('click', '#tree-menu [data-do]', (item) => {
  closeMenu();
  JOBS[item.dataset.do ?? ''](item.dataset.name);
});

on('keydown', '#tree-menu', (_, { key }) => ['Escape', 'Tab'].includes(key) && closeMenu());

on('keydown', '#tree', (_, event) => {
  if (event.target !== tree) return;
  const { key } = event;
  const job = SHORTCUTS[event.ctrlKey || event.metaKey ? `Ctrl+${key.toLowerCase()}` : key];
  const isUnfolded = nodeOf(cursor)?.ariaExpanded;
  const at = paths().indexOf(cursor);
  const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: paths().length - 1 }[key];
  const box = nodeOf(cursor)?.getBoundingClientRect();
  if (job && menu) JOBS[job]();
  else if (to !== undefined) moveTo(paths()[to] ?? cursor, { shiftKey: event.shiftKey });
  else if (key === ' ' && box) openMenu(cursor, box.left + 80, box.bottom);
  else if (key === 'Enter' || (key === 'ArrowRight' && isUnfolded === 'false') || (key === 'ArrowLeft' && isUnfolded === 'true')) activate(cursor);
  else if (key === 'ArrowLeft') moveTo(parentOf(cursor));
  else return;
  event.preventDefault();
});
