import { apiFlow, compute, get, node, rowFlow, update, validate } from '../support/flows.js';
import { each, edge, give, log, notes, scope, startControlRig } from './rig.js';

let rig;
beforeAll(async () => (rig = await startControlRig()));
beforeEach(() => rig.db.query('TRUNCATE item, log RESTART IDENTITY'));
afterAll(() => rig.stop());

it.each([
  [true, 20, ['big', 'join']],
  [true, 5, ['some', 'join']],
  [true, 0, ['none', 'join']],
  [false, 20, ['big', 'some', 'join']],
  [false, 0, ['none', 'join']],
])('a gateway with serialGateway %s takes for %d the branches %j', async (serialGateway, n, expected) => {
  const edgeList = [
    edge('gate', 'none', { on: 'default' }),
    edge('gate', 'big', { condition: 'TriggerParams.n > 10' }),
    edge('gate', 'some', { condition: 'TriggerParams.n > 0' }),
    ...['none', 'big', 'some'].map((branch) => edge(branch, 'join')),
  ];
  await rig.publish(
    apiFlow(
      'gate',
      [
        node('gate', 'BranchGateway', { serialGateway }),
        ...['big', 'some', 'none', 'join'].map((key) => log(key, key)),
      ],
      { edgeList },
    ),
  );
  await rig.fire('gate', { n });
  expect(await notes(rig)).toEqual(expected);
});

describe('a scope with an error edge', () => {
  const flow = (name, more = {}) =>
    apiFlow(
      name,
      [
        log('before', 'before'),
        scope('both', [
          log('one', 'one'),
          node('child', 'TriggerSubflow', { subflowTriggerId: 'later' }),
          log('two', '{{ TriggerParams.note }}'),
        ]),
        log('done', 'made {{ one.note }}'),
        log('caught', '{{ Error.code }} at {{ Error.node }}, with {{ one }}'),
      ],
      { edgeList: [edge('before', 'both'), edge('both', 'done'), edge('both', 'caught', { on: 'error' })], ...more },
    );
  beforeAll(() => rig.publish(apiFlow('later', [log('later', 'later')], { sync: false })));

  it.each([true, false])('commits whole or not at all, with rollbackOnFail %s', async (rollbackOnFail) => {
    await rig.publish(flow('scoped', { rollbackOnFail }));
    await rig.fire('scoped', { note: 'bad' });
    await rig.settled();
    await rig.fire('scoped', { note: 'two' });
    await rig.settled();
    expect(await notes(rig)).toEqual([
      'before',
      'CONSTRAINT_VIOLATION at two, with ',
      'before',
      'one',
      'two',
      'made one',
      'later',
    ]);
  });

  it('catches the veto of what it wrote, but not of what was written before it', async () => {
    await rig.publish(flow('scoped'));
    const rule = (note) =>
      rowFlow('rule', 'Log', 'CreateEvent', [validate('v', `TriggerParams.note != '${note}'`)], {
        flowType: 'ValidationFlow',
      });
    await rig.publish(rule('two'));
    await rig.fire('scoped', { note: 'two' });
    expect(await notes(rig)).toEqual(['before', 'RULE_REJECTED at both, with ']);

    await rig.db.query('TRUNCATE log');
    await rig.publish(rule('before'));
    expect(await rig.fire('scoped', { note: 'two' })).toMatchObject({ status: 422, flow: 'rule' });
    expect(await notes(rig)).toEqual([]);
    await rig.publish({ ...rule('none'), active: false });
  });

  it("works inside a writer's transaction", async () => {
    const { nodeList, edgeList } = flow('on-row');
    nodeList[1].childNodes[2] = log('two', '{{ TriggerParams.state }}');
    const onRow = rowFlow('on-row', 'Item', 'CreateEvent', nodeList, { sync: true, edgeList });
    await rig.publish(onRow);
    await rig.data('POST', '/Item/createList', [{ state: 'bad' }, { state: 'two' }]);
    await rig.settled();
    expect(await notes(rig)).toEqual([
      'before',
      'CONSTRAINT_VIOLATION at two, with ',
      'before',
      'one',
      'two',
      'made one',
      'later',
    ]);
    await rig.publish({ ...onRow, active: false });
  });
});

it('lets the condition of an error edge choose the errors that it takes', async () => {
  const edgeList = [edge('divide', 'caught', { on: 'error', condition: "Error.code == 'EXPRESSION_ERROR'" })];
  const exceptionPolicy = {
    exceptionWhen: 'ResultIsEmptyOrZero',
    exceptionSignal: 'ThrowException',
    exceptionMessage: 'Zero',
  };
  await rig.publish(
    apiFlow(
      'choosy',
      [
        { ...compute('divide', 'TriggerParams.a / TriggerParams.b'), exceptionPolicy },
        give('caught', { at: '{{ Error.node }}' }),
      ],
      { edgeList },
    ),
  );
  expect((await rig.fire('choosy', { a: 1, b: 0 })).data).toEqual({ at: 'divide' });
  expect(await rig.fire('choosy', { a: 0, b: 1 })).toMatchObject({ status: 422, error: 'Zero' });
});

