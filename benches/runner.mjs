// Runs the flows of speed/flows.json with Casebook and with Playwright Test, and fails if a ratio is below its target.
// Usage: node benches/runner.mjs CASEBOOK [all|one|evidence|english]...    ROUNDS=3 sets how often each runner is timed.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

import { browser } from './lib/browser.mjs';
import { median } from './lib/statistics.mjs';

/** @typedef {{name: string, steps: string[][]}} Flow */
/** @typedef {{logins: number, saves: number, restarts: number, leaks: number}} Stats */
/** @typedef {{name: string, program: string, args: string[], times: {wall: number, cpu: number}[]}} Runner */
/** @typedef {{title: string, target: number, growth: Stats, casebook: string[], playwright: string[], workers: number[]}} Scenario */

const kit = fileURLToPath(new URL('speed', import.meta.url));
const [casebook, ...chosen] = process.argv.slice(2);
const rounds = Number(process.env.ROUNDS ?? 3);
const scratch = mkdtempSync(join(tmpdir(), 'casebook-bench-'));
const cases = join(scratch, 'cases');
const casesInEnglish = join(scratch, 'english');
const MOST_COST_OF_ENGLISH = 1.05;

/** How a tester might word each verb. @type {Record<string, (target: string, value: string) => string>} */
const SENTENCES = {
  open: (path) => `Go to ${path}`,
  click: (label) => `Click ${label}`,
  check: (label) => `Tick the ${label} checkbox`,
  fill: (label, value) => `Enter "${value}" in the ${label} field`,
  select: (label, value) => `Select ${value} from the ${label} dropdown`,
  expect_text: (text) => `Verify that "${text}" is shown`,
  expect_url: (path) => `Verify that the URL is ${path}`,
  expect_value: (label, value) => `Verify that the ${label} field has the value "${value}"`,
};

const everything = { logins: 40, saves: 30, restarts: 10, leaks: 0 };
// Casebook keeps its default number of jobs. Playwright is judged by the better of these.
const workers = [availableParallelism(), 2 * availableParallelism()];
/** @type {Record<string, Scenario>} */
const scenarios = {
  all: { title: '40 cases', target: 2.5, growth: everything, casebook: [cases], playwright: [], workers },
  one: {
    title: 'One case',
    target: 3,
    growth: { logins: 1, saves: 1, restarts: 0, leaks: 0 },
    casebook: [join(cases, '01-rename.yaml')],
    playwright: ['-g', '01-rename'],
    workers: [1],
  },
  evidence: {
    title: '40 cases with evidence',
    target: 2,
    growth: everything,
    casebook: [cases, '--evidence', 'steps', '--report', join(scratch, 'report')],
    playwright: ['--trace', 'on'],
    workers,
  },
};

function writeCases() {
  /** @type {Flow[]} */
  const flows = JSON.parse(readFileSync(join(kit, 'flows.json'), 'utf8'));
  mkdirSync(cases);
  mkdirSync(casesInEnglish);
  for (const { name, steps } of flows) {
    const lines = steps.map(([verb, target, value]) => `  - ${JSON.stringify({ [verb]: target, value })}\n`);
    writeFileSync(join(cases, `${name}.yaml`), `steps:\n${lines.join('')}`);
    const sentences = steps.map(([verb, target, value]) => SENTENCES[verb](target, value));
    writeFileSync(join(casesInEnglish, `${name}.yaml`), `steps: ${JSON.stringify(sentences)}`);
  }
}

/** Busy seconds of the whole machine: a browser's processes are not all waited for, so no parent can add them up. */
function busySeconds() {
  return cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys + times.irq, 0) / 1000;
}

/** @param {string} url @returns {Promise<Stats>} */
async function stats(url) {
  return /** @type {Promise<Stats>} */ ((await fetch(`${url}/stats`, { headers: { connection: 'close' } })).json());
}

/** Times one run, which counts only if the application saw all of its work.
 * @param {Runner} runner @param {Stats} growth @param {string} url */
