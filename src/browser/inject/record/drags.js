// Where a drag ends. Lists make room as the pointer passes, so a place is named as it was before.

/** @typedef {{ways: Way[], texts: {text: string, box: DOMRect}[], zones: Map<string, Element>}} Load
 * The ways to what is dragged, the other texts with their lines' boxes, and the named places that did not hold it. */

const MOST_PLACES = 500;

/** @param {Box} box @param {Point} point */
function isWithin({ left, top, right, bottom }, { x, y }) {
  return left <= x && x <= right && top <= y && y <= bottom;
}

/** @param {Element} element @returns {Load} */
function loadOf(element) {
  const pieces = proseOf([document.documentElement]).pieces.filter(({ node }) => !holds(element, node));
  const texts = pieces.map(({ node, text }) => ({ text, box: blockAround(node).getBoundingClientRect() }));
  const titled = selectAll(`${HEADINGS},:is(${SECTIONS})[aria-label]`).slice(0, MOST_PLACES);
  const zones = titled.flatMap((each) => {
    const zone = each.matches(HEADINGS) ? scopeAround(each).nodes[0] : each;
    const name = each.matches(HEADINGS) ? shownText([each]) : tidy(each.ariaLabel);
    return zone instanceof Element && !holds(zone, element) ? [/** @type {const} */ ([name, zone])] : [];
  });
  return { ways: waysTo(element, 'point'), texts: texts.slice(0, MOST_PLACES), zones: new Map(zones) };
}

/** Another column by its name, or else the text that stood at the point. `to` takes neither `in` nor `nth`.
 * @param {Point} point @param {Load} load @returns {string | undefined} */
function placeAt(point, { texts, zones }) {
  const area = (/** @type {{box: DOMRect}} */ { box }) => box.width * box.height;
  const columns = [...zones].map(([text, zone]) => ({ text, box: zone.getBoundingClientRect() }));
  const names = [columns, texts].flatMap((places) =>
    places.filter(({ box }) => isWithin(box, point)).sort((a, b) => area(a) - area(b)),
  );
  return usableLabels(names.map(({ text }) => text)).find((label) => locate(queryFor(label, 'zone', null)).match);
}
