// `in`: the row, card, dialog or section that holds a text. It never reaches into the next one.

/** @typedef {{anchor: Element, nodes: Node[], firm: boolean}} Scope
 * A scope is firm when the page marks where it ends. */

const ROWS = `tr,li,${withRoles('row listitem treeitem')}`;
const SECTIONS = `dialog,section,article,fieldset,details,form,nav,aside,iframe,${withRoles('dialog alertdialog region group tabpanel article form navigation menu')}`;
const HEADINGS = 'h1,h2,h3,h4,h5,h6,[role=heading]';

/** @param {Element} element */
function isWholePage(element) {
  return element.matches('body,html,main,[role=main]');
}

/** @param {Element} element */
function holdsControl(element) {
  return selectAll(CONTROLS, element).length > 0;
}

/** @param {Element} element @param {Element} anchor */
function holdsMoreThan(element, anchor) {
  if (element === anchor) return selectAll(CONTROLS, element).length > 0;
  return (
    shownText([element]) !== shownText([anchor]) ||
    selectAll(CONTROLS, element).some((each) => !holds(each, anchor) && !holds(anchor, each))
  );
}

/** @param {Element} a @param {Element} b */
function areAlike(a, b) {
  const sharesClass = Array.from(a.classList).some((name) => b.classList.contains(name));
  return a.localName === b.localName && (sharesClass || !a.classList.length || !b.classList.length);
}

/** True if a sibling is built the same way, with a text of its own where this one has the anchor.
 * @param {Element} element @param {Element} anchor */
function isOneOfMany(element, anchor) {
  if (element.matches(`td,th,dt,dd,${withRoles('cell gridcell')}`)) return false;
  const siblings = Array.from(element.parentNode?.children ?? []).filter(
    (each) => each !== element && areAlike(each, element),
  );
  if (!siblings.length) return false;
  const isBare = !holdsMoreThan(element, anchor);
  return siblings.some((sibling) => {
    const twins =
      element === anchor ? [sibling] : selectAll(anchor.localName, sibling).filter((each) => areAlike(each, anchor));
    const twin = twins.find((each) => childrenOf(each).some((child) => child instanceof Text && tidy(child.data)));
    // Cells of one row are alike too, but hold one thing each.
    return twin && (!isBare || (!twin.matches(CONTROLS) && holdsMoreThan(sibling, twin)));
  });
}

/** @param {Element} element */
function looksLikeCard(element) {
  if (Array.from(element.classList).some((name) => /(^|[-_])(card|panel|tile|modal|dialog)$/i.test(name))) return true;
  const style = getComputedStyle(element);
  const sides = [style.borderTopWidth, style.borderRightWidth, style.borderBottomWidth, style.borderLeftWidth];
  return (
    !/^(inline|table-cell)$/.test(style.display) &&
    !element.matches(CONTROLS) &&
    sides.every((side) => parseFloat(side) > 0)
  );
}

/** @param {Element} element @param {Element} anchor */
function isContainer(element, anchor) {
  if (element.matches(SECTIONS)) return true;
  if (!element.matches(ROWS))
    return isOneOfMany(element, anchor) || (looksLikeCard(element) && holdsMoreThan(element, anchor));
  // In a list of plain facts, an item is part of the card around it.
  return holdsMoreThan(element, anchor) || holdsControl(element.parentElement ?? element);
}

/** @param {Element} heading */
function levelOf(heading) {
  return Number(heading.getAttribute('aria-level') ?? heading.localName.slice(1)) || 2;
}

/** The siblings from a heading up to the next of its rank, if that or the page's end is what ends its section.
 * @param {Element} branch @param {Element} parent @param {Element} heading @returns {Node[] | null} */
function headedRun(branch, parent, heading) {
  /** @param {Node} node */
  const startsSection = (node) =>
    node !== branch &&
    node instanceof Element &&
    [node, ...selectAll(HEADINGS, node)].some(
      (each) => each.matches(HEADINGS) && levelOf(each) <= levelOf(heading) && each.checkVisibility(),
    );
  const siblings = childrenOf(parent);
  if (!isWholePage(parent) && !siblings.some(startsSection)) return null;
  if (branch !== heading && holdsMoreThan(branch, heading) && isWholePage(parent) && branch.localName !== 'header')
    return [branch];
  const rest = siblings.slice(siblings.indexOf(branch));
  const end = rest.findIndex(startsSection);
  return end < 0 ? rest : rest.slice(0, end);
}

