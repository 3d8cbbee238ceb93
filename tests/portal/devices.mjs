// The devices of an ACS, read from a northbound interface like GenieACS's.

/** @param {any} node @param {string} path @returns {[string, string][]} */
function leavesOf(node, path) {
  if ('_value' in node) return [[path, String(node._value)]];
  const children = Object.entries(node).filter(([name]) => !name.startsWith('_'));
  return children.flatMap(([name, child]) => leavesOf(child, path ? `${path}.${name}` : name));
}

/** @param {string} nbi @returns {Promise<{serial: string, parameters: Record<string, string>}[]>} */
export async function readDevices(nbi) {
  const devices = /** @type {any[]} */ (await (await fetch(new URL('devices', nbi))).json());
  return devices.map((device) => ({
    serial: device._deviceId._SerialNumber,
    parameters: Object.fromEntries(leavesOf(device, '')),
  }));
}
