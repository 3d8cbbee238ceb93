// Controls that a style sheet shows only under the pointer need a `hover` step before them.

/** @param {CSSStyleSheet | CSSGroupingRule} holder @returns {CSSStyleRule[]} */
function styleRulesOf(holder) {
  try {
    return Array.from(holder.cssRules).flatMap((rule) => {
      if (rule instanceof CSSStyleRule) return rule;
      if (rule instanceof CSSImportRule) return rule.styleSheet ? styleRulesOf(rule.styleSheet) : [];
      return rule instanceof CSSGroupingRule ? styleRulesOf(rule) : [];
    });
  } catch {
    // Another site's sheet cannot be read.
    return [];
  }
}

/** @param {CSSStyleRule} rule */
function showsOnHover({ selectorText, style }) {
  if (!selectorText.includes(':hover')) return false;
  return !['', 'none'].includes(style.display) || style.visibility === 'visible' || Number(style.opacity) > 0;
}

/** What the pointer must rest on for an element to be shown, the outermost first. @param {Element} element */
function hoveredFor(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const rules = [...root.styleSheets, ...root.adoptedStyleSheets].flatMap(styleRulesOf).filter(showsOnHover);
  const holders = rules
    .flatMap(({ selectorText }) => selectorText.split(/,(?![^(]*\))/))
    .flatMap((selector) => {
      const [, start] = /^(.*:hover[^\s>+~]*)[\s>+~]/.exec(selector) ?? [];
      if (!start || ![start, selector].every((each) => CSS.supports(`selector(${each})`))) return [];
      const shown = [];
      for (let each = element.closest(selector); each; each = each.parentElement?.closest(selector) ?? null)
        shown.push(each);
      return shown.flatMap((part) => {
        const holder = part.parentElement?.closest(start);
        const [piece] = holder ? legiblePieces(holder, part) : [];
        return holder ? (piece ? ownerOf(piece.node) : holder) : [];
      });
    });
  const outside = holders.filter((holder) => controlAround(holder) !== element && !holds(element, holder));
  return [...new Set(outside)].sort(byPosition);
}
