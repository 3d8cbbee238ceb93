// Brings into a picture what a person would have to scroll to.

/** What a person has opened is meant to lie over the page. */
const OPENED = ':modal,[aria-modal=true],[role=menu],[role=listbox],[role=tooltip]';
const NARROWEST_SECTION = 200;
const MOST_STOPS = 50;

/** The element and those around it that cut off what they hold. @param {Element} element */
function clippersOf(element) {
  const clippers = [];
  let isLoose = false;
  for (let each = /** @type {Element | null} */ (element); each && each !== document.documentElement; each = parentOf(each)) {
    const style = getComputedStyle(each);
    if (isLoose && (style.display === 'contents' || (style.position === 'static' && !anchorsFixed(style)))) continue;
    const clips = style.overflowX !== 'visible' && style.overflowY !== 'visible' && !/^(inline|contents)$/.test(style.display);
    // The window takes its overflow from the root element, or else from the body.
    if (clips && (each !== document.body || getComputedStyle(document.documentElement).overflow !== 'visible')) clippers.push(each);
    if (style.position === 'fixed' || each.matches(TOP_LAYER)) break;
    isLoose = style.position === 'absolute';
  }
  return clippers;
}

/** @param {Element} element */
function isPinned(element) {
  return /fixed|sticky/.test(getComputedStyle(element).position);
}

/** Makes a scrolling box as large as its content along one axis, and all around it larger by as much.
 * @param {Element} scroller @param {'height' | 'width'} axis */
function unfold(scroller, axis) {
  const { scrollHeight, scrollWidth, clientHeight, clientWidth } = scroller;
  const lack = axis === 'height' ? scrollHeight - clientHeight : scrollWidth - clientWidth;
  if (lack <= 1) return;
  // The panes beside it grow too.
  for (const each of selectAll('*')) {
    const { scrollLeft: left, scrollTop: top } = each;
    if (left || top) pose.undo.push(() => each.scrollTo({ left, top, behavior: 'instant' }));
  }
  pose.hasGrown = true;
  const sizeOf = (/** @type {Element} */ each) => parseFloat(getComputedStyle(each)[axis]);
  const chain = [];
  for (let each = /** @type {Element | null} */ (scroller); each; each = parentOf(each)) {
    chain.push({ each, size: lack + Math.max(sizeOf(each), parentOf(each) || axis === 'width' ? 0 : innerHeight) });
  }
  for (const { each, size } of chain) {
    if (sizeOf(each) < size - 1) restyle(each, { [axis === 'height' ? 'minHeight' : 'minWidth']: `${size}px` });
  }
  // A centred dialog or a drawer may have grown out of the page.
  for (const { each } of chain.reverse()) {
    const { left, top } = each.getBoundingClientRect();
    const [x, y] = [left + scrolledBy()[0], top + scrollY].map((at) => Math.ceil(Math.max(-at, 0)));
    if ((x || y) && getComputedStyle(each).position === 'fixed') restyle(each, { translate: `${x}px ${y}px`, composite: 'add' });
  }
}

/** Many pages fade their sections in as a person scrolls to them. @param {Element[]} faded */
async function reveal(faded) {
  const isAhead = (/** @type {Element} */ each) => {
    const box = each.getBoundingClientRect();
    return box.width >= NARROWEST_SECTION && hasArea(box) && !hasArea(inWindow(box)) && !climb(each, isPinned);
  };
  let waiting = faded.filter(isAhead);
  for (let stops = 0; waiting.length && stops < MOST_STOPS; stops++) {
    const [first, ...others] = waiting;
    const { top, height } = first.getBoundingClientRect();
    scrollTo({ top: scrollY + top - Math.max(innerHeight - height, 0) / 2, behavior: 'instant' });
    await nextFrame().then(nextFrame);
    stillAnimations();
    const shown = waiting.filter((each) => !isTransparent(getComputedStyle(each)));
    // Some fade them out again.
    for (const each of shown) {
      const { opacity, transform, translate, visibility } = getComputedStyle(each);
      restyle(each, { opacity, transform, translate, visibility });
    }
    pose.hasGrown ||= shown.length > 0;
    waiting = others.filter((each) => !shown.includes(each) && !encloses(windowBox(), each.getBoundingClientRect()));
  }
}

