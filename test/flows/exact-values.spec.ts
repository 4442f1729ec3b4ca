import fc from 'fast-check';
import { apiFlow, create, reply, rowFlow } from '../support/flows.js';
import { startRig } from '../support/service.js';

/** Each column's type, and a value in the form that the data API shows. */
const COLUMNS = {
  big: ['bigint', '-9223372036854775808'],
  exact: ['numeric', '12345678901234567890.1234567890123456789'],
  cost: ['numeric(8, 2)', '1.10'],
  ratio: ['float8', 0.30000000000000004],
  tiny: ['float4', 0.1],
  flag: ['boolean', false],
  note: ['text', `{{ NOW }}'); DROP TABLE source; -- \\ " $1 😀`],
  code: ['char(4)', 'ab  '],
  uid: ['uuid', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'],
  mood: ['"Odd mood"', 'so, "so"'],
  moods: ['"Odd mood"[]', ['so, "so"', null]],
  positive: ['positive', '7.5'],
  words: ['text[]', ['NULL', null, '{a,b}', '\\"', '']],
  grid: ['bigint[]', [['9007199254740993'], ['1']]],
  flags: ['boolean[]', [true, false]],
  doc: ['jsonb', { $decimal: '1', a: ['{{ NOW }}', null], constructor: 1 }],
  raw: ['json', 'only text'],
  docs: ['jsonb[]', [{ a: 1 }, 'x']],
  bytes: ['bytea', '\\x00ff5c'],
  day: ['date', '0099-02-28'],
  days: ['date[]', ['2024-02-29']],
  never: ['timestamptz', 'infinity'],
  clock: ['time', '23:59:59.999999'],
  wall: ['timestamp', '2024-03-31 02:30:00.000001'],
  instant: ['timestamptz', '2024-03-31T02:30:00.123456Z'],
  span: ['interval', '1 mon 2 days 03:00:00'],
  host: ['inet', '10.0.0.0/8'],
  bits: ['bit(3)', '101'],
  period: ['int4range', '[1,5)'],
  spot: ['point', '(1,2)'],
};
const SAMPLE = Object.fromEntries(Object.entries(COLUMNS).map(([name, [, value]]) => [name, value]));
const WIDE = Array.from({ length: 150 }, (_, index) => `c${index}`);
const ID = '9223372036854775807';

const copyOf = (fields) => Object.fromEntries(fields.map((name) => [name, `{{ TriggerParams['${name}'] }}`]));
const copyRow = create('copy', 'Copy', copyOf(['id', ...Object.keys(COLUMNS)]));

let rig;
beforeAll(async () => {
  const schema = `
    CREATE TYPE "Odd mood" AS ENUM ('fine', 'so, "so"');
    CREATE DOMAIN positive AS numeric(4, 1) CHECK (VALUE > 0);
    CREATE TABLE source (id bigint PRIMARY KEY, ${Object.entries(COLUMNS).map(([name, [type]]) => `${name} ${type}`)});
    CREATE TABLE copy (LIKE source INCLUDING ALL);
    CREATE TABLE wide (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), ${WIDE.map((name) => `${name} int`)});
    CREATE SCHEMA "My app";
    CREATE TABLE "My app"."Order ""lines" (
      order_id bigint, "Line no" text, "select" int, "a""b?$1" text, n int, t int, größe int, PRIMARY KEY (order_id, "Line no"))`;
  rig = await startRig(schema, 'Source=source,Copy=copy,Wide=wide,Line="My app"."Order ""lines"');
  await rig.publish(rowFlow('copy-later', 'Source', 'CreateEvent', [copyRow]));
});
beforeEach(() => rig.db.query('TRUNCATE source, copy'));
afterAll(() => rig.stop());

const read = (model, id = ID) => rig.data('POST', `/${model}/getById`, { id });

it('keeps every column type from request to row, and through the outbox to another row', async () => {
  expect(await rig.data('POST', '/Source/createOne', { id: ID, ...SAMPLE })).toBe(ID);
  await rig.settled();
  expect(await read('Source')).toEqual({ id: ID, ...SAMPLE });
  expect((await rig.runs({ flow: 'copy-later' }))[0]).toMatchObject({ rowId: ID, error: null });
  expect(await read('Copy')).toEqual({ id: ID, ...SAMPLE });
});

it.each([true, false])('keeps them through an API event whose flow has sync %s', async (sync) => {
  await rig.publish(
    apiFlow('copy', [copyRow], { sync, triggerList: [{ key: 'copy', eventType: 'ApiEvent', sourceModel: 'Source' }] }),
  );
  expect((await rig.fire('copy', { id: ID, ...SAMPLE }, { sourceModel: 'Source' })).error).toBeUndefined();
  await rig.settled();
  expect(await read('Copy')).toEqual({ id: ID, ...SAMPLE });
});

it('finds a row by each value that it shows', async () => {
  await rig.data('POST', '/Copy/createList', [{ id: ID, ...SAMPLE }, { id: 1 }]);
  const { spot, ...comparable } = SAMPLE;
  for (const [field, value] of Object.entries(comparable)) {
    const { data, error } = await rig.post('/Copy/searchList', {
      fields: ['id'],
      filters: [field, '=', value],
      orders: [field],
    });
    expect([field, error ?? data]).toEqual([field, [{ id: ID }]]);
  }
  expect((await rig.post('/Copy/count', { filters: ['spot', '=', spot] })).status).toBe(400);
});

it('keeps the digits of bare JSON numbers', async () => {
  const long = '0.12345678901234567890123';
  await rig.data('POST', '/Source/createOne', `{"id": ${ID}, "exact": ${long}, "doc": {"n": ${long}}}`);
  await rig.settled();
  const { text } = await rig.post('/Copy/getById', `{"id": ${ID}, "fields": ["exact", "doc"]}`);
  expect(text).toContain(`{"id":"${ID}","exact":"${long}","doc":{"n":${long}}}`);

  await rig.publish(
    apiFlow('echo', [reply({ all: '{{ TriggerParams.all }}', next: '{{ TriggerParams.all[1] + 1 }}' })]),
  );
  const event = `{"triggerId": "echo", "eventParams": {"all": [9007199254740991, 9007199254740992, 0.1, ${long}]}}`;
  const result = { all: [9007199254740991, '9007199254740992', 0.1, long], next: '9007199254740993' };
  expect(await rig.data('POST', '/automation/apiEvent', event)).toEqual(result);
  expect((await rig.runs({ flow: 'echo' }))[0].result).toEqual(result);
});

it('keeps arbitrary values', async () => {
  const text = fc.oneof(fc.string({ unit: 'grapheme' }), fc.string({ unit: fc.constantFrom(...'{}",\\\' @$NUL') }));
  const digits = fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }).map(String);
  const row = fc.record({
    big: digits,
    exact: fc.tuple(digits, fc.bigInt({ min: 0n })).map(([whole, fraction]) => `${whole}.${fraction}1`),
    ratio: fc.double({ noNaN: true, noDefaultInfinity: true }).map((number) => number + 0),
    note: text,
    words: fc.array(fc.option(text)),
    doc: fc.dictionary(text, fc.array(text), { noNullPrototype: true }),
  });
  const rows = fc.sample(row, { seed: 3, numRuns: 200 }).map((values, index) => ({ id: String(index), ...values }));
  await rig.data('POST', '/Source/createList', rows);
  await rig.settled();
  expect(await rig.data('POST', '/Copy/searchList', { fields: Object.keys(rows[0]), limitSize: 1000 })).toEqual(rows);
});

