// The whole page for a language model: all that a person can read or use, in as few words as will do.

const MOST_LISTED_OPTIONS = 50;
/** The dialog that the snapshot under way has begun with. @type {Element | undefined} */
let listedDialog;

/** Fields that have been password fields, since a page may show one as text. @type {WeakSet<Element>} */
const passwordFields = new WeakSet();

/** @param {Element} field */
function takesPassword(field) {
  const isMasked = getComputedStyle(field).getPropertyValue('-webkit-text-security') !== 'none';
  if (isMasked || field.matches('[type=password],[autocomplete$=-password]')) passwordFields.add(field);
  return passwordFields.has(field);
}

/** A selector for a control that has no name. @param {Element} element @returns {string} */
function selectorOf(element) {
  if (/^[A-Za-z][\w-]*$/.test(element.id)) return `#${element.id}`;
  const parent = element.parentElement;
  if (!parent || element === document.body) return element.localName;
  const twins = Array.from(parent.children).filter((each) => each.localName === element.localName);
  const place = twins.length > 1 ? `:nth-of-type(${twins.indexOf(element) + 1})` : '';
  return `${selectorOf(parent)}>${element.localName}${place}`;
}

/** @param {Element} element @param {string} role @param {string | undefined} name */
function snapshotOfControl(element, role, name) {
  const [isToggle, isMasked] = [element.matches(TOGGLES), takesPassword(element)];
  const isList = element.matches(DRAWN_LISTS) || standInOf(element) !== null;
  const value = isList ? choiceIn(element) : element.matches(FIELDS) ? valueIn(element) : '';
  const options = element instanceof HTMLSelectElement ? Array.from(element.options, ({ label }) => tidy(label)) : [];
  const more = options.length > MOST_LISTED_OPTIONS ? ' / …' : '';
  const isClosed = element.matches('[aria-expanded=false],details:not([open])>summary');
  return [
    `${isMasked ? 'password' : role} “${name || `css=${selectorOf(element)}`}”`,
    isToggle ? (value === 'true' ? '[checked]' : '[unchecked]') : isMasked ? value && '[filled]' : '',
    !isToggle && !isMasked && value && value !== name && `= “${tidy(value)}”`,
    element.matches('[aria-selected=true],[aria-pressed=true],[aria-current]:not([aria-current=false])') &&
      '[selected]',
    element.matches('[aria-expanded=true]') ? '[expanded]' : isClosed && '[collapsed]',
    element.matches('[aria-invalid=true]') && '[invalid]',
    isDisabled(element) ? '[disabled]' : element.matches('[readonly]') && '[read-only]',
    options.length && `(options: ${options.slice(0, MOST_LISTED_OPTIONS).join(' / ')}${more})`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Sibling nodes in groups: inline ones that follow each other, and each other element alone. @param {Node[]} nodes */
function runsOf(nodes) {
  const apart = `${CONTROLS},${DESCRIBED},label,br`;
  /** @type {{nodes: Node[], block?: Element}[]} */
  const runs = [];
  for (const node of nodes) {
    const last = runs.at(-1);
    if (
      node instanceof Element &&
      (getComputedStyle(node).display !== 'inline' || node.matches(apart) || selectAll(apart, node).length)
    )
      runs.push({ nodes: [node], block: node });
    else if (last && !last.block) last.nodes.push(node);
    else runs.push({ nodes: [node] });
  }
  return runs;
}

/** @param {ReturnType<typeof runsOf>[number]} run @returns {string[]} */
function snapshotOfRun({ nodes, block }) {
  if (block) return snapshotOf(block);
  const { text, pieces } = proseOf(nodes);
  const legible = pieces.filter(({ node }) => isLegible(node));
  const shown = legible.length === pieces.length ? text : legible.map((piece) => piece.text).join(' ');
  return legible.length ? [tidy(shown.replaceAll(GAP, ' '))] : [];
}

/** @param {Node[]} nodes @returns {string[]} */
function snapshotOfNodes(nodes) {
  return runsOf(nodes).flatMap(snapshotOfRun);
}

/** The nodes that a snapshot shows as these lines, which it uses up. Of two that read alike, the later one is taken.
 * @param {Node[]} nodes @param {string[]} wanted @returns {Node[]} */
function nodesShownAs(nodes, wanted) {
  /** @type {Node[]} */
  const found = [];
  for (const run of runsOf(nodes).reverse()) {
    const [lines, rest] = [wanted.length ? snapshotOfRun(run).map((line) => line.trim()) : [], [...wanted]];
    const taken = lines.filter((line) => rest.includes(line) && rest.splice(rest.indexOf(line), 1));
    if (!taken.length) continue;
    if (taken.length === lines.length) {
      wanted.splice(0, wanted.length, ...rest);
      found.unshift(...run.nodes);
    } else if (run.block) found.unshift(...nodesShownAs(childrenOf(run.block), wanted));
  }
  return found;
}

/** @param {Query} _query @param {string[]} lines */
function markAnswer(_query, lines) {
  answerNodes = () => {
    listedDialog = undefined;
    return nodesShownAs([document.body ?? document.documentElement], [...lines]);
  };
  return { frames: visibleFrames(null, []) };
}

/** @param {Element} element @returns {string[]} */
function snapshotOf(element) {
  if (UNDRAWN.has(element.localName) || element === listedDialog) return [];
  const isFolded = element instanceof HTMLDetailsElement && !element.open;
  const inner = () => snapshotOfNodes(childrenOf(element).filter((child) => !isFolded || child.nodeName === 'SUMMARY'));
  if (element.matches(CONTROLS)) {
    if (!surfacesOf(element).length) return [];
    const isHolder = !element.matches('select') && selectAll(CONTROLS, element).some((each) => each !== element);
    const name = namesOf(element)[0] ?? borrowedNamesOf(element)[0];
    return [snapshotOfControl(element, roleOf(element), name), ...(isHolder ? inner().map((line) => `  ${line}`) : [])];
  }
  if (getComputedStyle(element).display === 'none') return [];
  // Its words are in the line of its field.
  if (element instanceof HTMLLabelElement && element.control && surfacesOf(element.control).length)
    return selectAll(CONTROLS, element).flatMap(snapshotOf);
  if (element.matches('tr,[role=row]') && !element.querySelector('tr,[role=row]')) {
    const cells = childrenOf(element).flatMap((cell) => (cell instanceof Element ? snapshotOf(cell).join(' ') : []));
    return cells.some(Boolean) ? [cells.join(' | ')] : [];
  }
  const lines = inner();
  if (!lines.length) {
    const name = ['aria-label', 'alt', 'title'].map((key) => tidy(element.getAttribute(key))).find(Boolean);
    const label = name ?? (element.matches('svg') ? tidy(element.querySelector(':scope>title')?.textContent) : '');
    const isPointed = (/** @type {Element | null} */ each) => each && getComputedStyle(each).cursor === 'pointer';
    const isIcon = element.matches('[onclick]') || (isPointed(element) && !isPointed(parentOf(element)));
    return (label || isIcon) && isVisible(element)
      ? [snapshotOfControl(element, isIcon ? 'icon' : 'image', label)]
      : [];
  }
  if (element.matches(HEADINGS)) return [`# ${lines.join(' ')}`];
  return element.matches(LANDMARKS) ? [`${roleOf(element)}:`, ...lines.map((line) => `  ${line}`)] : lines;
}

/** An open dialog comes first, since nothing behind it can be used. @param {Query} query */
function snapshotOfPage({ within }) {
  const { scopes, regions } = regionsOf(within);
  const dialog = scopes ? undefined : selectAll('dialog:modal,[aria-modal=true]').findLast((each) => isVisible(each));
  listedDialog = undefined;
  const front = dialog ? [...snapshotOf(dialog), '(behind the dialog:)'] : [];
  listedDialog = dialog;
  return { lines: [...front, ...regions.flatMap(snapshotOfNodes)], frames: visibleFrames(scopes, []) };
}
