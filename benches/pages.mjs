// Times the pages and the API on generated projects, and fails if a figure misses its target.
// Usage: node benches/pages.mjs CASEBOOK [10000|100000]...
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { caseNumber, generateProject, randomFrom, words, writeCase } from './lib/project.mjs';
import { adminKey, percentile, report, startServer, timed } from './lib/server.mjs';

/** @typedef {import('./lib/server.mjs').Ask} Ask */
/** @typedef {import('./lib/server.mjs').Answer} Answer */
/** @typedef {import('./lib/project.mjs').Case} Case */
/** @typedef {(route: string, ask?: Ask) => Promise<Answer>} Client */

/** Kiwi TCMS 16.2, in ms; docs/performance.md says how they were taken.
 * @type {Record<number, Record<string, number>>} */
const KIWI = {
  10_000: { list: 930, search: 42, open: 72, save: 24 },
  100_000: { list: 8000, search: 228, open: 127, save: 31 },
};
const ROUNDS = 200;
const PANE = { 'HX-Request': 'true', 'HX-Target': 'pane' };
const LONG_CASES = Array.from({ length: ROUNDS }, (_, round) => ({ ...caseNumber(-1 - round, 200), file: `long/${round}.yaml` }));

/** @param {Answer} answer @param {string} text */
function showing(answer, text) {
  if (!answer.text.includes(text)) throw new Error(`an answer lacks "${text}":\n${answer.text.slice(0, 500)}`);
  return answer;
}

/** Saves a new title as the browser does, with every input of the form. @param {Client} ask @param {Case} content @param {string} title */
async function saveForm(ask, { file, fields, steps }, title) {
  const revision = (await ask(`/api/tests/${file}`)).etag.replaceAll('"', '');
  const form = new URLSearchParams({ revision, tab: 'form', intent: 'save', ...fields, title });
  for (const [index, step] of steps.entries()) {
    form.append('step', String(index));
    const inputs = { action: '', expected: '', in: '', nth: '', timeout: '', ...step };
    for (const [name, value] of Object.entries(inputs)) form.append(`step.${name}`, value);
  }
  return showing(await ask(`/cases/${file}`, { method: 'POST', headers: PANE, body: String(form) }), 'data-saved="Saved."');
}

/** @param {Client} ask @param {Case} content @param {string} title */
async function saveJson(ask, { file }, title) {
  const { text, etag } = await ask(`/api/tests/${file}`);
  const body = JSON.stringify({ ...JSON.parse(text), title });
  return showing(await ask(`/api/tests/${file}`, { method: 'PUT', headers: { 'If-Match': etag }, body }), title);
}

/** Each request is about another case, or other words. @param {Client} ask @param {number} size */
async function timeRequests(ask, size) {
  const random = randomFrom(size);
  /** @param {string} route @param {(content: Case) => string} query @returns {(content: Case) => Promise<Answer>} */
  const search = (route, query) => async (content) => showing(await ask(`${route}?q=${encodeURIComponent(query(content))}`), '.yaml');
  const byId = (/** @type {Case} */ content) => content.fields.id;
  const byTitle = (/** @type {Case} */ content) => content.fields.title.split(' ').slice(0, 1 + random(2)).join(' ');
  /** @type {[string, string, (content: Case, round: number) => Promise<Answer>][]} */
  const requests = [
    ['List, page', 'list', async () => showing(await ask('/cases'), 'C0.yaml')],
    ['List, API', 'list', async () => showing(await ask('/api/tests'), 'C0.yaml')],
    ['List, filtered, sorted and scrolled', 'list', () => ask(`/list?priority=High&sort=title&offset=${random(size / 5)}`)],
    ['Search by id, page', 'search', search('/cases', byId)],
    ['Search by id, API', 'search', search('/api/tests', byId)],
    ['Search by title, page', 'search', search('/cases', byTitle)],
    ['Search by title, API', 'search', search('/api/tests', byTitle)],
    ['Open, page with list and panels', 'open', async ({ file, fields }) => showing(await ask(`/cases/${file}`), fields.title)],
    ['Open, from the list', 'open', async ({ file, fields }) => showing(await ask(`/cases/${file}`, { headers: PANE }), fields.title)],
    ['Open, API', 'open', async ({ file, fields }) => showing(await ask(`/api/tests/${file}`), fields.title)],
    ['Save, form', 'save', (content) => saveForm(ask, content, words(random, 7))],
    ['Save, API', 'save', (content) => saveJson(ask, content, words(random, 7))],
    ['Open a case of 200 steps', '', (_, round) => ask(`/cases/${LONG_CASES[round].file}`, { headers: PANE })],
    ['Save a case of 200 steps', '', (_, round) => saveForm(ask, LONG_CASES[round], words(random, 7))],
  ];
  for (const [what, kind, send] of requests) {
    const times = [];
    for (let round = 0; round < ROUNDS; round++) times.push((await send(caseNumber(random(size)), round)).ms);
    const [median, kiwi] = [percentile(times, 0.5), KIWI[size][kind]];
    const most = Math.min(kind === 'list' ? 20 : Infinity, kiwi ? kiwi / (kind === 'save' ? 2 : 10) : Infinity);
    report(what, median, 'ms', most, kiwi ? `${(kiwi / median).toFixed(1)} times Kiwi TCMS` : '');
  }
  report('Search in steps, page', (await ask(`/cases?steps=true&q=${words(random, 1)}`)).ms, 'ms');
  report('Select all', (await ask('/list/matches')).ms, 'ms');
}

