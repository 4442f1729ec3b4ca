import { parse } from 'csv-parse/sync';
import { strFromU8, unzipSync } from 'fflate';
import { readSheet } from 'read-excel-file/node';
import { TOKEN } from '../support/api.js';
import { apiFlow, get, node, reply, validate } from '../support/flows.js';
import { serve, startRig } from '../support/service.js';
import { until } from '../support/until.js';
import { readPdf } from './pdf.js';

const TEXTS = [
  'Žluťoučký café',
  'Привет, мир',
  'Ελληνικά',
  '中文報告 ひらがな 한국어',
  'مرحبا بالعالم (12)',
  'שלום עולם',
];
const FORMULAS = ['=1+1', '+1', '-2+3', '@SUM(A1)'];

let rig;
beforeAll(async () => {
  rig = await startRig(
    `CREATE TABLE item (id bigint PRIMARY KEY, name text, price numeric(12, 2), exact numeric, day date, pin text);
     INSERT INTO item VALUES
       (1, '=1+1', -12.5, 0.1, '2024-02-29', 'pin-4711'),
       (9223372036854775807, E'a,"b"\\nc <&> \\x01_x0041_', 3, -12345678901234567890.123456789, '1850-01-01', NULL);
     CREATE TABLE line AS SELECT n AS id, n % 7 AS rank, repeat(md5(n::text), 8) AS text FROM generate_series(1, 2500) n;
     ALTER TABLE line ADD PRIMARY KEY (id);
     CREATE VIEW ranks AS SELECT rank, count(*) FROM line GROUP BY rank`,
    'Item=item,Line=line,Ranks=ranks',
    { HEADRACE_SENSITIVE_FIELDS: 'Item.pin' },
  );
});
afterAll(() => rig.stop());

const report = (params) => node('report', 'GenerateReport', params);
const download = (url, base = rig.url) => fetch(base + url, { headers: { authorization: `Bearer ${TOKEN}` } });
const csvOf = (file) => parse(file, { bom: true });

async function fire(nodes, eventParams = {}) {
  await rig.publish(apiFlow('report', [...nodes, reply({ report: '{{ report }}' })]));
  return rig.fire('report', eventParams);
}

async function make(params, eventParams?, before = []) {
  const { data, error } = await fire([...before, report(params)], eventParams);
  if (!data) throw new Error(error);
  const response = await download(data.report.url);
  return { ...data.report, headers: response.headers, file: Buffer.from(await response.arrayBuffer()) };
}

const ofTexts = (format, texts, more = {}) =>
  make({ format, rows: '{{ TriggerParams.rows }}', ...more }, { rows: texts.map((text) => ({ text })) });

describe('CSV', () => {
  it('keeps every digit, and leaves the sensitive field out', async () => {
    const { file, rows, bytes } = await make({ modelName: 'Item' });
    expect([rows, bytes, file.toString()[0]]).toEqual([2, file.length, '\uFEFF']);
    expect(csvOf(file)).toEqual([
      ['id', 'name', 'price', 'exact', 'day'],
      ['1', "'=1+1", '-12.50', '0.1', '2024-02-29'],
      ['9223372036854775807', 'a,"b"\nc <&> \x01_x0041_', '3.00', '-12345678901234567890.123456789', '1850-01-01'],
    ]);
  });

  it('keeps scripts, and formulas as text', async () => {
    const { file } = await ofTexts('CSV', [...TEXTS, ...FORMULAS, -5, null], {
      columns: [{ field: 'text', header: '=x' }],
    });
    expect(csvOf(file).flat()).toEqual(["'=x", ...TEXTS, ...FORMULAS.map((text) => `'${text}`), '-5', '']);
  });

  it('shows a sensitive field of a query or a list only if it is named', async () => {
    const items = [get('items', 'Item', 'MultiRows')];
    const text = async (...args: Parameters<typeof make>) => (await make(...args)).file.toString();
    expect(await text({ modelName: 'Item', columns: ['pin'] })).toContain('pin-4711');
    expect(await text({ rows: '{{ items }}', columns: ['pin'] }, {}, items)).toContain('pin-4711');
    expect(await text({ rows: '{{ items }}' }, {}, items)).not.toContain('pin');
    expect(await text({ rows: [{ all: '{{ items }}' }] }, {}, items)).not.toContain('4711');
  });

  it('reads many pages in order, into many chunks, which another process serves', async () => {
    const { url, id, file } = await make({ modelName: 'Line', filters: ['id', '>', 100], orders: ['rank', 'DESC'] });
    const expected = await rig.db.query(
      'SELECT id::text, rank::text, text FROM line WHERE id > 100 ORDER BY 2 DESC, line.id',
    );
    expect(csvOf(file).slice(1)).toEqual(expected.map(Object.values));
    expect(await rig.db.query('SELECT FROM headrace.report_chunk WHERE report_id = $1', [id])).toHaveLength(3);
    const other = await serve(rig.environment);
    const again = await (await download(url, other.url)).arrayBuffer().finally(other.stop);
    expect(file.equals(Buffer.from(again))).toBe(true);
  });

  it('reads a view', async () => {
    const { file } = await make({ modelName: 'Ranks', filters: ['rank', '=', 0], delimiter: ';' });
    expect(file.toString()).toBe('\uFEFFrank;count\r\n0;357\r\n');
  });
});

