// How a step can name an element. Every way is tried with the code that will find it in a run.
// This folder shares one scope with the one above and with `rare/`, in the tabs of a recording.

/** @typedef {{label: string, within: string | null, nth: number | null, pick: number}} Way
 * `pick` is the element's place among this frame's matches. */

const LONGEST_LABEL = 80;
const MOST_SCOPES = 10;
/** Other frames may rule a way out, and only the driver sees those. */
const WAYS_AMONG_FRAMES = 4;

/** @param {string} label @param {Purpose} purpose @param {string | null} within @returns {Query} */
function queryFor(label, purpose, within) {
  const unused = { pick: null, turn: 0, left: 0, presses: 0, is_any_case: false, is_frame_named: false, detail: null };
  return { label, purpose, within, nth: null, patience: ONLY_TEXT, ...unused };
}

/** @param {Element} element */
function controlAround(element) {
  return climb(element, (each) => each.matches(CONTROLS));
}

/** @param {(string | null | undefined)[]} texts */
function usableLabels(texts) {
  const isUsable = (/** @type {string} */ text) => text && text.length <= LONGEST_LABEL && !text.startsWith('css=');
  return [...new Set(texts.map(tidy).filter(isUsable))];
}

/** @param {Element} element @param {Element} [unwanted] A part of it whose texts do not count. */
function legiblePieces(element, unwanted) {
  const pieces = proseOf([element]).pieces.slice(0, 40);
  return pieces.filter(({ node }) => !(unwanted && holds(unwanted, node)) && isLegible(node));
}

/** @param {Element} element */
function isOneLine(element) {
  return new Set(legiblePieces(element).map(({ node }) => blockAround(node))).size <= 1;
}

/** The best first: words before signs and before a list's present choice, and without the colon or the star of a form's label.
 * @param {Element} element */
function labelsFor(element) {
  const described = ['aria-label', 'title', 'alt'].map((key) => element.getAttribute(key));
  const own = element.matches(CONTROLS)
    ? [...namesOf(element), ...borrowedNamesOf(element)]
    : [
        isOneLine(element) ? shownText([element]) : '',
        ...described,
        element.querySelector(':scope > title')?.textContent,
      ];
  const parts = element.matches(FIELDS) ? [] : legiblePieces(element).slice(0, 2);
  const names = usableLabels([...own, ...parts.map(({ text }) => text)]);
  const choice = element.matches(DRAWN_LISTS) && element.matches(FIELDS) ? choiceIn(element) : '';
  const worth = (/** @type {string} */ name) => Number(/[\p{L}\p{N}]/u.test(name) && name !== choice);
  names.sort((a, b) => worth(b) - worth(a));
  return usableLabels(names.flatMap((name) => [name.replace(/[ :：*]+$/, ''), name]));
}

/** Texts that may name the row, card, dialog or section around an element, the nearest first. @param {Element} element */
function scopeTextsFor(element) {
  /** @type {(string | null)[]} */
  const texts = [];
  for (let around = parentOf(element); around && texts.length < 3 * MOST_SCOPES; around = parentOf(around)) {
    const pieces = legiblePieces(around, element);
    const headings = pieces.filter(({ node }) => climb(ownerOf(node), (each) => each.matches(`${HEADINGS},legend`)));
    const heading = headings.findLast(({ node }) => byPosition(node, element) < 0);
    // The other buttons of a row are the same in every row.
    const facts = isWholePage(around) ? [] : pieces.filter(({ node }) => !ownerOf(node).closest('button,select'));
    const named = facts.slice(0, 3).sort((a, b) => Number(/^\d+$/.test(a.text)) - Number(/^\d+$/.test(b.text)));
    const own = [around.ariaLabel, heading?.text ?? null, ...named.map(({ text }) => text)];
    texts.push(...own.filter((text) => text && !texts.includes(text)));
    if (isWholePage(around)) break;
  }
  return usableLabels(texts).slice(0, MOST_SCOPES);
}

/** Names with digits are often made anew by each build. @param {Element} element @returns {string[]} */
function ownSelectorsFor(element) {
  const tag = CSS.escape(element.localName);
  const isLasting = (/** @type {string} */ name) => /^[a-z][a-z_-]*$/i.test(name);
  const isState = (/** @type {string} */ name) => /hover|focus|active|selected|^(ng|css|sc|svelte)-/i.test(name);
  const marks = ['data-testid', 'data-test', 'data-cy', 'data-qa', 'name'].flatMap((key) => {
    const value = element.getAttribute(key);
    return value && !/[\n\r\f]/.test(value) ? `${tag}[${key}="${value.replace(/["\\]/g, '\\$&')}"]` : [];
  });
  const classes = Array.from(element.classList).filter((name) => isLasting(name) && !isState(name));
  return [...marks, ...(isLasting(element.id) ? [`#${element.id}`] : []), ...classes.map((name) => `${tag}.${name}`)];
}

