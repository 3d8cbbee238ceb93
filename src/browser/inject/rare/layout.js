// How a text or a box is laid out.

/** Whether all of an element's text is drawn on several lines, inside every box that could cut it off.
 * @param {Element} element */
function wrappingOf(element) {
  const range = document.createRange();
  range.selectNodeContents(element);
  const lines = [...range.getClientRects()].filter(({ width }) => width > 0);
  const text = range.getBoundingClientRect();
  const block = blockAround(element);
  /** @param {Element} box */
  const spillsFrom = (box) => {
    const { left, right, bottom } = box.getBoundingClientRect();
    const { overflowX, overflowY } = getComputedStyle(box);
    if (/hidden|clip/.test(overflowY) && !isWholePage(box) && text.bottom > bottom + 1) return true;
    return (box === block || overflowX !== 'visible') && (text.right > right + 1 || text.left < left - 1);
  };
  if (climb(block, spillsFrom) || text.right + scrollX > document.documentElement.clientWidth + 1) return 'overflowing';
  return lines.some(({ top }) => top >= lines[0].top + lines[0].height / 2) ? 'wrapped' : 'on one line';
}

/** Whether a person can scroll the element, a box in it, or the box that it fills. The page itself does not count.
 * @param {Element} element */
function scrollingOf(element) {
  const around = climb(element, (each) => isWholePage(each) || scrollsVertically(each));
  const overfills = around && !isWholePage(around) && element.getBoundingClientRect().height > around.clientHeight;
  return overfills || [element, ...selectAll('*', element)].some(scrollsVertically) ? 'scrollable' : 'not scrollable';
}

/** @param {Query} query */
function readEdges(query) {
  return reading(query, ({ element }) => {
    const { top, bottom } = element.getBoundingClientRect();
    return { detail: { top, bottom } };
  });
}
