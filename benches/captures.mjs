// Times capturing and comparing the same pages with Casebook and with Playwright, and fails unless Casebook takes at most half.
// Usage: node benches/captures.mjs CASEBOOK    ROUNDS=3 sets how often each runner makes its journeys.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

import { browser } from './lib/browser.mjs';
import { median } from './lib/statistics.mjs';

/** @typedef {[name: string, ms: number][]} Times */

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

/** A run that does not pass throws. @param {string} url @param {string} program @param {string[]} args */
function run(url, program, args) {
  const env = { ...process.env, BASE_URL: url, SCRATCH: scratch, CHROMIUM: browser, CASEBOOK_BROWSER: browser };
  execFileSync(program, args, { cwd: join(kit, 'playwright'), env, encoding: 'utf8' });
}

/** @param {string} url @param {string[]} more @returns {Times} */
function withCasebook(url, ...more) {
  const results = join(scratch, 'results.json');
  run(url, casebook, ['run', project, '--base-url', url, '--jobs', '1', '--json', results, '--report', join(scratch, 'report'), ...more]);
  /** @type {{cases: {steps: {duration_ms: number}[]}[]}} */
  const { cases } = JSON.parse(readFileSync(results, 'utf8'));
  /** A step's time is cut to whole milliseconds. @type {(steps: {duration_ms: number}[]) => Times} */
  const timesOf = (steps) => STEPS.flatMap(({ capture }, at) => (capture ? [[capture, steps[at].duration_ms + 1]] : []));
  return cases.flatMap(({ steps }) => timesOf(steps));
}

/** @param {string} url @param {string[]} more @returns {Times} */
function withPlaywright(url, ...more) {
  writeFileSync(join(scratch, 'times'), '');
  const test = ['node_modules/@playwright/test/cli.js', 'test', '--config', 'captures.config.js', '--workers', '1'];
  run(url, process.execPath, [...test, '--output', join(scratch, 'output'), ...more]);
  const lines = readFileSync(join(scratch, 'times'), 'utf8').trim().split('\n');
  return lines.map((line) => JSON.parse(line));
}

/** @param {string} name @param {number[]} times Casebook's and Playwright's. */
function print(name, [ours, theirs]) {
  console.log(`  ${name.padEnd(14)} ${ours.toFixed(0).padStart(6)} ms ${theirs.toFixed(0).padStart(8)} ms ${(ours / theirs).toFixed(2).padStart(7)}`);
}

const app = spawn(process.execPath, [join(kit, 'app.mjs'), '0'], { stdio: ['ignore', 'pipe', 'inherit'] });
try {
  const url = String((await once(app.stdout, 'data'))[0]).trim();
  mkdirSync(project);
  writeFileSync(join(scratch, 'steps.json'), JSON.stringify(STEPS));
  for (let number = 0; number < JOURNEYS; number++) writeFileSync(join(project, `${number}.yaml`), JSON.stringify({ steps: STEPS }));
  withCasebook(url, '--accept-baselines');
  withPlaywright(url, '--update-snapshots');

  /** @type {Times[]} */
  const [ours, theirs] = [[], []];
  for (let round = 0; round < Number(process.env.ROUNDS ?? 3); round++) {
    ours.push(...withCasebook(url));
    theirs.push(...withPlaywright(url, '--repeat-each', String(JOURNEYS)));
  }
  console.log('\nCapture and compare  Casebook  Playwright   share');
  const sums = [0, 0];
  for (const name of STEPS.flatMap(({ capture }) => capture ?? [])) {
    const usual = [ours, theirs].map((times) => median(times.filter(([of]) => of === name).map(([, ms]) => ms)));
    usual.forEach((ms, at) => (sums[at] += ms));
    print(name, usual);
  }
  print('all five', sums);
  console.log(`  The limit is ${LARGEST_SHARE}.`);
  if (!(sums[0] / sums[1] <= LARGEST_SHARE)) process.exitCode = 1;
} finally {
  app.kill();
  rmSync(scratch, { recursive: true });
}
