// The open case: knowing whether it is unsaved, keeping its draft, and moving between cases.

import { readDraft, writeDraft } from './drafts.js';
import { holdFocus } from './focus.js';
import { ask, toast } from './messages.js';
import { find, findAll, get, htmx, inputsOf, on } from './site.js';

const pane = get('#pane');
const DRAFT_AFTER = 250;

/** The form's inputs when it was last like the file, or `null` if it came with unsaved typing. @type {string | null} */
let pristine = null;
let draftTimer = 0;
let isSaving = false;

export const openCase = () => find('#case');
export const isUnsaved = () => Boolean(find('#case[data-unsaved]'));
const form = () => /** @type {HTMLFormElement} */ (get('#editor'));
const draftName = () => `${openCase()?.dataset.link} ${get('[name=tab]', form()).getAttribute('value')}`;

/** Call it after any change to the form. */
export function noteEdit() {
  openCase()?.toggleAttribute('data-unsaved', true);
  document.dispatchEvent(new Event('edited'));
  clearTimeout(draftTimer);
  draftTimer = setTimeout(keepDraft, DRAFT_AFTER);
}

function keepDraft() {
  clearTimeout(draftTimer);
  if (!isUnsaved()) return;
  const inputs = inputsOf(form());
  const differs = inputs.toString() !== pristine;
  openCase()?.toggleAttribute('data-unsaved', differs);
  // A typed password is not left in the browser.
  for (const input of findAll('.secret')) inputs.set(input.getAttribute('name') ?? '', input.dataset.stored ?? '');
  writeDraft(draftName(), differs ? inputs.toString() : null);
}

function discard() {
  if (!openCase()) return;
  openCase()?.removeAttribute('data-unsaved');
  writeDraft(draftName(), null);
}

/** @returns {Promise<boolean>} */
async function mayLeave() {
  keepDraft();
  if (!isUnsaved()) return true;
  const agrees = await ask('Leave this case without saving your edits?', 'Discard edits');
  if (agrees) discard();
  return agrees;
}

/** Shows a case, or nothing, on the right. @param {string} url */
export async function show(url) {
  if (await mayLeave()) await htmx.ajax('GET', url, { source: pane, target: pane });
}

function arrived() {
  const article = openCase();
  document.title = `${article?.dataset.title ?? (article ? 'New case' : 'Cases')} · Casebook`;
  pane.dispatchEvent(new Event('shown', { bubbles: true }));
  if (!article || !find('#save')) return;
  pristine = isUnsaved() ? null : inputsOf(form()).toString();
  if (article.dataset.saved) toast(article.dataset.saved);
  const refusal = isSaving && find('#editor > [role=alert]');
  if (refusal) {
    pane.scrollTo(0, 0);
    holdFocus(refusal);
  } else {
    find('[autofocus]', pane)?.focus();
  }
  isSaving = false;
  const draft = readDraft(draftName());
  if (isUnsaved()) keepDraft();
  else if (draft) restore(draft);
}

/** The server lays the draft over the version that it began from. @param {string} draft */
function restore(draft) {
  const values = new FormData();
  for (const [name, value] of new URLSearchParams(`${draft}&intent=draft`)) values.append(name, value);
  htmx.ajax('POST', openCase()?.dataset.link ?? '', { source: pane, target: pane, values });
}

// The title wraps, but is one line.
on('keydown', 'textarea.title', (_, event) => {
  if (event.key !== 'Enter' || event.isComposing || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  get('#save').click();
});
on('input', 'textarea.title', (element) => {
  const title = /** @type {HTMLTextAreaElement} */ (element);
  if (title.value.includes('\n')) title.value = title.value.replace(/\s*\n\s*/g, ' ');
});

on('input', '#editor fieldset', (_, { target }) => target instanceof Element && !target.hasAttribute('data-not-content') && noteEdit());
document.addEventListener('discard', discard);

on('htmx:beforeRequest', '#editor', (element, { detail }) => {
  if (detail.elt !== element) return;
  keepDraft();
  isSaving = true;
  // The answer replaces the form, and with it whatever was typed meanwhile.
  get('fieldset', element).inert = true;
});

on('htmx:beforeOnLoad', '#editor', (element, { detail }) => detail.elt === element && detail.xhr.status < 300 && discard());
on('htmx:afterRequest', '#editor', (element) => (get('fieldset', element).inert = false));
on('htmx:afterSettle', '#pane', (_, event) => event.target === pane && arrived());

on('click', 'a[data-pane]', async (anchor, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (anchor.hasAttribute('data-discards')) discard();
  const url = new URL(/** @type {HTMLAnchorElement} */ (anchor).href);
  const folder = openCase()?.dataset.path?.split('/').slice(0, -1).join('/');
  if (anchor.hasAttribute('data-new') && folder) url.searchParams.set('in', folder);
  const shown = openCase();
  await show(url.pathname + url.search);
  if (openCase() !== shown) pane.scrollTo(0, 0);
});

on('click', 'a[href]:not([data-pane], [download], [target])', async (anchor, event) => {
  if (event.ctrlKey || event.metaKey || !isUnsaved()) return;
  event.preventDefault();
  if (await mayLeave()) location.assign(/** @type {HTMLAnchorElement} */ (anchor).href);
});

addEventListener('beforeunload', (event) => {
  keepDraft();
  if (isUnsaved() && !('leaving' in document.body.dataset)) event.preventDefault();
});

document.addEventListener('keydown', (event) => {
  const id = (event.ctrlKey || event.metaKey) && { s: 'save', enter: 'run' }[event.key.toLowerCase()];
  // On a link, Ctrl+Enter opens a new tab.
  const button = id && !(id === 'run' && find('a:focus')) && find(`#${id}`);
  if (!button) return;
  event.preventDefault();
  if (!find('dialog[open]')) button.click();
});

// Scripts that wait for the page run after htmx has read it.
addEventListener('DOMContentLoaded', arrived);
