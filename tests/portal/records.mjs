// What one portal holds, and who may see it.

import { randomBytes } from 'node:crypto';

/** @typedef {Record<string, any>} Row */

export const TOP = 'Super domain';
/** A device that reports a domain's name here is moved into it. */
const DOMAIN_PARAMETER = 'Device.DeviceInfo.ProvisioningCode';
/** The records of these collections are seen from the domains below theirs too. */
const INHERITED = ['external-systems'];
const NOTE = 'Installed in the cabinet behind the lift on the second floor';

/** @returns {Record<string, Row[]>} */
function firstRecords() {
  const serials = Array.from({ length: 12 }, (_, at) => `SN-${String(at + 1).padStart(2, '0')}`);
  const other = { id: 'other', name: 'Another', manufacturer: 'Birch', status: 'Active' };
  return {
    users: [{ id: 'admin', login: 'admin', password: 'Stand-in-1' }],
    domains: [{ id: 'north', name: 'North', parent: TOP }],
    devices: serials.map((serial, at) => ({
      id: serial,
      serial,
      domain: at % 2 ? 'North' : TOP,
      note: at ? '' : NOTE,
    })),
    'external-systems': [{ id: 'billing', name: 'Billing', value: 'https://billing.invalid' }],
    'unused-models': [{ id: 'm1', name: 'Model 1' }],
    monitoring: [{ ...other, device: 'SN-03' }],
    'group-updates': [other],
    'deployment-files': [other],
    profiles: [other],
  };
}

export class Portal {
  /** @param {string} name */
  constructor(name) {
    this.name = name;
    this.isWrong = name.startsWith('wrong');
    /** Its domains inherit nothing. */
    this.isIsolated = name.startsWith('wrong-isolated');
    this.isForgetful = name.startsWith('forgetful');
    this.collections = firstRecords();
    /** @type {Record<string, Row>} */
    this.settings = {
      acs: {
        overwriteProvisionParameters: false,
        cpeLogin: 'None',
        generateCredentials: false,
        credentialMinLength: 8,
        credentialMaxLength: 16,
      },
      ui: { advancedView: false },
    };
    /** @type {Map<string, Row>} */
    this.sessions = new Map();
    /** The file server's, by their paths. @type {Map<string, string>} */
    this.files = new Map();
    /** What the pages' own forms have saved, by the fields' names. @type {Row} */
    this.saved = { ssid: 'Home', timeout: '30', email: 'old@example.com' };
    this.first = this.summary();
  }

  /** @param {string} collection @returns {Row[]} */
  all(collection) {
    return (this.collections[collection] ??= []);
  }

  /** @param {string} domain @param {string} ancestor @returns {boolean} */
  isWithin(domain, ancestor) {
    const parent = this.all('domains').find(({ name }) => name === domain)?.parent;
    return ancestor === TOP || domain === ancestor || (parent !== undefined && this.isWithin(parent, ancestor));
  }

  /** A wrong portal shows everyone everything. @param {string} collection @param {Row} user */
  seenBy(collection, { domain: own = TOP }) {
    const isInherited = INHERITED.includes(collection);
    return this.all(collection).filter((row) => {
      const domain = collection === 'domains' ? row.name : (row.domain ?? TOP);
      return (
        this.isWithin(domain, own) || (isInherited ? !this.isIsolated && this.isWithin(own, domain) : this.isWrong)
      );
    });
  }

  /** @param {unknown} login @param {unknown} password @returns {string | undefined} The session's token. */
  signIn(login, password) {
    const user = this.all('users').find((user) => user.login === login && user.password === password);
    const token = user && randomBytes(12).toString('hex');
    if (token) this.sessions.set(token, user);
    return token;
  }

  /** @param {string} token */
  cookieOf(token) {
    return { 'set-cookie': `session=${token}; Path=/${this.name}` };
  }

  /** @param {{serial: string, parameters: Record<string, string>}[]} reported */
  takeDevices(reported) {
    const devices = this.all('devices');
    for (const { serial, parameters } of reported) {
      if (!devices.some(({ id }) => id === serial)) devices.unshift({ id: serial, serial, domain: TOP, isOfAcs: true });
      const device = Object.assign(devices.find(({ id }) => id === serial) ?? {}, { parameters });
      const named = this.all('domains').find(({ name }) => name === parameters[DOMAIN_PARAMETER]);
      if (named || device.wasPlaced) Object.assign(device, { domain: named?.name ?? TOP, wasPlaced: Boolean(named) });
    }
  }

  /** Every setting and record, but for tasks and what was made on a page. */
  summary() {
    const isKept = (/** @type {Row} */ row) => !row.isFromPage && !row.isTask && !row.isOfAcs;
    const rows = Object.entries(this.collections).flatMap(([name, rows]) =>
      rows.filter(isKept).map((row) => [name, row]),
    );
    return [...rows, ...Object.entries(this.settings)].map(([name, row]) => {
      const fields = Object.entries(row).filter(([key]) => key !== 'id' && key !== 'progress');
      return `${name} ${JSON.stringify(fields.sort())}`;
    });
  }

  /** What is not as it was at the start. */
  leftovers() {
    const now = this.summary();
    return [...now.filter((line) => !this.first.includes(line)), ...this.first.filter((line) => !now.includes(line))];
  }
}
