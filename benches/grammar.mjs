// Prints how much of a corpus of testers' sentences the grammar reads, and fails below the target.
// Usage: node benches/grammar.mjs CASEBOOK STEPS.tsv [--show]    --show prints every reading, to be checked by eye.
// The corpus has a header, and an action and an expected result in its first two columns.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const TARGET = 0.9;
const [casebook, corpus, show] = process.argv.slice(2);

/** @param {string | URL} file */
const linesOf = (file) => readFileSync(file, 'utf8').trimEnd().split(/\r?\n/);
/** @param {string} cell */
const unquoted = (cell) => (cell.startsWith('"') ? cell.slice(1, -1).replaceAll('""', '"') : cell);

const marks = linesOf(new URL('grammar-marks.txt', import.meta.url)).filter((line) => !line.startsWith('#'));
const marked = new Set(marks.flatMap((line) => line.split(' ').map(Number)));
const rows = linesOf(corpus).map((text, at) => ({ line: at + 1, cells: text.split('\t').map(unquoted) })).slice(1);

/** The rows that have this column, each with whether it is read. @param {number} column @param {string[]} flags */
function explained(column, ...flags) {
  const filled = rows.filter(({ cells }) => cells[column]);
  const input = filled.map(({ cells }) => `${cells[column]}\n`).join('');
  const answers = execFileSync(casebook, ['explain', ...flags], { input, encoding: 'utf8' }).split('\n');
  return filled.map(({ line, cells }, at) => {
    const isRead = JSON.parse(answers[at]).steps !== null;
    if (show && isRead) console.log(`${line}: ${cells[column]}\n    ${answers[at]}`);
    return { line, isRead };
  });
}

/** @param {string} title @param {{isRead: boolean}[]} sentences */
function share(title, sentences) {
  const read = sentences.filter(({ isRead }) => isRead).length;
  console.log(`${title}: ${read} of ${sentences.length} (${Math.round((100 * read) / sentences.length)}%)`);
  return read / sentences.length;
}

const [actions, expectations] = [explained(0), explained(1, '--expected')];
const concrete = share('Concrete actions', actions.filter(({ line }) => marked.has(line)));
share('All actions', actions);
share('All expected results', expectations);
if (concrete < TARGET) process.exitCode = 1;
