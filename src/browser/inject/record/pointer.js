// Presses. A target is named as the button goes down, before the page can react, and corrected if more comes of it.

const DRAG_DISTANCE = 8;
/** A box that has not changed by then asks for something first, and `check` would fail on it. */
const TOGGLE_PATIENCE = 400;

/** @type {{x: number, y: number, element: Element, selected: string,
 *   gesture: Gesture | null, load?: Load, isFar?: boolean} | null} */
let press = null;
let isPicking = false;

/** @param {Event} event */
function targetOf(event) {
  const [target] = event.composedPath();
  return target instanceof Element ? target : document.documentElement;
}

/** @param {Element} element */
function takesText(element) {
  return element.matches(String(CANDIDATES.fill));
}

/** The room between things. A backdrop and a row have a job even so. @param {Element} element */
function isBackground(element) {
  if (looksClickable(element) || element.matches(ROWS) || getComputedStyle(element).position === 'fixed') return false;
  return holdsControl(element) || legiblePieces(element).length > 3;
}

/** A click, or what it does to a tick box. @param {Element} element */
function tellActivation(element) {
  const hovered = hoveredFor(element);
  for (const holder of hovered) if (told.at(-1)?.element !== holder) tell('hover', holder, 'point');
  const isInRow = hovered.length > 0 && !element.matches('a[href],[role=menuitem]');
  if (!element.matches(TOGGLES)) {
    const ways = waysTo(element, 'click', isInRow);
    // No step clicks what cannot be seen, and an unseen backdrop only closes its list.
    const isBackdrop = !ways.length && encloses(element.getBoundingClientRect(), windowBox());
    return isBackdrop ? tell('press', null, null, asWritten('Escape')) : tell('click', element, 'click', { ways });
  }
  const ticks = valueIn(element) !== 'true' || element.matches('[type=radio],[role$=radio]');
  return tell(ticks ? 'check' : 'uncheck', element, 'toggle');
}

/** @param {Gesture} gesture */
function confirmToggle(gesture) {
  const { element, id, verb } = gesture;
  setTimeout(() => {
    if (told.at(-1) !== gesture || !element?.isConnected) return;
    if ((valueIn(element) === 'true') !== (verb === 'check')) tell('click', element, 'click', { id });
  }, TOGGLE_PATIENCE);
}

/** @param {PointerEvent} event */
function onPress(event) {
  const hit = targetOf(event);
  endStroke();
  [press, isPicking] = [null, event.altKey];
  outlinePick(null);
  if (isPicking) {
    if (!event.shiftKey) checkPicked(pickedAt(event));
    else if (isWholePage(meantBy(hit))) report('notice', 'Pick a text or a control to hover over.');
    else tell('hover', meantBy(hit), 'point');
    return;
  }
  const element = meantBy(hit);
  if (event.button === 1 || isDisabled(element)) return;
  if (isWholePage(element)) return noteBackground();
  if (event.button === 0 && fillsWindow(hit)) return tellBackdrop(hit);
  if (event.button === 0 && isOnSlider(hit) && !isThumb(element)) return noteSlider();
  if (isBackground(element)) return noteBackground();
  if (event.ctrlKey || event.metaKey || event.shiftKey)
    report('notice', 'The click is recorded without the key that was held.');
  takesPassword(element);
  if (event.button === 2) tell('right_click', element, 'point');
  // What comes of a press on the browser's own list or picker is told when its value changes.
  else if (!hasOwnPopup(element) && !isNativeSelect(element) && !element.matches('[type=range],[type=file]'))
    press = {
      x: event.clientX,
      y: event.clientY,
      element,
      selected: String(getSelection()),
      gesture: tellActivation(element),
    };
}

/** @param {MouseEvent} event */
function onMove(event) {
  if (event.altKey || outlined) outlinePick(event.altKey ? pickedAt(event) : null);
  if (!press || !event.buttons || takesText(press.element)) return;
  const distance = Math.hypot(event.clientX - press.x, event.clientY - press.y);
  // Some pages put a copy under the pointer as soon as it moves.
  if (distance > 0 || event.type === 'dragstart') press.load ??= loadOf(press.element);
  press.isFar ||= distance > DRAG_DISTANCE || event.type === 'dragstart';
}

/** @param {MouseEvent} event */
function onRelease(event) {
  const [start, end] = [press, { x: event.clientX, y: event.clientY }];
  press = null;
  if (!start) return;
  const { element, gesture, load, isFar, selected } = start;
  const hasSelected = !['', selected].includes(String(getSelection()));
  const isPlain = event.type === 'pointerup';
  const selectsText = isPlain && !element.matches(CONTROLS) && hasSelected;
  // A hand that slips within a button still clicks it.
  const hasSlipped =
    isPlain && !selectsText && [start, end].every((at) => isWithin(element.getBoundingClientRect(), at));
  if (isThumb(element) && (start.x !== end.x || start.y !== end.y)) {
    retract((each) => each === gesture);
    return noteSlider();
  }
  if (!load || !isFar || hasSlipped) {
    if (gesture?.purpose === 'toggle') confirmToggle(gesture);
    return;
  }
  retract((each) => each === gesture);
  if (event.type === 'dragend' || selectsText) return;
  const to = placeAt(end, load);
  if (to) tell('drag', element, 'point', { ways: load.ways, fields: { to } });
  else report('notice', 'The drag was not recorded, because no text or name tells where it ended.');
}

/** @param {MouseEvent} event */
function onDoubleClick(event) {
  const element = meantBy(targetOf(event));
  const clicks = told.slice(-2).filter((gesture) => gesture.verb === 'click');
  if (clicks.length < 2 || clicks[1].element !== element || takesText(element)) return;
  const ways = waysTo(element, 'point');
  if (!ways.length) return;
  retract((gesture) => clicks.includes(gesture));
  tell('double_click', element, 'point', { ways });
}

/** The page sees nothing of a pick. @param {MouseEvent} event */
function swallowPick(event) {
  // Keys cause clicks too, with a `detail` of 0.
  if (!isPicking || (event.type === 'click' && event.detail === 0)) return;
  event.stopImmediatePropagation();
  if (event.type !== 'pointerdown') event.preventDefault();
}