it('times out a node that waits for a lock, and goes on by its error edge', async () => {
  await rig.db.query('INSERT INTO item DEFAULT VALUES');
  const blocker = await rig.db.connect();
  await blocker.query('BEGIN; UPDATE item SET rank = 1');
  const nodes = [
    { ...update('slow', 'Item', '{{ TriggerParams.id }}', { rank: 2 }), timeoutMs: 100 },
    log('caught', '{{ Error.code }}'),
  ];
  await rig.publish(apiFlow('impatient', nodes, { edgeList: [edge('slow', 'caught', { on: 'error' })] }));
  await rig.fire('impatient', { id: 1 });
  await blocker.query('ROLLBACK');
  expect(await notes(rig)).toEqual(['TIMEOUT']);
});

it.each([
  [true, true],
  [true, false],
  [false, true],
  [false, false],
])('retries a node and writes once, with sync %s and rollbackOnFail %s', async (sync, rollbackOnFail) => {
  await rig.db.query(`
    DROP SEQUENCE IF EXISTS tries; CREATE SEQUENCE tries;
    CREATE OR REPLACE FUNCTION flaky() RETURNS trigger LANGUAGE plpgsql AS
      $$ BEGIN IF nextval('tries') < 3 THEN RAISE 'not yet'; END IF; RETURN NEW; END $$;
    CREATE OR REPLACE TRIGGER flaky BEFORE INSERT ON log FOR EACH ROW WHEN (NEW.note = 'flaky') EXECUTE FUNCTION flaky()`);
  const flow = (maxAttempts) =>
    apiFlow('retries', [log('before', 'before'), { ...log('flaky', 'flaky'), retry: { maxAttempts, delayMs: 5 } }], {
      sync,
      rollbackOnFail,
    });
  await rig.publish(flow(3));
  expect((await rig.fire('retries')).status).toBe(200);
  await rig.settled();
  expect(await notes(rig)).toEqual(['before', 'flaky']);
  expect(await rig.db.query('SELECT last_value::int FROM tries')).toEqual([{ last_value: 3 }]);
});

it('loses no update when the node that writes has retries, without rollbackOnFail', async () => {
  await rig.db.query('INSERT INTO item (rank) VALUES (100)');
  const take = { ...update('take', 'Item', '{{ item.id }}', { rank: '{{ item.rank - 1 }}' }), retry: { delayMs: 1 } };
  await rig.publish(
    apiFlow('stock', [get('item', 'Item', 'SingleRow', { filters: ['id', '=', 1] }), take], { rollbackOnFail: false }),
  );
  await Promise.all(Array.from({ length: 10 }, () => rig.fire('stock')));
  expect(await rig.db.query('SELECT rank FROM item')).toEqual([{ rank: 90 }]);
});

it('does not return what an undone scope has set', async () => {
  const undone = scope('undone', [log('row', 'row'), give('reply', { id: '{{ row.id }}' }), validate('no', 'false')]);
  await rig.publish(
    apiFlow('undone', [undone, compute('caught', '1')], { edgeList: [edge('undone', 'caught', { on: 'error' })] }),
  );
  expect(await rig.fire('undone')).toMatchObject({ status: 200, data: null });
});

it('moves the run and its row to a stage', async () => {
  await rig.db.query('INSERT INTO item DEFAULT VALUES');
  const flow = apiFlow('staged', [node('move', 'TransferStage', { stage: 7, field: 'state' })], {
    triggerList: [{ key: 'staged', eventType: 'ApiEvent', sourceModel: 'Item' }],
    stageList: [{ name: 'New' }, { id: 7, name: 'In {{ review }}' }],
  });
  await rig.publish(flow);
  await rig.fire('staged', {}, { sourceModel: 'Item', sourceRowId: 1 });
  expect(await rig.db.query('SELECT state FROM item')).toEqual([{ state: 'In {{ review }}' }]);
  expect((await rig.runs({ flow: 'staged' }))[0].stage).toBe('In {{ review }}');
  expect(await rig.fire('staged', {}, { sourceModel: 'Item', sourceRowId: 2 })).toMatchObject({
    status: 422,
    errorCode: 'MISSING_VALUE',
  });
  expect(await rig.publish(flow)).toMatchObject({ changed: false });
});

it('reports the faults of nested nodes with their places', async () => {
  const nodeList = [
    each('loop', '{{ TriggerParams.list }}', 'item', [get('inside', 'Item', 'Count'), compute('typo', 'itme')]),
    compute('late', 'inside + item + Error.code'),
    scope('empty', []),
    node('move', 'TransferStage', { stage: 'Nowhere' }),
  ];
  const edgeList = [edge('loop', 'late'), edge('late', 'empty'), edge('empty', 'move'), edge('inside', 'late')];
  const { faults } = await rig.request('PUT', '/automation/flows/faulty', apiFlow('faulty', nodeList, { edgeList }));
  expect(faults.map(({ code, path }) => `${code} ${path}`)).toEqual([
    'INVALID_EDGE edgeList[3]',
    'UNKNOWN_VARIABLE nodeList[0].childNodes[1].nodeParams.expression',
    ...Array(3).fill('UNKNOWN_VARIABLE nodeList[1].nodeParams.expression'),
    'INVALID_PROPERTY nodeList[2]',
    'UNKNOWN_STAGE nodeList[3].nodeParams.stage',
  ]);
  expect(faults[1].hint).toBe('Did you mean "item"?');
});
