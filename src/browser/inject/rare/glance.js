// The page in a few lines, in the manner of an accessibility tree.

const MOST_LINES = 100;
const LONGEST_LINE = 300;
const LANDMARKS = `dialog,nav,form,table,${withRoles('dialog alertdialog alert navigation table grid menu listbox tablist')}`;
/** @type {Record<string, string>} */
const IMPLIED_ROLES = {
  a: 'link',
  nav: 'navigation',
  select: 'combobox',
  summary: 'button',
  textarea: 'textbox',
  tr: 'row',
};

/** @param {Element} element */
function roleOf(element) {
  const given = element.getAttribute('role') ?? IMPLIED_ROLES[element.localName];
  if (given) return given;
  if (element.matches(HEADINGS)) return 'heading';
  if (!(element instanceof HTMLInputElement)) return element.matches(EDITORS) ? 'textbox' : element.localName;
  if (!element.matches(INPUTS)) return 'button';
  return /checkbox|radio|file/.test(element.type) ? element.type : 'textbox';
}

/** A long text is left out whole: a secret that was cut in two could not be recognised. @param {string} text */
function quoted(text) {
  return text.length > LONGEST_LINE ? `(${text.length} characters)` : `“${tidy(text)}”`;
}

/** @param {Element} control */
function controlLine(control) {
  const name = namesOf(control)[0] ?? borrowedNamesOf(control)[0];
  const value = control.matches(FIELDS) && !takesPassword(control) ? valueIn(control) : '';
  const isToggle = control.matches(TOGGLES);
  return [
    roleOf(control),
    name && quoted(name),
    isToggle ? value === 'true' && '[checked]' : value && `= ${quoted(value)}`,
    control.matches('[aria-selected=true]') && '[selected]',
    control.matches('[aria-expanded=true]') && '[expanded]',
    isDisabled(control) && '[disabled]',
  ]
    .filter(Boolean)
    .join(' ');
}

/** What is in front comes first: an open dialog, else the whole page. */
function outlineOfPage() {
  /** @type {string[]} */
  const lines = [];
  /** @param {Element} element @param {string} indent */
  const visit = (element, indent) => {
    if (lines.length >= MOST_LINES || UNDRAWN.has(element.localName)) return;
    if (element.matches(CONTROLS)) {
      if (surfacesOf(element).length) lines.push(indent + controlLine(element));
      return;
    }
    if (getComputedStyle(element).display === 'none') return;
    if (element.matches(`${HEADINGS},tr,[role=row]`)) {
      const cells = element.matches(HEADINGS) ? [element] : Array.from(element.children);
      const text = cells.map((cell) => shownText([cell])).join(' | ');
      if (isVisible(element)) lines.push(`${indent}${roleOf(element)} ${quoted(text)}`);
      return;
    }
    if (element.matches(LANDMARKS) && isVisible(element)) {
      lines.push(indent + roleOf(element));
      indent += '  ';
    }
    /** @type {Node[]} */
    let run = [];
    const endRun = () => {
      const isShown = proseOf(run).pieces.some(({ node }) => isLegible(node));
      const isLabel = element instanceof HTMLLabelElement && element.control;
      if (isShown && !isLabel) lines.push(`${indent}text ${quoted(shownText(run))}`);
      run = [];
    };
    for (const child of childrenOf(element)) {
      const isOwnLine =
        child instanceof Element &&
        (getComputedStyle(child).display !== 'inline' || child.matches(`${CONTROLS},label`) || holdsControl(child));
      if (isOwnLine) {
        endRun();
        visit(child, indent);
      } else run.push(child);
    }
    endRun();
  };
  const dialog = selectAll('dialog:modal,[aria-modal=true]').findLast((each) => isVisible(each));
  visit(dialog ?? document.body ?? document.documentElement, '');
  return lines;
}
