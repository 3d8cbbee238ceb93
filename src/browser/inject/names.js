// What a person would call a control.

/** @typedef {'click' | 'point' | 'toggle' | 'fill' | 'select' | 'value' | 'option' | 'upload' | 'zone' | 'subject' | 'area'} Purpose */

/** @param {string} roles */
const withRoles = (roles) =>
  roles
    .split(' ')
    .map((role) => `[role=${role}]`)
    .join();

const TOGGLES = `input[type=checkbox],input[type=radio],${withRoles('checkbox radio switch menuitemcheckbox menuitemradio')}`;
const EDITORS = '[contenteditable]:not([contenteditable=false]),body:read-write';
const INPUTS = 'input:not([type=hidden],[type=button],[type=submit],[type=reset],[type=image])';
const FIELDS = `${INPUTS},select,textarea,${EDITORS},${withRoles('checkbox radio switch textbox searchbox combobox spinbutton slider')}`;
const OPTIONS = withRoles('option menuitem menuitemradio treeitem');
const CONTROLS = `a[href],button,input:not([type=hidden]),summary,${FIELDS},${OPTIONS},${withRoles('button link tab menuitemcheckbox')}`;
const DRAWN_LISTS = ':is([role=combobox],[role=listbox],[aria-haspopup=listbox]):not(select)';
/** Their texts are values or options, and name no neighbour. */
const NO_NAMES = `${FIELDS},[role=listbox]`;
const DESCRIBED = '[aria-label],[title],img[alt],svg:has(>title)';

/** The other purposes have their own ways of finding. @type {Partial<Record<Purpose, string>>} */
const CANDIDATES = {
  click: CONTROLS,
  point: CONTROLS,
  toggle: TOGGLES,
  fill: `${INPUTS}:not([type=checkbox],[type=radio],[type=file]),textarea,${EDITORS}`,
  select: `select,${DRAWN_LISTS}`,
  value: `${FIELDS},${DRAWN_LISTS},output,progress,meter`,
};

/** @param {Element} element @returns {Element[]} */
function labelsOf(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const referred =
    element
      .getAttribute('aria-labelledby')
      ?.split(/\s+/)
      .flatMap((id) => root.getElementById(id) ?? []) ?? [];
  const { labels } = /** @type {HTMLInputElement} */ (element);
  return [...(labels ?? []), ...referred];
}

/** @param {Element} element */
function accessibleName(element) {
  return tidy(domAccessibilityApi.computeAccessibleName(element, { computedStyleSupportsPseudoElements: true }));
}

/** A label's words without those of a field that it wraps. @param {Element} label @param {Element} field */
function labelText(label, field) {
  if (!label.firstElementChild && !label.shadowRoot) return tidy(label.textContent);
  return shownText(childrenOf(label).filter((child) => !holds(child, field)));
}

/** @param {Element} element @returns {string[]} */
function namesOf(element) {
  const labels = labelsOf(element);
  const names = labels.map((label) => labelText(label, element));
  const isField = element.matches(FIELDS) && !element.matches(TOGGLES);
  const isLeaf = !element.firstElementChild && !element.shadowRoot;
  if (!isField || element.matches('button,[role=combobox]:not(input,select)')) {
    names.push(isLeaf ? tidy(element.textContent) : shownText([element]));
  }
  // Most controls are named by one plain text, and the full algorithm is slow.
  const isPlain = names.some(Boolean) && labels.length <= 1 && (labels.length ? !labels[0].firstElementChild : isLeaf);
  if (!isPlain) names.push(accessibleName(element));
  for (const attribute of ['aria-label', 'placeholder', 'aria-placeholder', 'data-placeholder', 'title']) {
    names.push(tidy(element.getAttribute(attribute)));
  }
  return names.filter(Boolean);
}

/** Whether an element could be called by a word, judged without styles or layout.
 * @param {Element} element @param {string} word In lower case. */
function mayBeCalled(element, word) {
  if (
    element.firstElementChild ||
    element.shadowRoot ||
    !(element instanceof HTMLAnchorElement || element instanceof HTMLButtonElement)
  )
    return true;
  const text = tidy(element.textContent);
  if (!text || text.toLowerCase().includes(word)) return true;
  return element.matches('[aria-label],[aria-labelledby],[title],button[id],label *');
}

/** The first text among siblings, `null` if a field, a list or a line's end comes first, or `undefined` if nothing does.
 * @param {Node[]} siblings @param {boolean} withinLine @returns {Node | null | undefined} */
