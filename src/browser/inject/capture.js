// Holds a document still for a capture, and covers what must not be compared or seen.

/** @typedef {Element | Range} Coverable */
/** @typedef {{covered: Coverable[], covers: string, undo: (() => void)[]}} Pose */

/** @type {Pose} */
let pose = { covered: [], covers: '[]', undo: [] };
/** What an element's capture is of, if that lies in this document. @type {Node[]} */
let capturedNodes = [];
/** The texts that the driver chooses secrets from. @type {Coverable[][]} */
let suspects = [];

/** A region by its name, or else a control or a text. Without a label, the anchor of each scope.
 * @param {Query} query @param {Scope[] | null} scopes @returns {Match[]} */
function areasCalled(query, scopes) {
  const label = tidy(query.label);
  if (!label) {
    const anchors = [...new Map(scopes?.map(({ nodes, anchor }) => [nodes[0], anchor])).values()].sort(byPosition);
    return anchors.map((element) => ({ element, rank: SAME, doubt: NO_DOUBT, name: label }));
  }
  const named = selectAll('[aria-label],[aria-labelledby]')
    .filter((element) => isVisible(element) && accessibleName(element) === label)
    .map((element) => ({ element, rank: SAME, doubt: NO_DOUBT, name: label }));
  const regions = scopes ? narrowTo(named, scopes) : named;
  if (regions.length) return regions;
  // That a text is no control is no reason to wait for a better match.
  return matchesOf({ ...query, purpose: 'point' }, scopes).map((match) =>
    match.doubt === ONLY_TEXT ? { ...match, doubt: NO_DOUBT } : match,
  );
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

/** Ends what moves: at its end if it has one, and otherwise at its start. @param {(Document | ShadowRoot)[]} roots */
function stillAnimations(roots) {
  for (const animation of roots.flatMap((root) => root.getAnimations())) {
    if (animation.playState !== 'running' || !animation.playbackRate || !(animation.timeline instanceof DocumentTimeline)) continue;
    if (Number.isFinite(animation.effect?.getComputedTiming().endTime)) {
      animation.finish();
    } else {
      animation.cancel();
      pose.undo.push(() => animation.play());
    }
  }
  for (const element of roots.flatMap((root) => [...root.querySelectorAll('video,svg:has(animate,animateTransform,animateMotion)')])) {
    if (element instanceof SVGSVGElement && !element.animationsPaused()) {
      element.pauseAnimations();
      element.setCurrentTime(0);
      pose.undo.push(() => element.unpauseAnimations());
    } else if (element instanceof HTMLVideoElement && !element.paused) {
      element.pause();
      pose.undo.push(() => void element.play().catch(() => {}));
    }
  }
}

/** An animation changes a style without the page's scripts or its security policy noticing.
 * @param {Element} element @param {PropertyIndexedKeyframes} style */
function restyle(element, style) {
  const animation = element.animate(style, { duration: 0, fill: 'forwards' });
  pose.undo.push(() => animation.cancel());
}

/** To draw more than the window, the browser first lays the page out in one pixel, and would then do all of it again. */
function holdWidth() {
  restyle(document.documentElement, { minWidth: getComputedStyle(document.documentElement).width });
}

function hideCaret() {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  if (focused?.matches(FIELDS)) restyle(focused, { caretColor: 'transparent' });
}

/** False if some are still on their way after `patience`. @param {number} patience */
async function fontsAndImagesArrive(patience) {
  // Only a layout asks for the fonts that new text needs.
  document.documentElement.getBoundingClientRect();
  const images = /** @type {HTMLImageElement[]} */ (selectAll('img'));
  const pending = images.filter((image) => !image.complete && image.checkVisibility());
  if (!pending.length && document.fonts.status === 'loaded') return true;
  const arrival = Promise.allSettled([document.fonts.ready, ...pending.map((image) => image.decode())]);
  return Promise.race([arrival.then(() => true), pause(patience).then(() => false)]);
}

/** Where something is drawn, in the document's whole pixels. What a scrolling box cuts off hides nothing beside it.
 * @param {Coverable} thing @returns {number[][]} */
function areasOf(thing) {
  const isElement = thing instanceof Element;
  const boxes = isElement ? [...thing.getClientRects(), rangeOver(thing).getBoundingClientRect()] : [...thing.getClientRects()];
  let areas = boxes.filter(hasArea).map(({ left, top, right, bottom }) => [left - 1, top - 1, right + 1, bottom + 1]);
  /** @type {Element | null} */
  let holder = isElement ? thing : ownerOf(thing.commonAncestorContainer);
  for (; holder && !holder.matches('body,html'); holder = parentOf(holder)) {
    const style = getComputedStyle(holder);
    if (style.overflowX !== 'visible' && style.overflowY !== 'visible' && !/^(inline|contents)$/.test(style.display)) {
      const { left, top, right, bottom } = holder.getBoundingClientRect();
      areas = areas.map(([l, t, r, b]) => [Math.max(l, left), Math.max(t, top), Math.min(r, right), Math.min(b, bottom)]);
    }
    if (/absolute|fixed/.test(style.position)) break;
  }
  return areas
    .filter(([left, top, right, bottom]) => right > left && bottom > top)
    .map(([l, t, r, b]) => [Math.floor(l + scrollX), Math.floor(t + scrollY), Math.ceil(r + scrollX), Math.ceil(b + scrollY)]);
}

function sizeOfDocument() {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  return [Math.max(scrollWidth, innerWidth), Math.max(scrollHeight, innerHeight)];
}

/** Paints over things, above even a modal dialog and out of reach of the page's styles.
 * @param {Coverable[]} things @param {string} colour */
async function paintOver(things, colour) {
  if (!things.length) return;
  pose.covered.push(...things);
  pose.covers = JSON.stringify(pose.covered.flatMap(areasOf));
  const [host, sheet] = [document.createElement('div'), document.createElement('div')];
  const [width, height] = sizeOfDocument();
  host.style.cssText = 'all: initial !important; display: contents !important';
  sheet.style.cssText = `all: initial; position: absolute; left: 0; top: 0; width: ${width}px; height: ${height}px;
    overflow: clip; pointer-events: none; zoom: ${1 / document.documentElement.currentCSSZoom}`;
  for (const [left, top, right, bottom] of things.flatMap(areasOf)) {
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

/** @param {Query} query
 * @param {{masks: string[], colour: string, patience: number, from_top: boolean, tells_text: boolean}} wishes */
async function beginCapture(query, { masks, colour, patience, from_top, tells_text }) {
  endPose();
  const loaded = await fontsAndImagesArrive(patience);
  if (from_top && window === top && (scrollX || scrollY)) {
    const place = { left: scrollX, top: scrollY };
    scrollTo({ left: 0, top: 0, behavior: 'instant' });
    pose.undo.push(() => scrollTo({ ...place, behavior: 'instant' }));
    await nextFrame();
  }
  const roots = [document, ...shadowsBelow(document)];
  stillAnimations(roots);
  hideCaret();
  if (from_top && window === top) holdWidth();
  const masked = masks.map((label) => areasCalled({ ...query, label }, null).map(({ element }) => element));
  const inputs = roots.flatMap((root) => [...root.querySelectorAll('input')]);
  const passwords = inputs.filter(({ type, value }) => type === 'password' && value);
  const size = sizeOfDocument();
  await paintOver([...masked.flat(), ...passwords], colour);
  const frames = visibleFrames(null, []);
  const drawn = capturedNodes.flatMap((node) => (node instanceof Element ? boxesOf(node) : [...rangeOver(node).getClientRects()]));
  return {
    loaded,
    size,
    scrolled: [scrollX, scrollY],
    area: boxAround(drawn.filter(hasArea)),
    corners: Object.fromEntries(frames.map(({ id }) => [id, cornerOfFrame(/** @type {Element} */ (frameOwners.get(id)))])),
    found_masks: masks.filter((_, at) => masked[at].length),
    text: tells_text ? casebook.exposed() : '',
    frames,
  };
}

/** @param {Element} owner */
function cornerOfFrame(owner) {
  const [{ left, top }, style] = [owner.getBoundingClientRect(), getComputedStyle(owner)];
  return [left + owner.clientLeft + parseFloat(style.paddingLeft), top + owner.clientTop + parseFloat(style.paddingTop)];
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
  suspects = runs.map(({ things }) => things);
  return runs.map(({ text }) => text);
}

/** @param {number[]} chosen Among the suspects. @param {string[]} frames @param {string} colour */
function coverSecrets(chosen, frames, colour) {
  return paintOver([...chosen.flatMap((at) => suspects[at]), ...frames.flatMap((id) => frameOwners.get(id) ?? [])], colour);
}

function endPose() {
  for (const undo of pose.undo.reverse()) undo();
  pose = { covered: [], covers: '[]', undo: [] };
}

/** @param {Query} query @param {boolean} tellsText */
function endCapture(query, tellsText) {
  const slipped = pose.covers !== JSON.stringify(pose.covered.flatMap(areasOf));
  endPose();
  [capturedNodes, suspects] = [[], []];
  return { slipped, text: tellsText ? casebook.exposed() : '', frames: visibleFrames(null, []) };
}
