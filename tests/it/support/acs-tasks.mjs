// The stand-in ACS's tasks, as CWMP requests.

/**
 * @typedef {object} Device
 * @property {string} _id
 * @property {Record<string, string>} _deviceId
 * @property {string} root
 * @property {Map<string, string>} values What it has reported.
 * @property {Map<string, string>} set What it has been given, passwords too.
 * @property {string} [_lastInform]
 * @property {boolean} [isInSession]
 */

const ENTITIES = Object.entries({ '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&apos;' });

export const escape = (/** @type {unknown} */ text) => ENTITIES.reduce((it, [c, entity]) => it.replaceAll(c, entity), `${text}`);
export const unescape = (/** @type {string} */ text) => ENTITIES.reduceRight((it, [c, entity]) => it.replaceAll(entity, c), text);
/** @param {Record<string, unknown>} fields */
const elements = (fields) => Object.entries(fields).map(([name, value]) => `<${name}>${escape(value)}</${name}>`).join('');

/** @param {string} method @param {string} inner */
export const rpc = (method, inner) =>
  `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/" xmlns:cwmp="urn:dslforum-org:cwmp-1-0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><s:Header><cwmp:ID s:mustUnderstand="1">call-7</cwmp:ID></s:Header>
    <s:Body><cwmp:${method}>${inner}</cwmp:${method}></s:Body></s:Envelope>`;

/** @param {string} xml */
export const valuesIn = (xml) =>
  [...xml.matchAll(/<Name>([^<]*)<\/Name><Value[^>]*>([^<]*)/g)].map(([, path, value]) => [path, unescape(value)]);

/** Throws a fault as GenieACS stores it. @param {string} method @returns {Generator<string, string, string>} */
function* ask(method, inner = '') {
  const answer = yield rpc(method, inner);
  const [whole, ...each] = answer.matchAll(/(?:<ParameterName>([^<]*)<\/ParameterName>)?<FaultCode>(\d+)<\/FaultCode><FaultString>([^<]*)/g);
  if (!whole) return answer;
  const setParameterValuesFault = each.map(([, parameterName, faultCode, faultString]) => ({ parameterName, faultCode, faultString }));
  throw { code: `cwmp.${whole[2]}`, message: whole[3], detail: { setParameterValuesFault } };
}

/** Reads a parameter or an object again. @param {string} name @param {Device} device @returns {Generator<string, void, string>} */
function* refresh(name, { values }) {
  for (const path of values.keys()) if (path === name || path.startsWith(`${name}.`)) values.delete(path);
  for (const path of [name, `${name}.`]) {
    const answer = yield rpc('GetParameterValues', `<ParameterNames><string>${path}</string></ParameterNames>`);
    valuesIn(answer).forEach(([path, value]) => values.set(path, value));
    if (!answer.includes('<FaultCode>')) return;
  }
}

/** @param {any} task @param {Device} device @returns {Generator<string, string | void, string>} */
export function* perform(task, device) {
  const { name, objectName, parameterNames, parameterValues, url: URL, fileType: FileType } = task;
  if (name === 'rpc') return yield rpc(task.method, task.xml);
  if (name === 'reboot') return yield* ask('Reboot', elements({ CommandKey: task._id }));
  if (name === 'factoryReset') return yield* ask('FactoryReset');
  if (name === 'download' || name === 'upload') {
    const fields = { CommandKey: task._id, FileType, URL, DelaySeconds: 0 };
    return yield* ask(name === 'download' ? 'Download' : 'Upload', elements(fields));
  }
  if (name === 'setParameterAttributes') {
    const struct = (/** @type {string} */ Name) => elements({ Name, NotificationChange: 1, Notification: task.notification, AccessListChange: 0 });
    const list = parameterNames.map((/** @type {string} */ it) => `<SetParameterAttributesStruct>${struct(it)}</SetParameterAttributesStruct>`);
    return yield* ask('SetParameterAttributes', `<ParameterList>${list.join('')}</ParameterList>`);
  }
  /** @type {string[][]} */
  let values = parameterValues ?? [];
  if (name === 'deleteObject') yield* ask('DeleteObject', elements({ ObjectName: `${objectName}.`, ParameterKey: '' }));
  if (name === 'addObject') {
    const answer = yield* ask('AddObject', elements({ ObjectName: `${objectName}.`, ParameterKey: '' }));
    values = values.map(([path, value]) => [`${objectName}.${answer.match(/<InstanceNumber>(\d+)/)?.[1]}.${path}`, value]);
  }
  if (values.length > 0) {
    const list = values.map(([Name, Value]) => `<ParameterValueStruct>${elements({ Name, Value })}</ParameterValueStruct>`);
    yield* ask('SetParameterValues', `<ParameterList>${list.join('')}</ParameterList><ParameterKey/>`);
    values.forEach(([path, value]) => device.set.set(path, value));
  }
  for (const path of objectName ? [objectName] : (parameterNames ?? values.map(([path]) => path))) yield* refresh(path, device);
}
