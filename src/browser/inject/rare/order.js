// Whether values are sorted, and in which order texts are drawn.

const BYTE_UNITS = ['b', 'kb', 'mb', 'gb', 'tb'];
const MONTH_NAME = /\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d/i;

/** @param {string[]} values @param {',' | '.'} point @returns {number[]} With `NaN` for what is not an amount. */
function asAmounts(values, point) {
  const group = point === '.' ? ',' : '.';
  const form = new RegExp(
    `^([-+−]?)[\\p{Sc}#]? ?(-?)(\\d{1,3}(?:[ '${group}]\\d{3})+|\\d+)(?:[${point}](\\d+))? ?([^\\d]*)$`,
    'u',
  );
  const parts = values.map((value) => form.exec(value));
  const units = parts.map(
    (part) =>
      part?.[5]
        .toLowerCase()
        .replace(/^(.)ib$/, '$1b')
        .replace(/(..)s$/, '$1') ?? '',
  );
  const areSizes = units.every((unit) => BYTE_UNITS.includes(unit));
  return parts.map((part, at) => {
    if (!part || (!areSizes && units[at] !== units[0])) return NaN;
    const size = Number(`${part[3].replace(/\D/g, '')}.${part[4] ?? 0}`);
    return size * (/[-−]/.test(part[1] + part[2]) ? -1 : 1) * (areSizes ? 1024 ** BYTE_UNITS.indexOf(units[at]) : 1);
  });
}

/** @param {string[]} values @param {string} order How `1/2/2027` is rewritten month first. @returns {number[]} */
function asMoments(values, order) {
  return values.map((value) => {
    if (/^\d\d?:\d\d(:\d\d)? ?[ap]m$/i.test(value)) return Date.parse(`2000/1/1 ${value.replace(/ ?([ap]m)/i, ' $1')}`);
    if (/^\d{4}-\d\d-\d\d/.test(value) || MONTH_NAME.test(value)) return Date.parse(value.replace(' at ', ' '));
    const numeric = /^(\d\d?)[/.-](\d\d?)[/.-](\d{4})\b,?/;
    return numeric.test(value) ? Date.parse(value.replace(numeric, order)) : NaN;
  });
}

/** Numbers and dates must be in their own order. Texts may be in any usual one.
 * @param {string[]} values @param {boolean} descending @returns {number | null} The first value that is out of place. */
function firstOutOfOrder(values, descending) {
  const keys = [
    asMoments(values, '$1/$2/$3'),
    asMoments(values, '$2/$1/$3'),
    asAmounts(values, '.'),
    asAmounts(values, ','),
  ];
  const measures = keys.filter((numbers) => !numbers.some(Number.isNaN));
  /** @type {((a: number, b: number) => number)[]} */
  const comparisons = measures.length
    ? measures.map((numbers) => (a, b) => numbers[a] - numbers[b])
    : [
        ...[true, false].map((numeric) => {
          const collator = new Intl.Collator(undefined, { numeric, sensitivity: 'accent' });
          return (/** @type {number} */ a, /** @type {number} */ b) => collator.compare(values[a], values[b]);
        }),
        (a, b) => Number(values[a] > values[b]) - Number(values[a] < values[b]),
      ];
  const faults = comparisons.map((compare) =>
    values.findIndex((_, at) => at > 0 && compare(at - 1, at) * (descending ? -1 : 1) > 0),
  );
  return faults.includes(-1) ? null : Math.max(...faults);
}

/** The query's `detail` lists texts. This gives those that are shown: from top to bottom, and then along the line.
 * @param {Query} query */
function drawnOrder({ within, detail }) {
  const { scopes, regions } = regionsOf(within);
  const direction = getComputedStyle(document.body ?? document.documentElement).direction === 'rtl' ? -1 : 1;
  const placed = /** @type {string[]} */ (detail).flatMap((text) => {
    const found = regions.flatMap((nodes) => occurrencesOf(nodes, tidy(text))).filter((each) => each.exact);
    const [first] = best(found, ({ whole }) => Number(whole !== tidy(text))).filter((each) => !obscurityOf(each));
    const box = first && boxesOfPart(first.parts[0])[0];
    return box ? { text, box } : [];
  });
  placed.sort(({ box: a }, { box: b }) => {
    const sharesLine = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
    return sharesLine ? (a.left - b.left) * direction : a.top - b.top;
  });
  return { scoped: regions.length > 0, texts: placed.map(({ text }) => text), frames: visibleFrames(scopes, []) };
}
