// Keys, and what they make of fields.

const MODIFIER_KEYS = /^(Control|Alt|AltGraph|Meta|Shift|CapsLock|NumLock|Dead|Process|Unidentified)$/;
const EDITING_KEYS = /^(Backspace|Delete|Insert|Home|End|ArrowLeft|ArrowRight)$/;

/** The press that is under way. It is taken back if it turns out to type. @type {Gesture | null} */
let keystroke = null;
/** A field is named before its first letter, which may change the page. @type {{element: Element, ways: Way[]} | null} */
let named = null;

/** @param {Gesture | undefined} gesture */
function isTab(gesture) {
  return gesture?.verb === 'press' && /^(Shift\+)?Tab$/.test(gesture.ways[0].label);
}

/** Steps that name their field need no Tab to reach it. @param {Gesture} gesture */
function isIdleTab(gesture) {
  return isTab(gesture) && !gesture.isNeeded?.();
}

/** A Tab does more than lead on if the page answers it, or may check a field that it passes through.
 * @param {KeyboardEvent} event @param {Element} element */
function needOfTab(event, element) {
  // A date has a stop for each of its parts.
  const isField = element.matches(FIELDS) && !element.matches(TOGGLES) && !element.matches('[type^=date],[type=time]');
  const [value, passes] = [isField && textIn(element), isField && isTab(told.at(-1))];
  return () => passes || event.defaultPrevented || (isField && (!element.isConnected || textIn(element) !== value));
}

/** @param {KeyboardEvent} event */
function keyName({ key, ctrlKey, altKey, metaKey, shiftKey }) {
  const name = key === ' ' ? 'Space' : key;
  const isShortcut = ctrlKey || altKey || metaKey;
  const held = [
    ctrlKey && 'Control',
    altKey && 'Alt',
    metaKey && 'Meta',
    shiftKey && (isShortcut || name.length > 1) && 'Shift',
  ];
  return [...held.filter(Boolean), isShortcut && name.length === 1 ? name.toUpperCase() : name].join('+');
}

/** Whether a key only writes or moves the caret. Characters may be a password's, however they are typed.
 * @param {KeyboardEvent} event @param {Element} field */
function isEditing(event, field) {
  const isCharacter = [...event.key].length === 1;
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.altKey;
  if (isCharacter) return !isShortcut || /[acvxyz]/i.test(event.key);
  return EDITING_KEYS.test(event.key) || (/^Arrow/.test(event.key) && !field.matches('input,[role=combobox]'));
}

/** In a run the list may lag behind the typing and mark another suggestion, so the one that a key takes is clicked.
 * @param {KeyboardEvent} event @param {Element} field */
function followSuggestion(event, field) {
  const root = /** @type {Document | ShadowRoot} */ (field.getRootNode());
  const option = root.getElementById(field.getAttribute('aria-activedescendant') ?? '');
  const awaited = tellAwaited(option);
  if (!option || !awaited) return;
  const [ways, typed] = [waysTo(option, 'click'), textIn(field)];
  setTimeout(() => {
    const isChosen = event.key === 'Enter' || textIn(field) !== typed || !isVisible(option);
    if (!event.defaultPrevented || !isChosen || !ways.length || told.at(-2) !== awaited) return;
    const replaced = told.slice(-2);
    retract((each) => replaced.includes(each));
    tell('click', option, 'click', { ways });
  });
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  const element = targetOf(event);
  const name = keyName(event);
  [keystroke, isPicking] = [null, false];
  endStroke();
  if (MODIFIER_KEYS.test(event.key) || event.isComposing) return;
  if (takesText(element) && !isDrawnSlider(element) && isEditing(event, element))
    return beginStroke(element, (event.ctrlKey || event.metaKey) && !event.altKey ? '' : event.key);
  if (element instanceof HTMLSelectElement && !/Tab$|^Escape$/.test(name)) {
    if (/^(Enter|Space|Alt\+ArrowDown)$/.test(name) && offerPopup(element)) event.preventDefault();
    return;
  }
  // Only the host of a closed shadow root has the focus without being able to. Its field may be for a password.
  const isHost = element instanceof HTMLElement && element.tabIndex < 0 && !element.matches('body,dialog,[tabindex]');
  if (isHost && [...event.key].length === 1 && !takesText(element))
    return report('notice', 'Typing is not recorded here, because no step could reach this field.');
  const isButton = element.matches('button,summary,input:is([type=button],[type=submit],[type=reset])');
  const activates =
    name === 'Enter'
      ? isButton || element.matches('a[href]')
      : name === 'Space' && (isButton || element.matches(TOGGLES));
  if (/^(Enter|Tab)$/.test(name) && told.at(-1)?.verb === 'fill') followSuggestion(event, element);
  if (activates) {
    retract(isIdleTab);
    tellActivation(element);
  } else keystroke = tell('press', null, null, { ...asWritten(name), isNeeded: needOfTab(event, element) });
}

