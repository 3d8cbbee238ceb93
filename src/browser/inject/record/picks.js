// With Alt held, a click picks something to check, and with Shift too, something to hover over.

const LONGEST_CHECKED_TEXT = 120;
/** @type {Animation | null} */
let outlined = null;

/** A word in bold stands for its line. @param {MouseEvent} event */
function pickedAt(event) {
  const top = targetOf(event);
  /** @param {Element} each */
  const isSeen = (each) => each.matches(`${CONTROLS},img,svg,canvas,label`) || hasOwnText(each);
  // An empty box may lie over what a person sees.
  const hit = isSeen(top) ? top : (document.elementsFromPoint(event.clientX, event.clientY).find(isSeen) ?? top);
  const meant = meantBy(hit);
  if (meant.matches(CONTROLS)) return meant;
  const line = blockAround(hit);
  return isOneLine(line) && !holdsControl(line) && shownText([hit]) && shownText([line]).length <= LONGEST_CHECKED_TEXT
    ? line
    : meant;
}

/** An animation changes nothing that the page's scripts observe. @param {Element | null} element */
function outlinePick(element) {
  outlined?.cancel();
  const look = { outline: '2px solid #5457d6', outlineOffset: '-1px' };
  outlined = element && !isWholePage(element) ? element.animate([look, look], { fill: 'forwards' }) : null;
}

/** A text that is shown several times is checked in its own row. @param {Element} element */
function checkText(element) {
  const whole = shownText([element]);
  const isOneText = whole.length <= LONGEST_CHECKED_TEXT && !holdsControl(element);
  const own = legiblePieces(element).find(({ node }) => ownerOf(node) === element)?.text ?? '';
  const start = own.length > LONGEST_CHECKED_TEXT ? own.slice(0, own.lastIndexOf(' ', LONGEST_CHECKED_TEXT)) : own;
  const text = isOneText || element.matches(CONTROLS) ? whole : start;
  /** @param {string | null} within */
  const count = (within) => countText({ ...queryFor(text, 'value', within), nth: 2 }).exact.length;
  if (!text || !count(null)) return false;
  const isOwnScope = (/** @type {string} */ within) =>
    within !== text && count(within) === 1 && scopesOf(within).every((scope) => isInScope(scope, element));
  const within = count(null) > 1 ? scopeTextsFor(element).find(isOwnScope) : null;
  return tell('expect_text', element, null, asWritten(text, within)) !== null;
}

/** @param {Element} element */
function checkPicked(element) {
  /** @param {Purpose} purpose @param {string} value */
  const checkState = (purpose, value) => tell('expect_state', element, purpose, { fields: { value } });
  if (element.matches(TOGGLES)) checkState('toggle', valueIn(element) === 'true' ? 'checked' : 'unchecked');
  else if (takesPassword(element)) report('notice', 'What a password field holds is not checked.');
  else if (element.matches(`${FIELDS},output,progress,meter`)) {
    const { value } = readingOf({ element, rank: 0, doubt: NO_DOUBT, name: '' });
    tell('expect_value', element, 'value', { fields: { value } });
  } else if (element.matches(CONTROLS) && isDisabled(element)) checkState('click', 'disabled');
  else if (checkText(element)) return;
  else if (!shownText([element]) && !isWholePage(element)) checkState('point', 'visible');
  else report('notice', 'Pick one text, field or tick box to check.');
}
