// Whether a person could see something, after scrolling.

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

const FAINTEST = 0.05;
const TOP_LAYER = ':modal,:popover-open';

/** Boxes of one pixel are how pages hide text that is meant for screen readers. @param {Box} box */
function hasArea(box) {
  return box.right - box.left > 1 && box.bottom - box.top > 1;
}

/** @param {Box} a @param {Box} b @returns {Box} */
function shared(a, b) {
  return { left: Math.max(a.left, b.left), top: Math.max(a.top, b.top), right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom) };
}

/** @param {CSSStyleDeclaration} style */
function isTransparent(style) {
  return Number(style.opacity) < FAINTEST || style.filter.includes('opacity(0)');
}

/** @param {CSSStyleDeclaration} style */
function isClippedAway(style) {
  if (/^(inset\((50|100)%\)|inset\(.*100%|circle\(0(px|%)?[ )])/.test(style.clipPath)) return true;
  if (style.clip === 'auto' || !/absolute|fixed/.test(style.position)) return false;
  const [top, right, bottom, left] = style.clip.slice('rect('.length).split(',').map(parseFloat);
  return right - left <= 1 || bottom - top <= 1;
}

/** True if even fixed descendants are placed within, and clipped by, this element. @param {CSSStyleDeclaration} style */
function anchorsFixed(style) {
  return style.transform !== 'none' || style.translate !== 'none' || /paint|strict|content/.test(style.contain);
}

/** What is left of a span along one axis, seen through an element's opening.
 * @param {number[]} span @param {number[]} opening @param {string} overflow
 * @param {number} scrolled @param {number} range How far the content is scrolled, and can be.
 * @returns {number[]} */
function throughOpening([start, end], [from, to], overflow, scrolled, range) {
  if (overflow === 'visible') return [start, end];
  const reach = overflow === 'auto' || overflow === 'scroll' ? range : 0;
  // Right-to-left and reversed boxes scroll backwards from zero, which their callers give as a negative range.
  const [first, last] = [from + Math.min(reach, 0), to + Math.max(reach, 0)].map(
    (edge) => edge - (reach ? scrolled : 0),
  );
  const kept = [Math.max(start, first), Math.min(end, last)];
  return reach && kept[1] - kept[0] > 1 ? [from, to] : kept;
}

/** @param {Box} box @param {Box} opening @param {Element} scroller @param {CSSStyleDeclaration} style
 * @param {string[]} overflow @returns {Box} */
function throughScroller(box, opening, scroller, style, [overflowX, overflowY]) {
  const reversed = style.display.includes('flex') ? style.flexDirection : '';
  const backwardsX = style.direction === 'rtl' || reversed === 'row-reverse' || style.writingMode === 'vertical-rl';
  const rangeX = (scroller.scrollWidth - scroller.clientWidth) * (backwardsX ? -1 : 1);
  const rangeY = (scroller.scrollHeight - scroller.clientHeight) * (reversed === 'column-reverse' ? -1 : 1);
  const [left, right] = throughOpening(
    [box.left, box.right],
    [opening.left, opening.right],
    overflowX,
    scroller.scrollLeft,
    rangeX,
  );
  const [top, bottom] = throughOpening(
    [box.top, box.bottom],
    [opening.top, opening.bottom],
    overflowY,
    scroller.scrollTop,
    rangeY,
  );
  return { left, top, right, bottom };
}

/** Whether some of a box that is drawn by `owner` is opaque and can be scrolled into the window.
 * @param {Box} box @param {Element} owner @param {boolean} mayBeTransparent Of the owner itself.
 * @returns {boolean} */
function isExposed(box, owner, mayBeTransparent = false) {
  const root = document.documentElement;
  const rootStyle = getComputedStyle(root);
  // The window takes its overflow from the root element, or else from the body.
  const windowOwner = rootStyle.overflow === 'visible' ? (document.body ?? root) : root;
  let position = 'static';
  for (let element = /** @type {Element | null} */ (owner); element; element = parentOf(element)) {
    if (!hasArea(box)) return false;
    const style = getComputedStyle(element);
    if (style.display === 'contents') continue;
    if ((isTransparent(style) && !(mayBeTransparent && element === owner)) || isClippedAway(style)) return false;
    const escapes =
      (position === 'fixed' || (position === 'absolute' && style.position === 'static')) && !anchorsFixed(style);
    if (escapes) continue;
    position = style.position;
    // Far from the window, such a section has no room for its content yet.
    if (style.contentVisibility === 'auto' && !hasArea(inWindow(element.getBoundingClientRect()))) {
      const { left, top, right } = element.getBoundingClientRect();
      box = { left, top: top - 2, right, bottom: top + 2 };
    }
    if (style.overflow !== 'visible' && style.display !== 'inline' && element !== root && element !== windowOwner) {
      box = throughScroller(box, element.getBoundingClientRect(), element, style, [style.overflowX, style.overflowY]);
    }
    if (position !== 'static' && element.matches(TOP_LAYER)) break;
  }
  if (box.left >= 0 && box.top >= 0 && box.right <= innerWidth && box.bottom <= innerHeight) return hasArea(box);
  const locked = /hidden|clip/.test(getComputedStyle(windowOwner).overflowX);
  // Dialogs lock vertical scrolling only while they are open, so what lies below still counts.
  const overflow = position === 'fixed' ? ['hidden', 'hidden'] : [locked ? 'hidden' : 'auto', 'auto'];
  const opening = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  const flow = getComputedStyle(document.body ?? root);
  return hasArea(box) && hasArea(throughScroller(box, opening, document.scrollingElement ?? root, flow, overflow));
}

/** @param {Node} node @returns {Range} */
function rangeOver(node) {
  const range = document.createRange();
  range.selectNodeContents(node);
  return range;
}

/** An element with no box of its own stands where its content does. @param {Element} element @returns {DOMRect[]} */
function boxesOf(element) {
  const own = Array.from(element.getClientRects()).filter(hasArea);
  return own.length ? own : Array.from(rangeOver(element).getClientRects()).filter(hasArea);
}

/** @param {Element} element */
function isRendered(element) {
  const boxed = climb(element, (each) => getComputedStyle(each).display !== 'contents');
  return getComputedStyle(element).visibility === 'visible' && boxed !== null && boxed.checkVisibility();
}

/** @param {Element} element @param {boolean} mayBeTransparent */
function isVisible(element, mayBeTransparent = false) {
  return isRendered(element) && boxesOf(element).some((box) => isExposed(box, element, mayBeTransparent));
}

/** @param {Element} owner */
function hasInk(owner) {
  const style = getComputedStyle(owner);
  if (owner instanceof SVGElement) return style.fill !== 'none' || style.stroke !== 'none';
  const alpha = /(?:^rgba\(.*,|\/) ([\d.]+)\)$/.exec(style.webkitTextFillColor)?.[1] ?? '1';
  if (Number(alpha) >= FAINTEST || style.textShadow !== 'none' || parseFloat(style.webkitTextStrokeWidth) > 0)
    return true;
  return climb(owner, (element) => getComputedStyle(element).backgroundClip === 'text') !== null;
}

/** @param {Node} node A text node, or an element that draws text of its own. */
function isLegible(node) {
  if (node instanceof Element) return isVisible(node);
  const owner = parentOf(node);
  return (
    owner !== null && isRendered(owner) && hasInk(owner) && isExposed(rangeOver(node).getBoundingClientRect(), owner)
  );
}

/** True if a modal dialog, or a backdrop over the whole window, lies between the person and the element.
 * @param {Element} element */
function isBehindDialog(element) {
  if (climb(element, (each) => each.hasAttribute('inert'))) return true;
  if (document.querySelector(':modal') && !climb(element, (each) => each.matches(':modal'))) return true;
  const box = element.getBoundingClientRect();
  const x = Math.min(Math.max(box.left + box.width / 2, 1), innerWidth - 1);
  const y = Math.min(Math.max(box.top + box.height / 2, 1), innerHeight - 1);
  for (const layer of document.elementsFromPoint(x, y)) {
    if (holds(layer, element) || holds(element, layer)) return false;
    const { width, height } = layer.getBoundingClientRect();
    const isFixed = (/** @type {Element | null} */ each) => each && getComputedStyle(each).position === 'fixed';
    const isBackdrop = () => isFixed(layer) || (!layer.hasChildNodes() && isFixed(parentOf(layer)));
    if (width * height >= 0.9 * innerWidth * innerHeight && isBackdrop()) return true;
  }
  return false;
}
