// Starts the real server on its private Postgres, and times requests to it.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { createInterface } from 'node:readline';

/** @typedef {{method?: string, headers?: Record<string, string>, body?: string}} Ask */
/** @typedef {{ms: number, text: string, etag: string}} Answer */

const env = { ...process.env, DATABASE_URL: '' };
const agent = new Agent({ keepAlive: true });

/** Adds an admin, and gives their access key. @param {string} casebook @param {string} data */
export function adminKey(casebook, data) {
  execFileSync(casebook, ['user', 'add', 'Bench', '--role', 'admin', '--data', data], { env, input: 'benchmark password\n' });
  return execFileSync(casebook, ['key', 'create', 'Bench', '--data', data], { env, encoding: 'utf8' }).trim();
}

/** @param {string} casebook @param {string} project @param {string} data */
export async function startServer(casebook, project, data) {
  const began = performance.now();
  const child = spawn(casebook, ['serve', project, '--data', data, '--listen', '127.0.0.1:0'], { env });
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  let url = '';
  for await (const line of createInterface(child.stdout)) {
    url = /ready at (\S+)\/$/.exec(line)?.[1] ?? '';
    if (url) break;
  }
  if (!url) throw new Error(`the server did not start:\n${log}`);
  await timed(`${url}/healthz`);
  return {
    url,
    startSeconds: (performance.now() - began) / 1000,
    /** What it has written to standard error. */
    log: () => log,
    residentMiB: () => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(child.pid)])) / 1024,
    async stop() {
      if (child.kill()) await once(child, 'exit');
    },
  };
}

/** From sending a request to the last byte of its answer, which must be a success.
 * @param {string} url @param {Ask} [ask] @returns {Promise<Answer>} */
export function timed(url, { method = 'GET', headers = {}, body } = {}) {
  return new Promise((resolve, reject) => {
    const began = performance.now();
    const asking = request(url, { method, headers, agent }, (response) => {
      /** @type {Buffer[]} */
      const chunks = [];
      response.on('data', (chunk) => chunks.push(chunk));
      response.on('end', () => {
        const [ms, text] = [performance.now() - began, Buffer.concat(chunks).toString()];
        if (Number(response.statusCode) >= 300) reject(new Error(`${method} ${url}: ${response.statusCode} ${text}`));
        else resolve({ ms, text, etag: response.headers.etag ?? '' });
      });
    });
    asking.on('error', reject).end(body);
  });
}

/** @param {number[]} values @param {number} share 0.5 is the median. */
export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

/** Prints a figure beside its limit. A miss fails the benchmark.
 * @param {string} what @param {number} value @param {string} unit @param {number} [most] @param {string} [remark] */
export function report(what, value, unit, most = Infinity, remark = '') {
  const limit = most === Infinity ? '' : `${value <= most ? 'within' : 'MISSES'} ${Number(most.toFixed(1))}`;
  console.log(`  ${what.padEnd(44)} ${value.toFixed(1).padStart(7)} ${unit.padEnd(4)} ${limit.padEnd(13)} ${remark}`.trimEnd());
  if (value > most) process.exitCode = 1;
}
