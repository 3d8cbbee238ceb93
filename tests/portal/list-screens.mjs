// The screens of the sidebar.

import {
  adder,
  checked,
  closer,
  deleter,
  dialog,
  dropdown,
  escaped,
  field,
  opener,
  radios,
  table,
  tabList,
  tickBox,
} from './parts.mjs';

/** @typedef {import('./parts.mjs').Visit} Visit */

const MANUFACTURERS = ['Birch', 'Cedar', 'Alder'];
const MODELS = ['Router 1', 'Router 2'];

/** A wrong portal's filters do nothing. @param {string} column @param {boolean} wrong */
const filtering = (column, wrong) => (wrong ? '' : `data-filter=${column}`);

/** A list whose filter is still set on the way back to it, unless the portal is wrong.
 * @param {Visit} visit @param {string} collection @param {string} filter @param {string[]} options */
function filteredList({ portal, user, wrong }, collection, filter, options) {
  const column = filter === 'Manufacturer' ? filter : 'Status';
  const rows = portal.seenBy(collection, user).filter(({ isHidden }) => !isHidden);
  const cells = rows.map((row) => [
    tickBox('Pick', row.id),
    `<a href=record>${escaped(row.name)}</a>`,
    escaped(row[column.toLowerCase()]),
  ]);
  // Where the wrong portal loses the filter, it must first have worked.
  const works = !wrong || collection !== 'monitoring';
  const attributes = `${filtering(column, !works)} ${wrong ? '' : `data-keep=${collection}`}`;
  return `<div data-beside-form>${dropdown(filter, 'filter', ['All', ...options], attributes)}${table(['', 'Name', column], cells)}</div>`;
}

/** @param {Visit} visit */
function devices({ portal, user, query, wrong }) {
  const found = portal.seenBy('devices', user).filter(({ serial }) => wrong || serial.includes(query.get('q') ?? ''));
  const rows = found.map(({ serial, domain, note }) => [
    tickBox('Pick', serial),
    `<a href="device?serial=${encodeURIComponent(serial)}">${escaped(serial)}</a>`,
    escaped(domain),
    `<div class="note ${wrong ? 'clipped' : ''}">${escaped(note)}</div>`,
  ]);
  const views = portal
    .seenBy('views', user)
    .map(({ name }) => `<button data-say="Showing the view">${escaped(name)}</button>`);
  const filterRow =
    dropdown('Attribute', 'by', ['Serial', 'Model']) +
    dropdown('Operator', 'how', ['is', 'contains']) +
    field('Value', 'value');
  return `<h1>Devices</h1><div id=views>${views.join('')}</div>
    <div id=actions><button ${wrong ? '' : 'disabled'}>Reboot</button><button data-say=Refreshed>Refresh</button>${opener('Export', 'formats')}</div>
    <div id=formats hidden><button data-get=report/devices.xlsx>Excel</button><button data-get=report/devices.csv>CSV</button></div>
    <form action=devices>${dropdown('Search by', 'by', ['MAC address', 'Serial number'])}${field('Search for', 'q')}</form>
    ${field('Filter devices', 'live', filtering('Serial', wrong))}
    ${dropdown('Domain filter', 'domain', ['All', 'North'], filtering('Domain', wrong))}
    ${opener('Filters', 'filters')}<section id=filters hidden>${opener('New filter', 'row')}<div id=row hidden>${filterRow}</div>
      ${radios('Logic', 'logic', ['AND', 'OR'])}</section>
    <div class="results ${wrong ? 'clipped' : ''}">${table(['', 'Serial', 'Domain', 'Note'], rows)}</div>
    ${rows.length ? '' : '<p>Nothing was found'}`;
}

/** @param {Visit} visit */
function updates(visit) {
  const rows = visit.portal
    .seenBy('devices', visit.user)
    .slice(0, 3)
    .map(({ serial }) => [tickBox('Pick', serial), serial]);
  const form = `${field('Name', 'name')}${dropdown('Manufacturer', 'manufacturer', MANUFACTURERS)}${dropdown('Model', 'model', MODELS)}
    ${radios('Send to', 'sendTo', ['All devices', 'Individual'])}${dropdown('Task', 'tasks', ['Reboot', 'Factory reset'])}
    ${dropdown('Source type', 'source', ['Database', 'File'])}${field('Serial list', 'list', `type=file data-import=${visit.wrong ? 1 : 0}`)}
    <output></output>${opener('Choose devices', 'devices')}${dialog('devices', table(['', 'Serial'], rows) + closer('OK', false))}`;
  return `<h1>Group updates</h1>${adder('group-updates', form)}${filteredList(visit, 'group-updates', 'Manufacturer', MANUFACTURERS)}`;
}

