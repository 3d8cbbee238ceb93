// Times the second run of model-driven cases beside the same cases in YAML, and compares the snapshot that a model gets
// with Playwright's. The model is a script. Fails on a missed target.
// Usage: node benches/model.mjs CASEBOOK [replay|snapshot]...    ROUNDS=5 and CASES=24 set the sizes.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

import { median } from './lib/statistics.mjs';

/** @typedef {{name: string, steps: string[][]}} Flow */
/** @typedef {[string, object]} Call */

const MOST_COST_OF_REPLAY = 1.1;
const LARGEST_SNAPSHOT = 0.5;
const MOVES_A_TURN = 12;

const [binary, ...chosen] = process.argv.slice(2);
const kit = fileURLToPath(new URL('speed', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'casebook-bench-'));
const browser =
  process.env.CASEBOOK_BROWSER ??
  execFileSync('sh', ['-c', 'command -v chromium-headless-shell || command -v chromium'], { encoding: 'utf8' }).trim();
const app = spawn(process.execPath, [join(kit, 'app.mjs'), '0'], { stdio: ['ignore', 'pipe', 'inherit'] });
const url = String((await once(app.stdout, 'data'))[0]).trim();

/** @type {(question: string) => Call[]} */
let answer = () => [];
let calls = 0;
const model = createServer(async (request, response) => {
  calls++;
  const { messages } = /** @type {{messages: {content: string}[]}} */ (await json(request));
  const made = answer(messages[1].content).map(([name, given], at) => ({
    id: `call_${at}`,
    type: 'function',
    function: { name, arguments: JSON.stringify(given) },
  }));
  const choices = [{ index: 0, message: { role: 'assistant', tool_calls: made }, finish_reason: 'tool_calls' }];
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ choices }));
});
await once(model.listen(0, '127.0.0.1'), 'listening');
const modelUrl = `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (model.address()).port}/v1/`;

/** @param {string} folder @param {string} name @param {unknown[]} steps */
function writeCase(folder, name, steps) {
  mkdirSync(join(scratch, folder), { recursive: true });
  writeFileSync(join(scratch, folder, `${name}.yaml`), `steps: ${JSON.stringify(steps)}`);
}

/** Gives the seconds that a run took, which throws unless it passes. @param {string} path @param {string[]} more */
async function run(path, more = []) {
  const flags = ['--base-url', url, '--model', 'script', '--model-url', modelUrl, ...more];
  const env = { ...process.env, CASEBOOK_BROWSER: browser, CASEBOOK_SECRET_PW: 'demo', CASEBOOK_CACHE: scratch };
  const start = performance.now();
  await promisify(execFile)(resolve(binary), ['run', join(scratch, path), ...flags], { env });
  return (performance.now() - start) / 1000;
}

/** @param {string[]} step @returns {Record<string, string>} */
function shortForm([verb, target, value]) {
  return { [verb]: target, value: target === 'Password' ? '${secrets.PW}' : value };
}

