// What the page makes of a key or a paste. The recorder hears both before the page, and so has to look again.

/** @typedef {{field: Element, key: string, events: Event[], before: string, typed: string | null,
 *   looks: number}} Stroke
 * `typed` is what the field held after the browser's input, if there was any. `looks` counts those to come. */

/** Milliseconds after an event. Some masks write in a timer or in the next frame. */
const STROKE_LOOKS = [0, 60];

/** @type {Stroke | null} */
let stroke = null;

/** @param {Element} field @param {string} key Empty for a paste and the like. */
function beginStroke(field, key) {
  endStroke();
  const isPicked = field instanceof HTMLInputElement && PICKED_TYPES.has(field.type);
  if (!isPicked) stroke = { field, key, events: [], before: textIn(field), typed: null, looks: 0 };
}

/** The next gesture may come before a timer does. */
function endStroke() {
  if (stroke?.looks) settleStroke();
  stroke = null;
}

/** @param {Event} event */
function followStroke(event) {
  const own = stroke;
  if (!own) return;
  if (event.type === 'keyup') settleStroke();
  own.events.push(event);
  for (const delay of STROKE_LOOKS) {
    own.looks++;
    setTimeout(() => {
      own.looks--;
      if (stroke === own) settleStroke();
    }, delay);
  }
}

/** Whether the page has taken text out of the field, as it does to make a tag of it. A mask only refuses one character.
 * @param {Stroke} stroke @param {string} now */
function isTaken({ key, events, before, typed }, now) {
  const adds = [...key].length === 1 || events.some((it) => it instanceof InputEvent && /^insert/.test(it.inputType));
  const letters = (/** @type {string} */ text) => text.replace(/[^\p{L}\p{N}]/gu, '').length;
  return adds && now !== (typed ?? before) && (!now || letters(typed ?? '') - letters(now) > 1);
}

/** Brings the recording in line with what the field holds now. */
function settleStroke() {
  if (!stroke?.field.checkVisibility()) return;
  const { field, key, events, before, typed } = stroke;
  const [now, last] = [textIn(field), told.at(-1)];
  const fill = typed !== null && last?.verb === 'fill' && last.element === field ? last : null;
  /** @param {string} value */
  const correct = (value) => fill && tell('fill', field, 'fill', { ...fill, fields: { value } });
  const isWritten = now !== (typed ?? before);
  if (isWritten && !isTaken(stroke, now)) {
    if (!correct(now)) tellValue(field);
    stroke.typed = now;
    return noteFormatting(field);
  }
  // Editors of rich text cancel every key, and may draw it later.
  const isCancelled = typed === null && !isRich(field) && events.some((event) => event.defaultPrevented);
  if (!isWritten && !(isCancelled && /^(.|Backspace|Delete)$/u.test(key))) return;
  // A letter or a digit may be part of a password, and no `press` can hide it.
  const isCommand = /^([^\p{L}\p{N}]|Backspace|Delete)$/u.test(key) && !takesPassword(field);
  if (isCommand || (key && !before)) correct(before);
  if (isCommand) tell('press', null, null, asWritten(key === ' ' ? 'Space' : key));
  else report('notice', 'The page kept that input out of the field, so the steps may not repeat it.');
  if (isCommand || isWritten) stroke = null;
}