/** @param {Visit} visit */
function automation({ query, wrong }) {
  const names = Array.from({ length: 12 }, (_, at) => `Parameter ${at + 1}`);
  if (wrong) names.reverse();
  const rows = names.map((name) => [name, 'On']);
  const mode = query.has('advanced') ? 'advanced' : 'tab';
  return `<h1>Automation</h1>${tabList([
    ['Radio', 'automation?radio'],
    ['Advanced', 'automation?advanced'],
  ])}
    <div class=area id=${mode}-parameters>${table(['Parameter name', 'Value'], query.size ? rows : [])}</div>
    <div class="bar ${wrong ? 'raised' : ''}"><button>Save</button><button>Cancel</button></div>`;
}

/** @type {import('./parts.mjs').Screens} */
export const LIST_SCREENS = {
  devices,
  updates,
  automation,
  home: ({ wrong }) => `<h1>${wrong ? 'Search' : 'Dashboard'}</h1><h2 data-say="The score is 9">Network Score</h2>
    <button data-hint="Runs a speed test">Measure</button>
    <div role=combobox aria-label=Band tabindex=0 data-show=bands>Any</div>
    <div role=listbox id=bands hidden><div role=option data-say="5 GHz is chosen">5 GHz</div></div>
    ${opener('New condition', wrong ? 'bands' : 'condition')}${opener('Edit condition', 'condition')}
    ${dialog('condition', `${field('Name', 'name')}${field('Value', 'value')}<b data-hint="Compares texts">Help</b>${closer('Save', wrong)}`)}
    ${opener('Network map', 'map')}${dialog('map', '<p>Gateway<p>Extender 1')}<h2>Alerts</h2>`,
  logs: ({ wrong }) => `<h1>Logs</h1>${table(
    ['Serial', 'Event'],
    wrong
      ? []
      : [
          ['SN-01', 'Boot'],
          ['SN-02', 'Periodic'],
        ],
  )}
    ${field('Filter logs', 'live', 'data-filter=Serial')}`,
  monitoring: (visit) => `<h1>Monitoring</h1>${filteredList(visit, 'monitoring', 'Manufacturer', MANUFACTURERS)}`,
  profiles: (visit) => `<h1>Profiles</h1>${dropdown('Profile model', 'model', MODELS)}
    ${filteredList(visit, 'profiles', 'Profile status', ['Active', 'Inactive'])}`,
  record: ({ wrong }) =>
    `<h1>Record</h1>${tabList(['Parameters', 'Policy', ...(wrong ? ['Debug'] : [])].map((tab) => [tab, 'record']))}`,
  files: (visit) => `<h1>File Management</h1>
    ${adder('deployment-files', dropdown('File type', 'fileType', ['Firmware Image', 'Web Content']) + field('Local file', 'file', 'type=file'))}
    ${filteredList(visit, 'deployment-files', 'Manufacturer', MANUFACTURERS)}`,
  domains({ portal, user, wrong }) {
    const adding = (/** @type {string} */ name) =>
      `<button data-show=new data-parent="${escaped(name)}">Add subdomain</button>`;
    const rows = portal
      .seenBy('domains', user)
      .map((row) => [escaped(row.name), adding(row.name) + deleter('domains', row)]);
    const name = field('Name', 'name', checked(wrong ? '' : '^[\\w -]+$', 'Use letters and digits'));
    return `<h1>Domains</h1>${table(['Name', 'Actions'], rows)}
      ${dialog('new', `<form data-post=domains><input type=hidden name=parent>${name}<button>Save</button>${closer('Cancel', wrong)}</form>`)}`;
  },
  usp: ({ portal, user }) => `<h1>USP Security</h1>
    ${adder('usp-security', field('Endpoint-ID mask', 'mask') + dropdown('MTP', 'mtp', ['MQTT', 'STOMP']))}
    ${table(
      ['Mask', 'Transport'],
      portal.seenBy('usp-security', user).map(({ mask, mtp }) => [escaped(mask), escaped(mtp)]),
    )}`,
  preferences: ({ portal, wrong }) => `<h1>Preferences</h1><form data-patch>
    ${field('Session timeout', 'timeout', `value="${escaped(portal.saved.timeout)}"`)}${wrong ? '<a href=home>Help</a>' : ''}
    ${field('Language', 'language', `value=${wrong ? 'Latin' : 'English'}`)}
    ${field('Region', 'region', wrong ? 'data-shy' : '')}
    ${field('Password', 'word', `type=password ${checked(wrong ? '.{4}' : '^(?=.*\\d).{8}', 'This password is too weak')}`)}
    <label><input type=checkbox role=switch ${wrong ? '' : 'checked'}> Notifications</label><label><input type=checkbox role=switch> Dark theme</label>
    ${radios('Units', 'units', ['Metric', 'Imperial'])}<button>Save</button></form>`,
};
