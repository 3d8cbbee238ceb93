// Stores a long history, then times its pages: first alone, then while people browse during a run.
// Usage: node benches/history.mjs CASEBOOK. CASES, STEPS, PEOPLE and DURATION change its size.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';

import { caseNumber, generateProject, randomFrom, words, writeCase } from './lib/project.mjs';
import { adminKey, percentile, report, startServer, timed } from './lib/server.mjs';

const CASES = Number(process.env.CASES ?? 100_000);
const STEPS = Number(process.env.STEPS ?? 1_000_000);
const PEOPLE = Number(process.env.PEOPLE ?? 50);
const SECONDS = Number(process.env.DURATION ?? 30);
const STEPS_A_CASE = 5;
const LARGE_RUN = Math.min(5000, CASES);
const SMALL_RUN = 10;
const LIVE_CASES = 2000;
const WATCHERS = 5;

const casebook = resolve(process.argv[2]);
const folder = mkdtempSync(join(tmpdir(), 'casebook-history-'));
const [project, data] = [join(folder, 'project'), join(folder, 'data')];
const random = randomFrom(1);

/** Cases that really run, against a page in the project. */
function writeLiveCases() {
  mkdirSync(join(project, '_site'));
  writeFileSync(join(project, '_site/index.html'), '<label>Name <input></label><button onclick="this.after(\'Saved\')">Save</button>');
  writeFileSync(join(project, 'casebook.yaml'), 'environments:\n  bench:\n    site: _site\n');
  const steps = [{ verb: 'fill', target: 'Name', value: 'Ana' }, { verb: 'click', target: 'Save' }, { verb: 'expect_text', target: 'Saved' }];
  for (let number = 0; number < LIVE_CASES; number++) writeCase(project, { file: `live/L${number}.yaml`, fields: {}, steps });
}

/** One case in 20 fails, for one of 30 causes. @param {number} first @param {number} count */
function junit(first, count) {
  const tests = [];
  for (let at = 0; at < count; at++) {
    const failure = random(20) === 0 ? `<failure message="${words(randomFrom(random(30)), 6)}"/>` : '';
    for (let step = 1; step <= STEPS_A_CASE; step++) {
      const name = `C${(first + at) % CASES} ${words(random, 5)}`;
      tests.push(`<testcase name="${name}" time="${random(3000) / 1000}">${step === STEPS_A_CASE ? failure : ''}</testcase>`);
    }
  }
  return `<testsuite>${tests.join('')}</testsuite>`;
}

/** @param {string} url @param {string} key */
function clientOf(url, key) {
  const headers = { Authorization: `Bearer ${key}` };
  /** @param {string} route */
  const get = (route) => timed(url + route, { headers });
  return {
    get,
    /** @param {string} route */
    json: async (route) => JSON.parse((await get(route)).text),
    /** @param {string} route @param {string} body @param {string} [type] */
    post: (route, body, type = 'application/json') => timed(url + route, { method: 'POST', headers: { ...headers, 'Content-Type': type }, body }),
  };
}
/** @typedef {ReturnType<typeof clientOf>} Client */

/** A tenth of the results come in small runs, and the rest in large ones. @param {Client} client */
async function storeHistory(client) {
  let [results, largeRun, runs] = [0, 0, 0];
  while (results * STEPS_A_CASE < STEPS) {
    const count = results * STEPS_A_CASE < STEPS / 10 ? SMALL_RUN : LARGE_RUN;
    const part = `Content-Disposition: form-data; name="file"; filename="${count}.xml"\r\n\r\n${junit(results, count)}`;
    const answer = await client.post('/api/runs/junit', `--edge\r\n${part}\r\n--edge--\r\n`, 'multipart/form-data; boundary=edge');
    const { id, unmatched } = JSON.parse(answer.text);
    if (unmatched > 0) throw new Error(`${unmatched} tests of run ${id} fit no case`);
    [results, largeRun, runs] = [results + count, id, runs + 1];
  }
  for (let tries = 0; (await client.json('/api/overview')).whole.total !== results; tries++) {
    if (tries === 120) throw new Error('the overview does not show all results');
    await pause(1000);
  }
  console.log(`${CASES} cases, ${runs} runs, ${results * STEPS_A_CASE} step results`);
  return largeRun;
}

/** @param {Client} client @param {number} run */
async function timeAlone(client, run) {
  /** @type {[string, string, number?][]} */
  const pages = [
    ['Overview', '/overview', 50],
    ['Overview of one project', '/overview?project=Project%203&days=90', 50],
    ['Runs', '/runs', 50],
    ['Runs, with a filter that none fits', '/runs?q=nothing&state=failed', 50],
    [`A report of ${LARGE_RUN} cases`, `/runs/${run}`, 50],
    ['Its last page', `/runs/${run}?case=${LARGE_RUN - 1}`, 50],
    ['Its triage', `/runs/${run}/triage`, 50],
    ['Its comparison with the run before', `/runs/${run}/compare`],
  ];
  for (const [what, route, most] of pages) {
    const times = [];
    for (let round = 0; round < 100; round++) times.push((await client.get(route)).ms);
    report(`${what}, p95`, percentile(times, 0.95), 'ms', most, `median ${percentile(times, 0.5).toFixed(1)}`);
  }
}

/** @param {Client} client @param {number} run */
async function timeDuringRun(client, run) {
  const live = JSON.parse((await client.post('/api/runs', JSON.stringify({ files: ['live'] }))).text).id;
  const state = async () => (await client.json('/api/runs?limit=1')).runs[0];
  while (Object.keys((await state()).counts).length === 0) await pause(200);
  const pages = [
    () => '/overview',
    () => '/runs',
    () => `/runs/${live}`,
    () => `/runs/${run}?case=${random(LARGE_RUN)}`,
    () => `/runs/${run}/triage`,
    () => `/cases?q=${words(random, 1)}`,
    () => `/cases/${caseNumber(random(CASES)).file}`,
  ];
  const end = performance.now() + SECONDS * 1000;
  /** @type {number[]} */
  const times = [];
  const browse = async () => {
    for (await pause(random(2000)); performance.now() < end; await pause(random(2000))) {
      times.push((await client.get(pages[random(pages.length)]())).ms);
    }
  };
  // These answers wait for news, so they load the server without being timed.
  const watch = async () => {
    for (let tick = '0'; performance.now() < end; await pause(80)) {
      tick = /after=(\d+)/.exec((await client.get(`/runs/${live}?after=${tick}`)).text)?.[1] ?? tick;
    }
  };
  await Promise.all([...Array.from({ length: PEOPLE }, browse), ...Array.from({ length: WATCHERS }, watch)]);
  const { status, counts } = await state();
  if (status !== 'running' || !counts.passed) throw new Error(`the run was not under way: ${status}, ${JSON.stringify(counts)}`);
  const remark = `median ${percentile(times, 0.5).toFixed(1)} of ${times.length} pages; ${counts.passed} cases passed`;
  report(`${PEOPLE} people during a run, p99`, percentile(times, 0.99), 'ms', 100, remark);
}

try {
  generateProject(project, CASES);
  writeLiveCases();
  const key = adminKey(casebook, data);
  const server = await startServer(casebook, project, data);
  try {
    const client = clientOf(server.url, key);
    const run = await storeHistory(client);
    await timeAlone(client, run);
    await timeDuringRun(client, run);
  } finally {
    await server.stop();
  }
} finally {
  rmSync(folder, { recursive: true });
}
