// Lists sheets of 50,000 and 500,000 rows, and files that are beyond a limit.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { crc32, deflateRawSync } from 'node:zlib';

import { percentile, report } from './lib/server.mjs';

const casebook = resolve(process.argv[2]);
const ROWS = Number(process.env.ROWS ?? 50_000);
const folder = mkdtempSync(join(tmpdir(), 'casebook-formats-'));

/** @param {[string, Buffer | string][]} files */
function zip(files) {
  const [parts, entries] = /** @type {Buffer[][]} */ ([[], []]);
  let offset = 0;
  /** @param {[number, number][]} fields Each a size in bytes and a value. */
  const packed = (fields) => Buffer.concat(fields.map(([size, value]) => Buffer.from(new Uint32Array([value]).buffer, 0, size)));
  for (const [name, content] of files) {
    const [plain, path] = [Buffer.from(content), Buffer.from(name)];
    const deflated = deflateRawSync(plain, { level: 1 });
    const about = packed([[2, 20], [2, 0], [2, 8], [4, 0x210000], [4, crc32(plain)], [4, deflated.length], [4, plain.length], [2, path.length], [2, 0]]);
    parts.push(packed([[4, 0x04034b50]]), about, path, deflated);
    entries.push(packed([[4, 0x02014b50], [2, 20]]), about, packed([[2, 0], [2, 0], [2, 0], [4, 0], [4, offset]]), path);
    offset += 4 + about.length + path.length + deflated.length;
  }
  const directory = Buffer.concat(entries);
  const end = packed([[4, 0x06054b50], [4, 0], [2, files.length], [2, files.length], [4, directory.length], [4, offset], [2, 0]]);
  return Buffer.concat([...parts, directory, end]);
}

/** @param {Buffer | string} sheet */
function workbook(sheet) {
  const kind = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  /** @param {string} type @param {string} target */
  const related = (type, target) => `<Relationships><Relationship Id="r1" Type="${kind}/${type}" Target="${target}"/></Relationships>`;
  return zip([
    ['_rels/.rels', related('officeDocument', 'xl/workbook.xml')],
    ['xl/workbook.xml', `<workbook xmlns:r="${kind}"><sheets><sheet name="Cases" sheetId="1" r:id="r1"/></sheets></workbook>`],
    ['xl/_rels/workbook.xml.rels', related('worksheet', 'worksheets/sheet1.xml')],
    ['xl/worksheets/sheet1.xml', sheet],
  ]);
}

/** @param {string[][]} rows */
const asCsv = (rows) => rows.map((row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(',')).join('\r\n');
/** @param {string[][]} rows */
function asXlsx(rows) {
  const row = (/** @type {string[]} */ cells) => `<row>${cells.map((cell) => `<c t="inlineStr"><is><t>${cell}</t></is></c>`).join('')}</row>`;
  return workbook(`<worksheet><sheetData>${rows.map(row).join('')}</sheetData></worksheet>`);
}

/** @type {Record<string, [number, (at: number) => string[]]>} The rows of one case, and each row's cells. */
const LAYOUTS = {
  'a row per case': [1, (at) => [`C${at}`, `Rename café ${at}`, 'High', `1. Open /pots/${at}\n2. Click "Rename"\n3. Click "Save"`, `"Pot ${at}" is shown`]],
  'a row per step': [5, (at) => [...(at % 5 ? ['', '', ''] : [`C${at}`, `Rename café ${at}`, 'High']), `Click "Pot ${at}"`, `"Pot ${at}" is shown`]],
};

/** The median of some listings, in seconds. Each must give `cases` cases, or with none be refused.
 * @param {string} name @param {Buffer | string} content @param {number} cases @param {number} times */
function list(name, content, cases, times) {
  writeFileSync(join(folder, name), content);
  const seconds = Array.from({ length: times }, () => {
    const began = performance.now();
    const { status, stdout, stderr } = spawnSync(casebook, ['list', name, '--json'], { cwd: folder, maxBuffer: Infinity });
    const took = (performance.now() - began) / 1000;
    const listed = stdout.toString().split('\n  {').length - 1;
    if (status !== (cases ? 0 : 2) || listed !== cases) throw new Error(`${name} gave ${listed} cases and ${status}: ${stderr}`);
    return took;
  });
  return percentile(seconds, 0.5);
}

try {
  for (const [extension, write] of Object.entries({ csv: asCsv, xlsx: asXlsx })) {
    for (const [layout, [perCase, cells]] of Object.entries(LAYOUTS)) {
      const sheet = (/** @type {number} */ rows) => write([['ID', 'Title', 'Priority', 'Steps', 'Expected'], ...Array.from({ length: rows }, (_, at) => cells(at))]);
      console.log(`${extension}, ${layout}`);
      const small = list(`small.${extension}`, sheet(ROWS), ROWS / perCase, 3);
      const large = list(`large.${extension}`, sheet(10 * ROWS), (10 * ROWS) / perCase, 1);
      report(`${ROWS.toLocaleString('en')} rows`, small * 1000, 'ms', 2000);
      report('ten times the rows', large / small, 'x', 13, `${large.toFixed(1)} s`);
    }
  }
  console.log('Refusals');
  const aliases = Array.from({ length: 30 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`).join('\n');
  const entities = Array.from({ length: 30 }, (_, at) => `<!ENTITY e${at + 1} "&e${at};&e${at};">`).join('');
  for (const [name, content] of Object.entries({
    'bomb.xlsx': workbook(Buffer.alloc(600 << 20, ' ')),
    'aliases.yaml': `a0: &a0 [x]\n${aliases}\n`,
    'entities.xml': `<!DOCTYPE suite [<!ENTITY e0 "x">${entities}]><suite><case>&e30;</case></suite>`,
    'nested.json': `{"steps": ${'['.repeat(100_000)}${']'.repeat(100_000)}}`,
  })) {
    report(name, list(name, content, 0, 3) * 1000, 'ms', 500);
  }
} finally {
  rmSync(folder, { recursive: true });
}