/** Each run of actions becomes one sentence that only the model can carry out. The checks stay as they are. */
async function replay() {
  /** @type {Flow[]} */
  const flows = JSON.parse(readFileSync(join(kit, 'flows.json'), 'utf8')).slice(0, Number(process.env.CASES ?? 24));
  /** @type {Call[][]} */
  const ways = [];
  for (const { name, steps } of flows) {
    const worded = steps.flatMap((step, at) => {
      const [verb, target] = step;
      if (at === 0 || verb.startsWith('expect_')) return [shortForm(step)];
      const isFirst = at === 1 || steps[at - 1][0].startsWith('expect_');
      if (isFirst) ways.push([]);
      ways[ways.length - 1].push([verb, { target, value: shortForm(step).value }]);
      return isFirst
        ? [{ action: `Accomplish errand ${ways.length - 1}${at === 1 ? ' using ${secrets.PW}' : ''}` }]
        : [];
    });
    writeCase('written', name, steps.map(shortForm));
    writeCase('worded', name, worded);
  }
  answer = (question) => [...ways[Number(/errand (\d+)/.exec(question)?.[1])], ['done', { verifies: false }]];
  const first = await run('worded');
  console.log(`First run of ${flows.length} cases: ${calls} model calls, ${first.toFixed(2)} s`);
  const [traces, learnt, callsBefore] = [join(scratch, 'worded/_traces'), join(scratch, 'learnt'), calls];
  cpSync(traces, learnt, { recursive: true });
  let isMet = true;
  for (const [title, file] of [
    [`${flows.length} cases`, ''],
    ['One case', `${flows[0].name}.yaml`],
  ]) {
    /** @type {Record<string, number[]>} */
    const times = { written: [], worded: [] };
    for (let round = 0; round < Number(process.env.ROUNDS ?? 5) * (file ? 3 : 1); round++) {
      // Every timed run is a second one, which also writes its traces.
      cpSync(learnt, traces, { recursive: true });
      for (const folder of round % 2 ? ['written', 'worded'] : ['worded', 'written'])
        times[folder].push(await run(join(folder, file)));
    }
    const [written, worded] = [median(times.written), median(times.worded)];
    const ratio = `${(worded / written).toFixed(3)} (at most ${MOST_COST_OF_REPLAY})`;
    console.log(`${title}: written ${written.toFixed(2)} s, replayed ${worded.toFixed(2)} s, ratio ${ratio}`);
    isMet &&= worded / written <= MOST_COST_OF_REPLAY;
  }
  console.log(`Model calls in second runs: ${calls - callsBefore}`);
  return isMet && calls === callsBefore;
}

async function snapshotByPlaywright() {
  const { chromium } = createRequire(join(kit, 'playwright/'))('@playwright/test');
  const theirs = await chromium.launch({ executablePath: browser, args: ['--disable-gpu', '--disable-quic'] });
  const page = await theirs.newPage();
  await page.request.post(`${url}/login`, { form: { user: 'ana', password: 'demo' } });
  await page.goto(`${url}/devices`);
  await page.getByText('Showing 200 of 200').waitFor();
  /** @type {string} */
  const text = await page.locator('body').ariaSnapshot();
  await theirs.close();
  return text;
}

/** The model points at every control that Playwright finds, by the label that its own snapshot gives. */
async function snapshot() {
  const theirs = await snapshotByPlaywright();
  const controls = Array.from(theirs.matchAll(/- (link|button|textbox|combobox|checkbox) "([^"]+)"/g));
  let [ours, pointed, failures] = ['', 0, 0];
  answer = (question) => {
    ours = /<page-\w+>\n([^]*)<\/page-/.exec(question)?.[1] ?? '';
    failures = question.split('FAILED').length - 1;
    const next = controls.slice(pointed, (pointed += MOVES_A_TURN));
    if (!next.length)
      return [
        ['click', { target: 'About' }],
        ['done', { verifies: false }],
      ];
    return next.map(([, , target]) => ['hover', { target }]);
  };
  const login = [
    ['open', '/login'],
    ['fill', 'Username', 'ana'],
    ['fill', 'Password'],
    ['click', 'Sign in'],
  ];
  writeCase('list', 'list', [...login.map(shortForm), 'Acquaint yourself', { expect_text: 'About this portal' }]);
  await run('list', ['--model-step-turns', '40']);
  const listed = controls.filter(([, role, label]) => ours.includes(`${role} “${label}”`)).length;
  const [size, limit] = [Buffer.byteLength(ours), Buffer.byteLength(theirs)];
  console.log(
    `Snapshot: ${size} bytes, Playwright's ${limit}, ratio ${(size / limit).toFixed(2)} (at most ${LARGEST_SNAPSHOT})`,
  );
  console.log(`Controls: ${controls.length}, of which ${listed} are listed and ${failures} could not be reached`);
  return size / limit <= LARGEST_SNAPSHOT && listed === controls.length && listed > 200 && !failures;
}

try {
  for (const [name, measure] of Object.entries({ replay, snapshot })) {
    if ((!chosen.length || chosen.includes(name)) && !(await measure())) process.exitCode = 1;
  }
} finally {
  app.kill();
  model.close();
  rmSync(scratch, { recursive: true });
}
