// Finds what a label means: the best matches among what is visible.

/** @typedef {{label: string, within: string | null, nth: number | null, is_any_case: boolean, purpose: Purpose, patience: number,
 *   pick: number | null, turn: number, left: number, presses: number, is_frame_named: boolean, detail: unknown}} Query
 * `pick` indexes this frame's matches once the choice among frames is made. `patience` is the most doubt to accept. */
/** @typedef {{element: Element, rank: number, doubt: number, name: string}} Match */
/** @typedef {{state: string, why?: string, matches?: string[]}} Refusal */

// How like the label a name is.
const [SAME, DECORATED, OTHER_CASE, CONTAINED] = [0, 1, 2, 3];
// What bears the name.
const [CONTROL, CLICKABLE, BORROWER, PLAIN, LAST_RESORT] = [0, 1, 2, 3, 4];
// Why a better match may be about to appear. The driver waits longer for each.
const [NO_DOUBT, ONLY_TEXT, ONLY_LOOSE, EXACT_IS_HIDDEN] = [0, 1, 2, 3];

/** @template Item @param {Item[]} items @param {(item: Item) => number} rankOf @returns {Item[]} */
function best(items, rankOf) {
  const lowest = items.reduce((rank, item) => Math.min(rank, rankOf(item)), Infinity);
  return items.filter((item) => rankOf(item) === lowest);
}

/** @param {string} name @param {string} label @returns {number | null} */
function likenessOf(name, label) {
  if (name === label) return SAME;
  const lower = label.toLowerCase();
  if (!name.toLowerCase().includes(lower)) return null;
  // Icons, colons and the star of a required field are not part of what a person calls it.
  const bare = name
    .replace(/^[^\p{L}\p{N}]+ | [^\p{L}\p{N}]+$/gu, '')
    .replace(/^[*\p{So}\p{Co}]+|(\.\.\.|[:：*…\p{So}\p{Co}])+$/gu, '');
  if (bare === label) return DECORATED;
  if (bare.toLowerCase() === lower || name.toLowerCase() === lower) return OTHER_CASE;
  return spansOf(name, label).length ? CONTAINED : null;
}

/** @param {Element} element @param {string[]} names @param {string} label @param {number} bearer @returns {Match[]} */
function matchOf(element, names, label, bearer) {
  const matches = names.flatMap((name) => {
    let likeness = likenessOf(name, label);
    if (likeness === OTHER_CASE && asDrawn(name, labelsOf(element)[0] ?? element) === label) likeness = SAME;
    if (likeness === null) return [];
    const isLoose = likeness > DECORATED;
    const rank = (isLoose ? likeness * 100 : likeness) + bearer * 10;
    return { element, rank, name, doubt: isLoose ? ONLY_LOOSE : bearer >= PLAIN ? ONLY_TEXT : NO_DOUBT };
  });
  return best(matches, (match) => match.rank).slice(0, 1);
}

/** @param {Element} element */
function looksClickable(element) {
  return (
    getComputedStyle(element).cursor === 'pointer' ||
    climb(element, (each) => each.matches(`${CONTROLS},[onclick]`)) !== null
  );
}

/** Texts and pictures that are not controls. @param {string} label @param {Purpose} purpose @returns {Match[]} */
function plainMatches(label, purpose) {
  const texts = occurrencesOf([document.documentElement], label).map(({ element, whole }) => ({
    element,
    names: [whole],
  }));
  const described = selectAll(DESCRIBED)
    .filter((element) => !element.matches(`${CONTROLS},${SECTIONS}`))
    .map((element) => ({
      element,
      names: ['aria-label', 'title', 'alt']
        .map((key) => tidy(element.getAttribute(key)))
        .concat(element instanceof SVGElement ? tidy(element.textContent) : []),
    }));
  return [...texts, ...described].flatMap(({ element, names }) => {
    if (!names.some((name) => likenessOf(name, label) !== null)) return [];
    // A label's text stands for its field, which is judged by its own names.
    const field = /** @type {HTMLLabelElement | null} */ (climb(element, (each) => each.localName === 'label'))
      ?.control;
    if (field && surfacesOf(field).length && purpose !== 'point' && !looksClickable(element)) return [];
    const bearer = looksClickable(element) ? CLICKABLE : PLAIN;
    // Clicking a sentence that merely mentions the label would do nothing, and pass.
    return matchOf(element, names, label, bearer).filter(
      (match) => bearer === CLICKABLE || purpose === 'point' || match.rank < CONTAINED * 100,
    );
  });
}

/** The equally good best matches, in the page's order. @param {Query} query @param {Scope[] | null} scopes @returns {Match[]} */
function matchesOf(query, scopes) {
  const matches = bestMatchesOf(query, scopes);
  for (const match of query.is_any_case ? matches : []) {
    if (match.doubt === ONLY_LOOSE && likenessOf(match.name, tidy(query.label)) === OTHER_CASE)
      match.doubt = match.element.matches(CONTROLS) ? NO_DOUBT : ONLY_TEXT;
  }
  return matches;
}

