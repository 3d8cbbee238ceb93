// A device's tree in the form: uploading, deleting and browsing it, completing its paths, and generating it.

import { noteEdit } from './editor.js';
import { replaceSection } from './emulator.js';
import { ask, dialog, toast } from './messages.js';
import { find, findAll, get, htmx, inputsOf, link, on, request } from './site.js';

const DEFAULT_TREE = '181.xml';
const choice = () => /** @type {HTMLSelectElement | null} */ (find('[name="emulator.tree_file"]'));
const chosen = () => encodeURIComponent(choice()?.value || DEFAULT_TREE);

/** @param {Response} stored */
async function choose(stored) {
  const { name, replaced, parameters } = await stored.json();
  const select = /** @type {HTMLSelectElement} */ (choice());
  const option = [...select.options].find(({ value }) => value === name) ?? select.appendChild(new Option(name, name));
  Object.assign(option, { text: name, selected: true }).dataset.own = '';
  noteEdit();
  toast(`${replaced ? 'Replaced' : 'Stored'} ${name}, with ${parameters} parameters. Save the case to use it.`);
}

/** @param {File} file */
function upload(file) {
  const body = new FormData();
  body.append('file', file);
  return request(link('/api/trees/upload'), body);
}

on('change', '[data-tree-upload]', async (element) => {
  const input = /** @type {HTMLInputElement} */ (element);
  const [file] = input.files ?? [];
  input.value = '';
  if (file) await choose(await upload(file));
});

on('click', '[data-use-as-tree]', async ({ dataset }) => {
  if (choice()) await choose(await request(dataset.useAsTree ?? '', new FormData()));
  else toast('Add an Emulator Setup to the form first.', true);
});

on('click', '[data-emulator=deleteTree]', async () => {
  const [option] = choice()?.selectedOptions ?? [];
  if (!('own' in option.dataset)) return toast('Only a tree of the project can be deleted, not a built-in one.', true);
  if (!(await ask(`Move ${option.value} to the trash?`, 'Move to trash'))) return undefined;
  await request(link(`/api/trees/${chosen()}`), undefined, { method: 'DELETE' });
  option.remove();
  return noteEdit();
});

on('click', '[data-emulator=browse]', (_, event) => {
  event.preventDefault();
  htmx.ajax('GET', link(`/trees/${chosen()}`), { source: get('#toasts'), target: dialog });
});

on('click', '[data-takes-path]', (button) => {
  const [rows, path] = [get('[data-prefix="emulator.parameters."]'), button.dataset.takesPath ?? ''];
  const keys = () => /** @type {HTMLInputElement[]} */ (findAll('[name$=".key"]', rows));
  dialog.close();
  const known = keys().find(({ value }) => value === path);
  if (!known) get('[data-add-extra]', rows).click();
  const key = Object.assign(known ?? keys().at(-1) ?? {}, { value: path });
  const value = /** @type {HTMLTextAreaElement} */ (/** @type {HTMLInputElement} */ (key).nextElementSibling);
  if (!known) value.value = button.getAttribute('value') ?? '';
  value.focus();
  value.select();
  noteEdit();
});

/** @param {HTMLElement} element */
async function complete(element) {
  const input = /** @type {HTMLInputElement} */ (element);
  const typed = input.value;
  input.setAttribute('list', 'tree-paths');
  const response = await fetch(link(`/api/trees/${chosen()}`, { q: typed, limit: '400' }));
  /** @type {{entries?: {path: string, value: string}[]}} */
  const { entries = [] } = await response.json();
  if (input.value !== typed) return;
  const fitting = entries.filter(({ path }) => path.endsWith('.') === Boolean(input.closest('.tables')));
  get('#tree-paths').replaceChildren(...fitting.slice(0, 50).map(({ path, value }) => new Option(value, path)));
}

on('input', '.paths [name$=".key"]', complete);
on('focusin', '.paths [name$=".key"]', complete);

/** @param {Response} response @returns {AsyncGenerator<{status?: string, dialog?: string, html?: string}>} */
async function* linesOf({ body }) {
  const reader = /** @type {ReadableStream} */ (body).pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split('\n');
    rest = lines.pop() ?? '';
    yield* lines.map((line) => JSON.parse(line));
  }
}

on('click', '[data-generate]', async ({ dataset: { generate: scope = '' } }) => {
  const stop = new AbortController();
  const response = await request(link('/cases/generate', { scope }), inputsOf(get('#editor')), { signal: stop.signal });
  dialog.replaceChildren(/** @type {HTMLTemplateElement} */ (get('#generating')).content.cloneNode(true));
  dialog.showModal();
  dialog.addEventListener('close', () => stop.abort(), { once: true });
  let error = 'The server stopped answering.';
  try {
    for await (const line of linesOf(response)) {
      if (line.dialog) return void (dialog.innerHTML = line.dialog);
      if (line.status) get('[role=status]', dialog).textContent = line.status;
      error = line.html ?? error;
    }
  } catch {
    if (stop.signal.aborted) return undefined;
  }
  findAll('progress, [role=status]', dialog).forEach((part) => part.remove());
  return void Object.assign(get('[role=alert]', dialog), { innerHTML: error, hidden: false });
});

on('click', '[data-takes-proposal]', async () => {
  const tree = /** @type {HTMLTextAreaElement | null} */ (find('[data-tree]', dialog));
  const section = get('#emulator', /** @type {HTMLTemplateElement} */ (get('template', dialog)).content);
  dialog.close();
  const stored = tree && (await upload(new File([tree.value], tree.dataset.tree ?? '')));
  replaceSection(section);
  if (stored) await choose(stored);
  section.scrollIntoView({ block: 'nearest' });
});
