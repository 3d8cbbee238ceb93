// Runs the plain-English cases in miniwob/ against MiniWoB++, and fails if too few kinds of task are solved.
// Usage: node benches/miniwob.mjs CASEBOOK [TASK]...    EPISODES=5 sets how many problems of each kind are tried.
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { basename, extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const TARGET = 12;
const PACKAGE = 'miniwob==1.1.0';
/** @type {Record<string, string>} */
const TYPES = { '.html': 'text/html; charset=utf-8', '.js': 'text/javascript; charset=utf-8', '.css': 'text/css' };

const cases = fileURLToPath(new URL('miniwob', import.meta.url));
const [casebook, ...chosen] = process.argv.slice(2);
const tasks = chosen.length ? chosen : readdirSync(cases).map((file) => basename(file, '.yaml'));
const episodes = Number(process.env.EPISODES ?? 5);
const installed = mkdtempSync(join(tmpdir(), 'casebook-miniwob-'));
/** The episodes in which the page gave its full reward. @type {Map<string, Set<number>>} */
const solved = new Map(tasks.map((task) => [task, new Set()]));
let episode = 0;

/** Seeds a page's problem, and has the page tell its own score before the click that ended the episode returns. */
const scoring = () => `
  Math.seedrandom('${episode}');
  const endEpisode = core.endEpisode;
  core.endEpisode = (...reasons) => {
    core.endEpisode = endEpisode;
    endEpisode(...reasons);
    const report = new XMLHttpRequest();
    report.open('GET', '/score?page=' + location.pathname + '&reward=' + WOB_RAW_REWARD_GLOBAL, false);
    report.send();
  };`;

const server = createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url ?? '/', 'http://127.0.0.1');
  if (searchParams.get('reward') === '1') solved.get(basename(searchParams.get('page') ?? '', '.html'))?.add(episode);
  const file = join(installed, 'miniwob/html', pathname);
  if (!extname(file) || !existsSync(file)) return response.writeHead(204).end();
  response.writeHead(200, { 'content-type': TYPES[extname(file)] ?? 'application/octet-stream', 'cache-control': 'no-store' });
  response.write(readFileSync(file));
  return response.end(pathname === '/core/core.js' ? scoring() : '');
});

try {
  execFileSync('python3', ['-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', '--no-deps', '--target', installed, PACKAGE], { stdio: 'inherit' });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  // An episode lasts ten seconds, so few run at a time.
  const args = ['run', '--jobs', '2', '--base-url', `http://127.0.0.1:${port}`, ...tasks.map((task) => join(cases, `${task}.yaml`))];
  for (episode = 1; episode <= episodes; episode++) {
    await new Promise((resolve) => execFile(casebook, args, (error, out, err) => resolve(error && console.log(out + err))));
  }
  for (const [task, wins] of solved) console.log(`${task.padEnd(22)} ${wins.size} of ${episodes}`);
  const kinds = [...solved.values()].filter((wins) => wins.size === episodes).length;
  console.log(`${kinds} of ${tasks.length} kinds are solved in every episode; the target is ${TARGET}`);
  if (kinds < Math.min(TARGET, tasks.length)) process.exitCode = 1;
} finally {
  server.close();
  rmSync(installed, { recursive: true });
}