async function measure({ name, program, args }, growth, url) {
  await sleep(300);
  const before = await stats(url);
  const env = { ...process.env, BASE_URL: url, CHROMIUM: browser, CASEBOOK_BROWSER: browser };
  const [start, busy] = [performance.now(), busySeconds()];
  const run = spawnSync(program, args, { cwd: join(kit, 'playwright'), env, encoding: 'utf8' });
  const time = { wall: (performance.now() - start) / 1000, cpu: busySeconds() - busy };
  if (run.status !== 0) throw new Error(`${name} failed:\n${run.error ?? run.stdout + run.stderr}`);
  const after = await stats(url);
  for (const key of /** @type {(keyof Stats)[]} */ (Object.keys(growth))) {
    const grown = after[key] - before[key];
    if (grown !== growth[key]) throw new Error(`${name} caused ${grown} ${key}, not ${growth[key]}`);
  }
  return time;
}

/** @param {Runner} runner @param {'wall' | 'cpu'} clock */
function usual({ times }, clock) {
  return median(times.map((time) => time[clock]));
}

/** Times the runners in turn. @param {Runner[]} runners @param {Stats} growth @param {string} url
 * @returns {Promise<number[]>} The median wall time of each. */
async function alternate(runners, growth, url) {
  for (let round = 0; round < rounds; round++) {
    for (const runner of runners) runner.times.push(await measure(runner, growth, url));
  }
  return runners.map((runner) => usual(runner, 'wall'));
}

/** @param {Runner} runner */
function print(runner) {
  console.log(`  ${runner.name.padEnd(26)} ${usual(runner, 'wall').toFixed(2)} s wall, ${usual(runner, 'cpu').toFixed(2)} s CPU`);
}

/** @param {Scenario} scenario @param {string} url @returns {Promise<boolean>} Whether the target is met. */
async function compare(scenario, url) {
  const playwright = [
    join(kit, 'playwright/node_modules/@playwright/test/cli.js'),
    'test',
    '--output',
    join(scratch, 'traces'),
  ];
  /** @type {Runner[]} */
  const runners = [
    { name: 'Casebook', program: resolve(casebook), args: ['run', '--base-url', url, ...scenario.casebook], times: [] },
    ...scenario.workers.map((count) => ({
      name: `Playwright, --workers ${count}`,
      program: process.execPath,
      args: [...playwright, '--workers', String(count), ...scenario.playwright],
      times: [],
    })),
  ];
  const [ours, ...theirs] = await alternate(runners, scenario.growth, url);
  const ratio = Math.min(...theirs) / ours;
  console.log(`\n${scenario.title}: ${ratio.toFixed(2)} times as fast; the target is ${scenario.target}`);
  runners.forEach(print);
  return ratio >= scenario.target;
}

/** @param {string} url @returns {Promise<boolean>} Whether the flows in English are about as fast as in YAML. */
async function compareEnglish(url) {
  const runners = Object.entries({ YAML: cases, English: casesInEnglish }).map(([name, folder]) => ({
    name,
    program: resolve(casebook),
    args: ['run', '--base-url', url, folder],
    times: [],
  }));
  const [yaml, english] = await alternate(runners, everything, url);
  console.log(`\n40 cases in English: ${(english / yaml).toFixed(2)} times as long; the limit is ${MOST_COST_OF_ENGLISH}`);
  runners.forEach(print);
  return english / yaml <= MOST_COST_OF_ENGLISH;
}

const app = spawn(process.execPath, [join(kit, 'app.mjs'), '0'], { stdio: ['ignore', 'pipe', 'inherit'] });
try {
  const url = String((await once(app.stdout, 'data'))[0]).trim();
  writeCases();
  for (const name of chosen.length ? chosen : [...Object.keys(scenarios), 'english']) {
    if (!(await (name === 'english' ? compareEnglish(url) : compare(scenarios[name], url)))) process.exitCode = 1;
  }
} finally {
  app.kill();
  rmSync(scratch, { recursive: true });
}
