import fc from 'fast-check';
import { apiFlow, compute, get, node, update, validate } from '../support/flows.js';
import { each, give, log, notes, startControlRig } from './rig.js';

let rig;
beforeAll(async () => (rig = await startControlRig({ HEADRACE_SENSITIVE_FIELDS: 'Item.secret' })));
beforeEach(() => rig.db.query('TRUNCATE item, log RESTART IDENTITY'));
afterAll(() => rig.stop());

const signalIf = (key, condition, exceptionSignal) =>
  node(key, 'Condition', { passCondition: `!(${condition})`, exceptionSignal });
const pages = (childNodes, params = {}) =>
  node('pages', 'LoopByPage', { model: 'Item', pageParamNaming: 'page', ...params }, { childNodes });

it('collects what nested loops return, and makes that the result of the flow', async () => {
  const inner = each(
    'inner',
    '{{ row }}',
    'cell',
    [give('cellValue', { at: '{{ r }}/{{ c }}', twice: '{{ cell * 2 }}' })],
    { indexNaming: 'c' },
  );
  await rig.publish(
    apiFlow('nested', [each('outer', '{{ TriggerParams.rows }}', 'row', [inner], { indexNaming: 'r' })]),
  );
  expect((await rig.fire('nested', { rows: [[1, 2], [], [0.1]] })).data).toEqual([
    [
      { at: '0/0', twice: 2 },
      { at: '0/1', twice: 4 },
    ],
    [{ at: '2/0', twice: 0.2 }],
  ]);
});

it('leaves only the inner loop on EndLoopNode, and the whole flow on EndFlow', async () => {
  const inner = each('inner', '{{ TriggerParams.list }}', 'b', [
    signalIf('leave', 'b > a', 'EndLoopNode'),
    log('pair', '{{ a }}{{ b }}'),
  ]);
  await rig.publish(
    apiFlow('signals', [
      each('outer', '{{ TriggerParams.list }}', 'a', [signalIf('end', 'a == 3', 'EndFlow'), inner]),
      log('after', 'after'),
    ]),
  );
  await rig.fire('signals', { list: [1, 2, 3, 4] });
  expect(await notes(rig)).toEqual(['11', '21', '22']);
});

it('does not let one turn see the results of the one before', async () => {
  const body = [{ ...compute('odd', 'n'), nodeCondition: 'n % 2 == 1' }, give('seen', { odd: '{{ odd }}' })];
  await rig.publish(apiFlow('fresh', [each('loop', '{{ TriggerParams.list }}', 'n', body)]));
  expect((await rig.fire('fresh', { list: [1, 2] })).data).toEqual([{ odd: 1 }, { odd: null }]);
});

describe('when a turn fails', () => {
  const flow = (name, onError, more = {}) =>
    apiFlow(
      name,
      [
        each(
          'loop',
          '{{ TriggerParams.list }}',
          'text',
          [
            log('first', 'before {{ text }}'),
            log('second', '{{ text }}'),
            validate('rule', "text != 'no'", 'Not {{ text }}'),
          ],
          { onError },
        ),
        give('reply', { loop: '{{ loop }}' }),
      ],
      more,
    );

  it('stops and undoes everything by default', async () => {
    await rig.publish(flow('stops', undefined));
    expect(await rig.fire('stops', { list: ['a', 'no', 'b'] })).toMatchObject({
      status: 422,
      error: 'Not no',
      node: 'rule',
    });
    expect(await notes(rig)).toEqual([]);
  });

  it('undoes that turn alone and lists it, if told to go on', async () => {
    await rig.publish(flow('goes-on', 'continue'));
    expect((await rig.fire('goes-on', { list: ['a', 'bad', 'no', 'b'] })).data.loop).toMatchObject({
      count: 4,
      failed: 2,
      failures: [
        { index: 1, code: 'CONSTRAINT_VIOLATION', node: 'second' },
        { index: 2, code: 'RULE_REJECTED', message: 'Not no' },
      ],
    });
    expect(await notes(rig)).toEqual(['before a', 'a', 'before b', 'b']);
  });

  it('resumes at the failed node of that turn without rollbackOnFail', async () => {
    await rig.publish(flow('resumes', 'stop', { sync: false, rollbackOnFail: false }));
    await rig.fire('resumes', { list: ['a', 'bad', 'b'] });
    await rig.settled();
    expect(await notes(rig)).toEqual(['before a', 'a', 'before bad']);

    await rig.db.query('ALTER TABLE log DROP CONSTRAINT log_note_check');
    await rig.data('POST', '/automation/runs/retry', { flow: 'resumes' });
    await rig.settled();
    expect(await notes(rig)).toEqual(['before a', 'a', 'before bad', 'bad', 'before b', 'b']);
    await rig.db.query("TRUNCATE log; ALTER TABLE log ADD CHECK (note <> 'bad')");
  });
});