function firstText(siblings, withinLine) {
  for (const sibling of siblings) {
    if (sibling instanceof Element) {
      if (sibling.matches('[role=toolbar],[class*=toolbar]')) continue;
      if (sibling.localName === 'br' && withinLine) return null;
      if (sibling instanceof HTMLLabelElement && sibling.control) return null;
      if ([sibling, ...selectAll(NO_NAMES, sibling)].some((each) => each.matches(NO_NAMES) && each.checkVisibility()))
        return null;
    }
    if (/[^\s*:|]/.test(shownText([sibling]))) return sibling;
  }
  return undefined;
}

/** The text that stands next to a field: after a tick box, before anything else.
 * @param {Element} field @returns {Node | null} */
function neighbourOf(field) {
  const isToggle = field.matches(TOGGLES);
  /** @type {Element} */
  let branch = field;
  for (let level = 0, parent; level < 4 && (parent = parentOf(branch)); level++, branch = parent) {
    const siblings = childrenOf(parent);
    const at = siblings.indexOf(branch);
    const before = firstText(siblings.slice(0, at).reverse(), isToggle);
    const after = firstText(siblings.slice(at + 1), true);
    const last = siblings.findLast((node) => node instanceof Element || tidy(node.textContent));
    const textsFollow = isToggle && !(last instanceof Element && last.matches(TOGGLES));
    const found = textsFollow ? (after ?? before) : (before ?? after);
    if (found || before === null || after === null) return found ?? null;
  }
  return null;
}

/** A rich text editor hides the page's own field, and stands after it. @param {Element} editor */
function textareaBehind(editor) {
  const isHidden = (/** @type {Element | null} */ each) => each?.localName === 'textarea' && !isVisible(each);
  return climb(editor, (each) => isHidden(each.previousElementSibling))?.previousElementSibling ?? null;
}

/** The texts around a field that has no name of its own: its neighbour's, and its column's heading.
 * @param {Element} element @returns {string[]} */
function borrowedNamesOf(element) {
  const replaced = element.matches(`${EDITORS},iframe`) ? textareaBehind(element) : null;
  if (replaced) return [...namesOf(replaced), ...borrowedNamesOf(replaced)];
  if (!element.matches(`${FIELDS},iframe`) || tidy(element.getAttribute('aria-label'))) return [];
  if (labelsOf(element).some((label) => labelText(label, element))) return [];
  const neighbour = neighbourOf(element);
  const pieces = neighbour ? proseOf([neighbour]).pieces : [];
  const cell = element.closest('td');
  const heading = cell?.closest('table')?.rows[0].cells[cell.cellIndex];
  const names = [
    neighbour && shownText([neighbour]),
    pieces[0]?.text,
    heading?.localName === 'th' && shownText([heading]),
  ];
  return names.flatMap((name) => name || []);
}

/** What a page draws in place of a `select` that it hides, or around the unseen input of a dropdown.
 * @param {Element} element @returns {Element | null} */
function standInOf(element) {
  if (element.matches('input[role=combobox]') && element.checkVisibility())
    return isVisible(element) ? null : climb(parentOf(element), (each) => each.clientWidth > 20);
  if (!(element instanceof HTMLSelectElement)) return null;
  const next = element.nextElementSibling;
  const isWidget = next?.matches(`${DRAWN_LISTS},[class*=select],[class*=chosen],:has([role=combobox])`);
  const standIn = next && isWidget && !next.matches('select,:has(select)') ? next : element.closest(DRAWN_LISTS);
  return standIn && !isVisible(element, true) ? standIn : null;
}

/** @param {Element} element */
function isNativeSelect(element) {
  return element instanceof HTMLSelectElement && !standInOf(element);
}

/** Where a control is operated: a hidden tick box through its label, and a hidden list through its stand-in.
 * @param {Element} element @returns {Element[]} The visible ones, best first. */
function surfacesOf(element) {
  // Pages lay a transparent native control over their own drawing of it.
  const own = isVisible(element, element.matches('input[type=checkbox],input[type=radio],select')) ? [element] : [];
  const others = element.matches(TOGGLES) ? labelsOf(element) : own.length ? [] : [standInOf(element) ?? []].flat();
  return [...own, ...others.filter((other) => isVisible(other))];
}

/** How an element is named in a message. @param {Element} element */
function describe(element) {
  const name = element.matches(CONTROLS) ? (namesOf(element)[0] ?? borrowedNamesOf(element)[0]) : shownText([element]);
  const kind = element.getAttribute('role') ?? (element instanceof HTMLAnchorElement ? 'link' : element.localName);
  const mark = element.id ? `#${element.id}` : element.classList[0] ? `.${element.classList[0]}` : '';
  return name && name.length <= 120 ? `${kind} “${name}”` : kind + mark;
}