/** Gives what it could not bring into the picture. */
async function unfoldPage() {
  const place = { left: scrollX, top: scrollY };
  pose.undo.push(() => scrollTo({ ...place, behavior: 'instant' }));
  /** @type {Element[][]} */
  const [faded, scrollers] = [[], []];
  for (const element of selectAll('*')) {
    const { contentVisibility, opacity, overflowY } = getComputedStyle(element);
    if (contentVisibility === 'auto') {
      restyle(element, { contentVisibility: 'visible' });
      pose.hasGrown = true;
    }
    if (opacity === '0') faded.push(element);
    if (overflowY === 'auto' || overflowY === 'scroll') scrollers.push(element);
  }
  const isPane = (/** @type {Element} */ each) => each.clientHeight >= innerHeight / 2 && clippersOf(each)[0] === each && isVisible(each);
  const panes = scrollers.filter(isPane).reverse();
  for (const pane of panes) unfold(pane, 'height');
  await reveal(faded);
  if (scrollX || scrollY) {
    scrollTo({ left: 0, top: 0, behavior: 'instant' });
    await nextFrame();
  }
  return panes.filter((pane) => pane.scrollHeight > pane.clientHeight + 2).map((pane) => `the rest of the scrolling ${describe(pane)}`);
}

/** A menu that lies within a long bar is the bar's own. @param {Element} bar @param {DOMRect} box */
function holdsOpened(bar, box) {
  const isLong = box.width > innerWidth / 2 || box.height > innerHeight * 0.9;
  const isOwnMenu = (/** @type {Element} */ each) => isLong && each.role === 'menu' && encloses(box, each.getBoundingClientRect());
  return bar.matches(OPENED) || selectAll(OPENED, bar).some((each) => isVisible(each) && !isOwnMenu(each));
}

/** Takes away the bars that lie over the captured nodes only because of where the page is scrolled to.
 * @param {Element} first @param {Box} area */
function clearBars(first, area) {
  const own = climb(first, isPinned);
  for (const bar of selectAll('*').filter(isPinned)) {
    const box = bar.getBoundingClientRect();
    const isBeneath = own && !holds(own, bar) && heightOf(bar) < heightOf(own);
    if (isBeneath || holds(bar, first) || !hasArea(shared(box, area))) continue;
    const isBackdrop = box.width * box.height > (innerWidth * innerHeight) / 2;
    if (capturedNodes.some((node) => holds(node, bar))) {
      if (getComputedStyle(bar).position === 'sticky' && !encloses(windowBox(), area)) restyle(bar, { inset: 'auto' });
    } else if (!isBackdrop && !holdsOpened(bar, box)) {
      restyle(bar, { clipPath: 'inset(50%)' });
      pose.hidden.push(bar);
    }
  }
}

/** Gives what it could not bring into the picture. */
function unfoldElement() {
  const first = ownerOf(capturedNodes[0]);
  const scrollers = clippersOf(first).filter((each) => each !== first && /auto|scroll/.test(getComputedStyle(each).overflow));
  for (const scroller of scrollers) {
    const [area, opening] = [wholeArea(), scroller.getBoundingClientRect()];
    if (area && !encloses({ ...area, left: opening.left, right: opening.right }, area)) unfold(scroller, 'width');
    if (area && !encloses({ ...area, top: opening.top, bottom: opening.bottom }, area)) unfold(scroller, 'height');
  }
  const area = wholeArea();
  if (!area) return [];
  clearBars(first, area);
  const openings = [...scrollers.map((each) => each.getBoundingClientRect()), ...(window === top ? [] : [windowBox()])];
  return openings.every((opening) => encloses(opening, area)) ? [] : ['the part of the element that its frame or box cuts off'];
}

/** The browser draws a frame of another origin only while it is in the window. @param {Element[]} masked */
function undrawnFrames(masked) {
  const isUndrawn = (/** @type {Element} */ owner) =>
    /** @type {HTMLIFrameElement} */ (owner).contentDocument === null &&
    isVisible(owner) &&
    !hasArea(inWindow(owner.getBoundingClientRect())) &&
    (!capturedNodes.length || capturedNodes.some((node) => holds(node, owner))) &&
    !masked.some((mask) => holds(mask, owner));
  return [...frameOwners.values()].some(isUndrawn) ? ['a frame of another site outside the window; mask it, and capture it by itself'] : [];
}
