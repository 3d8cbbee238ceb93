// Sends the pointer and the keyboard to the server's browser, in their order.

import { findAll, get, request } from './site.js';

/** @typedef {{type: string} & Record<string, unknown>} Command */

const link = get('#recorder').dataset.link;
const screen = get('#screen');
const canvas = /** @type {HTMLCanvasElement} */ (get('canvas', screen));
const keyboard = /** @type {HTMLTextAreaElement} */ (get('#keyboard'));
const LINE_HEIGHT = 40;

/** @type {Command[]} */
const waiting = [];
/** @type {Promise<unknown>} */
let sending = Promise.resolve();
let mode = 'use';
/** The press that is under way. @type {{button: string, count: number, mode: string} | null} */
let held = null;

/** What comes while a request is under way goes together in the next. @param {Command} command */
export function send(command) {
  const last = waiting.at(-1);
  // A drag needs its path.
  if (command.type === 'move' && last?.type === 'move' && !held) waiting.pop();
  waiting.push(command);
  if (last) return;
  const post = () => request(`${link}/input`, new URLSearchParams({ commands: JSON.stringify(waiting.splice(0)) }));
  // A refusal has been shown, and later input must still go.
  sending = sending.then(post).catch(() => {});
}

/** Resolves when the server has recorded all input so far. */
export const sent = () => sending;

export const focusPage = () => keyboard.focus({ preventScroll: true });

/** @param {string} chosen What the next click does. */
export function setMode(chosen) {
  mode = screen.dataset.for = chosen;
  for (const button of findAll('[data-mode]')) button.ariaPressed = String(button.dataset.mode === mode);
}

/** @param {MouseEvent} event */
function placeOf({ clientX, clientY }) {
  const box = canvas.getBoundingClientRect();
  const scale = canvas.width / box.width;
  return { x: (clientX - box.left) * scale, y: (clientY - box.top) * scale };
}

/** @param {MouseEvent} event */
function modeOf({ altKey, shiftKey }) {
  return altKey ? (shiftKey ? 'hover' : 'check') : mode;
}

screen.addEventListener('mousedown', (event) => {
  event.preventDefault();
  focusPage();
  if (held || event.button === 1) return;
  held = { button: event.button === 2 ? 'right' : 'left', count: Math.min(event.detail, 3), mode: modeOf(event) };
  send({ type: 'down', ...placeOf(event), ...held });
});

addEventListener('mousemove', (event) => {
  if (!held && !(event.target instanceof Node && screen.contains(event.target))) return;
  send({ type: 'move', ...placeOf(event), button: held?.button ?? 'none', count: 0, mode: modeOf(event) });
});

addEventListener('mouseup', (event) => {
  if (!held) return;
  send({ type: 'up', ...placeOf(event), ...held });
  held = null;
  setMode('use');
});

// The page takes Tab for itself, so Tab alone must not lead into it.
screen.addEventListener('keydown', (event) => {
  if (event.key !== 'Enter') return;
  event.preventDefault();
  focusPage();
});

screen.addEventListener('contextmenu', (event) => event.preventDefault());

screen.addEventListener('wheel', (event) => {
  event.preventDefault();
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_HEIGHT;
  send({ type: 'wheel', ...placeOf(event), across: event.deltaX * unit, down: event.deltaY * unit });
});

keyboard.addEventListener('keydown', (event) => {
  const { key, shiftKey, altKey } = event;
  if (event.isComposing || /^(Control|Alt|AltGraph|Meta|Shift|CapsLock|Dead|Process|Unidentified)$/.test(key)) return;
  // The server's browser takes Control for a Mac's Command.
  const isControl = (event.ctrlKey || event.metaKey) && !event.getModifierState('AltGraph');
  const isCharacter = [...key].length === 1;
  // Pasting, and characters that need Alt, arrive as input.
  if (isControl ? key.toLowerCase() === 'v' : (isCharacter && altKey) || (shiftKey && key === 'Insert')) return;
  event.preventDefault();
  if (shiftKey && key === 'Escape') return screen.focus();
  const modifiers = [isControl && 'Control', altKey && 'Alt', shiftKey && (isControl || !isCharacter) && 'Shift'];
  send({ type: 'key', key: [...modifiers.filter(Boolean), key === ' ' ? 'Space' : key].join('+') });
});

function sendText() {
  if (keyboard.value) send({ type: 'text', text: keyboard.value });
  keyboard.value = '';
}

keyboard.addEventListener('input', (event) => !(event instanceof InputEvent && event.isComposing) && sendText());
keyboard.addEventListener('compositionend', sendText);
