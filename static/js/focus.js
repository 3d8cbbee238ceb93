// Keeps the keyboard's place when what has the focus is replaced, hidden or disabled, or the page is loaded again.

import { find, findAll, get, on } from './site.js';

/** @typedef {{scope: string, selector: string, nth: number}} Likeness How to find a control's successor. */
/** @typedef {{element: HTMLElement, around: HTMLElement[], likeness: Likeness, isByKeys: boolean, isLost: boolean}} Spot */

const CARRIED = 'casebook focus';
const NAMING = /^(id|name|href|aria-label|hx-(get|post|delete)|data-(step|entry|emulator|tab))$/;

/** The page and each dialog have their own. @type {WeakMap<Element, Spot>} */
const spots = new WeakMap();
/** @param {Element} element */
const layerOf = (element) => element.closest('dialog') ?? document.body;
/** @param {Element} element */
const isWaiting = (element) => element.matches(':disabled, [inert] *');
/** @param {Element} element */
const canKeepFocus = (element) => element.checkVisibility() && !isWaiting(element);

/** @param {HTMLElement} element @returns {Likeness} */
function likenessOf(element) {
  const naming = [...element.attributes].filter(({ name }) => NAMING.test(name) || (name === 'value' && element.matches('button')));
  const selector = element.localName + naming.map(({ name, value }) => `[${name}="${CSS.escape(value)}"]`).join('');
  const parent = element.parentElement?.closest('[id]');
  const scope = parent ? `#${CSS.escape(parent.getAttribute('id') ?? '')}` : 'body';
  return { scope, selector, nth: findAll(`${scope} ${selector}`).indexOf(element) };
}

/** @param {Likeness} likeness @returns {HTMLElement | undefined} */
const successorOf = ({ scope, selector, nth }) => findAll(`${scope} ${selector}`)[nth];

/** Focuses a part that is no control, so that Tab goes on from its start. @param {HTMLElement} part */
export function holdFocus(part) {
  if (part.tabIndex < 0 && !part.hasAttribute('tabindex')) {
    part.tabIndex = -1;
    part.addEventListener('blur', () => document.activeElement === part || part.removeAttribute('tabindex'), { once: true });
  }
  part.focus({ preventScroll: true });
}

/** @param {Spot} spot */
function returnTo({ element, around, likeness }) {
  if (element.isConnected && isWaiting(element)) return;
  const control = element.isConnected ? element : successorOf(likeness);
  control?.focus({ preventScroll: true });
  if (control !== document.activeElement) {
    // Never another control, which the key that is still down would press.
    const parts = [...around.map((part) => (part.isConnected ? part : document.getElementById(part.id))), get('main')];
    const part = parts.find((it) => it?.checkVisibility());
    if (part) holdFocus(part);
  } else if (control !== element && 'selectionStart' in element && element.selectionStart !== null) {
    const { selectionStart, selectionEnd } = /** @type {HTMLInputElement} */ (element);
    /** @type {HTMLInputElement} */ (control).setSelectionRange(selectionStart, selectionEnd);
  }
}

function mend() {
  const spot = spots.get(findAll('dialog[open]').at(-1) ?? document.body);
  const active = document.activeElement;
  if (!spot || (active && active !== document.body && canKeepFocus(active))) return;
  spot.isLost ||= !canKeepFocus(spot.element);
  if (spot.isLost) returnTo(spot);
}

on('focusin', 'body *', (element) => {
  /** @type {HTMLElement[]} */
  const around = [];
  for (let part = element.parentElement; part && part !== document.body; part = part.parentElement) around.push(part);
  spots.set(layerOf(element), { element, around, likeness: likenessOf(element), isByKeys: element.matches(':focus-visible'), isLost: false });
});

// Who points elsewhere has left the spot.
on('pointerdown', 'body *', (element) => element.contains(document.activeElement) || spots.delete(layerOf(element)));

new MutationObserver(mend).observe(document.body, { subtree: true, childList: true, attributeFilter: ['open', 'hidden', 'disabled', 'inert'] });

addEventListener('pagehide', () => {
  const spot = spots.get(document.body);
  const isInContent = spot?.around.some((part) => part.matches('main'));
  sessionStorage.setItem(CARRIED, JSON.stringify(isInContent ? [location.pathname, spot?.likeness, spot?.isByKeys] : []));
});

addEventListener('DOMContentLoaded', () => {
  const [path, likeness, isByKeys] = JSON.parse(sessionStorage.getItem(CARRIED) ?? '[]');
  if (path !== location.pathname || document.activeElement !== document.body || location.hash || find('[autofocus]')) return;
  if (isByKeys) successorOf(likeness)?.focus();
  else successorOf(likeness)?.scrollIntoView({ block: 'nearest' });
});

on('click', '.skip', (_, event) => {
  event.preventDefault();
  holdFocus(find('main:not(#pane), #pane:has(#case)') ?? get('#browser'));
});
