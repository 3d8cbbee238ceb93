// The pieces of which the screens are made. `page.js` gives the `data-` attributes their behaviour.

/** @typedef {import('./records.mjs').Row} Row */
/** @typedef {{portal: import('./records.mjs').Portal, user: Row, query: URLSearchParams, wrong: boolean}} Visit */
/** @typedef {Record<string, (visit: Visit) => string>} Screens */

/** @param {unknown} text */
export const escaped = (text) => String(text ?? '').replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** @param {string} label @param {string} name */
export const field = (label, name, attributes = '') => `<label>${label} <input name="${name}" ${attributes}></label>`;

/** @param {string} label @param {string} name @param {string[]} options */
export function dropdown(label, name, options, attributes = '') {
  const items = options.map((option) => `<option>${escaped(option)}`).join('');
  return `<label>${label} <select name="${name}" ${attributes}>${items}</select></label>`;
}

/** @param {string} legend @param {string} name @param {string[]} options */
export function radios(legend, name, options) {
  const radio = (/** @type {string} */ option) =>
    `<label><input type=radio name=${name} value="${option}"> ${option}</label>`;
  return `<fieldset><legend>${legend}</legend>${options.map(radio).join('')}</fieldset>`;
}

/** A field that objects to what does not fit the pattern. @param {string} pattern @param {string} message */
export const checked = (pattern, message) => `data-pattern="${escaped(pattern)}" data-objection="${message}"`;

/** @param {string} label @param {string} id What it shows. */
export const opener = (label, id) => `<button type=button data-show=${id}>${label}</button>`;

/** @param {string} id @param {string} content */
export const dialog = (id, content) => `<dialog id=${id}>${content}</dialog>`;

/** A wrong portal's does nothing. @param {string} label @param {boolean} wrong */
export const closer = (label, wrong) => `<button type=button ${wrong ? '' : 'data-close'}>${label}</button>`;

/** @param {string[]} headings @param {unknown[][]} rows Each cell is HTML. */
export function table(headings, rows) {
  const body = rows.map((cells) => `<tr>${cells.map((cell) => `<td>${cell}`).join('')}`).join('');
  return `<table><thead><tr>${headings.map((heading) => `<th>${heading}`).join('')}<tbody>${body}</table>`;
}

/** Add, and the form that it shows. @param {string} collection @param {string} fields */
export const adder = (collection, fields) =>
  `${opener('Add', 'add')}<form id=add data-post=${collection} hidden>${fields}<button>Save</button></form>`;

/** @param {string} collection @param {Row} row */
export const deleter = (collection, { id }) => `<button data-delete="${collection}/${escaped(id)}">Delete</button>`;

/** @param {string} label @param {string} value */
export const tickBox = (label, value) =>
  `<input type=checkbox name=serials value="${escaped(value)}" aria-label="${label}">`;

/** @param {[string, string][]} tabs Each is a label and an address. */
export const tabList = (tabs) =>
  `<div role=tablist>${tabs.map(([label, to]) => `<a role=tab href="${to}">${label}</a>`).join(' ')}</div>`;
