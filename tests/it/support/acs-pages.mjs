// The stand-in ACS's pages. As in GenieACS, the login's fields have no accessible names, and a page does not update itself.
import { escape } from './acs-tasks.mjs';

const LOGIN = `<h1>Log in to continue</h1><form method="post">
  <p><label>Username</label><br><input name="username"></p>
  <p><label>Password</label><br><input name="password" type="password"></p><button>Login</button></form>`;

/**
 * @param {import('node:http').IncomingMessage} request
 * @param {string} body
 * @param {import('./acs-tasks.mjs').Device[]} devices
 * @returns {[number, string, Record<string, string>]}
 */
export function pages({ url = '', headers }, body, devices) {
  const page = (/** @type {string} */ html) => `<!doctype html><meta charset="utf-8"><title>ACS</title>${html}`;
  const type = { 'content-type': 'text/html' };
  if (body === 'username=admin&password=lab-password') return [303, '', { location: '/', 'set-cookie': 'user=admin' }];
  if (!headers.cookie?.includes('user=admin')) return [200, page(LOGIN), type];
  const device = devices.find((it) => url === `/devices/${it._deviceId._SerialNumber}`);
  const serials = devices.map((it) => escape(it._deviceId._SerialNumber));
  if (!device) return [200, page(`<h1>Devices</h1>${serials.map((it) => `<p><a href="/devices/${it}">${it}</a></p>`).join('')}`), type];

  const value = (/** @type {string} */ path) => device.values.get(`Device.${path}`) ?? '';
  const client = 'WiFi.AccessPoint.1.AssociatedDevice.1.';
  const ratio = +value(`${client}SignalStrength`) - +value(`${client}Noise`);
  const facts = {
    Network: value('WiFi.SSID.1.SSID'),
    Signal: `${ratio >= 25 ? 'Good' : 'Poor'} (${ratio} dB)`,
    Hosts: [...device.values.keys()].filter((path) => path.endsWith('.PhysAddress')).length,
    Latency: `${value('IP.Diagnostics.IPPing.AverageResponseTime')} ms`,
  };
  const lines = Object.entries(facts).map(([name, fact]) => `<p>${name}: ${escape(fact)}</p>`);
  return [200, page(`<h1>${escape(device._deviceId._SerialNumber)}</h1>${lines.join('')}`), type];
}
