// Generates projects of cases of about 2 KB, the same each time.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** @typedef {{verb: string, target: string, value?: string, expected?: string}} Step */
/** @typedef {{file: string, fields: Record<string, string>, steps: Step[]}} Case */

const SYLLABLES = 'ba be co da de fi ga in ka lo ma ne or pa ri sa te un va wi'.split(' ');
const PRIORITIES = ['Low', 'Medium', 'High', 'Critical'];
const CASES_A_FOLDER = 200;

/** @param {number} seed @returns {(below: number) => number} Gives whole numbers from 0. */
export function randomFrom(seed) {
  let state = Math.imul(seed + 1, 2654435761) >>> 0;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

/** Some words are far more common than others, as in real titles. @param {(below: number) => number} random @param {number} count */
export function words(random, count) {
  const word = () => {
    const rank = random(random(8000) + 1);
    return [rank % 20, Math.floor(rank / 20) % 20, Math.floor(rank / 400)].map((at) => SYLLABLES[at]).join('');
  };
  return Array.from({ length: count }, word).join(' ');
}

/** @param {number} number @param {number} [stepCount] @returns {Case} */
export function caseNumber(number, stepCount = 20) {
  const random = randomFrom(number);
  /** @type {(() => Step)[]} */
  const kinds = [
    () => ({ verb: 'click', target: words(random, 3), expected: words(random, 11) }),
    () => ({ verb: 'fill', target: words(random, 3), value: words(random, 6) }),
    () => ({ verb: 'expect_text', target: words(random, 9) }),
  ];
  const suite = Math.floor(number / CASES_A_FOLDER);
  return {
    file: `area-${suite % 20}/suite-${suite}/C${number}.yaml`,
    fields: {
      id: `C${number}`,
      title: words(random, 7),
      portal: ['support', 'management'][random(2)],
      section: `Section ${suite % 250}`,
      project: `Project ${random(12)}`,
      priority: PRIORITIES[random(4)],
      type: 'Functional',
      reference: `DEV-${random(5000)}`,
      tags: `tag${random(40)}`,
    },
    steps: Array.from({ length: stepCount }, () => kinds[random(3)]()),
  };
}

/** @param {string} project @param {Case} content @returns {number} The file's size. */
export function writeCase(project, { file, fields, steps }) {
  const lines = [...Object.entries(fields).map(([key, value]) => `${key}: ${value}`), 'steps:'];
  for (const { verb, target, ...more } of steps) {
    lines.push(`  - ${verb}: ${target}`, ...Object.entries(more).map(([key, value]) => `    ${key}: ${value}`));
  }
  const text = `${lines.join('\n')}\n`;
  mkdirSync(dirname(join(project, file)), { recursive: true });
  writeFileSync(join(project, file), text);
  return text.length;
}

/** Writes the cases numbered from 0. @param {string} project @param {number} count @returns {number} Their mean size. */
export function generateProject(project, count) {
  let bytes = 0;
  for (let number = 0; number < count; number++) bytes += writeCase(project, caseNumber(number));
  return bytes / count;
}
