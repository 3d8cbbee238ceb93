// The tabs of one device.

import { adder, checked, deleter, dropdown, escaped, field, radios, table, tabList } from './parts.mjs';

const TABS = {
  device: 'Info',
  downloads: 'File Download',
  uploads: 'File Upload',
  diagnostics: 'Diagnostics',
  advanced: 'Advanced View',
  activity: 'Device activity',
  rpc: 'Custom RPC',
  ports: 'Port mapping',
  wifi: 'Wi-Fi',
  software: 'Software',
};

/** @param {string} name */
const node = (name, children = '') =>
  `<li role=treeitem aria-selected=false><span>${name}</span><ul role=group>${children}</ul></li>`;

/** @type {import('./parts.mjs').Screens} */
const CONTENTS = {
  device({ portal, query }) {
    const { parameters = {} } = portal.all('devices').find(({ id }) => id === query.get('serial')) ?? {};
    return table(
      ['Parameter name', 'Value'],
      Object.entries(parameters).map((cells) => cells.map(escaped)),
    );
  },
  downloads({ portal, user, wrong }) {
    const files = portal.seenBy('download-files', user).map(({ name }) => name);
    const names = dropdown('File name', 'file', [
      wrong ? 'undefined' : 'Select a file',
      ...files,
      ...(wrong ? ['secret.bin'] : []),
    ]);
    const login =
      field('Username', 'username', wrong ? 'data-cleared-by=password' : '') +
      field('Password', 'password', 'type=password');
    const rows = portal.seenBy('downloads', user).map(({ file, description }) => [escaped(file), escaped(description)]);
    return adder('downloads', names + field('Description', 'description') + login) + table(['File', 'Task'], rows);
  },
  uploads({ portal, user, query, wrong }) {
    if (wrong && query.get('serial') === 'SN-02') return '<button>Add</button>';
    const url = field(
      'URL',
      'url',
      `value=ftp://files.invalid/${wrong ? 'null' : 'uploads'} ${checked(wrong ? '' : '^(ftp|https?)://', 'This is not a URL')}`,
    );
    const form =
      dropdown('File type', 'fileType', ['Vendor Configuration File', 'Vendor Log File']) +
      field('File name', 'name') +
      radios('Destination', 'mode', ['Default', 'Manual']) +
      url;
    const rows = portal
      .seenBy('upload-files', user)
      .map((row) => [
        escaped(row.name),
        `<a href="fetch/${encodeURIComponent(row.name)}">Get file</a>${deleter('upload-files', row)}`,
      ]);
    return adder('upload-files', form) + table(['File', 'Actions'], rows);
  },
  diagnostics: ({ wrong }) =>
    adder(
      'diagnostics',
      field('Host', 'host') +
        dropdown('Repetitions', 'count', ['1', '5', '10', ...(wrong ? ['20'] : [])]) +
        (wrong ? field('DSCP', 'dscp') : ''),
    ),
  advanced({ wrong }) {
    const input = (/** @type {string} */ name, attributes = 'data-editable') =>
      `<input aria-label="Value of ${name}" readonly ${attributes}>`;
    const rows = [
      ['SSID', input('the network')],
      ['Channel', input('the radio')],
      ['SerialNumber', input('the label', wrong ? undefined : '')],
    ];
    return `<ul role=tree ${wrong ? '' : 'data-cascade'}>${node(wrong ? 'InternetGatewayDevice' : 'Device', node('WiFi', node('Radio')) + node('Time'))}</ul>
      <button data-edit>Edit</button>${table(['Parameter name', 'Value'], rows)}`;
  },
  activity({ wrong }) {
    const now = new Date().toISOString().slice(0, 19).replace('T', ' ');
    const rows = [
      ['2001-01-01 00:00:00', 'Set parameter values', 'Device.Users.User.1.Password', 'from-before'],
      [now, 'Get parameter values', 'Device.Users.User.1.Password', 'not-set-here'],
      [now, 'Set parameter values', 'Device.WiFi.SSID.1.SSID', 'Home'],
      [now, 'Set parameter values', 'Device.Users.User.2.Password', wrong ? 'in-the-open' : '******'],
    ];
    return (
      dropdown('Task name', 'task', ['All', 'Reboot', ...(wrong ? [] : ['Factory reset'])]) +
      table(['Created', 'Task name', 'Parameter name', 'Value'], rows)
    );
  },
  rpc: ({ wrong }) => dropdown('Method', 'method', ['Reboot', ...(wrong ? [] : ['GetRPCMethods'])]),
  ports: ({ wrong }) => dropdown('WAN connection', 'interface', ['WAN 1', ...(wrong ? [] : ['WAN 2'])]),
  wifi: ({ portal }) => `<button data-edit>Edit</button>
    <form data-patch>${field('SSID', 'ssid', `readonly data-editable value="${escaped(portal.saved.ssid)}"`)}<button>Save</button></form>`,
  software: ({ wrong }) =>
    table(
      ['Package', 'Status'],
      [
        ['firewall', 'Completed'],
        ['speedtest', wrong ? 'Failed' : 'Completed'],
      ],
    ),
};

/** @type {import('./parts.mjs').Screens} */
export const DEVICE_SCREENS = Object.fromEntries(
  Object.entries(CONTENTS).map(([screen, content]) => [
    screen,
    (visit) => {
      const serial = visit.query.get('serial') ?? '';
      const tabs = tabList(
        Object.entries(TABS).map(([to, label]) => [label, `${to}?serial=${encodeURIComponent(serial)}`]),
      );
      return `<h1>Device ${escaped(serial)}</h1>${tabs}${content(visit)}`;
    },
  ]),
);
