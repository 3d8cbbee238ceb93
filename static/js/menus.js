// Menus: closing them, and moving in them by arrows and letters.

import { findAll, get, on } from './site.js';

const WORD_ENDS_AFTER = 800;
let word = { letters: '', at: 0 };

/** @param {Element | null} [kept] */
function closeMenus(kept) {
  for (const menu of findAll('.menu[open]').filter((it) => it !== kept)) {
    if (menu.contains(document.activeElement)) get('summary', menu).focus({ preventScroll: true });
    menu.removeAttribute('open');
  }
}

document.addEventListener('click', ({ target }) => closeMenus(target instanceof Element ? target.closest('summary')?.parentElement : null));
document.addEventListener('keydown', ({ key }) => key === 'Escape' && closeMenus());
on('focusin', 'body *', (element) => element.matches('[tabindex="-1"]') || closeMenus(element.closest('.menu')));

// The event does not bubble.
document.addEventListener('toggle', ({ target }) => {
  if (target instanceof Element && target.matches('.menu[open]')) get('div', target).scrollIntoView({ block: 'nearest' });
}, true);

/** The next item that begins with what is being typed. @param {HTMLElement[]} items @param {number} at @param {KeyboardEvent} event */
function itemTyped(items, at, { key, timeStamp }) {
  const before = timeStamp - word.at < WORD_ENDS_AFTER ? word.letters : '';
  if (key.length > 1 || (key === ' ' && !before)) return undefined;
  word = { letters: before + key.toLowerCase(), at: timeStamp };
  const from = before ? Math.max(at, 0) : at + 1;
  return [...items.slice(from), ...items.slice(0, from)].find((item) => item.textContent?.toLowerCase().startsWith(word.letters)) ?? items[at];
}

on('keydown', '.menu, [role=menu]', (menu, event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (menu instanceof HTMLDetailsElement && event.key === 'ArrowDown') menu.open = true;
  const items = findAll('a, button:enabled', menu).filter((item) => item.checkVisibility());
  const at = items.indexOf(/** @type {HTMLElement} */ (event.target));
  const to = { ArrowDown: at + 1, ArrowUp: Math.max(at, 0) - 1, Home: 0, End: -1 }[event.key];
  const item = to === undefined ? itemTyped(items, at, event) : items.at(to % items.length);
  if (!item) return;
  event.preventDefault();
  item.focus();
});
