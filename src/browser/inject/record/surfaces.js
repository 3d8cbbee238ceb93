// What a `click` cannot repeat, because it aims at the middle of its target: sliders and backdrops.

const THICKEST_SLIDER = 64;
const DEEPEST_SLIDER_PART = 3;
/** A backdrop has faded out by then. */
const BACKDROP_PATIENCE = 1000;

/** @param {Element} element */
function hasOwnText(element) {
  return childrenOf(element).some((child) => child instanceof Text && tidy(child.data));
}

/** `fill` sets only a range input that can be seen. @param {Element} element */
function isDrawnSlider(element) {
  return element.matches('input[type=range]') ? !isVisible(element) : element.matches('[role=slider]');
}

/** A thumb or a rail, and not a text or an icon beside them. @param {Element} hit */
function isOnSlider(hit) {
  const control = controlAround(hit);
  if (control) return isDrawnSlider(control);
  if (hasOwnText(hit) || hit.closest('svg,img,i')) return false;
  let box = /** @type {Element | null} */ (hit);
  for (let level = 0; box && level <= DEEPEST_SLIDER_PART; level++, box = parentOf(box)) {
    const { width, height } = box.getBoundingClientRect();
    if (Math.min(width, height) > THICKEST_SLIDER) break;
    const controls = selectAll(CONTROLS, box);
    if (controls.length) return controls.every(isDrawnSlider);
  }
  return false;
}

/** A click on it moves nothing, and gives it the keys. @param {Element} element */
function isThumb(element) {
  const { width, height } = element.getBoundingClientRect();
  return element.matches('[role=slider]') && Math.max(width, height) <= THICKEST_SLIDER;
}

function noteSlider() {
  report('notice', 'The pointer is not recorded on this slider. Reach it with Tab, and use the arrow keys.');
}

function noteBackground() {
  report('notice', 'A click between the controls is not recorded.');
}

/** But for a scroll bar. @param {Element} hit */
function fillsWindow(hit) {
  const isFixed = [hit, parentOf(hit)].some((each) => each && getComputedStyle(each).position === 'fixed');
  const isBlank = !hit.matches(`${CONTROLS},canvas,img,video`) && !hasOwnText(hit);
  const { width, height } = hit.getBoundingClientRect();
  return isFixed && isBlank && width * height >= 0.9 * innerWidth * innerHeight;
}

/** Escape does what a click on a backdrop does, if that closes it. An application's own frame covers nothing.
 * @param {Element} layer */
function tellBackdrop(layer) {
  if (!selectAll(CONTROLS).some((each) => !holds(layer, each) && each.checkVisibility())) return noteBackground();
  const [title] = legiblePieces(layer);
  const awaited = tellAwaited(title ? ownerOf(title.node) : null);
  const gesture = tell('press', null, null, asWritten('Escape'));
  setTimeout(() => {
    if (told.at(-1) !== gesture || !isVisible(layer)) return;
    retract((each) => each === gesture || each === awaited);
    noteBackground();
  }, BACKDROP_PATIENCE);
}
