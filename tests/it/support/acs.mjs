// A stand-in ACS: CWMP, the part of GenieACS's API that Casebook uses, and a page for each device.
// Usage: node acs.mjs [CWMP_PORT API_PORT PAGES_PORT]. It prints its addresses, and ends with its input.
//
// A device may report to /, or to /basic, /digest or /moved, which want the login cpe:sesame or the one it was given.
// Beyond GenieACS, the API has GET /log, PUT /config, and the tasks setParameterAttributes, download, upload and rpc.
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

import { pages } from './acs-pages.mjs';
import { perform, rpc, unescape, valuesIn } from './acs-tasks.mjs';

/** @typedef {import('./acs-tasks.mjs').Device} Device */
/** @typedef {[status: number, body?: unknown, headers?: Record<string, string>]} Answer */

/** @type {Map<string, Device>} */
const devices = new Map();
/** @type {Map<string, Generator<string, void, string>>} */
const sessions = new Map();
/** @type {Record<string, any[]>} */
const held = { tasks: [], faults: [], presets: [], log: [] };
const config = { generateCredentials: false, credentialMinLength: 8, credentialMaxLength: 8, drops: '' };

const md5 = (/** @type {string[]} */ ...parts) => createHash('md5').update(parts.join(':')).digest('hex');
const random = (length = 16) => randomBytes(length).toString('hex').slice(0, length);
const field = (/** @type {string} */ xml, /** @type {string} */ name) =>
  unescape(xml.match(new RegExp(`<${name}>([^<]*)`))?.[1] ?? '');
