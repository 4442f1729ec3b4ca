import { apiFlow, compute, create, get, node, reply, update } from '../support/flows.js';
import { startRig } from '../support/service.js';
import { until } from '../support/until.js';

let rig;
beforeAll(async () => {
  const schema = `CREATE TABLE item (id int PRIMARY KEY, name text, qty int, price numeric(8, 2), due date);
    CREATE VIEW many AS SELECT generate_series(1, 10001) AS n`;
  rig = await startRig(schema, 'Item=item,Many=many', { HEADRACE_PLUGINS: 'test/support/recording-plugin.js' });
});
beforeEach(() =>
  rig.db.query(`TRUNCATE item; INSERT INTO item VALUES
    (1, 'b', 5, 1.10, current_date - 9), (2, 'a', 7, 2.50, current_date + 9), (3, 'a', NULL, NULL, NULL)`),
);
afterAll(() => rig.stop());

async function run(nodeList, params = {}, more = {}) {
  await rig.publish(apiFlow('f', nodeList));
  return rig.fire('f', params, more);
}
/** The result of the last node, or the error. */
async function resultOf(nodes, params = {}) {
  const nodeList = [nodes].flat();
  const { data, error } = await run([...nodeList, reply({ it: `{{ ${nodeList.at(-1).key} }}` })], params);
  return error ?? data.it;
}
const column = async (name) => (await rig.db.query(`SELECT ${name} FROM item ORDER BY id`)).map((row) => row[name]);

// prettier-ignore
it.each([
  ['MultiRows', [{ id: 1, name: 'b' }, { id: 2, name: 'a' }, { id: 3, name: 'a' }], []],
  ['SingleRow', { id: 1, name: 'b' }, null],
  ['OneFieldValue', 'b', null],
  ['OneFieldValues', ['b', 'a'], []],
  ['Exist', true, false],
  ['Count', 3, 0],
])('GetData gives %s', async (kind, some, none) => {
  const read = get('a', 'Item', kind, { fields: ['name'], filters: ['id', '>', '{{ TriggerParams.above }}'] });
  expect(await resultOf(read, { above: 0 })).toEqual(some);
  expect(await resultOf(read, { above: 3 })).toEqual(none);
});

it('GetData cuts a result only when limitSize says so', async () => {
  expect(await resultOf(get('a', 'Many', 'MultiRows'))).toContain('More than 10000 Many rows');
  expect(await resultOf(get('a', 'Many', 'OneFieldValues', { fields: ['n'], orders: 'n desc', limitSize: 2 }))).toEqual(
    [10001, 10000],
  );
});

it.each([
  ['String', '1.50 + 1', '2.5'],
  ['Integer', '-7 / 2', -3],
  ['Integer', '2 ** 31', expect.stringContaining('out of range')],
  ['Long', '9223372036854775806 + 1', '9223372036854775807'],
  ['Double', '2 / 3', 0.67],
  ['BigDecimal', '0.1 + 0.2', 0.3],
  ['BigDecimal', '1 + 1e-20', '1.00000000000000000001'],
  ['Boolean', 'null', false],
  ['Date', "'2024-02-29 10:00:00'", '2024-02-29'],
  ['DateTime', "date('2024-02-29')", '2024-02-29 00:00:00'],
  ['Time', "'2024-02-29 10:11:12'", '10:11:12'],
])('ComputeData gives a %s for %s', async (type, expression, expected) => {
  expect(await resultOf(compute('a', expression, type))).toEqual(expected);
});

it('CreateData gives the new row, rounded to its columns', async () => {
  const row = await resultOf(create('a', 'Item', { id: 4, name: 'No. {{ TriggerParams.n }}', price: '{{ 2 / 3 }}' }), {
    n: 4,
  });
  expect(row).toEqual({ id: 4, name: 'No. 4', qty: null, price: 0.67, due: null });
  expect(await column('price')).toEqual(['1.10', '2.50', null, '0.67']);
});

it.each([
  [[1, 2, 2, 99], 1, [5, 0, null]],
  ['3', 1, [5, 7, 0]],
  [null, 0, [5, 7, null]],
  [[], 0, [5, 7, null]],
  [[null], 0, [5, 7, null]],
])('UpdateData changes the rows among %j that pass its filters too', async (ids, count, quantities) => {
  const params = {
    modelName: 'Item',
    pkVariable: '{{ TriggerParams.ids }}',
    filters: ['name', '=', 'a'],
    rowTemplate: { qty: 0 },
  };
  expect(await resultOf(node('a', 'UpdateData', params), { ids })).toBe(count);
  expect(await column('qty')).toEqual(quantities);
});

