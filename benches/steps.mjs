// Times 1,000 `http` steps beside Playwright's request API, and watches the memory of long runs. Fails on a missed target.
// Usage: node benches/steps.mjs CASEBOOK [http|memory|browser]...    ROUNDS=5, CASES=2000 and BROWSER_CASES=300 set the sizes.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

import { median } from './lib/statistics.mjs';

const PAIRS = 500;
const LEAST_RATIO = 2;
// The browser's size swings with how many tabs happen to be open.
const MOST_GROWTH = { own: 0.05, tree: 0.1 };

const run = promisify(execFile);
const [binary, ...chosen] = process.argv.slice(2);
const casebook = resolve(binary);
const kit = fileURLToPath(new URL('speed/playwright', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'casebook-bench-'));

/** @type {unknown[]} */
const items = [];
let reads = 0;
let delay = 0;
const server = createServer(async (request, response) => {
  if (delay) await sleep(delay);
  /** @param {number} status @param {string} type @param {string} body */
  const send = (status, type, body) => response.writeHead(status, { 'content-type': type }).end(body);
  if (request.method === 'POST') {
    return send(201, 'application/json', JSON.stringify({ id: items.push(await json(request)) }));
  }
  const id = /^\/items\/(\d+)$/.exec(request.url ?? '')?.[1];
  if (!id) return send(200, 'text/html', `<button onclick="this.after('Saved')">Save</button> `);
  reads++;
  return send(200, 'application/json', JSON.stringify(items[Number(id) - 1]));
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const url = `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}`;
const env = { ...process.env, BASE_URL: url, PAIRS: String(PAIRS), CASEBOOK_CACHE: scratch };

/** Each pair of steps makes an item and reads it back. @param {number} pairs */
function requestSteps(pairs) {
  return Array.from({ length: pairs }, (_, number) => [
    { http: 'POST /items', json: { name: `item-${number}` }, expect: { status: 201 }, remember: { id: '$.id' } },
    { http: 'GET /items/${id}', expect: { status: 200, '$.name': `item-${number}` } },
  ]).flat();
}

/** @param {string} name @param {number} count @param {object[]} steps @returns {string[]} The arguments that run them. */
function writeCases(name, count, steps) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  const text = `steps:\n${steps.map((step) => `  - ${JSON.stringify(step)}\n`).join('')}`;
  for (let number = 0; number < count; number++) writeFileSync(join(folder, `C${number}.yaml`), text);
  return ['run', folder, '--base-url', url];
}

/** Seconds from start to exit. A run counts only if the server saw all of it. @param {string} program @param {string[]} args */
async function time(program, args) {
  const [made, read, start] = [items.length, reads, performance.now()];
  await run(program, args, { cwd: kit, env });
  if (items.length - made !== PAIRS || reads - read !== PAIRS) throw new Error(`${program} left out requests`);
  return (performance.now() - start) / 1000;
}

async function compareRequests() {
  const args = writeCases('http', 1, requestSteps(PAIRS));
  const playwright = ['node_modules/@playwright/test/cli.js', 'test', '-c', 'requests.config.js'];
  const [ours, theirs] = /** @type {number[][]} */ ([[], []]);
  for (let round = 0; round < Number(process.env.ROUNDS ?? 5); round++) {
    ours.push(await time(casebook, args));
    theirs.push(await time(process.execPath, [...playwright, '--output', join(scratch, 'output')]));
  }
  const ratio = median(theirs) / median(ours);
  console.log(`${2 * PAIRS} http steps: ${ratio.toFixed(1)} times as fast; the target is ${LEAST_RATIO}`);
  console.log(`  Casebook ${median(ours).toFixed(2)} s, Playwright ${median(theirs).toFixed(2)} s`);
  return ratio >= LEAST_RATIO;
}

/** Resident MB of a process, and of it with its descendants. @param {number | undefined} root */
async function residentOf(root) {
  const { stdout } = await run('ps', ['-A', '-o', 'pid=,ppid=,rss=']);
  const rows = stdout.trim().split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  /** @param {number[]} row @returns {number} */
  const total = ([pid, , size]) => rows.filter(([, parent]) => parent === pid).reduce((sum, row) => sum + total(row), size);
  const own = rows.find(([pid]) => pid === root) ?? [NaN, NaN, 0];
  return { own: own[2] / 1024, tree: total(own) / 1024 };
}

/** @param {string} title @param {number} count @param {object[]} steps */
async function watchMemory(title, count, steps) {
  const results = join(scratch, 'results.json');
  const args = [...writeCases(title, count, steps), '--json', results];
  const child = spawn(casebook, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = once(child, 'close');
  let ended = 0;
  createInterface(child.stdout).on('line', (line) => (ended += Number(line.includes('.yaml'))));
  /** @type {{own: number, tree: number, progress: number}[]} */
  const samples = [];
  while (child.exitCode === null && child.signalCode === null) {
    samples.push({ ...(await residentOf(child.pid)), progress: ended / count });
    await sleep(100);
  }
  const [code] = await closed;
  if (code !== 0 || JSON.parse(readFileSync(results, 'utf8')).cases.length !== count) throw new Error(`${title} failed`);
  // The first and last tenths are left out: caches fill in one, and jobs run out in the other.
  const [early, late] = [0.1, 0.7].map((from) => samples.filter(({ progress }) => progress >= from && progress < from + 0.2));
  console.log(`${count} ${title}, early and late in the run`);
  const areFlat = /** @type {const} */ (['own', 'tree']).map((part) => {
    const [before, after] = [early, late].map((window) => median(window.map((sample) => sample[part])));
    const [name, growth] = [part === 'own' ? 'Casebook' : 'All processes', after / before - 1];
    const sizes = `${before.toFixed(1)} MB, then ${after.toFixed(1)} MB: ${(growth * 100).toFixed(1)}% more`;
    console.log(`  ${name.padEnd(14)} ${sizes}; the target is at most ${MOST_GROWTH[part] * 100}%`);
    return growth <= MOST_GROWTH[part];
  });
  return areFlat.every(Boolean);
}

/** @type {Record<string, () => Promise<boolean>>} */
const scenarios = {
  http: compareRequests,
  memory: () => watchMemory('server cases', Number(process.env.CASES ?? 2000), requestSteps(5)),
  browser: () =>
    watchMemory('browser cases', Number(process.env.BROWSER_CASES ?? 300), [
      { click: 'Save' },
      { expect_text: 'Saved' },
      ...requestSteps(1),
    ]),
};

try {
  for (const name of chosen.length ? chosen : Object.keys(scenarios)) {
    // Without a delay, the server cases would end before they had been sampled.
    delay = name === 'memory' ? 2 : 0;
    if (!(await scenarios[name]())) process.exitCode = 1;
  }
} finally {
  server.close();
  rmSync(scratch, { recursive: true });
}