describe('XLSX', () => {
  it('has real numbers and dates, and text where those would change the value', async () => {
    const { file } = await make({ format: 'XLSX', modelName: 'Item', title: 'A/B & C' });
    expect(await readSheet(file, 'A B & C')).toEqual([
      ['id', 'name', 'price', 'exact', 'day'],
      [1, '=1+1', -12.5, 0.1, new Date('2024-02-29')],
      ['9223372036854775807', expect.stringContaining('<&>'), 3, '-12345678901234567890.123456789', '1850-01-01'],
    ]);
    const sheet = strFromU8(unzipSync(file)['xl/worksheets/sheet1.xml']);
    expect(sheet).toContain('_x0001__x005F_x0041_');
    expect(sheet).not.toContain('<f>');
  });

  it('keeps scripts, formulas as text, and every row', async () => {
    const texts = [...TEXTS, ...FORMULAS, true, ...Array.from({ length: 1100 }, (_, n) => -n - 1)];
    expect((await readSheet((await ofTexts('XLSX', texts)).file)).flat()).toEqual(['text', ...texts]);
  });

  it('refuses a text that a cell cannot hold', async () => {
    await expect(ofTexts('XLSX', ['x'.repeat(32_768)])).rejects.toThrow('32767 characters, and A2 has more');
  });
});

describe('PDF', () => {
  it('draws every script, and spells out a character that no font has', async () => {
    const { file } = await ofTexts('PDF', [...TEXTS, 'ᚠ', 'مرحبا بالعالم 15 '.repeat(20)], { title: 'Отчёт 2027' });
    const { characters } = readPdf(file);
    expect([...`${TEXTS.join('')}Отчёт[U+16A0]`].filter((character) => !characters.has(character))).toEqual([]);
  });

  it('goes on over pages, also inside a row', async () => {
    const { file } = await ofTexts('PDF', [...Array(60).fill('row'), 'line\n'.repeat(100)]);
    expect(readPdf(file).pages).toBe(4);
  });
});

it.each(['CSV', 'XLSX', 'PDF'])('makes a %s of no rows', async (format) => {
  const { rows, bytes, file } = await ofTexts(format, []);
  expect([rows, bytes]).toEqual([0, file.length]);
  expect(bytes).toBeGreaterThan(0);
});

it('downloads only with the token, under a safe name', async () => {
  const { url, headers } = await make(
    { rows: [], fileName: '{{ TriggerParams.name }}' },
    { name: '../é"\r\nX: y.csv' },
  );
  expect(headers.get('content-disposition')).toBe(
    `attachment; filename="___X_ y.csv"; filename*=UTF-8''_%C3%A9_X_%20y.csv`,
  );
  expect((await fetch(rig.url + url)).status).toBe(401);
  expect((await download('/automation/reports/nonsense')).status).toBe(404);
});

it('leaves no report from a run that failed', async () => {
  await fire([report({ modelName: 'Item', fileName: 'undone' }), validate('no', 'false')]);
  expect(await rig.db.query("SELECT FROM headrace.report WHERE file_name = 'undone.csv'")).toEqual([]);
});

it.each([
  [{}, 'one source'],
  [{ modelName: 'Item', rows: [] }, 'one source'],
  [{ rows: [], filters: ['id', '=', 1] }, 'go with modelName'],
  [{ modelName: 'Item', columns: ['prise'] }, 'price'],
])('refuses %j at publish', async (params, fault) => {
  await expect(fire([report(params)])).rejects.toThrow(fault);
});

it.each([
  [null, 'rows must be a list'],
  [[1], 'A row must be an object'],
])('fails on the rows %j', async (rows, message) => {
  await expect(make({ rows: '{{ TriggerParams.rows }}' }, { rows })).rejects.toThrow(message);
});

it('prunes old reports with the history', async () => {
  const [old, recent] = [await make({ modelName: 'Item' }), await make({ modelName: 'Item' })];
  await rig.db.query("UPDATE headrace.report SET created_time = now() - interval '31 days' WHERE id = $1", [old.id]);
  const other = await serve(rig.environment);
  await until('it is pruned', async () => (await rig.get(old.url)).status === 404).finally(other.stop);
  expect((await rig.get(recent.url)).status).toBe(200);
});
