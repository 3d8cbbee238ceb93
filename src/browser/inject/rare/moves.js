// Scrolling and dragging.

/** @param {Element} element */
function scrollsVertically(element) {
  return /auto|scroll/.test(getComputedStyle(element).overflowY) && element.scrollHeight > element.clientHeight + 1;
}

/** Scrolls down by most of a screenful. False at the end. @param {Element} scroller */
function scrollOn(scroller) {
  const before = scroller.scrollTop;
  scroller.scrollBy({ top: scroller.clientHeight * 0.8, behavior: 'instant' });
  return scroller.scrollTop !== before;
}

/** What a person would scroll: the page, or else the largest box in front; with scopes, the box in or around them.
 * @param {Scope[] | null} scopes */
function mainScroller(scopes) {
  const page = document.scrollingElement ?? document.documentElement;
  const boxes = selectAll('body *').filter((box) => scrollsVertically(box) && isVisible(box) && !isBehindDialog(box));
  const largest = (/** @type {Element[]} */ all) => best(all, (box) => -box.clientWidth * box.clientHeight)[0];
  if (scopes) {
    const inner = largest(boxes.filter((box) => scopes.some((scope) => isInScope(scope, box))));
    return inner ?? climb(scopes[0].anchor, scrollsVertically) ?? page;
  }
  const inDialog = largest(boxes.filter((box) => box.closest('dialog:modal,[aria-modal=true]')));
  if (inDialog) return inDialog;
  return page.scrollHeight > page.clientHeight + 1 ? page : (largest(boxes) ?? document.body ?? page);
}

/** @param {Query} query Its label is `top` or `bottom`. */
async function scrollToEnd({ label, within }) {
  const { scopes } = regionsOf(within);
  if (scopes?.length === 0) return false;
  const scroller = mainScroller(scopes);
  noteAction();
  scroller.scrollTo({ top: scroller.scrollHeight * (label === 'top' ? -1 : 1), behavior: 'instant' });
  await nextFrame().then(nextFrame);
  return true;
}

/** @param {Query} query */
async function bringIntoView(query) {
  const found = reading(query, ({ element }) => {
    scrollTowards(element, 0);
    return {};
  });
  await nextFrame().then(nextFrame);
  return found;
}

/** For lists that draw or fetch their rows as they are scrolled to. @param {string | null} within */
function scrollFurther(within) {
  const { scopes } = regionsOf(within);
  if (scopes?.length !== 0) scrollOn(mainScroller(scopes));
}

/** Places to drop on: whatever can be pointed at, and named regions. @param {Query} query @param {Scope[] | null} scopes */
function zonesCalled(query, scopes) {
  const regions = selectAll(`:is(${SECTIONS})[aria-label]`)
    .filter((region) => isVisible(region) && (!scopes || scopes.some((scope) => isInScope(scope, region))))
    .flatMap((region) => matchOf(region, [tidy(region.ariaLabel)], tidy(query.label), CONTROL))
    .filter(({ doubt }) => doubt === NO_DOUBT);
  return regions.length ? regions : matchesOf({ ...query, purpose: 'point' }, scopes);
}

/** A heading stands for its column, and a column for the list in it. @param {Element} element */
function zoneOf(element) {
  const heading = climb(element, (each) => each.matches(HEADINGS));
  if (!heading && !element.matches(SECTIONS)) return element;
  const nodes = (heading ? scopeAround(heading).nodes : [element]).filter((node) => node instanceof Element);
  const lists = 'ul,ol,[role=list],[role=listbox],[class*=drop i],[class*=list i],[class*=sortable i]';
  const inner = nodes
    .flatMap((node) => [node, ...selectAll(lists, node)])
    .find((each) => each.matches(lists) && isVisible(each));
  return inner ?? (nodes.length === 1 ? nodes[0] : element);
}

/** @type {Element | null} */
let dropZone = null;

/** What is being dragged may cover the place, so it need not be free. @param {Query} query */
function dropPoint(query) {
  return reading(query, ({ element }) => {
    const zone = (dropZone = zoneOf(element));
    if (query.detail === 'scroll') zone.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    const { left, top, right, bottom } = inWindow(zone.getBoundingClientRect());
    return { x: (left + right) / 2, y: (top + bottom) / 2 };
  });
}

/** @type {{element: Element, query: Query, count: number, start: ReturnType<typeof bearingsOf>} | null} */
let dragged = null;

/** Where an element is, however the page is scrolled. @param {Element} element */
function placeInPage(element) {
  let { x, y } = element.getBoundingClientRect();
  for (let around = parentOf(element); around; around = parentOf(around)) {
    [x, y] = [x + around.scrollLeft, y + around.scrollTop];
  }
  return [x, y];
}

/** @param {Element} element */
function bearingsOf(element) {
  const [place, goal] = [placeInPage(element), dropZone?.isConnected ? placeInPage(dropZone) : [0, 0]];
  return { place, fromGoal: place.map((length, axis) => length - goal[axis]), value: valueIn(element) };
}

/** Notes the aimed element. False for a canvas, which tells nothing of what a drag does. */
function beginDrag() {
  dragged = aimed && { ...aimed, start: bearingsOf(aimed.element) };
  return !(aimed?.element instanceof HTMLCanvasElement);
}

/** Whether the dragged element has gone, changed or come to rest elsewhere. A message that pushes it and the place
 * down alike has not moved it. */
async function hasDraggedChanged() {
  if (!dragged) return true;
  const { element: pressed, query, count, start } = dragged;
  const again = pressed.isConnected ? null : locate(query);
  const element = again ? again.count === count && again.match?.element : pressed;
  if (!element) return true;
  for (let tries = 0; tries < 30 && !(await staysStill(() => element, 2)); tries++);
  const now = bearingsOf(element);
  const differs = (/** @type {'place' | 'fromGoal'} */ key) =>
    now[key].some((length, axis) => Math.abs(length - start[key][axis]) > 4);
  return now.value !== start.value || (differs('place') && differs('fromGoal'));
}

/** What the place of the drop shows, with the card around a bare text. A copy may arrive there. @param {Query} query */
function textOfZone(query) {
  return reading(query, ({ element }) => {
    const zone = (dropZone = zoneOf(element));
    const around = zone === element ? scopeAround(zone) : null;
    return { value: shownText(around?.firm ? around.nodes : [zone]) };
  });
}