it('shows a trigger all of 150 columns', async () => {
  await rig.publish(rowFlow('wide', 'Wide', 'CreateEvent', [reply({ row: '{{ TriggerParams }}' })], { sync: true }));
  const row = Object.fromEntries(WIDE.map((name, index) => [name, index]));
  const id = await rig.data('POST', '/Wide/createOne', row);
  expect(await rig.runs({ flow: 'wide' })).toMatchObject([{ rowId: id, result: { row: { id, ...row } } }]);
});

it('handles odd names and a composite key', async () => {
  await rig.publish(rowFlow('lines', 'Line', 'ChangedEvent', [reply({ row: '{{ TriggerParams }}' })]));
  const row = { orderId: ID, 'Line no': 'a,"b', select: 1, 'a"b?$1': 'x', n: 2, t: 3, größe: 4 };
  const id = await rig.data('POST', '/Line/createOne', row);
  expect(await rig.data('POST', '/Line/updateOne', { ...row, n: 5 })).toBe(true);
  expect([await read('Line', id), await read('Line', [ID, 'a,"b'])]).toEqual(Array(2).fill({ ...row, n: 5 }));
  expect(await rig.data('POST', `/Line/deleteById?id=${encodeURIComponent(id)}`)).toBe(true);
  await rig.settled();
  const runs = await rig.runs({ flow: 'lines', rowId: id });
  expect(runs.map(({ result }) => result.row)).toEqual([{ ...row, n: 5 }, { ...row, n: 5 }, row]);
});