/** @param {Element} anchor @returns {Scope} */
function scopeAround(anchor) {
  const heading = climb(anchor, (element) => element.matches(HEADINGS));
  for (let branch = heading ?? anchor, parent; !isWholePage(branch) && (parent = parentOf(branch)); branch = parent) {
    if (branch !== heading && isContainer(branch, anchor)) return { anchor, nodes: [branch], firm: true };
    const run = heading && headedRun(branch, parent, heading);
    if (run) return { anchor, nodes: run, firm: true };
  }
  const nearest = climb(anchor, (element) => isWholePage(element) || holdsMoreThan(element, anchor));
  return { anchor, nodes: [nearest && !isWholePage(nearest) ? nearest : anchor], firm: false };
}

/** Whether a field lies in a container of its own, with no rows beside it. @param {Element} field */
function isInRow(field) {
  const { nodes, firm } = scopeAround(field);
  const [container] = nodes;
  if (!firm || !(container instanceof Element)) return false;
  return container.matches(ROWS) || selectAll(ROWS, container).length === 0;
}

const ANSWER = 'the answer';
const IN_ANSWER = `” in “${ANSWER}`;
/** Finds an assistant's last answer, once the driver has marked one. @type {(() => Node[]) | undefined} */
let answerNodes;

/** @param {string} within @returns {Scope[]} */
function scopesOf(within) {
  if (!answerNodes || (within !== ANSWER && !within.endsWith(IN_ANSWER))) return scopesIn(within);
  const nodes = answerNodes();
  const anchor = nodes[0] instanceof Element ? nodes[0] : nodes[0] && parentOf(nodes[0]);
  if (!anchor) return [];
  if (within === ANSWER) return [{ anchor, nodes, firm: true }];
  const isOfAnswer = (/** @type {Node} */ node) => nodes.some((each) => holds(each, node));
  const cut = (/** @type {Node} */ node) => (isOfAnswer(node) ? [node] : nodes.filter((each) => holds(node, each)));
  return scopesIn(within.slice(0, -IN_ANSWER.length), nodes)
    .map((scope) => ({ ...scope, nodes: scope.nodes.flatMap(cut), firm: true }))
    .filter((scope) => scope.nodes.length);
}

/** @param {string} within @param {Node[]} searched @returns {Scope[]} */
function scopesIn(within, searched = [document.documentElement]) {
  /** @param {Element} element @returns {Scope} */
  const itself = (element) => ({ anchor: element, nodes: [element], firm: true });
  if (within.startsWith('css='))
    return selectAll(within.slice(4))
      .filter((element) => isVisible(element))
      .map(itself);

  const phrase = tidy(within);
  const found = occurrencesOf(searched, phrase).map(({ element, whole }) => ({
    element,
    likeness: likenessOf(whole, phrase) ?? CONTAINED,
    named: false,
  }));
  for (const element of selectAll('[aria-label],iframe[title],input')) {
    const isTyped = element instanceof HTMLInputElement;
    const name = isTyped ? element.value : (element.getAttribute('aria-label') ?? element.getAttribute('title'));
    if (tidy(name) !== phrase || !isVisible(element)) continue;
    // A search box holds the text that its results do, and must not stand for all of them.
    if (isTyped && !isInRow(element)) continue;
    found.push({ element, likeness: isTyped ? CONTAINED + 1 : SAME, named: !element.matches(`${CONTROLS},img,svg`) });
  }
  const inFront = found.length > 1 ? found.filter(({ element }) => !isBehindDialog(element)) : found;
  const anchors = best(inFront.length ? inFront : found, ({ likeness }) => Math.max(likeness, DECORATED));
  return anchors.map(({ element, named }) => (named ? itself(element) : scopeAround(element)));
}

/** @param {Scope} scope @param {Node} node */
function isInScope(scope, node) {
  return scope.nodes.some((each) => holds(each, node));
}

/** The items that belong to a scope. Where a row holds further rows, its own items come first.
 * @template {{element: Element}} Item @param {Item[]} items @param {Scope[]} scopes @returns {Item[]} */
function narrowTo(items, scopes) {
  /** @param {Scope} scope @param {Element} element @param {string} containers */
  const isOwn = (scope, element, containers) => {
    const container = climb(parentOf(element), (each) => each.matches(containers));
    return !container || holds(container, scope.anchor);
  };
  /** @param {Scope} scope */
  const inside = (scope) => {
    const held = items.filter(({ element }) => isInScope(scope, element));
    const own = held.filter(({ element }) => isOwn(scope, element, ROWS));
    return own.length ? own : held;
  };
  /** @param {Scope} scope */
  const around = (scope) => {
    const free = items.filter(({ element }) => isOwn(scope, element, `${ROWS},${SECTIONS}`));
    const holder = climb(scope.anchor, (each) => isWholePage(each) || free.some(({ element }) => holds(each, element)));
    return holder && !isWholePage(holder) ? free.filter(({ element }) => holds(holder, element)) : [];
  };
  const held = scopes.flatMap(inside);
  return [...new Set(held.length ? held : scopes.filter((scope) => !scope.firm).flatMap(around))];
}