/** Edits 10,000 cases while someone opens pages. @param {Client} ask */
async function timeBulkEdit(ask) {
  const files = Array.from({ length: 10_000 }, (_, number) => caseNumber(number, 0).file).join('\n');
  const body = String(new URLSearchParams({ from: 'list', action: 'set', field: 'type', value: 'Regression', files }));
  const [began, progress] = [performance.now(), new Set()];
  /** @type {number[]} */
  const times = [];
  showing(await ask('/bulk', { method: 'POST', body }), '<progress');
  let job;
  do {
    times.push((await ask(`/cases/${caseNumber(times.length % 10_000, 0).file}`)).ms);
    job = JSON.parse((await ask('/api/bulk/1')).text);
    progress.add(job.done);
    await sleep(50);
  } while (job.status !== 'done');
  if (job.changed !== 10_000) throw new Error(`the bulk edit ended as ${JSON.stringify(job)}`);
  report('Bulk edit of 10,000 cases', (performance.now() - began) / 1000, 's', Infinity, `${progress.size} steps of progress seen`);
  report('Open a page meanwhile, p99', percentile(times, 0.99), 'ms', 100);
}

/** @param {string} casebook @param {number} size @param {string} scratch */
async function measure(casebook, size, scratch) {
  const [project, data] = [join(scratch, 'project'), join(scratch, 'data')];
  console.log(`\n${size.toLocaleString('en')} cases of ${generateProject(project, size).toFixed(0)} bytes`);
  for (const content of LONG_CASES) writeCase(project, content);
  // Otherwise the server's first fsync would wait for the generator's writes.
  execFileSync('sync');
  let server = await startServer(casebook, project, data);
  try {
    report('First start', server.startSeconds, 's', 30, `${server.log().match(/ of \d+/g)?.length ?? 0} lines of progress`);
    const key = adminKey(casebook, data);
    /** @type {Client} */
    const ask = (route, more) => timed(server.url + route, { ...more, headers: { Authorization: `Bearer ${key}`, ...more?.headers } });
    await timeRequests(ask, size);
    await timeBulkEdit(ask);
    report('Memory after all of this', server.residentMiB(), 'MiB', 190);
    await server.stop();
    server = await startServer(casebook, project, data);
    report('Restart', server.startSeconds, 's', 3);
  } finally {
    await server.stop();
  }
}

const [casebook, ...sizes] = process.argv.slice(2);
for (const size of sizes.length ? sizes : Object.keys(KIWI)) {
  const scratch = mkdtempSync(join(tmpdir(), 'casebook-bench-'));
  try {
    await measure(resolve(casebook), Number(size), scratch);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
