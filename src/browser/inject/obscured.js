// Text that is drawn, yet cannot be read. These tests are slow, so only the occurrences that a check found get them.

const SMALLEST_LINE = 4;
/** How far two colours may differ in each channel, of 255, and still look the same. */
const SAME_COLOUR = 5;

/** Red, green, blue and alpha. Other colour spaces keep their own channels.
 * @param {string} colour A computed one. */
function channelsOf(colour) {
  const [a, b, c, alpha = 1] = (colour.slice(colour.indexOf('(')).match(/-?[\d.]+/g) ?? []).map(Number);
  return [a, b, c, alpha];
}

/** @param {CSSStyleDeclaration} style */
function isSolid(style) {
  return channelsOf(style.backgroundColor)[3] > 1 - FAINTEST && style.backgroundClip !== 'text';
}

/** @param {Box} outer @param {Box} inner */
function encloses(outer, inner) {
  const slack = Math.max(
    outer.left - inner.left,
    outer.top - inner.top,
    inner.right - outer.right,
    inner.bottom - outer.bottom,
  );
  return slack <= 1;
}

/** @returns {Box} */
function windowBox() {
  return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
}

/** What carries an element when the person scrolls: a pinned box, a scrolling box or, for `null`, the page.
 * @param {Element} element @param {boolean} isContent Whether it is the element's content that matters. */
function carrierOf(element, isContent) {
  return climb(element, (each) => {
    if (each.matches('html,body')) return false;
    const { position, overflow } = getComputedStyle(each);
    const scrolls = /auto|scroll/.test(overflow) && (isContent || each !== element) && hasMoreToScroll(each);
    return scrolls || /fixed|sticky/.test(position);
  });
}

/** @param {Element} element */
function hasMoreToScroll(element) {
  return element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1;
}

/** Whether a layer that lies over a box is opaque, and stays over it however the person scrolls.
 * @param {Element} layer @param {Element} owner @param {Box} box */
function hides(layer, owner, box) {
  if (holds(layer, owner) || !isSolid(getComputedStyle(layer))) return false;
  const isFaded = (/** @type {Element} */ each) => {
    const { opacity, mixBlendMode } = getComputedStyle(each);
    return !holds(each, owner) && (Number(opacity) <= 1 - FAINTEST || mixBlendMode !== 'normal');
  };
  if (climb(layer, isFaded)) return false;
  const carrier = carrierOf(owner, true);
  const scroller = carrier ?? document.scrollingElement ?? document.documentElement;
  const slidesUnder = carrier !== carrierOf(layer, false) && hasMoreToScroll(scroller);
  const reach = carrier ? inWindow(carrier.getBoundingClientRect()) : windowBox();
  return encloses(layer.getBoundingClientRect(), slidesUnder ? reach : box);
}

/** The highest `z-index` of an element and its ancestors. @param {Element | null} element @returns {number} */
function heightOf(element) {
  if (!element) return 0;
  if (element.matches(TOP_LAYER)) return Infinity;
  return Math.max(Number(getComputedStyle(element).zIndex) || 0, heightOf(parentOf(element)));
}

/** @param {Box} box @param {Element} owner @returns {Element | undefined} */
function coverOf(box, owner) {
  const seen = hasArea(inWindow(box)) ? inWindow(box) : windowBox();
  const root = /** @type {Document | ShadowRoot} */ (owner.getRootNode());
  const layers = root.elementsFromPoint((seen.left + seen.right) / 2, (seen.top + seen.bottom) / 2);
  const at = layers.indexOf(owner);
  // Text that is inert or out of the window is not among the layers, and only heights can tell what is above it.
  const above = at >= 0 ? layers.slice(0, at) : layers.filter((layer) => heightOf(layer) > heightOf(owner));
  return above.find((layer) => hides(layer, owner, box));
}

/** Whether an element may draw something that text could stand out against. @param {Element} element */
function isDecorated(element) {
  const style = getComputedStyle(element);
  return (
    element.matches('img,svg,canvas,video,iframe,object,embed,progress,meter') ||
    [style.backgroundImage, style.borderImageSource, style.backdropFilter].some((value) => value !== 'none') ||
    style.boxShadow.includes('inset') ||
    style.mixBlendMode !== 'normal' ||
    ['::before', '::after'].some((pseudo) => getComputedStyle(element, pseudo).content !== 'none')
  );
}

/** Whether text has the colour of a plain background, with nothing else drawn there.
 * @param {Box} box @param {Element} owner */
function blendsIn(box, owner) {
  const style = getComputedStyle(owner);
  const isTinted = (/** @type {Element} */ each) => channelsOf(getComputedStyle(each).backgroundColor)[3] > 0;
  const ground = climb(owner, isTinted);
  const isOnWhite = window === top && !getComputedStyle(document.documentElement).colorScheme.includes('dark');
  if (ground ? !isSolid(getComputedStyle(ground)) : !isOnWhite) return false;
  const [ink, paper] = [style.webkitTextFillColor, ground ? getComputedStyle(ground).backgroundColor : 'rgb(255,255,255)'];
  const isNear = (/** @type {number} */ at) => Math.abs(channelsOf(ink)[at] - channelsOf(paper)[at]) <= SAME_COLOUR;
  const isAlike = ink === paper || (ink.startsWith('rgb') && paper.startsWith('rgb') && [0, 1, 2].every(isNear));
  const isOutlined = style.textShadow !== 'none' || parseFloat(style.webkitTextStrokeWidth) > 0;
  if (!isAlike || isOutlined || owner instanceof SVGElement) return false;
  if (ground && !ground.matches('html,body') && !encloses(ground.getBoundingClientRect(), box)) return false;
  const area = ground ?? document.documentElement;
  return ![area, ...selectAll('*', area)].some((each) => {
    const { left, top, right, bottom } = each.getBoundingClientRect();
    const isThere = holds(each, owner) || (left < box.right && right > box.left && top < box.bottom && bottom > box.top);
    return isThere && (isDecorated(each) || (each !== area && isTinted(each)));
  });
}

/** The boxes of a part of a piece's text. @param {Part} part @returns {Box[]} */
function boxesOfPart({ node, before, text }) {
  if (!(node instanceof Text)) return boxesOf(ownerOf(node));
  const range = rangeOver(node);
  const count = (/** @type {string} */ words) => words.replace(/\s/g, '').length;
  const places = Array.from(node.data.matchAll(/[^\s\u00ad\u200b\u200e\u200f\u2060]/g), (found) => found.index);
  range.setStart(node, places[count(before)] ?? 0);
  range.setEnd(node, (places[count(before) + count(text) - 1] ?? node.length - 1) + 1);
  return Array.from(range.getClientRects());
}

/** @param {Part} part @returns {string | null} */
function obscurityOfPart(part) {
  const owner = ownerOf(part.node);
  const boxes = boxesOfPart(part).filter((box) => isExposed(box, owner));
  if (!boxes.length) return 'is cut off';
  if (boxes.every((box) => Math.max(box.bottom - box.top, 0) < SMALLEST_LINE)) return 'is too small to read';
  if (part.node instanceof Text && boxes.every((box) => blendsIn(box, owner))) return 'has the colour of its background';
  const cover = boxes.every((box) => coverOf(box, owner)) && coverOf(boxes[0], owner);
  return cover ? `is covered by ${describe(cover)}` : null;
}

/** Why nobody can read an occurrence, if that is so. @param {Occurrence} occurrence @returns {string | null} */
function obscurityOf({ parts }) {
  for (const part of parts) {
    const why = obscurityOfPart(part);
    if (why) return why;
  }
  return null;
}
