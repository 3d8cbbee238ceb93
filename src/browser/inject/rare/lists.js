// Dropdowns that a page draws itself: what they show as chosen, and which options are theirs.

/** @typedef {{element: Element, query: Query, expires: number, held: string, shownBefore: Set<Node>,
 *   option?: Element, picked?: string}} ListInUse `shownBefore` has the options and texts from before it was opened. */

const NOT_THE_CHOICE = `[aria-hidden=true],[class*=placeholder i],[id$=placeholder],label,button,${OPTIONS}`;
const CHOICE_MARKS = /value|selected|selection|chip|tag/i;

/** @type {ListInUse | null} */
let list = null;

/** The texts under an element, apart from those in what `unwanted` selects. @param {Element} element @param {string} unwanted */
function piecesWithout(element, unwanted) {
  const isWanted = (/** @type {Piece} */ { node }) =>
    climb(ownerOf(node), (each) => each === element || each.matches(unwanted)) === element;
  return proseOf([element]).pieces.filter(isWanted);
}

/** @param {Element} element @param {string} unwanted */
function textWithout(element, unwanted) {
  if (!selectAll(unwanted, element).length) return shownText([element]);
  return piecesWithout(element, unwanted)
    .map(({ text }) => text)
    .join(' ');
}

/** An option's words without its icon's. @param {Element} option */
function optionText(option) {
  return textWithout(option, '[aria-hidden=true]') || accessibleName(option);
}

/** An option's title, where a description follows it. @param {Element} option */
function optionTitle(option) {
  const [first] = piecesWithout(option, '[aria-hidden=true]');
  return first && holds(option, blockAround(first.node)) ? optionText(blockAround(first.node)) : optionText(option);
}

/** @param {Element} element @returns {string} */
function choiceIn(element) {
  if (element instanceof HTMLSelectElement || (element instanceof HTMLInputElement && element.value))
    return valueIn(element);
  if (element.matches('[role=listbox]:has([role=option])'))
    return selectAll('[role=option][aria-selected=true]', element).map(optionText).join(', ');
  if (!(element instanceof HTMLInputElement))
    return textWithout(element, NOT_THE_CHOICE).replace(/ ?[\p{Co}▲-◄⌄⏷]$/u, '');
  // A list that is searched by typing keeps its input empty, and draws the choice beside it.
  for (let box = parentOf(element), level = 0; box && level < 3; box = parentOf(box), level++) {
    if (selectAll(FIELDS, box).some((each) => each !== element && each.checkVisibility())) break;
    const isMarked = (/** @type {Element} */ each) => CHOICE_MARKS.test(each.getAttribute('class') ?? '');
    const chosen = piecesWithout(box, `${NOT_THE_CHOICE},[role=button],[aria-live]`).filter(
      ({ node }) => climb(ownerOf(node), (each) => each === box || isMarked(each)) !== box,
    );
    if (chosen.length) return chosen.map(({ text }) => text).join(', ');
  }
  return '';
}

/** The element that tells a list's state. @param {Element} element */
function triggerOf(element) {
  const standIn = element.matches(DRAWN_LISTS) ? null : standInOf(element);
  return standIn && !standIn.matches(DRAWN_LISTS)
    ? (selectAll(DRAWN_LISTS, standIn)[0] ?? standIn)
    : (standIn ?? element);
}

/** @param {Element} element */
function showsOptions(element) {
  const trigger = triggerOf(element);
  if (trigger.hasAttribute('aria-expanded')) return trigger.ariaExpanded === 'true';
  return selectAll(OPTIONS, trigger).some((option) => isVisible(option));
}

/** A list, its popup and its stand-in may all bear one name, and an option shares its own with the list that shows it.
 * @param {Match[]} matches */
function withoutEchoes(matches) {
  /** @param {Element} echo @param {Element} other */
  const echoes = (echo, other) => {
    const standIn = standInOf(other);
    if (standIn && holds(standIn, echo)) return true;
    if (echo.matches('[role=listbox]') && other.matches('[aria-expanded=true]')) return true;
    return echo.matches(DRAWN_LISTS) && other.matches(OPTIONS);
  };
  return matches.filter((match) => !matches.some((other) => other !== match && echoes(match.element, other.element)));
}

/** Begins to work on the aimed list, before it is opened. */
function useList() {
  if (!aimed) return;
  const { element, query, expires } = aimed;
  const texts = proseOf([document.documentElement]).pieces.map(({ node }) => node);
  const options = showsOptions(element) ? [] : selectAll(OPTIONS).filter((option) => isVisible(option));
  list = { element, query, expires, held: choiceIn(element), shownBefore: new Set([...texts, ...options]) };
}

/** The list's visible options: those that it names as its own, or else those that appeared when it was opened.
 * @returns {Element[]} */
