// The value that belongs to a label: in its field, after it, or in its row or card.

/** @typedef {Match & {occurrence?: Occurrence, isCell?: boolean}} Subject */

/** A field that is called so, or else the text itself. @param {Query} query @param {Scope[] | null} scopes @returns {Subject[]} */
function subjectsCalled(query, scopes) {
  // A row's tick box borrows the row's name, but is not its value.
  const fields = matchesOf({ ...query, purpose: 'value' }, scopes).filter(
    ({ element, rank }) => rank <= DECORATED || !element.matches(TOGGLES),
  );
  if (fields[0]?.doubt === NO_DOUBT || query.label.startsWith('css=')) return fields;
  const label = tidy(query.label);
  const texts = occurrencesOf([document.documentElement], label).map((occurrence) => {
    const { element, whole, exact, text } = occurrence;
    const isOwnText = (likenessOf(whole, text) ?? CONTAINED) <= DECORATED || whole.startsWith(`${text}:`);
    const isSignpost = climb(element, (each) => each.matches(`nav,button,${withRoles('tab button navigation')}`));
    const rank =
      (exact ? 0 : OTHER_CASE * 100) + (isOwnText ? 0 : whole.startsWith(text) ? 2 : 4) + (isSignpost ? 5 : 0);
    return { element, occurrence, rank, name: text, doubt: exact ? NO_DOUBT : ONLY_LOOSE };
  });
  const subjects = best([...fields, ...(scopes ? narrowTo(texts, scopes) : texts)], ({ rank }) => rank);
  return subjects.length || !scopes ? subjects : cellsUnder(label, scopes);
}

/** In a table's row, a value's label is its column's heading. @param {string} label @param {Scope[]} scopes @returns {Subject[]} */
function cellsUnder(label, scopes) {
  return visibleTables().flatMap((table) => {
    const column = columnOf(table, label);
    const rows = table.rows.filter(({ element }) => scopes.some((scope) => holds(element, scope.anchor)));
    return rows.flatMap(({ cells }) => (column && cells[column.at] ? { ...column, element: cells[column.at], isCell: true } : []));
  });
}

/** @param {Node} node */
function saysSomething(node) {
  return /[^\s:：]/.test(shownText([node])) || (node instanceof Element && node.matches(`${FIELDS},:has(${FIELDS})`));
}

/** @param {Element} cell @returns {Node[]} */
function cellsBeside(cell) {
  const holder = climb(cell, (each) => each.matches(TABLES));
  const row = climb(cell, (each) => each.matches('tr,[role=row]'));
  const cells = row ? childrenOf(row).flatMap(cellsAt) : [];
  const rows = holder ? readTable(holder).rows : [];
  const at = cells.indexOf(cell);
  // A heading has a value only if there is one row below it.
  if (!cell.closest('tfoot') && !rows.some(({ element }) => element === row))
    return rows.length === 1 ? rows[0].cells.slice(at, at + 1) : [];
  const after = cells.slice(at + 1);
  if (/[:：]$/.test(shownText([cell]))) return after.slice(0, 1);
  const next = cell.localName === 'th' ? after.findIndex((each) => each.localName === 'th') : -1;
  return next < 0 ? cells.filter((each) => each !== cell) : after.slice(0, next);
}

/** The nodes that hold a label's value. They never reach into the next label's.
 * @param {Node} label The label's last text node. @param {boolean} hasValue Whether the value begins in that node.
 * @returns {Node[]} */
function nodesBeside(label, hasValue) {
  const isInline = (/** @type {Node} */ node) =>
    !(node instanceof Element) || /^inline/.test(getComputedStyle(node).display);
  for (let branch = label, parent; (parent = parentOf(branch)); branch = parent) {
    if (branch instanceof Element && !(hasValue && isInline(branch))) {
      if (hasValue) return [];
      if (branch.matches(CELLS)) return cellsBeside(branch);
      if (branch.matches(HEADINGS)) return scopeAround(branch).nodes;
    }
    const siblings = childrenOf(parent);
    /** @type {Node[]} */
    const nodes = [];
    for (const sibling of siblings.slice(siblings.indexOf(branch) + 1)) {
      const hasBegun = hasValue || nodes.some(saysSomething);
      const isNextLabel = sibling instanceof Element && branch instanceof Element && areAlike(sibling, branch);
      if (isNextLabel && (branch.nodeName === 'DT' || (hasBegun && !parent.matches(ROWS)))) break;
      if (hasBegun && isInline(branch) && (sibling.nodeName === 'BR' || !isInline(sibling))) break;
      nodes.push(sibling);
    }
    if (nodes.some(saysSomething) || branch.nodeName === 'DT') return nodes;
    // A tile has its figure above its label.
    const before = siblings.slice(0, siblings.indexOf(branch)).filter(saysSomething);
    if (before.length) return before.length === 1 && !hasValue && !isWholePage(parent) ? before : [];
  }
  return [];
}

/** Each text that stands by itself: a cell, a line or a badge. `Not <b>Active</b>` is one. @param {Node[]} nodes */
function separateTexts(nodes) {
  const { text, pieces } = proseOf(nodes);
  const boxOf = (/** @type {Node} */ node) =>
    climb(ownerOf(node), (each) => !/^(inline|contents)$/.test(getComputedStyle(each).display));
  const starts = pieces.filter(
    ({ node, start }, at) => at === 0 || text[start - 1] === GAP || boxOf(node) !== boxOf(pieces[at - 1].node),
  );
  return starts
    .map(
      ({ node, start }, at) => isLegible(node) && tidy(text.slice(start, starts[at + 1]?.start).replaceAll(GAP, ' ')),
    )
    .flatMap((line) => line || []);
}

/** @param {string} text */
function withoutSeparator(text) {
  return tidy(text).replace(/^([:：=] ?|[–—-] )/, '');
}

/** `value` is all that stands by the label. `detail` has the label's whole line, and the value's parts.
 * @param {Subject} subject */
function valueBeside({ element, occurrence, isCell }) {
  if (isCell) return { value: textsOfCell(element)[0], detail: { line: shownText([element]), parts: textsOfCell(element) } };
  if (!occurrence) return {};
  const { whole, text, parts } = occurrence;
  const last = parts[parts.length - 1];
  /** @param {string} line @param {string} label */
  const after = (line, label) => withoutSeparator(line.slice(line.indexOf(label) + label.length));
  const beginsHere = /[^*]/.test(after(whole, text));
  const nodes = nodesBeside(last.node, beginsHere);
  if (beginsHere) {
    const line = shownText([last.node, ...nodes]);
    const value = after(line, last.text);
    return { value, detail: { line, parts: [value.split(/ ?[,;|·] /)[0]] } };
  }
  const fields = nodes
    .flatMap((node) => (node instanceof Element ? [node, ...selectAll(FIELDS, node)] : []))
    .filter((each) => each.matches(FIELDS) && !each.matches(`${TOGGLES},[type=password]`) && isVisible(each));
  const texts = separateTexts(nodes)
    .filter((each) => each !== whole)
    .map(withoutSeparator);
  const all = [...new Set([...texts, ...fields.map(valueIn)])].filter(Boolean);
  const value = all.join(' ');
  const unlabelled = all.map((each) => each.replace(/^[^:]+: /, ''));
  return { value, detail: { line: `${whole} ${value}`, parts: [...all, ...unlabelled] } };
}
