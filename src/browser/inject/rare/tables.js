// Tables and lists as a person reads them: headings, and rows of data.

/** @typedef {{element: Element, headings: string[][], rows: {element: Element, cells: Element[]}[]}} Table
 * Each column has the texts of the headings above it. A cell that spans columns or rows is in each of them. */

const TABLES = `table:not([role=presentation],[role=none]),${withRoles('table grid treegrid')}`;
const LISTS = `ul:not([role]),ol:not([role]),${withRoles('list listbox')}`;
const CELLS = `td,th,${withRoles('cell gridcell columnheader rowheader')}`;

/** The parts that belong to a holder itself, not to another of its kind inside it.
 * @param {Element} holder @param {string} kind @param {string} parts */
function ownParts(holder, kind, parts) {
  return selectAll(parts, holder).filter((part) => climb(parentOf(part), (each) => each.matches(kind)) === holder);
}

/** @param {Element} element @returns {Table} */
function readTable(element) {
  const rows = ownParts(element, TABLES, 'tr,[role=row]').filter(
    (row) => row.checkVisibility({ visibilityProperty: true }) || isRendered(row),
  );
  /** @type {Element[][]} */
  const grid = rows.map(() => []);
  rows.forEach((row, y) => {
    let x = 0;
    for (const cell of childrenOf(row).flatMap(cellsAt)) {
      const [across, down] = ['colspan', 'rowspan'].map((span) => Math.min(Number(cell.getAttribute(span)) || 1, 1000));
      while (grid[y][x]) x++;
      for (const line of grid.slice(y, y + down)) for (let at = x; at < x + across; at++) line[at] = cell;
    }
  });
  /** @type {Table} */
  const table = { element, headings: [], rows: [] };
  grid.forEach((cells, y) => {
    const isHeading = cells.every((cell) => cell.matches('th,[role=columnheader]') || !cell.hasChildNodes());
    const isNotice = Math.max(cells.length, table.headings.length) > 1 && new Set(cells).size === 1;
    if (rows[y].closest('thead') || (isHeading && cells.some((cell) => cell.matches('th,[role=columnheader]')))) {
      cells.forEach((cell, x) => (table.headings[x] ??= []).push(...textsOfCell(cell)));
    } else if (cells.length && !isNotice && !rows[y].closest('tfoot') && boxesOf(rows[y]).length) {
      table.rows.push({ element: rows[y], cells });
    }
  });
  return table;
}

/** @param {Node} node @returns {Element[]} */
function cellsAt(node) {
  if (!(node instanceof Element)) return [];
  if (node.matches(CELLS)) return getComputedStyle(node).display === 'none' ? [] : [node];
  return childrenOf(node).flatMap(cellsAt);
}

/** What a cell says without its buttons and icons, and then the other ways of reading it. @param {Element} cell @returns {string[]} */
function textsOfCell(cell) {
  const whole = shownText([cell]);
  if (!cell.firstElementChild) return [whole];
  const values = selectAll(FIELDS, cell).filter(
    (field) => surfacesOf(field).length && !field.matches('[type=password]'),
  );
  const bare = textWithout(cell, '[aria-hidden=true],button,[role=button],select');
  const icons = selectAll('[aria-label],[title],img[alt]', cell).filter((icon) => !whole && isVisible(icon));
  const names = icons.map((icon) => tidy(icon.ariaLabel ?? icon.getAttribute('alt') ?? icon.getAttribute('title')));
  const texts = [bare, whole, ...values.map(valueIn), ...names].filter(Boolean);
  return texts.length ? texts : [''];
}

/** Grids that keep their headings in sight put them in a table of their own. @returns {Table[]} */
function visibleTables() {
  /** @type {Table[]} */
  const tables = [];
  for (const table of selectAll(TABLES)
    .filter((each) => isVisible(each))
    .map(readTable)) {
    const last = tables.at(-1);
    const continues = last && !last.rows.length && !table.headings.length;
    if (continues && last.headings.length === table.rows[0]?.cells.length)
      tables.splice(-1, 1, { ...table, headings: last.headings });
    else tables.push(table);
  }
  return tables;
}

/** @returns {Table[]} */
function visibleLists() {
  const isContent = (/** @type {Element} */ each) => !parentOf(each)?.closest('nav,[role=navigation],footer,#footer,.footer,[role=contentinfo],body>header,aside,li,td');
  return selectAll(LISTS)
    .filter((each) => isContent(each) && isRendered(each))
    .map((element) => {
      const items = ownParts(element, LISTS, 'li,[role=listitem],[role=option]').filter((item) => isVisible(item));
      return { element, headings: [], rows: items.map((item) => ({ element: item, cells: [item] })) };
    });
}

/** @param {Table} table @param {string} label @returns {Match & {at: number} | undefined} */
function columnOf({ element, headings }, label) {
  const columns = headings.flatMap((names, at) =>
    matchOf(element, names, label, CONTROL).map((match) => ({ ...match, at })),
  );
  const [column, rival] = best(columns, ({ rank }) => rank);
  return rival && column.doubt !== NO_DOUBT ? undefined : column;
}

/** The tables that a query may mean. Its `detail` says what to read of them: `rows`, a `column` or a `cell`.
 * @param {Query} query */
function surveyTables({ label, within, detail }) {
  const { scopes } = regionsOf(within);
  const isMeant = (/** @type {Table} */ { element }) =>
    !scopes || scopes.some((scope) => isInScope(scope, element) || holds(element, scope.anchor));
  let tables = visibleTables().filter(isMeant);
  if (!tables.length && detail === 'rows') tables = visibleLists().filter(isMeant);
  const summaries = tables.map((table) => {
    const column = columnOf(table, tidy(label));
    const named = table.rows.filter(({ element }) => scopes?.some((scope) => holds(element, scope.anchor)));
    const rows = detail === 'cell' && named.length ? named : table.rows;
    return {
      description: describeTable(table),
      behind: isBehindDialog(table.element),
      headings: table.headings.map(([name]) => name),
      rank: column?.rank ?? null,
      loose: column && column.doubt !== NO_DOUBT ? column.name : null,
      count: rows.length,
      cells: column ? rows.map(({ cells }) => (cells[column.at] ? textsOfCell(cells[column.at]) : [''])) : [],
    };
  });
  return { scoped: scopes?.length !== 0, tables: summaries, frames: visibleFrames(scopes, []) };
}

/** @param {Table} table */
function describeTable({ element, headings, rows }) {
  const start = headings.find(([name]) => name)?.[0] ?? (rows[0] && shownText([rows[0].element]));
  const kind = element.matches(TABLES) ? 'table' : 'list';
  return start && start.length <= 120 ? `${kind} that starts with “${start}”` : kind;
}
