// The text that a page shows, and where a phrase occurs in it.

/** @typedef {{node: Node, start: number, text: string}} Piece */
/** @typedef {{text: string, pieces: Piece[]}} Prose */
/** @typedef {{node: Node, before: string, text: string}} Part What a phrase takes of a piece, and what precedes that. */
/** @typedef {{element: Element, exact: boolean, text: string, whole: string, parts: Part[]}} Occurrence
 * `exact` is false when the letter case differs; `whole` is all the text of the nodes that the phrase touches. */

/** Stands between inline texts that are drawn apart with no space. It reads as a space, or as nothing. */
const GAP = '\x1f';
const UNDRAWN = new Set([
  'script',
  'style',
  'head',
  'template',
  'noscript',
  'iframe',
  'canvas',
  'video',
  'audio',
  'title',
  'desc',
  'defs',
]);
const BUTTON_TYPES = new Set(['button', 'submit', 'reset']);

/** @param {string} text */
function evenSpaces(text) {
  const plain = /[^\s!-~]/.test(text) ? text.normalize().replace(/[\u00ad\u200b\u200e\u200f\u2060]/g, '') : text;
  return plain.replace(/\s+/g, ' ');
}

/** @param {string | null | undefined} text */
function tidy(text) {
  return text ? evenSpaces(text).trim() : '';
}

/** What a form control shows. What was typed is left out: it would confirm itself.
 * @param {Element} element @returns {string | null} */
function controlText(element) {
  if (element instanceof HTMLSelectElement) {
    const isList = element.multiple || element.size > 1;
    return Array.from(isList ? element.options : element.selectedOptions, (option) => option.label).join(' ');
  }
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return null;
  if (BUTTON_TYPES.has(element.type)) return element.value;
  if (!element.value) return element.placeholder;
  return (element.readOnly || element.disabled) && !/password|checkbox|radio|range|color/.test(element.type)
    ? element.value
    : '';
}

/** @param {Element} element @param {string} pseudo */
function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  if (
    !style.content.startsWith('"') ||
    style.display === 'none' ||
    style.visibility !== 'visible' ||
    isTransparent(style)
  )
    return '';
  return /^"((?:[^"\\]|\\.)*)"/.exec(style.content)?.[1].replace(/\\a ?/g, ' ').replace(/\\(.)/g, '$1') ?? '';
}

/** @param {Node} before @param {Node} after */
function areDrawnApart(before, after) {
  const [a, b] = [Array.from(rangeOver(before).getClientRects()).pop(), rangeOver(after).getClientRects()[0]];
  return !a || !b || Math.max(b.left - a.right, a.left - b.right) > 2 || b.top >= a.bottom - 1;
}

/** The text under some nodes. Geometry is slow to ask for, so `isLegible` is left for the pieces that matter.
 * @param {Node[]} roots @param {boolean} generated Whether to add text that style sheets insert.
 * @returns {Prose} */
function proseOf(roots, generated = false) {
  /** @type {Piece[]} */
  const pieces = [];
  let text = '';
  let spaced = true;
  const space = () => {
    if (!spaced) text += ' ';
    spaced = true;
  };
  /** @param {Node} node @param {string} raw */
  const add = (node, raw) => {
    const even = evenSpaces(raw);
    const words = even.trim();
    if (even.startsWith(' ')) space();
    if (!words) return;
    if (!spaced && areDrawnApart(pieces[pieces.length - 1].node, node)) text += GAP;
    pieces.push({ node, start: text.length, text: words });
    text += words;
    spaced = false;
    if (even.endsWith(' ')) space();
  };
  /** @param {Node} node @param {boolean} shown */
  const visit = (node, shown) => {
    if (node instanceof Text && shown) add(node, node.data);
    if (!(node instanceof Element) || UNDRAWN.has(node.localName)) return;
    const style = getComputedStyle(node);
    const display = style.display;
    if (display === 'none' || style.opacity === '0') return;
    if (style.position === 'absolute' && style.overflow === 'hidden' && !hasArea(node.getBoundingClientRect())) return;
    const own = controlText(node);
    const breaks = own !== null || node.localName === 'br' || !(display.startsWith('inline') || display === 'contents');
    if (breaks) space();
    if (own !== null) add(node, own);
    else if (style.contentVisibility !== 'hidden') {
      const folded = node instanceof HTMLDetailsElement && !node.open;
      const visible = style.visibility === 'visible';
      if (generated) add(node, generatedText(node, '::before'));
      for (const child of childrenOf(node)) if (!folded || child.nodeName === 'SUMMARY') visit(child, visible);
      if (generated) add(node, generatedText(node, '::after'));
    }
    if (breaks) space();
  };
  for (const root of roots) visit(root, true);
  return { text, pieces };
}

/** @param {Node[]} roots */
function shownText(roots) {
  return tidy(proseOf(roots).text.replaceAll(GAP, ' '));
}