function optionsInUse() {
  if (!list || performance.now() > list.expires) return [];
  const { element, shownBefore } = list;
  if (isNativeSelect(element)) return [];
  const trigger = triggerOf(element);
  const root = /** @type {Document | ShadowRoot} */ (trigger.getRootNode());
  const popups = ['aria-controls', 'aria-owns']
    .flatMap((key) => trigger.getAttribute(key)?.split(/\s+/) ?? [])
    .flatMap((id) => root.getElementById(id) ?? [])
    .filter((popup) => popup.matches(`[role=listbox],:has(${OPTIONS})`) && isVisible(popup));
  const own = [trigger, ...popups]
    .flatMap((holder) => selectAll(OPTIONS, holder))
    .filter((option) => isVisible(option));
  if (own.length || popups.length) return [...new Set(own)];
  const fresh = selectAll(OPTIONS).filter((option) => !shownBefore.has(option) && isVisible(option));
  if (fresh.length) return fresh;
  const pieces = proseOf([document.documentElement]).pieces;
  const lines = pieces.filter(({ node }) => node instanceof Text && !shownBefore.has(node) && isLegible(node));
  return [...new Set(lines.map(({ node }) => blockAround(node)))];
}

/** Part of an option's text is no match: `Oslo` does not pick `Oslo East`. @param {string} label @returns {Match[]} */
function optionsCalled(label) {
  const matches = optionsInUse().flatMap((option) => [
    ...matchOf(option, [optionText(option)], tidy(label), CONTROL),
    ...matchOf(option, [optionTitle(option), tidy(option.ariaLabel)], tidy(label), BORROWER),
  ]);
  return best(matches, ({ rank }) => rank).filter(({ rank }) => rank < CONTAINED * 100);
}

/** @param {string} label The option that is wanted. */
function viewOfList(label) {
  const options = optionsInUse();
  const [match] = optionsCalled(label);
  if (list && match) [list.option, list.picked] = [match.element, optionTitle(match.element)];
  const focused = focusedElement();
  const [sample] = options;
  return {
    options: options.map(optionText),
    has_option: match !== undefined,
    is_selected: match?.element.ariaSelected === 'true',
    is_multiple: climb(sample ?? null, (each) => each.ariaMultiSelectable === 'true') !== null,
    is_searchable: focused?.matches('input:is([role=combobox],[role=searchbox],[type=search]):read-write') ?? false,
  };
}

function scrollerOfList() {
  const scroller = climb(optionsInUse()[0] ?? null, scrollsVertically);
  return scroller?.matches('html,body') ? null : scroller;
}

/** A long list may draw only the options that are scrolled to. At its end, this starts again from the top. */
function turnListPage() {
  const scroller = scrollerOfList();
  if (scroller && !scrollOn(scroller)) scroller.scrollTo({ top: 0, behavior: 'instant' });
}

async function everyOption() {
  const select = list?.element;
  if (select instanceof HTMLSelectElement && isNativeSelect(select)) {
    const options = Array.from(select.options).filter((option) => !option.hidden);
    return { options: options.map((option) => tidy(option.label)), has_prompt: options[0]?.value === '' };
  }
  const scroller = scrollerOfList();
  scroller?.scrollTo({ top: 0, behavior: 'instant' });
  /** @type {string[]} */
  const options = [];
  do {
    await nextFrame().then(nextFrame);
    const known = new Set(options);
    options.push(
      ...optionsInUse()
        .map(optionText)
        .filter((text) => !known.has(text)),
    );
  } while (scroller && list && performance.now() < list.expires && scrollOn(scroller));
  if (list) [list.option] = optionsInUse();
  return { options, has_prompt: false };
}

/** What became of the pick. A list that has left the page has taken it.
 * @returns {{fate: 'taken' | 'altered' | 'ignored', value: string}} */
function fateOfPick() {
  const element = list?.element.isConnected ? list.element : list && locate(list.query).match?.element;
  if (!list?.picked || !element) return { fate: 'taken', value: '' };
  const { picked, held, option } = list;
  const value = choiceIn(element);
  const isShown = value === held ? `, ${value}, `.includes(`, ${picked}, `) : spansOf(value, picked).length > 0;
  const isMarked = option?.ariaSelected === 'true' && !element.matches('input,select');
  return { fate: isShown || isMarked ? 'taken' : value === held ? 'ignored' : 'altered', value };
}

/** The other choices of a list that takes several. It may leave them out of its options. */
function rivalsOfPick() {
  const picked = list?.picked ?? '';
  const marked = optionsInUse().filter((option) => option.ariaSelected === 'true');
  const [before, now] = [list?.held ?? '', fateOfPick().value].map((value) => value.split(', '));
  return {
    marked: marked.map(optionTitle).filter((title) => title !== picked),
    shown: now.length > 1 ? now.filter((choice) => before.includes(choice) && !picked.includes(choice)) : [],
  };
}

/** Finds a list. The browser's own is then in use. @param {Query} query */
function readList(query) {
  return reading(query, ({ element }) => {
    list = { element, query, expires: 0, held: '', shownBefore: new Set() };
    return {};
  });
}

function isListOpen() {
  return list?.option !== undefined && isVisible(list.option) && triggerOf(list.element).ariaExpanded !== 'false';
}

/** A list that is still fading out would not open again. @param {number} patience How long it has to close. */
async function leaveList(patience) {
  const option = list?.option;
  list = null;
  await lookUntil(patience, () => !option || !isVisible(option), Boolean);
}
