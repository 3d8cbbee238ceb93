// The state of a control, and what was typed key by key.

const SELECTED_MARKS = /(^|[-_])(active|selected|current)$/i;

function focusedElement() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** What the page declares comes first. Without that, a class such as `active` on the control or its item counts.
 * @param {Element} element */
function isSelected(element) {
  const control = climb(element, (each) => each.matches(`${CONTROLS},${ROWS}`)) ?? element;
  if (control.matches(TOGGLES)) return valueIn(control) === 'true';
  const holders = [control, climb(control, (each) => each.matches(ROWS)) ?? control];
  const declared = holders.map((each) => each.ariaSelected ?? each.ariaPressed ?? each.ariaCurrent).find(Boolean);
  if (declared) return declared !== 'false';
  const isMark = (/** @type {string} */ name) => SELECTED_MARKS.test(name) && !/(^|[-_])(not?|non)[-_]/i.test(name);
  return holders.some((each) => Array.from(each.classList).some(isMark));
}

/** The state of a match, in the terms of the one that is wanted. @param {Match} match @param {string} wanted */
function stateOf({ element, name }, wanted) {
  switch (wanted) {
    case 'enabled':
    case 'disabled':
      if (isDisabled(element)) return 'disabled';
      return looksClickable(element) || element.matches(DRAWN_LISTS) ? 'enabled' : 'plain text, not a control';
    case 'checked':
    case 'unchecked':
      return { true: 'checked', false: 'unchecked' }[valueIn(element)] ?? 'partly checked';
    case 'read-only':
    case 'editable':
      if (isDisabled(element)) return 'disabled';
      return element.matches('[readonly],[aria-readonly=true],[contenteditable=false],output,progress,meter')
        ? 'read-only'
        : 'editable';
    case 'focused': {
      const focused = focusedElement();
      const control = standInOf(element) ?? climb(element, (each) => each.matches(`${CONTROLS},[tabindex]`));
      return focused && control && holds(control, focused) && document.hasFocus() ? 'focused' : 'not focused';
    }
    case 'selected':
      if (element instanceof HTMLSelectElement) return valueIn(element) === name ? 'selected' : 'not selected';
      return isSelected(element) ? 'selected' : 'not selected';
    case 'wrapped':
      return wrappingOf(element);
    case 'scrollable':
      return scrollingOf(element);
    default:
      return 'visible';
  }
}

/** The fields that keys have gone into: a code's boxes pass the focus along. @type {Set<Element>} */
const typedInto = new Set();

/** @param {Event} event */
function noteTypedInto(event) {
  const [field] = event.composedPath();
  if (field instanceof Element) typedInto.add(field);
}

/** @param {string} text */
function beginKeys(text) {
  typedInto.clear();
  addEventListener('input', noteTypedInto, true);
  return beginTyping(text);
}

/** What the fields hold together, if keys went into several. */
function typedAcrossFields() {
  removeEventListener('input', noteTypedInto, true);
  const fields = [...typedInto].filter((field) => field.isConnected);
  return fields.length > 1 ? fields.map(valueIn).join('') : null;
}
