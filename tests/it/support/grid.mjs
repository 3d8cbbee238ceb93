// A stand-in for a Selenium Grid of two slots, in front of real Chromium. It prints its port, and ends with its input.
// Like a Grid it wants a character set, names a socket that clients cannot reach, and ends a silent session.
// Like those of another machine, its browsers cannot reach 127.0.0.1. `/log` tells what became of each session.
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';

/** @typedef {{pid: number, socket: URL, profile: string, timer: NodeJS.Timeout, fate: string, bytes: number}} Session */

const [program, password] = process.argv.slice(2);
const SESSION_TIMEOUT = 9000;
const RULES = '--host-resolver-rules=';
/** @type {Session[]} */
const sessions = [];

/** @param {Session} session @param {string} fate */
function end(session, fate) {
  if (session.fate !== 'open') return;
  session.fate = fate;
  clearTimeout(session.timer);
  process.kill(-session.pid, 'SIGKILL');
  rmSync(session.profile, { recursive: true, force: true, maxRetries: 9 });
}

/** @param {string[]} flags */
async function start(flags) {
  const profile = mkdtempSync(join(tmpdir(), 'casebook-node-'));
  const rules = `${flags.find((flag) => flag.startsWith(RULES))?.concat(', ') ?? RULES}MAP 127.0.0.1 ~NOTFOUND`;
  const own = ['--no-sandbox', '--remote-debugging-port=0', `--user-data-dir=${profile}`, rules];
  const browser = spawn(program, [...flags, ...own], { detached: true, stdio: ['ignore', 'ignore', 'pipe'] });
  const socket = await new Promise((resolve) =>
    createInterface(browser.stderr).on('line', (line) => line.includes(' ws://') && resolve(line.split(' ').at(-1))),
  );
  const timer = setTimeout(() => end(session, 'timed out'), SESSION_TIMEOUT);
  const session = { pid: Number(browser.pid), socket: new URL(socket), profile, timer, fate: 'open', bytes: 0 };
  const sessionId = String(sessions.push(session) - 1);
  return { sessionId, capabilities: { 'se:cdp': 'ws://node.invalid/', chrome: { userDataDir: profile } } };
}

/** @param {import('node:http').IncomingMessage} request */
function isKnown({ headers }) {
  return headers.authorization === `Basic ${btoa(`qa:${password}`)}`;
}

/** @param {import('node:http').IncomingMessage} request @returns {Promise<[number, unknown]>} */
async function answer(request) {
  const [, route, id] = String(request.url).split('/');
  const slot = { session: null, stereotype: { browserName: 'chrome' } };
  if (route === 'log') return [200, sessions.map(({ fate, bytes }) => `${fate}${bytes > 20000 ? ' after use' : ''}`)];
  if (!isKnown(request)) return [401, { message: 'Who is there?' }];
  if (route === 'status') return [200, { nodes: [{ availability: 'UP', maxSessions: 2, slots: [slot, slot, slot] }] }];
  if (id === undefined) {
    if (request.headers['content-type'] !== 'application/json; charset=utf-8') return [500, { message: 'No charset' }];
    const { capabilities } = /** @type {any} */ (await json(request));
    return [200, await start(capabilities.alwaysMatch['goog:chromeOptions'].args)];
  }
  const session = sessions[Number(id)];
  if (session?.fate !== 'open') return [404, { error: 'invalid session id' }];
  if (request.method === 'DELETE') end(session, 'deleted');
  else session.timer.refresh();
  return [200, null];
}

const server = createServer(async (request, response) => {
  const [status, value] = await answer(request);
  response.writeHead(status).end(JSON.stringify({ value }));
});
server.on('upgrade', (request, client) => {
  const session = sessions[Number(/^\/session\/(\d+)\/se\/cdp$/.exec(String(request.url))?.[1])];
  if (!session || !isKnown(request)) return void client.destroy();
  const browser = connect({ host: session.socket.hostname, port: Number(session.socket.port), noDelay: true });
  const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
  browser.write(`GET ${session.socket.pathname} HTTP/1.1\r\n${headers.join('')}\r\n`);
  client.on('data', (bytes) => (session.bytes += bytes.length));
  for (const side of [client, browser]) side.on('error', () => {});
  client.pipe(browser).pipe(client, { end: false });
});
server.listen(0, '127.0.0.1', () => console.log(/** @type {import('node:net').AddressInfo} */ (server.address()).port));
process.stdin.resume().on('end', () => {
  for (const session of sessions) end(session, 'abandoned');
  process.exit();
});