/** The host of what is edited within a rich text editor. @param {Event} event */
function fieldOf(event) {
  const target = targetOf(event);
  return climb(target, takesText) ?? target;
}

/** @param {Element} element */
function waysToField(element) {
  const last = told.findLast((gesture) => gesture !== keystroke);
  if (last?.verb === 'fill' && last.element === element) return last.ways;
  return named?.element === element ? named.ways : waysTo(element, 'fill');
}

/** @param {Event} event */
function beforeTyping(event) {
  const element = fieldOf(event);
  // The page may have answered the key already.
  if (stroke?.looks) settleStroke();
  named = null;
  if (!takesText(element)) return;
  named = { element, ways: waysToField(element) };
  if (stroke?.field !== element || stroke.events.some(({ type }) => type !== 'keydown' && type !== 'keypress'))
    beginStroke(element, '');
}

/** @param {Event} event */
function onInput(event) {
  const field = fieldOf(event);
  if (isDrawnSlider(field)) return;
  // An input that nothing announced is no part of the last stroke.
  if (stroke?.field !== field || stroke.events.at(-1)?.type !== 'beforeinput') stroke = null;
  tellValue(field);
  if (stroke) stroke.typed = textIn(field);
  noteFormatting(field);
}

/** Tells what a field holds now, in place of the gestures that led up to it. @param {Element} element */
function tellValue(element) {
  const isList = element instanceof HTMLSelectElement;
  if (element.matches(FILE_INPUT))
    return tellUpload(
      element,
      Array.from(/** @type {HTMLInputElement} */ (element).files ?? [], ({ name }) => name),
    );
  if (!isList && !takesText(element)) return retract((gesture) => gesture === keystroke);
  if (isList && element.selectedOptions.length !== 1)
    return report('notice', '`select` picks exactly one option, so that was not recorded.');
  const ways = isList ? waysTo(element, 'select') : waysToField(element);
  /** @param {Gesture} each @param {string} verb */
  const isOwn = (each, verb) => each.element === element && each.verb === verb;
  retract((each) => each === keystroke || isIdleTab(each) || isOwn(each, 'click') || isOwn(each, 'select'));
  // If the field held something else by now, the page has used the earlier value.
  const [last, before] = [told.at(-1), stroke?.field === element ? (stroke.typed ?? stroke.before) : null];
  if (last && isOwn(last, 'fill') && [null, last.fields.value].includes(before)) retract((each) => each === last);
  named = null;
  const more = { ways, fields: { value: textIn(element) }, is_masked: takesPassword(element) };
  tell(isList ? 'select' : 'fill', element, isList ? 'select' : 'fill', more);
}

/** A hidden input goes by the button that opened its chooser. @param {Element} input @param {string[]} names */
function tellUpload(input, names) {
  if (!names.length) return;
  const last = told.at(-1);
  const ways = input.isConnected ? waysTo(input, 'upload') : [];
  const opener = last?.verb === 'click' && !surfacesOf(input).length && !labelsOf(input).length ? last : null;
  const fields = { file: names.length === 1 ? names[0] : names };
  tell('upload', input, 'upload', { fields, ...(opener ? { id: opener.id, ways: opener.ways } : { ways }) });
}
