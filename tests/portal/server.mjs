// A stand-in for the portal of an ACS: `node server.mjs [NBI_URL]` prints its address, and ends with its input.
// The first part of a path names a portal with records of its own. One whose name starts with `wrong` has a fault
// for each check of the library, and one whose name starts with `forgetful` accepts every change and keeps none.

import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

import { answerApi } from './api.mjs';
import { readDevices } from './devices.mjs';
import { loginPage, page } from './layout.mjs';
import { Portal } from './records.mjs';

/** @typedef {{status?: number, type?: string, headers?: Record<string, string>, body?: unknown}} Answer */

const [nbi] = process.argv.slice(2);
const SCRIPT = readFileSync(new URL('page.js', import.meta.url), 'utf8');
/** @type {Map<string, Portal>} */
const portals = new Map();

/** @param {import('node:http').IncomingMessage} request @returns {Promise<Answer>} */
async function answer(request) {
  const url = new URL(request.url ?? '/', 'http://portal');
  const [name, screen = '', ...rest] = url.pathname.split('/').slice(1).map(decodeURIComponent);
  if (name === 'page.js') return { type: 'text/javascript', body: SCRIPT };
  if (!/^(right|wrong|forgetful)/.test(name)) return { status: 404 };
  const portal = portals.get(name) ?? new Portal(name);
  portals.set(name, portal);
  const [method, sent] = [request.method ?? 'GET', await text(request)];
  const session =
    /^Bearer (.+)/.exec(request.headers.authorization ?? '') ?? /session=(\w+)/.exec(request.headers.cookie ?? '');
  const user = portal.sessions.get(session?.[1] ?? '');

  if (screen === 'leftovers') return { body: portal.leftovers() };
  if (screen === 'storage')
    return portal.files.has(rest.join('/'))
      ? { type: 'text/plain', body: portal.files.get(rest.join('/')) }
      : { status: 404 };
  if (nbi && user) portal.takeDevices(await readDevices(nbi));
  if (screen === 'api')
    return answerApi(portal, user, method, rest, sent && JSON.parse(sent), 'origin' in request.headers);
  if (method === 'POST') {
    const form = new URLSearchParams(sent);
    const token = !portal.isForgetful && portal.signIn(form.get('username'), form.get('password'));
    if (!token) return { status: 401, type: 'text/html', body: loginPage('Wrong username or password') };
    return { status: 303, headers: { location: `/${name}/home`, ...portal.cookieOf(token) } };
  }
  if (!user) return { type: 'text/html', body: loginPage('') };
  if (screen === 'report') return portal.isWrong ? { status: 500 } : { type: 'text/csv', body: 'Serial\nSN-01\n' };
  if (screen === 'fetch') {
    const body = portal.isWrong ? '' : `Log of ${rest[0]}`;
    return { type: 'text/plain', headers: { 'content-disposition': 'attachment; filename=log.txt' }, body };
  }
  return {
    type: 'text/html',
    body: page(screen || 'home', { portal, user, query: url.searchParams, wrong: portal.isWrong }),
  };
}

const server = createServer(async (request, response) => {
  /** @type {Answer} */
  const {
    status = 200,
    type,
    headers,
    body,
  } = await answer(request).catch((error) => ({ status: 500, body: String(error) }));
  response.writeHead(status, { 'content-type': `${type ?? 'application/json'}; charset=utf-8`, ...headers });
  response.end(type ? body : JSON.stringify(body));
});
server.listen(0, '127.0.0.1', () => {
  console.log(`http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}`);
});
process.stdin.on('end', () => process.exit()).resume();
