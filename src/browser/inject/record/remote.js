// What a picture of the page lacks, and what it must not show.

/** True if the person sees pictures of the page, in which the browser's own lists and pickers do not appear. */
let isRemote = false;
/** The field whose list or picker the editor is drawing. @type {Element | null} */
let offered = null;
/** @type {WeakSet<Element>} */
const veiled = new WeakSet();
/** The owners of the texts that the driver was last given. @type {Element[]} */
let textOwners = [];

/** @param {Element} element */
function hasOwnPopup(element) {
  if (element instanceof HTMLSelectElement) return isNativeSelect(element) && !element.multiple && element.size <= 1;
  return element instanceof HTMLInputElement && PICKED_TYPES.has(element.type) && element.type !== 'range';
}

/** False if the browser is to show its own. @param {Element} element */
function offerPopup(element) {
  if (!isRemote || !hasOwnPopup(element) || element.matches(':disabled,[readonly]')) return false;
  const field = /** @type {HTMLSelectElement | HTMLInputElement} */ (element);
  const options = Array.from(field instanceof HTMLSelectElement ? field.options : []).filter(({ hidden }) => !hidden);
  offered = field;
  field.focus({ preventScroll: true });
  report('offer', {
    kind: field instanceof HTMLSelectElement ? 'select' : field.type,
    value: String(field instanceof HTMLSelectElement ? field.selectedIndex : field.value),
    options: options.map((it) => ({
      value: String(it.index),
      text: tidy(it.label),
      is_disabled: it.matches(':disabled'),
    })),
  });
  return true;
}

/** @param {MouseEvent} event */
function replacePopup(event) {
  const field = targetOf(event);
  if (event.type === 'click' ? isRemote && hasOwnPopup(field) : event.button === 0 && offerPopup(field))
    event.preventDefault();
}

/** @param {string} value An option's index, or a picker's value. */
function takeOffer(value) {
  const field = offered;
  offered = null;
  if (field instanceof HTMLSelectElement && field.options[Number(value)]?.matches(':enabled'))
    field.selectedIndex = Number(value);
  else if (field instanceof HTMLInputElement) field.value = value;
  else return;
  tellValue(field);
  announceChange(field);
}

/** All that a picture could show, but for what is veiled already. */
function unveiledTexts() {
  const fields = /** @type {HTMLInputElement[]} */ (selectAll('input:not([type=password]),textarea'));
  const typed = fields.filter((field) => field.checkVisibility()).map((node) => ({ node, text: node.value }));
  const pieces = [...proseOf([document.documentElement], true).pieces, ...typed];
  const open = pieces.filter(({ node }) => !veiled.has(ownerOf(node)));
  textOwners = open.map(({ node }) => ownerOf(node));
  return open.map(({ text }) => text);
}

/** Blurs some of those texts for good, and waits until that is drawn. @param {number[]} places */
async function veil(places) {
  for (const owner of places.map((at) => textOwners[at])) {
    const drawn = climb(owner, (each) => getComputedStyle(each).display !== 'contents') ?? owner;
    const look = { filter: `blur(${parseFloat(getComputedStyle(owner).fontSize) * 0.7}px)` };
    drawn.animate([look, look], { fill: 'forwards' }).persist();
    veiled.add(owner);
  }
  await nextFrame().then(nextFrame);
}
