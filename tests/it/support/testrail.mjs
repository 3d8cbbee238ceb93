// A stand-in for TestRail's API v2, on loopback under /rail. It prints its port, and ends with its standard input.
// `node testrail.mjs [old]`: an old server answers lists with bare arrays, greets before its JSON, and has no labels.
// POST /control changes it; see `control`. GET /control tells what it was asked and sent.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** @typedef {Record<string, any>} Item */
/** @typedef {{call: string, status: number, times?: number, after?: number, headers?: Record<string, string>, body?: string, stall?: boolean}} Fault */

const isOld = process.argv[2] === 'old';
const LOGIN = `Basic ${btoa('qa@example.com:tr-key-7d41c0e9')}`;
const PAGE = 250;

/** @param {string} name @param {string} label @param {number} type @param {Item[]} [configs] */
const field = (name, label, type, configs = []) => ({ system_name: `custom_${name}`, name, label, type_id: type, configs });
/** @param {number[] | null} projects @param {string} items */
const choices = (projects, items) => ({ context: { is_global: !projects, project_ids: projects }, options: { items } });

/** @type {Record<string, Item[]>} */
const site = {
  projects: [{ id: 1, name: 'Garden', suite_mode: 3 }, { id: 2, name: 'Shed', suite_mode: 2 }],
  suites: [
    { id: 10, project_id: 1, name: 'Pots', is_master: false, is_baseline: false },
    { id: 11, project_id: 1, name: 'Beds', is_master: false, is_baseline: false },
    { id: 20, project_id: 2, name: 'Master', is_master: true, is_baseline: false },
    { id: 21, project_id: 2, name: 'Last year', is_master: false, is_baseline: true },
  ],
  sections: [
    { id: 101, suite_id: 10, name: 'Drip / timer', parent_id: 100, display_order: 2 },
    { id: 100, suite_id: 10, name: 'Watering', parent_id: null, display_order: 1 },
    { id: 102, suite_id: 10, name: '_Feeding', parent_id: null, display_order: 3 },
    { id: 110, suite_id: 11, name: 'Digging', parent_id: null, display_order: 1 },
    { id: 200, suite_id: 20, name: 'Tools', parent_id: null, display_order: 1 },
    { id: 210, suite_id: 21, name: 'Tools', parent_id: null, display_order: 1 },
  ],
  priorities: [{ id: 7, name: 'Low', priority: 1 }, { id: 2, name: 'High', priority: 3 }],
  case_types: [{ id: 6, name: 'Functional' }, { id: 9, name: 'Regression' }],
  statuses: ['passed', 'blocked', 'untested', 'retest', 'failed'].map((name, at) => ({ id: at + 1, name, label: name })),
  templates: [{ id: 1, name: 'Test Case (Text)' }, { id: 2, name: 'Test Case (Steps)' }],
  users: [{ id: 5, name: 'QA account', email: 'qa@example.com' }],
  milestones: [{ id: 3, name: 'Spring' }],
  case_fields: [
    field('preconds', 'Preconditions', 3),
    field('steps', 'Steps', 3),
    field('expected', 'Expected Result', 3),
    field('steps_separated', 'Steps', 10),
    field('walk', 'Walk', 10),
    field('mission', 'Mission', 3),
    field('testrail_bdd_scenario', 'BDD Scenarios', 13),
    field('soil', 'Soil', 6, [choices([2], '1,Gravel'), choices([1], '1, Loam\n2,Clay')]),
    field('seasons', 'Seasons', 12, [choices(null, '1, Spring\n2, Summer\n3, Autumn')]),
    field('owner', 'Owner', 7),
    field('indoors', 'Indoors', 5),
  ],
  shared_steps: [],
  runs: [],
  attachments: [],
};
/** @type {Map<number, Item>} */
const cases = new Map();
/** @type {Fault[]} */
let faults = [];
/** @type {{calls: string[], results: Item[]}} */
const seen = { calls: [], results: [] };

class Refusal extends Error {}

/** @param {string} list @param {unknown} id @param {string} name */
function one(list, id, name) {
  const found = list === 'cases' ? cases.get(Number(id)) : site[list].find((item) => String(item.id) === String(id));
  if (!found) throw new Refusal(`Field :${name}_id is not a valid ${name}.`);
  return found;
}

