// Measures the memory of `casebook device`, and the time to a device's first Inform. Fails on a missed target.
// Usage: node benches/devices.mjs CASEBOOK    DEVICES=1000 and ROUNDS=20 set the sizes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

import { median } from './lib/statistics.mjs';

const MOST_KIB = 1024;
const MOST_MILLISECONDS = 50;
const [devices, rounds] = [Number(process.env.DEVICES ?? 1000), Number(process.env.ROUNDS ?? 20)];

const message = (/** @type {string} */ body) =>
  `<Envelope xmlns:cwmp="urn:dslforum-org:cwmp-1-2"><Body>${body}</Body></Envelope>`;
const READ_ALL = '<cwmp:GetParameterValues><ParameterNames><string>Device.</string></ParameterNames></cwmp:GetParameterValues>';

// An ACS that reads each device's whole tree.
const acs = createServer(async (request, response) => {
  const body = await text(request);
  if (body.includes('<cwmp:Inform>')) {
    acs.emit('inform');
    response.end(message('<cwmp:InformResponse/>'));
  } else if (body === '') {
    response.end(message(READ_ALL));
  } else {
    response.writeHead(204).end();
    if (body.includes('GetParameterValuesResponse')) acs.emit('tree');
  }
});
await once(acs.listen(0, '127.0.0.1'), 'listening');
const url = `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (acs.address()).port}/`;

/** Runs devices until the ACS has heard `event` from each. @param {number} count @param {string} event */
async function measure(count, event) {
  const start = performance.now();
  const child = spawn(process.argv[2], ['device', '--acs', url, '--count', `${count}`], { stdio: 'ignore' });
  const ended = once(child, 'exit');
  await new Promise((resolve, reject) => {
    let heard = 0;
    acs.on(event, () => ++heard === count && resolve(undefined));
    ended.then(() => reject(new Error('casebook device ended')), reject);
  });
  const milliseconds = performance.now() - start;
  const peakKib = Number(readFileSync(`/proc/${child.pid}/status`, 'utf8').match(/VmHWM:\s*(\d+)/)?.[1]);
  child.kill();
  await ended;
  acs.removeAllListeners(event);
  return { milliseconds, peakKib };
}

const firsts = [];
for (let round = 0; round < rounds; round++) firsts.push((await measure(1, 'inform')).milliseconds);
const { milliseconds, peakKib } = await measure(devices, 'tree');
acs.close();

console.log(`First Inform: ${median(firsts).toFixed(1)} ms after the command starts; the slowest of ${rounds} took ${Math.max(...firsts).toFixed(1)} ms`);
console.log(`${devices} devices: ${(peakKib / devices).toFixed(0)} KiB each at the peak; all were read in ${(milliseconds / 1000).toFixed(1)} s`);
process.exitCode = median(firsts) <= MOST_MILLISECONDS && peakKib / devices < MOST_KIB ? 0 : 1;