it('keeps the secrets of earlier turns out of the history after a resume, and retries no run that has lost them', async () => {
  await rig.db.query("INSERT INTO item (secret) VALUES ('s3cret-1'), ('s3cret-2')");
  const read = get('item', 'Item', 'SingleRow', { filters: ['id', '=', '{{ n }}'] });
  const flow = (name, check) =>
    apiFlow(
      name,
      [each('loop', '{{ TriggerParams.list }}', 'n', [check, read, give('found', { word: '{{ item.secret }}' })])],
      { sync: false, rollbackOnFail: false },
    );
  await rig.db.query(`
    CREATE SEQUENCE tries;
    CREATE FUNCTION once() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN IF nextval('tries') = 1 THEN RAISE 'not yet'; END IF; RETURN NEW; END $$;
    CREATE TRIGGER once BEFORE INSERT ON log FOR EACH ROW WHEN (NEW.note = 'turn 2') EXECUTE FUNCTION once()`);
  await rig.publish(flow('resumed', log('turn', 'turn {{ n }}')));
  await rig.publish(flow('lost', validate('turn', 'n == 1')));
  for (const name of ['resumed', 'lost']) await rig.fire(name, { list: [1, 2] });
  await rig.settled();
  expect(await rig.runs({ flow: 'resumed' })).toMatchObject([
    { attempts: 2, result: [{ word: '[redacted]' }, { word: '[redacted]' }] },
  ]);
  expect(await rig.data('POST', '/automation/runs/retry', { flow: 'lost' })).toMatchObject({
    retried: 0,
    refused: [{ reason: expect.stringContaining('sensitive') }],
  });
});

it('skips no row when its body takes rows out of the filter, and keeps the trace short', async () => {
  await rig.db.query('INSERT INTO item (rank) SELECT generate_series(1, 25)');
  const body = [each('rows', '{{ page }}', 'row', [update('done', 'Item', '{{ row.id }}', { state: 'done' })])];
  await rig.publish(
    apiFlow('paged', [
      pages(body, { pageSize: 4, filters: ['state', '=', 'new'] }),
      give('reply', { pages: '{{ pages.count }}' }),
    ]),
  );
  expect((await rig.fire('paged')).data).toEqual({ pages: 7 });
  expect(await rig.db.query('SELECT DISTINCT state FROM item')).toEqual([{ state: 'done' }]);
  expect((await rig.runs({ flow: 'paged' }))[0].trace.map((step) => step.node)).toEqual([
    'pages',
    'rows',
    'done',
    'reply',
  ]);
});

it.each(['rank ASC', 'rank DESC', 'rank DESC, id DESC', 'id DESC'])(
  'pages in the order %s as one query would, with ties and nulls',
  async (orders) => {
    await rig.publish(
      apiFlow('ordered', [pages([give('ids', { ids: '{{ map(page, (row) => row.id) }}' })], { pageSize: 3, orders })]),
    );
    const property = fc.asyncProperty(
      fc.array(fc.option(fc.integer({ min: 1, max: 3 })), { minLength: 1, maxLength: 12 }),
      async (ranks) => {
        await rig.db.query('DELETE FROM item');
        await rig.db.query('INSERT INTO item (rank) SELECT unnest($1::int[])', [ranks]);
        const expected = await rig.db.query(`SELECT id FROM item ORDER BY ${orders}, id`);
        expect((await rig.fire('ordered')).data.flatMap(({ ids }) => ids)).toEqual(expected.map(({ id }) => id));
      },
    );
    await fc.assert(property, { seed: 5, numRuns: 6 });
  },
);

it('fails on something that is not a list, and past the limit of turns', async () => {
  const list = '{{ TriggerParams.list }}';
  await rig.publish(
    apiFlow('square', [each('outer', list, 'a', [each('inner', list, 'b', [compute('sum', 'a + b')])])]),
  );
  expect(await rig.fire('square', {})).toMatchObject({ status: 422, error: `${list} is null, not a list` });
  expect(await rig.fire('square', { list: Array(1001).fill(1) })).toMatchObject({
    status: 422,
    errorCode: 'LIMIT_EXCEEDED',
  });
});

it("takes Softa's flat nodes with parentId, and publishes the same content as one version", async () => {
  const flow = apiFlow('flat', [
    { id: 2, parentId: 1, nodeType: 'ReturnData', nodeParams: { dataTemplate: { n: '{{ item1 }}' } } },
    {
      id: 1,
      nodeType: 'LoopByDataset',
      nodeParams: { dataSetParam: '{{ TriggerParams.list }}', loopItemNaming: 'item1' },
    },
  ]);
  await rig.publish(flow);
  expect((await rig.fire('flat', { list: [7] })).data).toEqual([{ n: 7 }]);
  const nested = apiFlow('kept', [each('loop', '{{ TriggerParams.list }}', 'n', [{ ...log(undefined, '{{ n }}') }])]);
  await rig.publish(nested);
  expect(await rig.publish(nested)).toMatchObject({ changed: false });
  expect(await rig.data('POST', '/automation/flows/kept/publish')).toMatchObject({ changed: false, version: 1 });
});
