// The recorder's page: the server's pictures and state, and the controls around them.

import { focusPage, send, sent, setMode } from './remote.js';
import { find, findAll, get, inputsOf, on, request } from './site.js';

const link = get('#recorder').dataset.link;
const canvas = /** @type {HTMLCanvasElement} */ (get('#screen canvas'));
const address = /** @type {HTMLInputElement} */ (get('[name=address]'));
const RETRY_AFTER = 2000;

let isOver = false;
/** What the server last sent for each part. @type {Map<string, string>} */
const parts = new Map();

/** Asks again and again for what follows the number that `take` gives, until the recording is over.
 * @param {string} route @param {(response: Response) => Promise<string | null | undefined>} take */
async function follow(route, take) {
  for (let after = '0'; !isOver; ) {
    try {
      const response = await fetch(`${link}/${route}?after=${after}`, { headers: { 'HX-Request': 'true' } });
      if (response.status >= 500) throw new Error(response.statusText);
      if (response.ok) after = (await take(response)) ?? after;
      else if (!isOver) {
        isOver = true;
        document.dispatchEvent(new CustomEvent('refused', { detail: { status: response.status, body: await response.text() } }));
      }
    } catch {
      await new Promise((resolve) => setTimeout(resolve, RETRY_AFTER));
    }
  }
}

/** @param {Response} response */
async function drawPicture(response) {
  if (response.status === 204) return null;
  const picture = await createImageBitmap(await response.blob());
  Object.assign(canvas, { width: picture.width, height: picture.height });
  canvas.getContext('2d')?.drawImage(picture, 0, 0);
  picture.close();
  return (canvas.dataset.number = response.headers.get('X-Picture') ?? '0');
}

/** @param {Response} response */
async function showState(response) {
  const template = Object.assign(document.createElement('template'), { innerHTML: await response.text() });
  const state = get('[data-tick]', template.content);
  for (const { id, innerHTML } of state.children) {
    if (parts.get(id) === innerHTML) continue;
    parts.set(id, innerHTML);
    const part = get(`#${id}`);
    part.innerHTML = innerHTML;
    find('input, [aria-current], form button:enabled', part)?.focus();
    find('li:last-child', part)?.scrollIntoView({ block: 'nearest' });
  }
  if (document.activeElement !== address) address.value = state.dataset.address ?? '';
  for (const controls of findAll('#recorder fieldset')) controls.toggleAttribute('disabled', !('isLive' in state.dataset));
  isOver ||= 'isOver' in state.dataset;
  return state.dataset.tick;
}

/** What each form asks for, from its inputs and the value of the button that sent it.
 * @type {Record<string, (inputs: Record<string, string>, pressed: string) => object>} */
const FORMS = {
  open: (inputs) => inputs,
  give_file: (inputs) => inputs,
  expect_text: ({ text }, pressed) => ({ text, is_shown: pressed !== '' }),
  answer: ({ text = '' }, pressed) => ({ text, accepts: pressed !== '' }),
  choice: ({ value }, pressed) => ({ value: value ?? pressed }),
};

on('submit', 'form[data-command]', (form, event) => {
  event.preventDefault();
  const type = form.dataset.command ?? '';
  send({ type, ...FORMS[type](Object.fromEntries(inputsOf(form)), event.submitter?.getAttribute('value') ?? '') });
  if (type === 'expect_text') /** @type {HTMLFormElement} */ (form).reset();
  focusPage();
});

on('click', 'button[data-command]', (button) => {
  send({ type: button.dataset.command ?? '' });
  focusPage();
});
on('keydown', '#recorder-overlay', (overlay, { key }) => key === 'Escape' && findAll('button', overlay).at(-1)?.click());
on('click', '[data-tab]', (tab) => send({ type: 'switch_tab', id: tab.dataset.tab }));
on('click', '[data-mode]', (button) => setMode(button.dataset.mode ?? ''));
on('click', '[data-removes]', (button) => request(`${link}/remove`, new URLSearchParams({ step: button.dataset.removes ?? '' })));

on('submit', '#save-recording', async (form, event) => {
  event.preventDefault();
  form.inert = true;
  try {
    await sent();
    const response = await request(`${link}/save`, inputsOf(form));
    isOver = true;
    location.assign(response.headers.get('HX-Redirect') ?? '');
  } finally {
    form.inert = false;
  }
});

follow('state', showState);
follow('picture', drawPicture);