/** @param {Item} given */
function putCase(given) {
  const usual = { title: `Case ${given.id}`, section_id: 100, template_id: 2, type_id: 6, priority_id: 7, refs: null, estimate: null, milestone_id: null, custom_preconds: null };
  const whole = { ...usual, ...(isOld ? {} : { is_deleted: 0, labels: [] }), ...cases.get(given.id), ...given };
  cases.set(given.id, { ...whole, suite_id: one('sections', whole.section_id, 'section').suite_id });
}

/** `cases` adds or changes cases, `remove` deletes them, `many` adds that many to suite 11, `faults` replaces the faults,
 * and any other list of the site is replaced.
 * @param {Item} changes */
function control({ cases: changed = [], remove = [], many = 0, faults: next = faults, ...lists }) {
  Object.assign(site, lists);
  changed.forEach(putCase);
  remove.forEach((/** @type {number} */ id) => cases.delete(id));
  for (let n = 0; n < many; n++) {
    const section = 1000 + Math.floor(n / 100);
    if (n % 100 === 0) site.sections.push({ id: section, suite_id: 11, name: `Row ${section}`, parent_id: 110, display_order: section });
    const steps = [
      ['Open /beds', '"Beds" is shown'],
      [`Click "Edit" in the row "Bed ${n}"`, ''],
      [`Enter "Bed ${n} by the wall" in the "Name" field`, ''],
      ['Click "Save"', '"Bed saved" is shown'],
      ['Look at the planting plan', `It suits bed ${n}`],
    ].map(([content, expected]) => ({ content: `<p>${content}</p>`, expected }));
    putCase({ id: 100_000 + n, title: `Rename bed ${n}`, section_id: section, refs: `DEV-${n}`, custom_soil: 1, custom_preconds: 'A bed exists', custom_steps_separated: steps });
  }
  faults = next;
}

/** @param {string} name @param {Item[]} all @param {string} route @param {URLSearchParams} query */
function listed(name, all, route, query) {
  if (isOld) return all;
  const [offset, limit] = [Number(query.get('offset')), Math.min(Number(query.get('limit')) || PAGE, PAGE)];
  const items = all.slice(offset, offset + limit);
  // As TestRail's may, the link has lost its filters and its limit.
  const next = offset + limit < all.length ? `/api/v2/${route}&limit=0&offset=${offset + limit}` : null;
  return { offset, limit, size: items.length, _links: { next, prev: null }, [name]: items };
}

/** @param {Item} run @returns {number[]} */
const casesOf = (run) => (run.include_all ? [...cases.values()].filter((it) => it.suite_id === run.suite_id).map((it) => it.id) : run.case_ids);

/** @param {Item} run @param {Item[]} results */
function addResults(run, results) {
  if (run.is_completed) throw new Refusal('This operation is not allowed. The test run is already completed.');
  for (const { case_id: id, status_id: status, elapsed = '1s' } of results) {
    if (typeof id !== 'number' || !casesOf(run).includes(id)) throw new Refusal(`Field :results cannot be parsed (case C${id} is not part of the run).`);
    if (![1, 2, 4, 5].includes(status)) throw new Refusal('Field :status_id uses an invalid status (Untested).');
    if (!/^([1-9]\d*[hms] ?)+$/.test(elapsed)) throw new Refusal('Field :elapsed is not in a valid time span format.');
    if (cases.get(id)?.refuses_results) throw new Refusal('Field :custom_build is a required field.');
  }
  seen.results.push(...results.map((result) => ({ run_id: run.id, ...result })));
  return results.map((result, at) => ({ id: at + 1, ...result }));
}