const digestFields = (header = '') =>
  Object.fromEntries([...header.matchAll(/(\w+)=(?:"([^"]*)"|([^, ]*))/g)].map(([, key, quoted, bare]) => [key, quoted ?? bare]));
/** @param {Record<string, string>} fields @param {string} password @param {string} method */
const digest = ({ username, realm, nonce, nc, cnonce, qop, uri }, password, method) =>
  md5(md5(username, realm, password), nonce, nc, cnonce, qop, md5(method, uri));

/** @param {Device} device @param {string[]} events @returns {Generator<string, void, string>} */
function* session(device, events) {
  if (events.includes('0 BOOTSTRAP')) {
    const server = `${device.root}.ManagementServer.`;
    const values = [[`${server}ConnectionRequestUsername`, 'acs'], [`${server}ConnectionRequestPassword`, random()]];
    if (config.generateCredentials) {
      values.push([`${server}Username`, `${device._deviceId._OUI}-${random(+config.credentialMinLength)}`]);
      values.push([`${server}Password`, random(+config.credentialMaxLength)]);
    }
    const own = held.presets.filter((preset) => preset.precondition === `DeviceID.ID = "${device._id}"`);
    values.push(...own.flatMap((preset) => preset.configurations).map(({ name, value }) => [name, value]));
    yield* perform({ name: 'setParameterValues', parameterValues: values }, device);
  }
  const isOpen = (/** @type {any} */ task) =>
    task.device === device._id && !held.faults.some((fault) => fault._id.endsWith(task._id));
  for (let task; (task = held.tasks.find(isOpen)); ) {
    try {
      if (task.name !== config.drops) task.answer = yield* perform(task, device);
      held.tasks = held.tasks.filter((other) => other !== task);
    } catch (fault) {
      held.faults.push({ _id: `${device._id}:task_${task._id}`, .../** @type {object} */ (fault) });
    }
  }
}

/** @param {string} path @param {string} header @param {Device | undefined} device */
function isSignedIn(path, header, device) {
  const [username, password] = ['Username', 'Password'].map((it) => device?.set.get(`${device.root}.ManagementServer.${it}`));
  return [['cpe', 'sesame'], [username, password]].some(([name, secret]) => {
    const fields = digestFields(header);
    if (path === '/basic') return header === `Basic ${btoa(`${name}:${secret}`)}`;
    return secret && fields.qop === 'auth' && fields.username === name && fields.response === digest(fields, secret, 'POST');
  });
}

/** @param {import('node:http').IncomingMessage} request @param {string} body @returns {Answer} */
function cwmp({ url = '', headers, socket }, body) {
  if (url === '/moved') return [307, '', { location: '/digest' }];
  if (body.includes('<cwmp:Inform>')) {
    const [_OUI, _ProductClass, _SerialNumber] = ['OUI', 'ProductClass', 'SerialNumber'].map((it) => field(body, it));
    const _id = [_OUI, _ProductClass, _SerialNumber].map((part) => part.replaceAll('-', '%2D')).join('-');
    if (url !== '/' && !isSignedIn(url, headers.authorization ?? '', devices.get(_id))) {
      const challenge = url === '/basic' ? 'Basic realm="acs"' : `Digest realm="acs", nonce="${random()}", qop="auth,auth-int"`;
      return [401, '', { 'www-authenticate': challenge }];
    }
    const [values, cookie] = [valuesIn(body), `session=${random()}`];
    const _deviceId = { _OUI, _ProductClass, _SerialNumber, _Manufacturer: field(body, 'Manufacturer') };
    /** @type {Device} */
    const device = devices.get(_id) ?? { _id, _deviceId, root: values[0][0].split('.')[0], values: new Map(), set: new Map() };
    devices.set(_id, Object.assign(device, { _lastInform: new Date().toISOString(), isInSession: true }));
    values.forEach(([path, value]) => device.values.set(path, value));
    const events = [...body.matchAll(/<EventCode>([^<]*)/g)].map((match) => match[1]);
    held.log.push({ serial: _SerialNumber, events, values: Object.fromEntries(values), xml: body });
    sessions.set(`${cookie} ${socket.remotePort}`, (function* () {
      yield* session(device, events);
      device.isInSession = false;
    })());
    return [200, rpc('InformResponse', '<MaxEnvelopes>1</MaxEnvelopes>'), { 'set-cookie': cookie }];
  }
  // As in GenieACS, a session stays on its connection.
  const current = sessions.get(`${headers.cookie} ${socket.remotePort}`);
  if (!current) return [400, 'No session'];
  if (body.includes('<cwmp:TransferComplete>')) {
    held.log.push({ transfer: field(body, 'CommandKey'), fault: field(body, 'FaultCode') });
    return [200, rpc('TransferCompleteResponse', '')];
  }
  const { value } = current.next(body);
  return value ? [200, value] : [204];
}

/** Sends a connection request, and waits for the session. @param {Device} device */
async function call(device) {
  const [url, username, password] = ['URL', 'Username', 'Password'].map((name) => {
    const path = `${device.root}.ManagementServer.ConnectionRequest${name}`;
    return device.set.get(path) ?? device.values.get(path) ?? '';
  });
  const before = held.log.length;
  let answer = await fetch(url).catch(() => undefined);
  if (answer?.status === 401) {
    const challenge = digestFields(answer.headers.get('www-authenticate') ?? '');
    const fields = { ...challenge, username, uri: new URL(url).pathname, nc: '00000001', cnonce: random() };
    const signed = Object.entries({ ...fields, response: digest(fields, password, 'GET') });
    answer = await fetch(url, { headers: { authorization: `Digest ${signed.map(([key, it]) => `${key}="${it}"`).join(', ')}` } });
  }
  const hasInformed = () => held.log.slice(before).some((entry) => entry.serial === device._deviceId._SerialNumber);
  for (let turns = 0; answer?.ok && turns < 2000 && (!hasInformed() || device.isInSession); turns++) {
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
}

/** @param {Device} device */
function documentOf({ _id, _deviceId, _lastInform, values }) {
  /** @type {any} */
  const document = { _id, _deviceId, _lastInform };
  for (const [path, _value] of values) Object.assign(path.split('.').reduce((it, name) => (it[name] ??= {}), document), { _value });
  return document;
}

/** @param {import('node:http').IncomingMessage} request @param {string} body @returns {Promise<Answer>} */
async function api({ url = '', method }, body) {
  const { pathname, searchParams } = new URL(url, 'http://acs');
  const [collection, id] = pathname.split('/').slice(1).map(decodeURIComponent);
  if (method === 'GET') {
    const query = Object.entries(JSON.parse(searchParams.get('query') ?? '{}'));
    const fits = (/** @type {any} */ it) => query.every(([key, value]) => key.split('.').reduce((at, name) => at?.[name], it) === value);
    if (collection === 'devices') return [200, [...devices.values()].filter(fits).map(documentOf)];
    return collection in held ? [200, held[collection].filter(fits)] : [404];
  }
  if (method === 'DELETE') {
    held[collection] = held[collection].filter((it) => it._id !== id);
    held.faults = held.faults.filter((fault) => !fault._id.endsWith(id));
  } else if (collection === 'config') {
    Object.assign(config, JSON.parse(body));
  } else if (collection === 'presets') {
    held.presets.push({ ...JSON.parse(body), _id: id });
  } else if (collection === 'files') {
    held.log.push({ file: id, content: body });
  } else {
    const device = devices.get(id) ?? [...devices.values()].find((it) => it._deviceId._SerialNumber === id);
    if (!device) return [404, 'No such device'];
    const task = { ...JSON.parse(body), _id: random(24), device: device._id };
    held.tasks.push(task);
    if (searchParams.has('connection_request')) await call(device);
    return [held.tasks.includes(task) ? 202 : 200, task];
  }
  return [200];
}

/** @param {(request: import('node:http').IncomingMessage, body: string) => Answer | Promise<Answer>} handle */
async function serve(handle, port = '0') {
  const server = createServer(async (request, response) => {
    const [status, body = '', headers] = await handle(request, await text(request));
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(+port, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (server.address()).port}`;
}

const ports = process.argv.slice(2);
const ui = await serve((request, body) => pages(request, body, [...devices.values()]), ports[2]);
console.log(JSON.stringify({ cwmp: await serve(cwmp, ports[0]), nbi: await serve(api, ports[1]), ui }));
process.stdin.resume().on('end', () => process.exit());
