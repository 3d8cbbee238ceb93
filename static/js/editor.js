// The open case: knowing whether it is unsaved, keeping its draft, and moving between cases.

import { readDraft, writeDraft } from './drafts.js';
import { ask, toast } from './messages.js';
import { find, findAll, get, htmx, inputsOf, on } from './site.js';

const pane = get('#pane');
const DRAFT_AFTER = 250;

/** The form's inputs when it was last like the file, or `null` if it came with unsaved typing. @type {string | null} */
let pristine = null;
let draftTimer = 0;
/** Where the user was when they saved. @type {{step: number, name: string, caret: number | null} | null} */
let place = null;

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
  if (place) returnTo(place);
  else find('[autofocus]', pane)?.focus();
  place = null;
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

/** @param {NonNullable<typeof place>} where */
function returnTo({ step, name, caret }) {
  if (find('[role=alert]', pane)) {
    pane.scrollTo(0, 0);
    return;
  }
  const input = /** @type {HTMLInputElement | null} */ (find(`fieldset [name="${CSS.escape(name)}"]`, findAll('.step')[step] ?? pane));
  input?.focus({ preventScroll: true });
  if (caret !== null && input?.selectionStart !== null) input?.setSelectionRange?.(caret, caret);
}

on('input', '#editor fieldset', (_, { target }) => target instanceof Element && !target.hasAttribute('data-not-content') && noteEdit());
document.addEventListener('discard', discard);

on('htmx:beforeRequest', '#editor', (element, { detail }) => {
  if (detail.elt !== element) return;
  keepDraft();
  const input = /** @type {HTMLInputElement} */ (document.activeElement);
  place = { step: findAll('.step').findIndex((step) => step.contains(input)), name: input.name ?? '', caret: input.selectionStart ?? null };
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
  if (event.key.toLowerCase() !== 's' || !(event.ctrlKey || event.metaKey) || !find('#save')) return;
  event.preventDefault();
  if (!find('dialog[open]')) get('#save').click();
});

// Scripts that wait for the page run after htmx has read it.
addEventListener('DOMContentLoaded', arrived);
