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

/** What is being dragged may cover the place, so it need not be free. @param {Query} query */
function dropPoint(query) {
  return reading(query, ({ element }) => {
    const zone = zoneOf(element);
    if (query.detail === 'scroll') zone.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    const { left, top, right, bottom } = inWindow(zone.getBoundingClientRect());
    return { x: (left + right) / 2, y: (top + bottom) / 2 };
  });
}

/** @type {Element | null} */
let dragged = null;

/** Where the dragged element has come to rest, however the page is scrolled. `null` for a canvas, which tells nothing.
 * @param {boolean} isStart Whether the aimed element is about to be dragged. */
async function placeOfDragged(isStart) {
  if (isStart) dragged = aimed?.element ?? null;
  const element = dragged;
  if (!element || element instanceof HTMLCanvasElement) return null;
  for (let tries = 0; !isStart && tries < 30 && !(await staysStill(() => element, 2)); tries++);
  let { x, y } = element.getBoundingClientRect();
  for (let around = parentOf(element); around; around = parentOf(around)) {
    [x, y] = [x + around.scrollLeft, y + around.scrollTop];
  }
  return `${element.isConnected} ${Math.round(x / 8)} ${Math.round(y / 8)} ${valueIn(element)}`;
}
