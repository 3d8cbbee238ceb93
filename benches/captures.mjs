// Times capturing and comparing the same pages with Casebook and with Playwright, and fails unless Casebook takes at most half.
// The same pages are then changed, and timed without a limit.
// Usage: node benches/captures.mjs CASEBOOK    ROUNDS=3 sets how often each runner makes its journeys.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

import { browser } from './lib/browser.mjs';
import { median } from './lib/statistics.mjs';

/** @typedef {{name: string, ms: number, differs: boolean}} Taken */
/** @typedef {{url: string, isChanged: boolean}} Portal */

const JOURNEYS = 4;
const LARGEST_SHARE = 0.5;
const STEPS = [
  { open: '/login' },
  { fill: 'Username', value: 'user1' },
  { fill: 'Password', value: 'demo' },
  { capture: 'form' },
  { click: 'Sign in' },
  { expect_text: 'Showing 200 of 200' },
  { capture: 'table' },
  { capture: 'whole-table', kind: 'page' },
  { click: 'dev-003' },
  { expect_text: 'Location: Oslo' },
  { capture: 'masked', mask: ['css=h1'] },
  { click: 'Restart' },
  { capture: 'dialog', target: 'css=dialog' },
];

const kit = fileURLToPath(new URL('speed', import.meta.url));
const casebook = resolve(process.argv[2]);
const scratch = mkdtempSync(join(tmpdir(), 'casebook-bench-'));
const project = join(scratch, 'project');

/** @param {Portal} portal @param {string} program @param {string[]} args */
function run({ url, isChanged }, program, args) {
  const env = { ...process.env, BASE_URL: url, SCRATCH: scratch, CHROMIUM: browser, CASEBOOK_BROWSER: browser };
  const { status, stdout, stderr } = spawnSync(program, args, { cwd: join(kit, 'playwright'), env, encoding: 'utf8' });
  if (status !== Number(isChanged)) throw new Error(`${program} ended with ${status}:\n${stdout}${stderr}`);
}

/** @param {Portal} portal @param {string[]} more @returns {Taken[]} */
function withCasebook(portal, ...more) {
  const results = join(scratch, 'results.json');
  const outputs = ['--json', results, '--report', join(scratch, 'report')];
  run(portal, casebook, ['run', project, '--base-url', portal.url, '--jobs', '1', ...outputs, ...more]);
  /** @type {{cases: {steps: {duration_ms: number, outcome: string}[]}[]}} */
  const { cases } = JSON.parse(readFileSync(results, 'utf8'));
  // A step's time is cut to whole milliseconds.
  return cases.flatMap(({ steps }) =>
    STEPS.flatMap(({ capture: name }, at) => (name ? { name, ms: steps[at].duration_ms + 1, differs: steps[at].outcome === 'failed' } : [])),
  );
}

/** @param {Portal} portal @param {string[]} more @returns {Taken[]} */
function withPlaywright(portal, ...more) {
  writeFileSync(join(scratch, 'times'), '');
  const test = ['node_modules/@playwright/test/cli.js', 'test', '--config', 'captures.config.js', '--workers', '1'];
  run(portal, process.execPath, [...test, '--output', join(scratch, 'output'), ...more]);
  const lines = readFileSync(join(scratch, 'times'), 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line));
}

/** @param {string} name @param {number[]} times Casebook's and Playwright's. */
function print(name, [ours, theirs]) {
  console.log(`  ${name.padEnd(14)} ${ours.toFixed(0).padStart(6)} ms ${theirs.toFixed(0).padStart(8)} ms ${(ours / theirs).toFixed(2).padStart(7)}`);
}

/** Gives Casebook's share of Playwright's time. @param {Portal} portal @param {number} rounds */
function compare(portal, rounds) {
  /** @type {Taken[][]} */
  const [ours, theirs] = [[], []];
  for (let round = 0; round < rounds; round++) {
    ours.push(...withCasebook(portal));
    theirs.push(...withPlaywright(portal, '--repeat-each', String(JOURNEYS)));
  }
  const wrong = [...ours, ...theirs].find(({ differs }) => differs !== portal.isChanged);
  if (wrong) throw new Error(`The capture ${wrong.name} had the wrong verdict.`);
  console.log(`\n${(portal.isChanged ? 'Changed pages' : 'Unchanged pages').padEnd(18)} Casebook  Playwright   share`);
  const sums = [0, 0];
  for (const name of STEPS.flatMap(({ capture }) => capture ?? [])) {
    const usual = [ours, theirs].map((taken) => median(taken.filter((it) => it.name === name).map(({ ms }) => ms)));
    usual.forEach((ms, at) => (sums[at] += ms));
    print(name, usual);
  }
  print('all five', sums);
  return sums[0] / sums[1];
}

/** @type {import('node:child_process').ChildProcess[]} */
const apps = [];

/** A changed portal has its words further apart. @param {boolean} isChanged @returns {Promise<Portal>} */
async function startPortal(isChanged) {
  const [source, file] = [readFileSync(join(kit, 'app.mjs'), 'utf8'), join(scratch, 'app.mjs')];
  writeFileSync(file, isChanged ? source.replace('dialog[open] {', 'body { word-spacing: 2px } $&') : source);
  const app = spawn(process.execPath, [file, '0'], { stdio: ['ignore', 'pipe', 'inherit'] });
  apps.push(app);
  return { url: String((await once(app.stdout, 'data'))[0]).trim(), isChanged };
}

try {
  const portal = await startPortal(false);
  mkdirSync(project);
  writeFileSync(join(scratch, 'steps.json'), JSON.stringify(STEPS));
  const steps = STEPS.map((step) => (step.capture ? { ...step, continue_on_error: true } : step));
  for (let number = 0; number < JOURNEYS; number++) writeFileSync(join(project, `${number}.yaml`), JSON.stringify({ steps }));
  withCasebook(portal, '--accept-baselines');
  withPlaywright(portal, '--update-snapshots');

  if (!(compare(portal, Number(process.env.ROUNDS ?? 3)) <= LARGEST_SHARE)) process.exitCode = 1;
  console.log(`  The limit is ${LARGEST_SHARE}.`);
  compare(await startPortal(true), 1);
} finally {
  apps.forEach((app) => app.kill());
  rmSync(scratch, { recursive: true });
}
