// What every page has around its screen.

import { DEVICE_SCREENS } from './device-screens.mjs';
import { LIST_SCREENS } from './list-screens.mjs';
import { closer, dialog, escaped, field, opener } from './parts.mjs';
import { TOP } from './records.mjs';

const SCREENS = { ...LIST_SCREENS, ...DEVICE_SCREENS };
const SIDEBAR = {
  home: 'Home',
  devices: 'Devices',
  logs: 'Logs',
  profiles: 'Profiles',
  updates: 'Group updates',
  monitoring: 'Monitoring',
  files: 'File Management',
  domains: 'Domains',
  usp: 'USP Security',
  automation: 'Automation',
  preferences: 'Preferences',
};
const HEAD = `<!doctype html><title>Stand-in portal</title><style>
  body { font: 14px sans-serif } nav a, label { margin-right: 10px } td { padding: 2px 8px } [aria-selected=true] > span { color: blue }
  .results { height: 120px; overflow: auto } .note { width: 120px } .clipped { overflow: hidden; white-space: nowrap }
  .area { height: 100px; overflow: auto } .bar { position: relative; height: 40px; background: silver } .raised { margin-top: -30px }
  </style>`;

/** @param {string} objection */
export function loginPage(objection) {
  return `${HEAD}<form method=post>${field('Username', 'username')}${field('Password', 'password', 'type=password')}
    <button>Log in</button></form><p>${objection}</p>`;
}

/** @param {string} screen @param {import('./parts.mjs').Visit} visit */
export function page(screen, visit) {
  const { portal, user, wrong } = visit;
  const domains = portal
    .seenBy('domains', user)
    .map(({ name }) => `<label><input type=radio name=domain> ${escaped(name)}</label>`);
  return `${HEAD}<base href="/${portal.name}/">
    <header><p>Signed in as ${escaped(user.login)}<p>Current domain: ${escaped(wrong ? 'North' : (user.domain ?? TOP))}</p>
    ${opener('Change domain', 'picker')}${opener('Account info', 'account')}</header>
    <nav>${Object.entries(SIDEBAR)
      .map(([to, label]) => `<a href=${to}>${label}</a>`)
      .join('')}</nav>
    <main>${SCREENS[screen]?.(visit) ?? 'No such page'}</main><p role=status></p>
    ${dialog('picker', domains.join('') + closer('OK', wrong))}
    ${dialog(
      'account',
      `<form data-patch>${field('Email', 'email', `value="${escaped(portal.saved.email)}"`)}
      <button ${wrong ? 'type=button' : ''}>Save</button></form>`,
    )}
    ${dialog('confirmation', '<label><input type=checkbox> Also from FTP</label><button data-confirm>OK</button>')}
    <script type=module src=/page.js></script>`;
}
