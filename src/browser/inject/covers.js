// Paints over what a capture must not compare or show.

/** @typedef {Element | Range} Coverable */

const DIALOGS = 'dialog[open],:popover-open,[role=dialog],[role=alertdialog]';

/** The texts that the driver chooses secrets from. @type {Coverable[][]} */
let suspects = [];

/** @param {Coverable} thing */
function holderOf(thing) {
  return thing instanceof Element ? thing : ownerOf(thing.commonAncestorContainer);
}

/** @typedef {{panel: Element, box: Box}} Panel The part of a dialog that nothing shows through. */

/** @returns {Panel[]} */
function opaquePanels() {
  const isOpaque = (/** @type {Element} */ each) =>
    channelsOf(getComputedStyle(each).backgroundColor)[3] === 1 && !climb(each, (it) => getComputedStyle(it).opacity !== '1');
  return selectAll(DIALOGS).flatMap((dialog) => {
    const panel = isRendered(dialog) && [dialog, ...selectAll('*', dialog)].find(isOpaque);
    if (!panel) return [];
    const openings = clippersOf(panel).map((clipper) => clipper.getBoundingClientRect());
    const { left, top, right, bottom } = openings.reduce(shared, panel.getBoundingClientRect());
    // A round corner takes less than a third of its radius off each side.
    const edge = 1 + parseFloat(getComputedStyle(panel).borderRadius) / 3;
    const box = { left: left + edge, top: top + edge, right: right - edge, bottom: bottom - edge };
    return [{ panel, box }];
  });
}

/** What is left of an element's box beside a panel, if that lies over it.
 * @param {Box} box @param {Element} element @param {Panel} panel @returns {Box[]} */
function besidePanel(box, element, { panel, box: hole }) {
  const { left, top, right, bottom } = shared(box, hole);
  const hit = right > left && bottom > top && elementAt((left + right) / 2, (top + bottom) / 2);
  if (!hit || !holds(panel, hit) || holds(element, panel) || holds(panel, element)) return [box];
  // The element may let the pointer through.
  const isLower = heightOf(element) < heightOf(panel) || !climb(element, (each) => getComputedStyle(each).position !== 'static');
  if (!isLower) return [box];
  return [{ ...box, bottom: top }, { ...box, top: bottom }, { ...box, top, bottom, right: left }, { ...box, top, bottom, left: right }];
}

/** Where things are drawn, in the document's whole pixels. A cover hides nothing beside a scrolling box, or in a dialog above it.
 * @param {Coverable[]} things @returns {number[][]} */
function areasOf(things) {
  const [panels, [x, y]] = [things.length ? opaquePanels() : [], scrolledBy()];
  const areasOfOne = (/** @type {Coverable} */ thing) => {
    const holder = holderOf(thing);
    // A popover stays drawn when its bar is cleared.
    const layer = climb(holder, (each) => each.matches(TOP_LAYER));
    if (pose.hidden.some((bar) => holds(bar, holder) && (!layer || holds(layer, bar)))) return [];
    const boxes = [...thing.getClientRects(), ...(thing instanceof Element ? [rangeOver(thing).getBoundingClientRect()] : [])];
    const openings = clippersOf(holder).map((clipper) => clipper.getBoundingClientRect());
    let areas = boxes
      .filter(hasArea)
      .map(({ left, top, right, bottom }) => openings.reduce(shared, { left: left - 1, top: top - 1, right: right + 1, bottom: bottom + 1 }));
    for (const panel of panels) areas = areas.flatMap((area) => besidePanel(area, holder, panel));
    return areas;
  };
  return things
    .flatMap(areasOfOne)
    .filter(({ left, top, right, bottom }) => right > left && bottom > top)
    .map(({ left, top, right, bottom }) => [Math.floor(left + x), Math.floor(top + y), Math.ceil(right + x), Math.ceil(bottom + y)]);
}

/** Paints over things, above even a modal dialog and out of reach of the page's styles.
 * @param {Coverable[]} things @param {string} colour */
async function paintOver(things, colour) {
  if (!things.length) return;
  pose.covered.push(...things);
  pose.covers = JSON.stringify(areasOf(pose.covered));
  const [host, sheet] = [document.createElement('div'), document.createElement('div')];
  const [width, height] = sizeOfDocument();
  host.style.cssText = 'all: initial !important; display: contents !important';
  sheet.style.cssText = `all: initial; position: absolute; left: ${-overhang()}px; top: 0; width: ${width}px; height: ${height}px;
    overflow: clip; pointer-events: none; zoom: ${1 / document.documentElement.currentCSSZoom}`;
  for (const [left, top, right, bottom] of areasOf(things)) {
    sheet.appendChild(document.createElement('div')).style.cssText = `position: absolute; background: ${colour};
      left: ${left}px; top: ${top}px; width: ${right - left}px; height: ${bottom - top}px`;
  }
  sheet.popover = 'manual';
  document.documentElement.appendChild(host).attachShadow({ mode: 'closed' }).append(sheet);
  sheet.showPopover();
  pose.undo.push(() => host.remove());
  // A capture redraws only the main frame's process.
  if (window !== top) await nextFrame().then(nextFrame);
}

/** Each run of text within one block, and what each field holds. No secret has to be sent into the page to find it. */
function listSuspects() {
  const { text, pieces } = proseOf([document.documentElement], true);
  const starts = pieces.flatMap(({ node }, at) => (at && blockAround(node) === blockAround(pieces[at - 1].node) ? [] : at));
  const runs = starts.map((first, at) => ({
    text: text.slice(pieces[first].start, pieces[starts[at + 1]]?.start).replaceAll(GAP, ''),
    things: pieces.slice(first, starts[at + 1]).map(({ node }) => (node instanceof Element ? node : rangeOver(node))),
  }));
  const fields = /** @type {HTMLInputElement[]} */ (selectAll('input:not([type=password]),textarea'));
  runs.push(...fields.map((field) => ({ text: `${field.value}\n${field.placeholder}`, things: [field] })));
  runs.push(...brokenImages().map((image) => ({ text: image.alt, things: [image] })));
  suspects = runs.map(({ things }) => things);
  return runs.map(({ text }) => text);
}

/** The browser's bubble about an invalid field may quote it, and lies above any cover. @param {HTMLInputElement} field */
async function hushComplaint(field) {
  if (!field.value || !field.validationMessage.includes(field.value)) return;
  const own = field.validity.customError ? field.validationMessage : '';
  field.setCustomValidity('…');
  pose.undo.push(() => field.setCustomValidity(own));
  await pause(0);
}

/** @param {number[]} chosen Among the suspects. @param {string[]} frames @param {string} colour */
async function coverSecrets(chosen, frames, colour) {
  const things = chosen.flatMap((at) => suspects[at]);
  for (const field of things) if (field instanceof HTMLInputElement) await hushComplaint(field);
  return paintOver([...things, ...frames.flatMap((id) => frameOwners.get(id) ?? [])], colour);
}
