// What the driver is told.

/** @typedef {{id: string, verb: string, element: Element | null, ways: Way[], purpose: Purpose | null,
 *   fields: Record<string, string | string[]>, is_masked: boolean, isNeeded?: () => boolean}} Gesture */

const DOCUMENT_MARK = Math.random().toString(36).slice(2);
/** This document's gestures that may still be in the recording. @type {Gesture[]} */
const told = [];
let gestureCount = 0;

/** @param {'gesture' | 'retraction' | 'offer' | 'notice'} kind @param {unknown} content */
function report(kind, content) {
  casebookRecord(JSON.stringify({ kind, content }, (key, value) => (key === 'element' ? undefined : value)));
}

/** Takes back the latest gestures, as long as they pass the test. @param {(gesture: Gesture) => unknown} test */
function retract(test) {
  const count = told.length - 1 - told.findLastIndex((gesture) => !test(gesture));
  const ids = told.splice(told.length - count).map(({ id }) => id);
  if (count) report('retraction', ids);
}

/** A gesture with the id of an earlier one replaces it.
 * @param {string} verb @param {Element | null} element @param {Purpose | null} purpose @param {Partial<Gesture>} [more] */
function tell(verb, element, purpose, more = {}) {
  const ways = more.ways ?? (element && purpose ? waysTo(element, purpose) : []);
  if (!ways.length) {
    report('notice', `Nothing was recorded, because no step could find ${element ? describe(element) : 'that'} again.`);
    return null;
  }
  const id = `${DOCUMENT_MARK}${++gestureCount}`;
  const gesture = { id, verb, element, purpose, fields: {}, is_masked: false, ...more, ways };
  if (told.at(-1)?.id === gesture.id) told.pop();
  told.push(gesture);
  const identifiers = ['name', 'id'].flatMap((key) => element?.getAttribute(key) ?? []);
  report('gesture', { ...gesture, identifiers, is_whole_frame: element === document.body });
  return gesture;
}

/** A `press` waits for nothing, so a `hover` before it waits for what the key is meant for.
 * @param {Element | null} element */
function tellAwaited(element) {
  const ways = element && isVisible(element) ? waysTo(element, 'point') : [];
  return ways.length ? tell('hover', element, 'point', { ways }) : null;
}

/** For a step whose target is a text or a key, and no element. @param {string} label @param {string | null} [within] */
function asWritten(label, within = null) {
  return { ways: [{ label, within, nth: null, pick: 0 }] };
}
