// Times each feature through each interface on a project and on one ten times as large, and fails if one stands out.
// Usage: node benches/features.mjs CASEBOOK [CASES]
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { caseNumber, generateProject, randomFrom, words, writeCase } from './lib/project.mjs';
import { adminKey, startServer, timed } from './lib/server.mjs';
import { median } from './lib/statistics.mjs';

/** What one use should never take, in ms, and work on a whole project for each case of it. */
const SLOWEST_USE = 100;
const SLOWEST_FOR_A_CASE = 2;
/** How much longer ten times the input may take. Below `NOISE` ms no ratio is judged. */
const STEEPEST = 15;
const NOISE = 50;

const [casebook, small] = [resolve(process.argv[2]), Number(process.argv[3] ?? 500)];

/** A project whose cases, procedures, longest case and device tree all grow with `size`. @param {string} project @param {number} size */
function prepare(project, size) {
  const random = randomFrom(size);
  generateProject(project, size);
  writeCase(project, { ...caseNumber(-1, size / 25), file: 'long.yaml' });
  for (const folder of ['_procedures', '_plans', '_trees', 'quick']) mkdirSync(join(project, folder));
  /** @param {string} file @param {string} text */
  const write = (file, text) => writeFileSync(join(project, file), text);
  for (let at = 0; at < size / 25; at++) write(`_procedures/p${at}.yaml`, `phrases: ["Do ${words(random, 2)} with {x}"]\nparameters: [x]\nsteps: [click: "\${x}"]\n`);
  for (let at = 0; at < size / 10; at++) write(`quick/q${at}.yaml`, 'steps: [{compare: a, equals: a}]\n');
  const host = (/** @type {unknown} */ _, /** @type {number} */ at) => `Device.Hosts.Host.${at + 1}.HostName,false,true,${words(random, 1)},xsd:string\n`;
  write('_trees/big.csv', `Parameter,Object,Writable,Value,Value type\n${Array.from({ length: size }, host).join('')}`);
  write('device.yaml', `preconditions: [${size / 100} Wi-Fi clients with an SNR of 30]\n`);
  write('_plans/high.yaml', 'select: {priorities: [High]}\n');
}