/** @param {Query} query @param {Scope[] | null} scopes @returns {Match[]} */
function bestMatchesOf(query, scopes) {
  const { label: written, purpose } = query;
  if (purpose === 'area') return areasCalled(query, scopes);
  const selector = CANDIDATES[purpose];
  if (!selector) return casebook.findForRarePurpose(query, scopes);
  /** @param {Match[]} matches */
  const usable = (matches) =>
    (scopes ? narrowTo(matches, scopes) : matches).filter(({ element }) => surfacesOf(element).length);
  if (written.startsWith('css=')) {
    return usable(selectAll(written.slice(4)).map((element) => ({ element, rank: 0, doubt: NO_DOUBT, name: written })));
  }
  const label = tidy(written);
  const word = label.toLowerCase();
  const candidates = selectAll(selector).filter((element) => mayBeCalled(element, word));
  const named = candidates.flatMap((element) => matchOf(element, namesOf(element), label, CONTROL));
  if (query.is_frame_named && document.body?.isContentEditable && document.body.matches(selector))
    named.push(...matchOf(document.body, [label], label, BORROWER));
  let matches = best(usable(named), (match) => match.rank);
  if (!matches.length || matches[0].rank > DECORATED) {
    const bearer = purpose === 'point' ? LAST_RESORT : BORROWER;
    const borrowing = candidates.flatMap((element) => matchOf(element, borrowedNamesOf(element), label, bearer));
    const plain = ['click', 'point'].includes(purpose) ? plainMatches(label, purpose) : [];
    matches = best([...matches, ...usable(borrowing), ...usable(plain)], (match) => match.rank);
  }
  if (
    matches[0]?.rank >= CONTAINED * 100 &&
    named.some((match) => match.rank <= DECORATED && !surfacesOf(match.element).length)
  ) {
    for (const match of matches) match.doubt = EXACT_IS_HIDDEN;
  }
  if (matches.length > 1 && matches.some(({ element }) => element.matches(DRAWN_LISTS)))
    matches = casebook.withoutEchoes(matches);
  // A control that wraps another of the same name is one thing to a person.
  matches.sort((a, b) => byPosition(a.element, b.element));
  return matches.filter((match, at) => !matches[at + 1] || !holds(match.element, matches[at + 1].element));
}

/** A match as a message lists it, with the row that tells it from the others. @param {Element} element */
function describeAmongOthers(element) {
  const holder = climb(parentOf(element), (each) => isWholePage(each) || holdsMoreThan(each, element));
  const pieces =
    holder && !isWholePage(holder) ? proseOf([climb(element, (each) => each.matches(ROWS)) ?? holder]).pieces : [];
  const context = pieces.find(({ node, text }) => !holds(element, node) && text.length <= 120);
  return describe(element) + (context ? ` in “${context.text}”` : '');
}

/** Picks one of several matches, which may come from several frames.
 * @param {{rank: number, doubt: number, behind: boolean, description: string}[]} all @param {Query} query
 * @returns {Refusal & {index?: number}} */
function choose(all, { nth, patience }) {
  const equal = best(all, (match) => match.rank);
  const inFront = equal.filter((match) => !match.behind);
  const rivals = inFront.length >= (nth ?? 1) ? inFront : equal;
  const matches = rivals.map((match) => match.description);
  if (!rivals.length) return { state: 'missing' };
  if (nth === null ? rivals.length > 1 : rivals.length < nth)
    return { state: nth === null ? 'ambiguous' : 'too_few', matches };
  const chosen = rivals[(nth ?? 1) - 1];
  return chosen.doubt > patience ? { state: 'doubtful', matches } : { state: 'ready', index: all.indexOf(chosen) };
}

/** @param {Match[]} matches @param {boolean} rivalled Whether there may be others to tell them from. */
function summarise(matches, rivalled) {
  return matches.map(({ element, rank, doubt }, at) => ({
    rank,
    doubt,
    behind: rivalled && isBehindDialog(element),
    description: rivalled && at < 10 ? describeAmongOthers(element) : '',
  }));
}

/** @param {Query} query @returns {Refusal & {match?: Match, count?: number}} */
function locate(query) {
  const scopes = query.within === null ? null : scopesOf(query.within);
  if (scopes?.length === 0) return { state: 'no_scope' };
  const matches = matchesOf(query, scopes);
  const choice =
    query.pick === null
      ? choose(summarise(matches, matches.length > 1), query)
      : { state: 'missing', index: query.pick };
  const match = matches[choice.index ?? -1];
  return match ? { state: 'ready', match, count: matches.length } : choice;
}
