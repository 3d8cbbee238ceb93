// Poses a document for a capture, and finds the area to take.

/** @typedef {{covered: Coverable[], covers: string, hidden: Element[], hasGrown: boolean, undo: (() => void)[]}} Pose */

/** @type {() => Pose} */
const noPose = () => ({ covered: [], covers: '[]', hidden: [], hasGrown: false, undo: [] });
let pose = noPose();
/** What an element's capture is of, if that lies in this document. @type {Node[]} */
let capturedNodes = [];

/** @param {Query} query @param {Scope[] | null} scopes @returns {Match[]} */
function regionsCalled(query, scopes) {
  const label = tidy(query.label);
  const named = selectAll('[aria-label],[aria-labelledby]')
    .filter((element) => isVisible(element) && accessibleName(element) === label)
    .map((element) => ({ element, rank: SAME, doubt: NO_DOUBT, name: label }));
  return scopes ? narrowTo(named, scopes) : named;
}

/** That a text is no control is no reason to wait for a better match. @param {Query} query @param {Scope[] | null} scopes */
function thingsCalled(query, scopes) {
  return matchesOf({ ...query, purpose: 'point' }, scopes).map((match) => (match.doubt === ONLY_TEXT ? { ...match, doubt: NO_DOUBT } : match));
}

/** A region by its name, or else a control or a text. Without a label, the anchor of each scope.
 * @param {Query} query @param {Scope[] | null} scopes @returns {Match[]} */
function areasCalled(query, scopes) {
  const label = tidy(query.label);
  if (!label) {
    const anchors = [...new Map(scopes?.map(({ nodes, anchor }) => [nodes[0], anchor])).values()].sort(byPosition);
    return anchors.map((element) => ({ element, rank: SAME, doubt: NO_DOUBT, name: label }));
  }
  const regions = regionsCalled(query, scopes);
  return regions.length ? regions : thingsCalled(query, scopes);
}

/** Regions, and the controls and texts beside them. A region's own heading is no further match.
 * @param {Query} query @param {Scope[] | null} scopes */
function allCalled(query, scopes) {
  const regions = regionsCalled(query, scopes);
  const isApart = (/** @type {Match} */ { element, doubt }) =>
    doubt === NO_DOUBT && !regions.some((region) => holds(region.element, element) || region.element.ariaLabelledByElements?.includes(element));
  return [...regions, ...thingsCalled(query, scopes).filter((match) => !regions.length || isApart(match))];
}

/** A heading stands for its section. @param {Query} query */
function chooseArea(query) {
  const { match, ...refusal } = locate(query);
  if (!match) return refusal;
  const heading = !query.label.startsWith('css=') && climb(match.element, (each) => each.matches(`${HEADINGS},legend,caption`));
  const region = !query.label && scopesOf(query.within ?? '').find(({ anchor }) => anchor === match.element);
  if (region) capturedNodes = region.nodes;
  else if (!heading) capturedNodes = [match.element];
  else capturedNodes = heading.matches(HEADINGS) ? scopeAround(heading).nodes : [ownerOf(heading.parentNode ?? heading)];
  // While a dialog slides in, how far the page scrolls would depend on the moment.
  stillAnimations();
  ownerOf(capturedNodes[0]).scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  return { state: 'ready' };
}

/** @param {Box[]} boxes @returns {Box | null} */
function boxAround(boxes) {
  /** @param {Box} a @param {Box} b */
  const join = (a, b) => ({
    left: Math.min(a.left, b.left),
    top: Math.min(a.top, b.top),
    right: Math.max(a.right, b.right),
    bottom: Math.max(a.bottom, b.bottom),
  });
  return boxes.length ? boxes.reduce(join, boxes[0]) : null;
}

function wholeArea() {
  const drawn = capturedNodes.flatMap((node) => (node instanceof Element ? boxesOf(node) : [...rangeOver(node).getClientRects()]));
  return boxAround(drawn.filter(hasArea));
}

/** Without what lies beside the boxes or the frame that cut it off. */
function shownArea() {
  const area = wholeArea();
  if (!area) return null;
  const first = ownerOf(capturedNodes[0]);
  const openings = clippersOf(first).flatMap((each) => (each === first ? [] : each.getBoundingClientRect()));
  return [...openings, ...(window === top ? [] : [windowBox()])].reduce(shared, area);
}

/** An animation changes a style without the page's scripts or its security policy noticing.
 * @param {Element} element @param {PropertyIndexedKeyframes} style */
function restyle(element, style) {
  const animation = element.animate(style, { duration: 0, fill: 'forwards' });
  pose.undo.push(() => animation.cancel());
}

function sizeOfDocument() {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  return [Math.max(scrollWidth, innerWidth), Math.max(scrollHeight, innerHeight)];
}

/** How far a document that is written from the right reaches out of the window's left side. */
function overhang() {
  const { direction, writingMode } = getComputedStyle(document.body ?? document.documentElement);
  return direction === 'rtl' || writingMode === 'vertical-rl' ? sizeOfDocument()[0] - innerWidth : 0;
}

/** From the document's top left corner. */
function scrolledBy() {
  return [scrollX + overhang(), scrollY];
}

/** @param {Query} query
 * @param {{masks: string[], colour: string, patience: number, is_of_page: boolean, tells_text: boolean}} wishes */
async function beginCapture(query, { masks, colour, patience, is_of_page, tells_text }) {
  endPose();
  let loaded = await fontsAndImagesArrive(patience);
  stillAnimations();
  const findMasked = () => masks.map((label) => allCalled({ ...query, label }, null).map(({ element }) => element));
  const isWhole = is_of_page && window === top;
  // A mask still fits what a cleared bar holds.
  const inBars = capturedNodes.length ? findMasked() : [];
  const leftOut = isWhole ? await unfoldPage() : capturedNodes.length ? unfoldElement() : [];
  if (pose.hasGrown) {
    await nextFrame().then(nextFrame);
    loaded = await fontsAndImagesArrive(patience / 2);
  }
  stillAnimations();
  hideCaret();
  const masked = findMasked();
  if (isWhole || capturedNodes.length) leftOut.push(...undrawnFrames(masked.flat()));
  const passwords = /** @type {HTMLInputElement[]} */ (selectAll('input[type=password]')).filter(({ value }) => value);
  const size = sizeOfDocument();
  await paintOver([...masked.flat(), ...passwords], colour);
  const frames = visibleFrames(null, []);
  return {
    loaded,
    size,
    scrolled: scrolledBy(),
    area: shownArea(),
    left_out: leftOut,
    corners: Object.fromEntries(frames.map(({ id }) => [id, cornerOfFrame(/** @type {Element} */ (frameOwners.get(id)))])),
    found_masks: masks.filter((_, at) => masked[at].length || inBars[at]?.length),
    text: tells_text ? casebook.exposed() : '',
    frames,
  };
}

/** @param {Element} owner */
function cornerOfFrame(owner) {
  const [{ left, top }, style] = [owner.getBoundingClientRect(), getComputedStyle(owner)];
  return [left + owner.clientLeft + parseFloat(style.paddingLeft), top + owner.clientTop + parseFloat(style.paddingTop)];
}

function endPose() {
  for (const undo of pose.undo.reverse()) undo();
  pose = noPose();
}

/** @param {Query} query @param {boolean} tellsText */
function endCapture(query, tellsText) {
  const slipped = pose.covers !== JSON.stringify(areasOf(pose.covered));
  endPose();
  [capturedNodes, suspects] = [[], []];
  return { slipped, text: tellsText ? casebook.exposed() : '', frames: visibleFrames(null, []) };
}