/** A letter or digit of a script that separates its words. @param {string} character */
function isWordCharacter(character) {
  if (character < '\x80') return /\w/.test(character);
  const unspaced =
    /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u;
  return /[\p{L}\p{N}\p{M}]/u.test(character) && !unspaced.test(character);
}

/** @param {string} text @param {number} at */
function isInsideWord(text, at) {
  const [before, after] = [text.slice(Math.max(at - 2, 0), at), text.slice(at, at + 2)];
  if (!before || !after) return false;
  if (isWordCharacter(before.slice(-1)) && isWordCharacter(after[0])) return true;
  // 1.5 and 1,500 from either side, the sign of -5, and can't.
  return /\d\n[.,]\d|\d[.,]\n\d|(^|[\s(:])[-−]\n\d|n\n['’]t/.test(`${before}\n${after}`);
}

/** Where a phrase stands in a text as whole words, in any letter case.
 * @param {string} text @param {string} phrase @returns {number[][]} */
function spansOf(text, phrase) {
  const atoms = Array.from(phrase, (character) =>
    character === ' ' ? `[ ${GAP}]` : character.replace(/[\\^$.*+?()[\]{}|]/, '\\$&'),
  );
  const pattern = new RegExp(atoms.join(`${GAP}?`), 'gi');
  const spans = [];
  for (let found; phrase && (found = pattern.exec(text));) {
    const end = found.index + found[0].length;
    if (isInsideWord(text, found.index) || isInsideWord(text, end)) pattern.lastIndex = found.index + 1;
    else spans.push([found.index, end]);
  }
  return spans;
}

/** @param {Node} node @returns {Element} */
function ownerOf(node) {
  return node instanceof Element ? node : (parentOf(node) ?? document.documentElement);
}

/** Text in the letter case that a style sheet draws it in. @param {string} text @param {Element} element */
function asDrawn(text, element) {
  const transform = getComputedStyle(element).textTransform;
  if (transform === 'uppercase') return text.toUpperCase();
  if (transform === 'lowercase') return text.toLowerCase();
  return transform === 'capitalize' ? text.replace(/(^| )\S/g, (start) => start.toUpperCase()) : text;
}

/** @param {Prose} prose @param {string} phrase @returns {Occurrence[]} */
function occurrencesIn({ text, pieces }, phrase) {
  /** @param {string} words */
  const letters = (words) => words.replaceAll(GAP, '').replaceAll(' ', '');
  const occurrences = [];
  let first = 0;
  for (const [start, end] of spansOf(text, phrase)) {
    while (pieces[first].start + pieces[first].text.length <= start) first++;
    let last = first;
    while (pieces[last + 1]?.start < end) last++;
    const touched = pieces.slice(first, last + 1);
    if (!touched.every((piece) => isLegible(piece.node))) continue;
    const parts = touched.map((piece) => {
      const from = Math.max(start - piece.start, 0);
      return { node: piece.node, before: piece.text.slice(0, from), text: piece.text.slice(from, end - piece.start) };
    });
    const drawn = parts.map((part) => asDrawn(part.text, ownerOf(part.node)));
    const exact = [text.slice(start, end), drawn.join('')].some((words) => letters(words) === letters(phrase));
    const element =
      climb(ownerOf(pieces[first].node), (each) => holds(each, pieces[last].node)) ?? document.documentElement;
    const found = exact ? phrase : text.slice(start, end).replaceAll(GAP, ' ');
    const whole =
      text.slice(pieces[first].start, start) + found + text.slice(end, pieces[last].start + pieces[last].text.length);
    occurrences.push({ element, exact, text: found, whole, parts });
  }
  return occurrences;
}

/** @param {Node[]} roots @param {string} phrase @returns {Occurrence[]} */
function occurrencesOf(roots, phrase) {
  const plain = occurrencesIn(proseOf(roots), phrase);
  if (plain.some((occurrence) => occurrence.exact)) return plain;
  const generated = occurrencesIn(proseOf(roots, true), phrase);
  return generated.length ? generated : plain;
}

/** @param {Node} node @returns {Element} */
function blockAround(node) {
  return (
    climb(ownerOf(node), (each) => !/^(inline|contents)/.test(getComputedStyle(each).display)) ??
    document.documentElement
  );
}

/** A phrase usually stands in one text node, and then only that node's block needs reading.
 * @param {string} phrase @returns {Occurrence | undefined} */
function firstPlainOccurrence(phrase) {
  const walker = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
  for (let node, tried = 0; tried < 3 && (node = walker.nextNode());) {
    if (!node.nodeValue?.includes(phrase)) continue;
    const found = occurrencesIn(proseOf([blockAround(node)]), phrase).find((occurrence) => occurrence.exact);
    if (found) return found;
    tried++;
  }
  return undefined;
}