/** @param {number} size @returns {Promise<Map<string, {ms: number, isWhole: boolean}>>} */
async function measure(size) {
  const folder = mkdtempSync(join(tmpdir(), 'casebook-bench-'));
  const [project, data] = [join(folder, 'cases'), join(folder, 'data')];
  prepare(project, size);
  const headers = { Authorization: `Bearer ${adminKey(casebook, data)}` };
  const server = await startServer(casebook, project, data);
  /** @param {string} route @param {unknown} [body] @param {Record<string, string>} [more] */
  const ask = async (route, body, more) =>
    (await timed(server.url + route, { method: body ? 'POST' : 'GET', headers: { ...headers, ...more }, body: typeof body === 'string' ? body : JSON.stringify(body) })).text;
  /** @param {string} name @param {object} input */
  const tool = async (name, input) => {
    const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } };
    const { result } = JSON.parse(await ask('/mcp', call, { 'Content-Type': 'application/json', Accept: 'application/json, text/event-stream' }));
    if (result.isError) throw new Error(`${name}: ${result.content[0].text}`);
    return JSON.parse(result.content[0].text);
  };
  /** @param {string[]} words @param {string} [input] */
  const command = (words, input) => execFileSync(casebook, words, { cwd: project, input, maxBuffer: 1 << 30, stdio: 'pipe', env: { ...process.env, DATABASE_URL: '' } });
  /** A job counts only if it changed every case. @param {{id: number, status: string, changed: number}} job */
  const ended = async (job) => {
    for (; job.status !== 'done'; job = JSON.parse(await ask(`/api/bulk/${job.id}`))) await sleep(20);
    if (job.changed < size) throw new Error(`a job changed too little: ${JSON.stringify(job)}`);
    return job.id;
  };
  const figures = new Map();
  /** One use is timed several times; work on the whole project once. @param {string} name @param {(round: number) => unknown} work */
  const time = async (name, work, isWhole = false) => {
    const times = [];
    for (let round = 0; round < (isWhole ? 1 : 7); round++) {
      const began = performance.now();
      await work(round);
      times.push(performance.now() - began);
    }
    figures.set(name, { ms: median(times), isWhole });
  };
  try {
    const file = (/** @type {number} */ round) => caseNumber(round * 7).file;
    await time('command: check', () => command(['check', '.']), true);
    await time('command: check one case', (round) => command(['check', file(round)]));
    await time('command: list --json', () => command(['list', '.', '--json']), true);
    await time('command: explain', () => command(['explain'], 'Type "a" into the Name field and click Save\n'.repeat(size)), true);
    await time('command: run --dry-run', () => command(['run', '.', '--dry-run']), true);
    await time('command: run, without a browser', () => command(['run', 'quick', '--report', join(folder, 'report')]), true);
    await time('MCP: run_cases, without a browser', () => tool('run_cases', { files: ['quick'] }), true);
    await time('MCP: read_run', () => tool('read_run', { id: 1 }));
    await time('MCP: describe_project', () => tool('describe_project', {}));
    await time('MCP: list_cases', (round) => tool('list_cases', { q: caseNumber(round).fields.title.slice(0, 6) }));
    await time('MCP: read_case', (round) => tool('read_case', { file: file(round) }));
    const { text } = await tool('read_case', { file: 'long.yaml' });
    await time('MCP: check_case, long', () => tool('check_case', { text }));
    await time('MCP: write_case, long', (round) => tool('write_case', { file: `copy-${round}.yaml`, text }));
    for (const page of ['/overview', '/cases/long.yaml', '/cases/long.yaml?tab=source', '/tree', '/procedures', '/procedures/p1/callers', '/plans', '/plans/high', '/runs/1', '/trees/big.csv?q=host.77']) {
      await time(`page: ${page}`, () => ask(page));
    }
    await time('page: /sentences/list', () => ask('/sentences/list'), true);
    for (const route of ['tests?steps=true&q=ba', 'tests/long.yaml', 'tests/long.yaml/history', 'plans/high/cases', 'runs/1', 'runs/1/report.html', 'trees/big.csv?q=host.77', 'openapi.json']) {
      await time(`API: ${route}`, () => ask(`/api/${route}`));
    }
    await time('API: regenerate', () => ask('/api/tests/device.yaml/regenerate', {}));
    for (const format of ['xlsx', 'xml']) await time(`API: export as ${format}`, () => ask('/api/export', { files: [''], format }), true);
    let [table, job] = ['', 0];
    await time('API: export as csv', async () => (table = await ask('/api/export', { files: [''], format: 'csv' })), true);
    const part = (/** @type {string} */ about, /** @type {string} */ content) => `--part\r\nContent-Disposition: form-data; ${about}\r\n\r\n${content}\r\n`;
    const form = `${part('name="file"; filename="all.csv"', table.replaceAll('Functional', 'Usability'))}${part('name="folder"', 'again')}${part('name="existing"', 'add')}--part--\r\n`;
    const multipart = { 'Content-Type': 'multipart/form-data; boundary=part' };
    await time('API: preview an import', () => ask('/api/import/preview', form, multipart), true);
    /** @param {object} edit */
    const bulk = async (edit) => (job = await ended(JSON.parse(await ask('/api/bulk', edit))));
    const undo = async () => ended(JSON.parse(await ask(`/api/bulk/${job}/undo`, {})));
    await time('API: bulk edit', () => bulk({ files: [''], action: 'add_tag', value: 'new' }), true);
    await time('API: undo it', undo, true);
    await time('API: import', async () => ended(JSON.parse(await ask('/api/import', form, multipart)).job), true);
    const imported = readdirSync(join(project, 'again'), { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.yaml'));
    await time('API: move the imported, each', () => bulk({ files: imported.map((name) => `again/${name}`), action: 'move', folder: 'moved' }), true);
    await time('page: copy their folder', () => ask('/tree/paste', 'files=moved&beside=true').then(() => ended({ id: job + 1, status: '', changed: 0 })), true);
    await time('API: delete them', () => bulk({ files: ['moved'], action: 'delete' }), true);
    await time('API: undo that', undo, true);
    writeFileSync(join(project, 'all.csv'), table);
    await time('API: convert a table', async () => ended(JSON.parse(await ask('/api/tests/all.csv/convert', {})).job), true);
    await bulk({ files: ['moved copy'], action: 'delete' });
    await time('page: /trash', () => ask('/trash'));
    await time('command: backup', () => command(['backup', join(folder, 'backup.zip'), '--data', data]), true);
  } finally {
    await server.stop();
    rmSync(folder, { recursive: true });
  }
  return figures;
}

const [few, many] = [await measure(small), await measure(small * 10)];
console.log(`${''.padEnd(40)}${`${small} cases`.padStart(12)}${`${small * 10} cases`.padStart(14)}`);
for (const [name, { ms, isWhole }] of many) {
  const before = few.get(name)?.ms ?? NaN;
  const standsOut = ms > (isWhole ? SLOWEST_FOR_A_CASE * small * 10 : SLOWEST_USE) || (ms > NOISE && ms > before * STEEPEST);
  console.log(`${name.padEnd(40)}${before.toFixed(1).padStart(9)} ms${ms.toFixed(1).padStart(11)} ms${standsOut ? '  STANDS OUT' : ''}`);
  if (standsOut) process.exitCode = 1;
}
