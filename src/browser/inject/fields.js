// Reading and setting fields.

/** Inputs that take no typed text: their value comes from a picker. */
const PICKED_TYPES = new Set(['date', 'time', 'datetime-local', 'month', 'week', 'color', 'range']);

/** @param {Element} element @returns {string} */
function valueIn(element) {
  if (element.matches(TOGGLES)) {
    if (!(element instanceof HTMLInputElement)) return element.getAttribute('aria-checked') ?? 'false';
    return element.indeterminate ? 'mixed' : String(element.checked);
  }
  if (element instanceof HTMLSelectElement)
    return Array.from(element.selectedOptions, (option) => tidy(option.label)).join(', ');
  if (element.matches('input,textarea,output,progress,meter'))
    return String(/** @type {HTMLInputElement} */ (element).value);
  if (element instanceof HTMLElement && element.isContentEditable)
    return element.innerText.replaceAll('\u00a0', ' ').replace(/\n+$/, '');
  return element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow') ?? shownText([element]);
}

/** What the driver needs to know of a match. @param {Match} match */
function readingOf({ element, doubt, name }) {
  const isField = element.matches(`${CANDIDATES.value},${TOGGLES}`);
  const isDrawnList = element.matches(DRAWN_LISTS) || standInOf(element) !== null;
  return {
    loose: doubt >= ONLY_LOOSE ? name : null,
    value: isDrawnList ? casebook.choiceIn(element) : isField ? valueIn(element) : shownText([element]),
    masked: element.matches('input[type=password]'),
    native: element instanceof HTMLSelectElement && !isDrawnList,
    open: isDrawnList && casebook.showsOptions(element),
    rich: element instanceof HTMLElement && element.isContentEditable,
    picker: element instanceof HTMLInputElement && PICKED_TYPES.has(element.type) ? element.type : null,
  };
}

/** @param {Element} element */
function announceChange(element) {
  noteAction();
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

/** The aimed element, unless the step's time is over. */
function aimedElement() {
  const element = aimed && performance.now() <= aimed.expires ? stillAimedAt(aimed) : undefined;
  watchChanges(false);
  return element instanceof HTMLElement ? element : undefined;
}

/** Focuses the aimed field and selects what it holds, so that typing replaces it.
 * @param {string} value @returns {Refusal} `done` if there is nothing left to type. */
function beginTyping(value) {
  const element = aimedElement();
  if (!aimed || !element) return { state: 'missing' };
  element.focus({ preventScroll: true });
  if (element instanceof HTMLInputElement && PICKED_TYPES.has(element.type)) {
    element.value = value;
    announceChange(element);
    return { state: 'done' };
  }
  const focused = /** @type {Document | ShadowRoot} */ (element.getRootNode()).activeElement;
  if (!focused || !(focused === element || (element.isContentEditable && holds(focused, element)))) {
    return { state: 'hindered', why: 'does not keep the focus' };
  }
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) element.select();
  else getSelection()?.selectAllChildren(element);
  aimed.typing = true;
  return { state: 'ready' };
}

/** What the aimed field holds now. If it has left the page, what it held last. @returns {string | null} */
function aimedValue() {
  if (!aimed) return null;
  aimed.typing = false;
  if (aimed.element.isConnected) return valueIn(aimed.element);
  const { match, count } = locate(aimed.query);
  // With fewer matches than before, the same position is another row's.
  return valueIn(match && count === aimed.count ? match.element : aimed.element);
}

/** Picks an option of the aimed select. @param {string} text @param {boolean} keepsOthers
 * @returns {Refusal & {loose?: string | null, value?: string}} */
function pickOption(text, keepsOthers) {
  const select = aimedElement();
  if (!(select instanceof HTMLSelectElement)) return { state: 'missing' };
  const wanted = tidy(text);
  const options = Array.from(select.options).filter((option) => !option.hidden);
  const alike = options.filter((option) => tidy(option.label).toLowerCase() === wanted.toLowerCase());
  const [option, rival] = best(alike, (each) => Number(tidy(each.label) !== wanted));
  if (!option) return { state: 'no_option', matches: options.map((each) => tidy(each.label)) };
  if (rival && rival.value !== option.value) return { state: 'hindered', why: `has several options “${wanted}”` };
  if (option.matches(':disabled')) return { state: 'hindered', why: `has its option “${wanted}” disabled` };
  select.focus({ preventScroll: true });
  if (keepsOthers) option.selected = true;
  else select.selectedIndex = option.index;
  const [value, name] = [valueIn(select), tidy(option.label)];
  announceChange(select);
  return { state: 'ready', value, loose: name === wanted ? null : name };
}
