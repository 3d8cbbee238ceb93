// The REST API. It has one login that sets a cookie and one that gives a token, and its lists are under `items`.

import { randomUUID } from 'node:crypto';

import { TOP } from './records.mjs';

/** @typedef {import('./records.mjs').Portal} Portal @typedef {import('./records.mjs').Row} Row */
/** @typedef {import('./server.mjs').Answer} Answer */

const TASKS = ['monitoring-runs', 'transfers'];

/** @param {Portal} portal @param {Row} user @param {string} collection @param {Row} row @returns {Row} */
function shown(portal, { domain = TOP }, collection, row) {
  const fields = Object.fromEntries(Object.entries(row).filter(([key]) => key !== 'password'));
  if (collection !== 'external-systems') return fields;
  return { domain: TOP, ...fields, writable: portal.isWrong || portal.isWithin(row.domain ?? TOP, domain) };
}

/** @param {Portal} portal @param {Row} user @param {string} collection @param {Row} sent @param {boolean} isFromPage @returns {Answer} */
function create(portal, user, collection, sent, isFromPage) {
  if (collection === 'users' && sent.domain === '') return { status: 422, body: { error: 'A user needs a domain' } };
  const isTaken = collection === 'users' && portal.all('users').some(({ login }) => login === sent.login);
  if (isTaken && !portal.isWrong) return { status: 409, body: { error: 'This login already exists' } };
  const isTask = TASKS.includes(collection);
  /** @type {Row} */
  const row = {
    ...(isFromPage && { isFromPage, domain: user.domain }),
    ...sent,
    ...(isTask && { isTask, domain: user.domain }),
    id: randomUUID(),
  };
  if (isTask || collection === 'profiles') {
    row.progress = 'Pending';
    setTimeout(() => (row.progress = isTask && portal.isWrong ? 'Failed' : 'Completed'), 30);
  }
  const group = portal.all('user-groups').find(({ name }) => name === sent.group);
  if (group && portal.isWrong) group.permissions = { Domains: ['View'] };
  const isLost = portal.isForgetful || (portal.isWrong && isFromPage);
  if (!isLost) portal.all(collection).push(row);
  if (!isLost && sent.content) portal.files.set(`${row.domain}/${row.name}`, sent.content);
  if (isLost && collection === 'group-updates' && sent.serials?.length) {
    portal.all(collection).push({ ...row, serials: sent.serials.slice(1), isHidden: true });
  }
  return { status: 201, body: { id: row.id } };
}

/** A section of Settings, with what the user's domain has of its own. @param {Portal} portal @param {Row} user @param {string} section */
function settingsOf(portal, user, section) {
  const own = portal
    .all('domain-settings')
    .filter((row) => row.section === section && (portal.isWrong || row.domain === user.domain));
  return { timeout: 30, ...Object.fromEntries(own.map(({ field, value }) => [field, value])) };
}

/** @param {Portal} portal @param {Row | undefined} user @param {string} method @param {string[]} path @param {any} sent
 * @param {boolean} isFromPage @returns {Answer} */
export function answerApi(portal, user, method, [collection, id], sent, isFromPage) {
  if (collection === 'login' || collection === 'token') {
    const token = portal.signIn(sent.username, sent.password);
    if (!token) return { status: 401 };
    return collection === 'token' ? { body: { token } } : { headers: portal.cookieOf(token), status: 204 };
  }
  if (!user) return { status: 401 };
  const isKept = !portal.isForgetful && !(portal.isWrong && isFromPage);
  if (collection === 'sections') return { body: settingsOf(portal, user, id) };
  if (collection === 'available-event-urls') {
    const above = portal.all('event-urls').filter(({ domain }) => portal.isWithin(user.domain ?? TOP, domain));
    return { body: { items: above } };
  }
  const rows = portal.seenBy(collection, user);
  if (!id && method === 'POST') return create(portal, user, collection, sent, isFromPage);
  if (!id) return { body: { items: rows.map((row) => shown(portal, user, collection, row)) } };

  const row = collection === 'settings' ? (portal.settings[id] ?? portal.saved) : rows.find((row) => row.id === id);
  if (!row) return { status: 404 };
  if (method === 'PATCH' && isKept) Object.assign(row, sent);
  if (method !== 'DELETE') return { body: shown(portal, user, collection, row) };
  const isInUse = collection === 'domains' && portal.all('devices').some(({ domain }) => domain === row.name);
  if (isInUse && isFromPage && !portal.isWrong) return { status: 409, body: { error: 'The domain still has devices' } };
  if (isKept) portal.collections[collection] = portal.all(collection).filter((other) => other !== row);
  return { status: 204 };
}