/** @param {string} route @param {URLSearchParams} query @param {Item} body @returns {Record<string, () => unknown>} */
function methods(route, query, body) {
  const id = route.split('/')[1];
  const project = () => one('projects', id, 'project').id;
  const suite = () => {
    if (!query.has('suite_id')) throw new Refusal('Field :suite_id is a required field.');
    if (one('suites', query.get('suite_id'), 'suite').project_id !== project()) throw new Refusal('Field :suite_id is not a valid test suite.');
    return Number(query.get('suite_id'));
  };
  /** @param {string} name @param {string} [key] @param {unknown} [value] */
  const list = (name, key = '', value = undefined) => listed(name, site[name].filter((item) => item[key] === value), route, query);
  return {
    get_projects: () => list('projects'),
    get_project: () => one('projects', id, 'project'),
    get_suites: () => list('suites', 'project_id', project()),
    get_suite: () => one('suites', id, 'suite'),
    get_sections: () => list('sections', 'suite_id', suite()),
    get_section: () => one('sections', id, 'section'),
    get_priorities: () => site.priorities,
    get_case_types: () => site.case_types,
    get_case_fields: () => site.case_fields,
    get_statuses: () => site.statuses,
    get_templates: () => site.templates,
    get_users: () => list('users'),
    get_milestones: () => list('milestones'),
    get_shared_step: () => one('shared_steps', id, 'shared_step'),
    get_case: () => one('cases', id, 'case'),
    get_cases() {
      const [wanted, section] = [suite(), Number(query.get('section_id'))];
      return listed('cases', [...cases.values()].filter((it) => it.suite_id === wanted && (!section || it.section_id === section)), route, query);
    },
    get_attachments_for_case: () => list('attachments', 'case_id', one('cases', id, 'case').id),
    get_attachment: () => Buffer.from(one('attachments', id, 'attachment').content),
    get_run: () => one('runs', id, 'run'),
    get_runs: () => listed('runs', site.runs.filter((run) => run.project_id === project() && !(run.is_completed && query.get('is_completed') === '0')), route, query),
    get_tests: () => listed('tests', casesOf(one('runs', id, 'run')).map((it) => ({ id: it + 5000, case_id: it, status_id: 3, title: cases.get(it)?.title })), route, query),
    add_run() {
      const inSuite = one('suites', body.suite_id, 'suite').id;
      if (body.case_ids?.some((/** @type {number} */ it) => cases.get(it)?.suite_id !== inSuite)) throw new Refusal('Field :case_ids contains unrecognized case IDs.');
      site.runs.push({ id: 900 + site.runs.length, project_id: project(), include_all: true, is_completed: false, ...body });
      return site.runs.at(-1);
    },
    add_results_for_cases: () => addResults(one('runs', id, 'run'), body.results),
  };
}

const server = createServer(async (request, response) => {
  /** @param {number} status @param {unknown} answer */
  const send = (status, answer) => response.writeHead(status, { 'Content-Type': 'application/json' }).end(JSON.stringify(answer));
  const body = /** @type {Item} */ (request.method === 'POST' ? await json(request) : {});
  if (request.url === '/control') return send(200, request.method === 'POST' ? (control(body) ?? {}) : { ...seen, runs: site.runs });
  const call = request.url?.match(/^\/rail\/index\.php\?\/api\/v2\/(.*)/)?.[1];
  seen.calls.push(call ?? `outside the API: ${request.url}`);
  if (!call) return response.writeHead(404).end('<html>Not found</html>');
  if (request.headers.authorization !== LOGIN) return send(401, { error: 'Authentication failed: invalid or missing user/password or session cookie.' });
  const fault = faults.find((it) => call.startsWith(it.call) && (it.after = (it.after ?? 0) - 1) < 0 && (it.times = (it.times ?? Infinity) - 1) >= 0);
  if (fault?.stall) return;
  if (fault) return response.writeHead(fault.status, fault.headers).end(fault.body?.replace('AUTHORIZATION', LOGIN));
  if (!request.headers['content-type']?.startsWith('application/json')) return send(400, { error: 'Content-Type header invalid (use Content-Type: application/json)' });
  const [route, ...parameters] = call.split('&');
  const name = route.split('/')[0];
  const method = methods(route, new URLSearchParams(parameters.join('&')), body)[name];
  if (!method || name.startsWith('get_') !== (request.method === 'GET')) return send(404, { error: `Unknown method '${name}'` });
  try {
    const answer = method();
    if (Buffer.isBuffer(answer)) return response.end(answer);
    return isOld && name === 'get_priorities' ? response.end(`USER AUTHENTICATION SUCCESSFUL!\n${JSON.stringify(answer)}`) : send(200, answer);
  } catch (error) {
    if (error instanceof Refusal) return send(400, { error: error.message });
    throw error;
  }
});
server.listen(0, '127.0.0.1', () => console.log(String(/** @type {import('node:net').AddressInfo} */ (server.address()).port)));
process.stdin.resume().on('end', () => process.exit());
