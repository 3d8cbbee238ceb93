// Waits until a target can be used, and makes sure that input reaches it and nothing else.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{query: Query, element: Element, count: number, seen: number, expires: number, pressed: number, typing: boolean}} Aim */

const ALIGNMENTS = /** @type {const} */ (['center', 'end', 'start']);
const SPOTS = [0.5, 0.25, 0.75, 0.05, 0.95];
/** Scripts move things in jumps, with still frames between them. */
const REST_AFTER_A_JUMP = 120;

/** @type {Aim | null} */
let aimed = null;
let jumpedAt = -Infinity;
let scrolls = 0;
/** After a click or a key, the page gets a frame to reset a form or move the focus before anything is typed. */
let mayBeReacting = false;
let swallowing = false;

/** @param {Element} element */
function isDisabled(element) {
  const control = climb(element, (each) => each.matches(`${CONTROLS},label`)) ?? element;
  const field = control instanceof HTMLLabelElement ? control.control : control;
  return (
    field?.matches(':disabled') || climb(element, (each) => each.getAttribute('aria-disabled') === 'true') !== null
  );
}

/** @param {Element} element @param {Purpose} purpose @returns {string | null} */
function hindranceOf(element, purpose) {
  if (isDisabled(element)) return 'is disabled';
  // A dropdown's input is read-only where the list cannot be searched.
  if (purpose === 'click' || purpose === 'option' || (purpose === 'select' && element.matches('input'))) return null;
  const isReadOnly = () =>
    element.matches(purpose === 'fill' ? '[readonly],[aria-readonly=true]' : '[aria-readonly=true]');
  // Some fields are read-only until they are focused, to keep autofill out.
  if (isReadOnly() && element instanceof HTMLElement) element.focus({ preventScroll: true });
  return isReadOnly() ? 'is read-only' : null;
}

/** Whether a press on `hit` would operate the element, and not a link or button inside it.
 * @param {Element} hit @param {Element} element */
function reaches(hit, element) {
  const isText = !element.matches(CONTROLS);
  const receiver =
    (isText && climb(element, (each) => each.matches(CONTROLS) || getComputedStyle(each).pointerEvents !== 'none')) ||
    element;
  const targets = [receiver, ...labelsOf(element), standInOf(element)];
  const first = climb(hit, (each) => targets.includes(each) || each.matches('a[href],button,input,select,textarea'));
  // Slotted text is reported as its shadow host.
  const isHost = hit.shadowRoot !== null && holds(hit, element) && element.querySelector('slot') !== null;
  return isHost || (first !== null && targets.includes(first));
}

/** @param {Box} box @returns {Box} */
function inWindow(box) {
  return shared(box, windowBox());
}

/** Places to press, from the middle outwards. @param {Element} element @returns {Generator<Point, undefined>} */
function* spotsOn(element) {
  for (const surface of surfacesOf(element)) {
    for (const { left, top, right, bottom } of boxesOf(surface).map(inWindow).filter(hasArea)) {
      for (const y of SPOTS) for (const x of SPOTS) yield { x: left + (right - left) * x, y: top + (bottom - top) * y };
    }
  }
}

/** @param {Element} element @returns {Point | undefined} */
function pointOn(element) {
  let onInnerControl;
  for (const spot of spotsOn(element)) {
    const hit = elementAt(spot.x, spot.y);
    if (hit && reaches(hit, element)) return spot;
    if (hit && holds(element, hit)) onInnerControl ??= spot;
  }
  return onInnerControl;
}

/** @param {Element} element @param {Point | undefined} point */
function whyUnreachable(element, point) {
  const cover = point && elementAt(point.x, point.y);
  if (!cover) return 'cannot be scrolled into view';
  return holds(cover, element) ? 'does not take the pointer' : `is covered by ${describe(cover)}`;
}

/** @param {Element} element @param {number} turn Each turn tries another place, to get out from under sticky bars. */
function scrollTowards(element, turn) {
  const alignment = ALIGNMENTS[turn % ALIGNMENTS.length];
  (surfacesOf(element)[0] ?? element).scrollIntoView({
    block: alignment,
    inline: turn ? alignment : 'nearest',
    behavior: 'instant',
  });
}

/** Watches for some frames, or longer where an animation may be about to move something.
 * @param {() => Element | undefined} current The element, which a re-render may replace. @param {number} atLeast */
async function staysStill(current, atLeast = 1) {
  const place = () => {
    const box = current()?.getBoundingClientRect();
    return box && `${box.x} ${box.y} ${box.width} ${box.height}`;
  };
  const roots = new Set([document, /** @type {Document | ShadowRoot} */ (current()?.getRootNode() ?? document)]);
  const isAnimated = [...roots].some((root) =>
    root.getAnimations().some((animation) => animation.playState === 'running'),
  );
  const start = place();
  for (
    let frames = isAnimated ? 3 : atLeast;
    frames > 0 || performance.now() - jumpedAt < REST_AFTER_A_JUMP;
    frames--
  ) {
    await nextFrame();
    if (place() === start) continue;
    if (!isAnimated) jumpedAt = performance.now();
    return false;
  }
  return true;
}

