// Imports a suite of 10,000 cases from the stand-in TestRail, on the command line and on the server, twice each.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';

import { adminKey, report, startServer, timed } from './lib/server.mjs';

const casebook = resolve(process.argv[2]);
const CASES = Number(process.env.CASES ?? 10_000);
const LIMIT = 20;
const folder = mkdtempSync(join(tmpdir(), 'casebook-testrail-'));
const standIn = spawn(process.execPath, [join(import.meta.dirname, '../tests/it/support/testrail.mjs')]);
const origin = `http://127.0.0.1:${Number((await once(standIn.stdout, 'data'))[0])}`;
const site = { url: `${origin}/rail`, user: 'qa@example.com', key: 'tr-key-7d41c0e9' };

/** The requests so far, but those for attachments. */
async function requests() {
  /** @type {{calls: string[]}} */
  const { calls } = JSON.parse((await timed(`${origin}/control`, { headers: { Connection: 'close' } })).text);
  return calls.filter((call) => !call.startsWith('get_attachment')).length;
}

/** A file that is rewritten gets another inode or time. @param {string} project */
function stamps(project) {
  const files = readdirSync(project, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map((file) => statSync(join(file.parentPath, file.name))).map(({ ino, mtimeMs }) => `${ino} ${mtimeMs}`);
}

/** @param {string} what @param {string} project @param {number} rewritten How many files it must write.
 * @param {() => Promise<void> | void} work */
async function measure(what, project, rewritten, work) {
  const [before, asked, began] = [new Set(stamps(project)), await requests(), performance.now()];
  await work();
  const seconds = (performance.now() - began) / 1000;
  const written = stamps(project).filter((stamp) => !before.has(stamp)).length;
  report(what, seconds, 's', LIMIT, `${(await requests()) - asked} requests, ${written} files written`);
  assert.equal(written, rewritten);
}

try {
  await timed(`${origin}/control`, { method: 'POST', body: JSON.stringify({ many: CASES }), headers: { Connection: 'close' } });
  const [plain, served, data] = ['plain', 'served', 'data'].map((name) => join(folder, name));
  [plain, served].forEach((project) => mkdirSync(project));
  console.log(`${CASES} cases of 5 steps, with a request each for their attachments`);
  const env = { ...process.env, CASEBOOK_TESTRAIL_URL: site.url, CASEBOOK_TESTRAIL_USER: site.user, CASEBOOK_TESTRAIL_KEY: site.key };
  const command = () => void execFileSync(casebook, ['testrail', 'import', plain, '--project', '1', '--suite', '11', '--overwrite'], { env });
  await measure('casebook testrail import', plain, 2 * CASES, command);
  await measure('  again, with --overwrite', plain, 0, command);

  const server = await startServer(casebook, served, data);
  try {
    const headers = { Authorization: `Bearer ${adminKey(casebook, data)}` };
    await timed(`${server.url}/api/settings/testrail`, { method: 'PUT', headers, body: JSON.stringify(site) });
    /** @param {string} route @param {object} body */
    const job = (route, body) => async () => {
      let state = JSON.parse((await timed(server.url + route, { method: 'POST', headers, body: JSON.stringify(body) })).text);
      while (['queued', 'running'].includes(state.status)) {
        await setTimeout(100);
        state = JSON.parse((await timed(`${server.url}/api/testrail/import/jobs/${state.job_id}?limit=1`, { headers })).text);
      }
      assert.deepEqual([state.status, state.errors], ['done', 0], JSON.stringify(state));
    };
    const suite = job('/api/testrail/import', { project_id: 1, suite_id: 11, overwrite: true });
    await measure('Import on the server', served, 2 * CASES, suite);
    await measure('  again, with overwrite', served, 0, suite);
    await measure('Sync with nothing changed', served, 0, job('/api/testrail/sync', {}));
    await measure('Validate all against the live cases', served, 0, job('/api/validate/scan', {}));
  } finally {
    await server.stop();
  }
} finally {
  standIn.kill();
  rmSync(folder, { recursive: true, force: true });
}