/** @param {Element} element */
function selectorsFor(element) {
  const tag = CSS.escape(element.localName);
  const [holder] = ownSelectorsFor(climb(parentOf(element), (each) => ownSelectorsFor(each).length) ?? element);
  const selectors = [...ownSelectorsFor(element).slice(0, 4), ...(holder ? [`${holder} ${tag}`] : []), tag];
  return selectors.filter((selector) => element.matches(selector)).map((selector) => `css=${selector}`);
}

/** The way, if a run would take it to the element without a warning.
 * @param {Element} element @param {Query} query @param {boolean} mayCount Whether it may use `nth`. @returns {Way[]} */
function triedWay(element, query, mayCount) {
  const { scopes } = regionsOf(query.within);
  const matches = scopes?.length === 0 ? [] : matchesOf(query, scopes);
  const isPointed = query.purpose === 'click' || query.purpose === 'point';
  const pick = matches.findIndex(
    ({ element: found }) =>
      found === element || (isPointed && holds(element, found) && controlAround(found) === controlAround(element)),
  );
  if (pick < 0 || (mayCount && matches.length === 1)) return [];
  const summaries = summarise(matches, matches.length > 1);
  const nth = mayCount ? summaries.slice(0, pick + 1).filter(({ behind }) => !behind).length || pick + 1 : null;
  const { label, within } = query;
  return choose(summaries, { ...query, nth }).index === pick ? [{ label, within, nth, pick }] : [];
}

/** A label alone, then with `in`, then with `nth`; and only then the same with selectors.
 * @param {Element} element @param {Purpose} purpose @param {boolean} prefersScope @returns {Generator<Way>} */
function* everyWayTo(element, purpose, prefersScope) {
  /** @type {string[] | undefined} */
  let scopes;
  for (const labels of [labelsFor(element), selectorsFor(element)]) {
    /** @param {string} label @param {string | null} within @param {boolean} [mayCount] */
    const tried = (label, within, mayCount = false) => triedWay(element, queryFor(label, purpose, within), mayCount);
    if (!prefersScope) for (const label of labels) yield* tried(label, null);
    // A text that a control beside it has borrowed still names its row.
    const [own] = labels[0]?.startsWith('css=') && !element.matches(CONTROLS) ? labelsFor(element) : [];
    if (own) yield* tried(labels[0], own);
    for (const label of labels.slice(0, 2))
      for (const within of (scopes ??= scopeTextsFor(element))) if (within !== label) yield* tried(label, within);
    if (prefersScope) for (const label of labels) yield* tried(label, null);
    for (const label of labels) yield* tried(label, null, true);
  }
}

/** @param {Element} element @param {Purpose} purpose @param {boolean} [prefersScope] */
function waysTo(element, purpose, prefersScope = false) {
  const isAlone = window === top && !selectAll('iframe,frame').length;
  const ways = [];
  for (const way of everyWayTo(element, purpose, prefersScope))
    if (ways.push(way) === (isAlone ? 1 : WAYS_AMONG_FRAMES)) break;
  return ways;
}

/** The dropdown that a box stands for: a hidden `select` before it, or the one list within it. @param {Element} hit */
function listDrawnAt(hit) {
  const hides = (/** @type {Element} */ each) => each.previousElementSibling?.localName === 'select';
  const standIn = climb(hit, (each) => hides(each) && standInOf(each.previousElementSibling ?? each) === each);
  if (standIn) return hit.matches(`input,button,${OPTIONS},[class*=remove]`) ? null : standIn.previousElementSibling;
  const box = hit.matches(CONTROLS) ? null : climb(hit, (each) => isWholePage(each) || holdsControl(each));
  const [list, other] = box ? selectAll(CONTROLS, box) : [];
  const isFrame = box && /control|container|select|field|css-/i.test(box.className) && box.clientHeight < 80;
  // Icons before the last one clear the list, or a choice in it.
  const icon = hit.closest('svg');
  const opens = !controlAround(hit) && (!icon || icon === (box && selectAll('svg', box).at(-1)));
  return isFrame && opens && !other && list?.matches(DRAWN_LISTS) ? list : null;
}

/** What a person means by pressing there: the control, a label's field, or a text or an icon. @param {Element} hit */
function meantBy(hit) {
  const list = listDrawnAt(hit);
  if (list) return list;
  const control = climb(hit, (each) => each.matches(CONTROLS) || (each instanceof HTMLLabelElement && each.control));
  if (control) return control instanceof HTMLLabelElement ? (control.control ?? control) : control;
  // An icon may have a job of its own, so it stands for what is around it only if that is one clickable thing.
  const icon = hit.closest('svg') ?? hit;
  for (let each = icon, parent; !labelsFor(each).length && (parent = parentOf(each)); each = parent) {
    const texts = legiblePieces(parent).length;
    if (!looksClickable(parent) || texts > 1 || parent.childElementCount > 2) break;
    if (labelsFor(parent).length) return parent;
  }
  return icon;
}