/** One attempt to get the target ready. @param {Query} query @returns {Promise<Refusal>} */
async function takeAim(query) {
  let found = locate(query);
  let seen = changeCount;
  const current = () => {
    if (seen !== changeCount || !found.match?.element.isConnected) [found, seen] = [locate(query), changeCount];
    return found.match?.element;
  };
  /** @param {string} why */
  const hindered = (why) => ({ state: 'hindered', why });
  if (!found.match) return found;
  if (query.purpose === 'fill' && !found.match.element.matches(String(CANDIDATES.fill)))
    return hindered('is not a field that takes text');
  if (query.purpose === 'toggle' && !found.match.element.matches(TOGGLES))
    return hindered('is not a box that can be ticked');
  if (query.turn) scrollTowards(found.match.element, query.turn - 1);
  else if (!hasArea(inWindow(found.match.element.getBoundingClientRect()))) scrollTowards(found.match.element, 0);
  // Text and options go to the element itself, not to a place that a script could move it from.
  const needsPlace = query.purpose !== 'fill' && !(query.purpose === 'select' && isNativeSelect(found.match.element));
  if (!(await staysStill(current, needsPlace || mayBeReacting ? 1 : 0))) return hindered('keeps moving');
  mayBeReacting = false;

  const element = current();
  if (!element || !found.match) return found;
  const hindrance = query.purpose === 'point' && !query.presses ? null : hindranceOf(element, query.purpose);
  if (hindrance) return hindered(hindrance);
  // An open list lies under its own backdrop, and needs no press.
  const isOpen = query.purpose === 'select' && readingOf(found.match).open;
  const point = isOpen ? spotsOn(element).next().value : pointOn(element);
  if (!point) {
    const why = whyUnreachable(element, spotsOn(element).next().value);
    if (!query.turn) scrollTowards(element, scrolls++);
    return hindered(why);
  }
  scrolls = 0;
  guardInput();
  aimed = {
    query,
    element,
    count: found.count ?? 1,
    seen,
    expires: performance.now() + query.left,
    pressed: 0,
    typing: false,
  };
  return { state: 'ready', ...point, ...readingOf(found.match) };
}

/** The aimed element, found again if the page has changed since. @param {Aim} aim */
function stillAimedAt(aim) {
  if (aim.seen === changeCount && aim.element.isConnected) return aim.element;
  const element = locate(aim.query).match?.element;
  if (element) aim.element = element;
  return element;
}

/** A press gets through only to the aimed element and only in time. The page sees nothing of any other,
 * which makes it safe to aim again.
 * @param {Event} event */
function judgePress(event) {
  const hit = event.composedPath()[0];
  if (!aimed || aimed.pressed >= aimed.query.presses || performance.now() > aimed.expires) return false;
  if (aimed.pressed === 0) {
    const element = stillAimedAt(aimed);
    if (!element || !(hit instanceof Element) || isDisabled(element) || !(reaches(hit, element) || holds(element, hit)))
      return false;
    watchChanges(false);
    noteAction();
  }
  aimed.pressed++;
  mayBeReacting = true;
  return true;
}

/** @param {Event} event */
function onPointer(event) {
  // Keys cause clicks too, with a `detail` of 0.
  if (!event.isTrusted || (event.type === 'click' && /** @type {MouseEvent} */ (event).detail === 0)) return;
  if (event.type === 'pointerdown') {
    swallowing = !judgePress(event);
    if (swallowing) aimed = null;
    casebookInput(swallowing ? 'swallowed' : 'landed');
  }
  if (!swallowing) return;
  event.stopImmediatePropagation();
  if (event.type !== 'pointerdown') event.preventDefault();
}

/** Text goes only into the aimed field, even if the focus has moved, or another frame has taken it.
 * @param {InputEvent} event */
function onTyping(event) {
  if (!event.isTrusted) return;
  if (aimed?.typing) {
    const field = event.composedPath()[0];
    aimed.typing = false;
    const isAimedAt = field instanceof Node && (holds(aimed.element, field) || holds(field, aimed.element));
    if (isAimedAt && performance.now() <= aimed.expires) return;
  } else if (event.inputType !== 'insertText' || [...(event.data ?? '')].length <= 1) {
    // A key goes wherever the focus is.
    return;
  }
  event.stopImmediatePropagation();
  event.preventDefault();
  casebookInput('swallowed');
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.isTrusted) noteAction();
  mayBeReacting ||= event.key !== 'Unidentified';
}

const PRESS_EVENTS = 'pointerdown mousedown pointerup mouseup click dblclick auxclick contextmenu'.split(' ');

/** Listens before any script of the page can. `document.open()` removes listeners, so this is repeated. */
function guardInput() {
  for (const type of PRESS_EVENTS) addEventListener(type, onPointer, true);
  addEventListener('beforeinput', onTyping, true);
  addEventListener('keydown', onKey, true);
}

/** Lets a person's input through, until a step takes aim again. */
function dropGuard() {
  for (const type of PRESS_EVENTS) removeEventListener(type, onPointer, true);
  removeEventListener('beforeinput', onTyping, true);
}