it('UpdateData has the database compute @field formulas', async () => {
  const rowTemplate = {
    qty: '{{ (@qty ?? 0) - 1 }}',
    price: '{{ @qty / TriggerParams.by }}',
    name: "{{ @name + '}}' }}",
  };
  // The 1 in the formula is a number, though a node has that id.
  const nodeList = [{ ...compute('one', '100'), id: 1 }, update('a', 'Item', '{{ [1, 2, 3] }}', rowTemplate)];
  expect(await resultOf(nodeList)).toContain('TriggerParams.by is null');
  expect(await resultOf(nodeList, { by: 0 })).toContain('division by zero');
  expect(await resultOf(nodeList, { by: 2 })).toBe(3);
  expect([await column('qty'), await column('price'), await column('name')]).toEqual([
    [4, 6, -1],
    ['2.50', '3.50', null],
    ['b}}', 'a}}', 'a}}'],
  ]);
});

it('ExtractTransform feeds DeleteData', async () => {
  const ids = node('ids', 'ExtractTransform', { collectionVariable: '{{ TriggerParams.lines }}', itemKey: 'id' });
  const lines = [{ id: 3 }, { id: null }, 2, { id: 1 }, { id: 3 }];
  expect(await resultOf(ids, { lines })).toEqual([3, 1]);
  expect(await resultOf(ids, { lines: 'x' })).toContain('not a list');
  expect(
    await resultOf([ids, node('a', 'DeleteData', { modelName: 'Item', pkVariable: '{{ ids }}' })], { lines }),
  ).toBe(2);
  expect(await column('id')).toEqual([2]);
});

it('gives each run its context', async () => {
  const dataTemplate = {
    days: '{{ [ChronoUnit.between(ChronoUnit.DAYS, YESTERDAY, TODAY), date(NOW) == TODAY] }}',
    deep: [{ text: 'Row {{ SourceRowId }} by {{ USER_ID }}{{ Previous }}', '{{ key }}': '{{ TriggerParams }}' }],
  };
  const { data } = await run([reply(dataTemplate)], { a: [1] }, { sourceRowId: 5, actor: { userId: 9 } });
  expect(data).toEqual({ days: [1, true], deep: [{ text: 'Row 5 by 9', '{{ key }}': { a: [1] } }] });
});

describe('TriggerSubflow', () => {
  const child = (more) => ({
    name: 'child',
    triggerList: [{ key: 'child', eventType: 'SubflowEvent', triggerCondition: 'id > 3' }],
    nodeList: [create('row', 'Item', { id: '{{ TriggerParams.id }}' }), reply({ made: '{{ row.id }}' })],
    ...more,
  });
  const call = node('a', 'TriggerSubflow', {
    subflowTriggerId: 'child',
    dataTemplate: { id: '{{ TriggerParams.id }}' },
  });

  it.each([
    [true, { made: 4 }],
    [false, true],
  ])('with sync %s gives %j, and leaves nothing when its caller fails', async (sync, result) => {
    await rig.publish(child({ sync }));
    expect(await resultOf(call, { id: 0 })).toBeNull();
    expect(await resultOf(call, { id: 4 })).toEqual(result);
    expect((await run([call, compute('b', '1 / a.none')], { id: 5 })).status).toBe(422);
    await rig.settled();
    expect(await column('id')).toEqual([1, 2, 3, 4]);
    const [childRun] = await rig.runs({ flow: 'child', status: 'Completed' });
    expect(childRun).toMatchObject({ result: { made: 4 }, depth: 1, cause: { flow: 'f' } });
  });

  it('stops a flow that calls itself', async () => {
    const { status, errorCode } = await run([node('a', 'TriggerSubflow', { subflowTriggerId: 'f' })]);
    expect([status, errorCode]).toEqual([422, 'CHAIN_TOO_DEEP']);
  });
});

it('AsyncTask hands its parameters to a plugin, after a commit only', async () => {
  const { calls } = await import('../support/recording-plugin.js');
  const dataTemplate = { n: '{{ TriggerParams.n }}', long: '{{ 2 ** 63 }}' };
  const nodeList = [
    node('a', 'AsyncTask', { asyncTaskHandlerCode: 'record', dataTemplate }),
    compute('b', '1 / TriggerParams.n'),
  ];
  expect((await run(nodeList, { n: 0 })).status).toBe(422);
  await run(nodeList, { n: 1 }, { actor: { userId: 'ann' } });
  await until('the task has run', () => calls.length);
  await rig.settled();
  expect(calls).toEqual([{ params: { n: 1, long: '9223372036854775808' }, flow: 'f', userId: 'ann' }]);
});
