// Walking a case in a manual run. Keys act at once, and their requests follow in order.

import { toast } from './messages.js';
import { find, findAll, get, htmx, on, request } from './site.js';

const walk = get('#walk');
const steps = findAll('#walk > li');
let current = steps.find((step) => find('.unmarked', step)) ?? steps[0];
let saving = Promise.resolve();
let waiting = 0;
let hasFailed = false;

/** @param {HTMLElement} step */
const noteOf = (step) => /** @type {HTMLTextAreaElement} */ (get('textarea', step));

/** @param {HTMLElement | undefined} step @param {boolean} [takesFocus] */
function choose(step, takesFocus = true) {
  if (!step) return;
  current.removeAttribute('aria-current');
  current = step;
  step.setAttribute('aria-current', 'step');
  if (takesFocus) step.focus();
}

/** Replaces what the server draws, and leaves the notes as they are being typed. */
async function refresh() {
  const page = new DOMParser().parseFromString(await (await request(walk.dataset.page ?? '')).text(), 'text/html');
  for (const fresh of findAll('[data-fresh]', page)) {
    const shown = document.getElementById(fresh.id);
    if (!shown || shown.dataset.drawn === fresh.outerHTML) continue;
    fresh.dataset.drawn = fresh.outerHTML;
    shown.replaceWith(fresh);
    htmx.process(fresh);
    fresh.dispatchEvent(new CustomEvent('htmx:load', { bubbles: true }));
  }
}

/** @param {string} url @param {URLSearchParams | FormData} body */
function save(url, body) {
  if (waiting++ === 0) hasFailed = false;
  saving = saving.then(async () => {
    try {
      await request(url, body).finally(() => waiting--);
      if (waiting === 0) await refresh();
    } catch (error) {
      hasFailed = true;
      if (error instanceof TypeError) toast('The server cannot be reached, so that was not saved.', true);
    }
  });
}

/** @param {string} outcome */
function mark(outcome) {
  const note = noteOf(current);
  save(current.dataset.link ?? '', new URLSearchParams({ outcome, ...(note.value === note.defaultValue ? {} : { note: note.value }) }));
  if (outcome === 'failed' || outcome === 'blocked') note.focus();
  else if (outcome !== 'unmarked') choose(steps[steps.indexOf(current) + 1] ?? current);
}

/** @param {File | undefined} picture */
function addPicture(picture) {
  if (!picture || !current) return;
  const largest = Number(walk.dataset.largest);
  if (picture.size > largest) {
    toast(`The picture is larger than ${largest >> 20} MB.`, true);
    return;
  }
  const body = new FormData();
  body.append('file', picture);
  save(`${current.dataset.link}/picture`, body);
}

/** @param {string | null | undefined} link */
async function leaveFor(link) {
  await saving;
  if (link && !hasFailed) location.assign(link);
  hasFailed = false;
}

document.addEventListener('keydown', (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || find('dialog[open]') || !(target instanceof Element)) return;
  const button = current && findAll('[data-outcome]', current).find((it) => it.ariaKeyShortcuts === key.toUpperCase());
  if (target.matches('textarea')) {
    if (key !== 'Escape' && (key !== 'Enter' || event.shiftKey)) return;
    current.focus();
  } else if (key === 'Enter' && !target.matches('a, button, input, summary')) {
    leaveFor(find('#next')?.getAttribute('href'));
  } else if (button) {
    // A key that is held down must not pass steps that nobody read.
    if (!event.repeat) mark(button.dataset.outcome ?? '');
  } else if (['ArrowDown', 'j', 'ArrowUp', 'k'].includes(key)) {
    choose(steps[steps.indexOf(current) + (key === 'ArrowDown' || key === 'j' ? 1 : -1)]);
  } else if (key.toUpperCase() === 'N' && current) {
    noteOf(current).focus();
  } else {
    return;
  }
  event.preventDefault();
});

on('focusin', '#walk > li', (step) => choose(step, false));
on('click', '#walk [data-outcome]', (button) => mark(button.dataset.outcome ?? ''));
on('change', '#walk > li', (step, { target }) => {
  if (target instanceof HTMLTextAreaElement) save(step.dataset.link ?? '', new URLSearchParams({ note: target.value }));
  if (!(target instanceof HTMLInputElement)) return;
  addPicture(target.files?.[0]);
  target.value = '';
  step.focus();
});
document.addEventListener('paste', ({ clipboardData, target }) => {
  const isText = clipboardData?.types.includes('text/plain') && target instanceof HTMLTextAreaElement;
  if (!isText) addPicture(clipboardData?.files[0]);
});
on('dragover', '#walk > li', (_, event) => event.dataTransfer?.types.includes('Files') && event.preventDefault());
on('drop', '#walk > li', (step, event) => {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  choose(step);
  addPicture(event.dataTransfer.files[0]);
});

// Nothing leaves the page or ends the run before the marks are saved.
on('click', 'a[href]:not([data-picture])', (link, event) => {
  if (waiting === 0 || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  leaveFor(link.getAttribute('href'));
});
on('htmx:beforeRequest', '#finish', (_, event) => {
  if (waiting === 0) return;
  event.preventDefault();
  saving.then(() => hasFailed || get('#finish').click());
});
window.addEventListener('beforeunload', (event) => {
  if (document.activeElement instanceof HTMLTextAreaElement) document.activeElement.blur();
  if (waiting > 0) event.preventDefault();
});

choose(current);
