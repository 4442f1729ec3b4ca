import { log, startApplication, VALIDATION } from '../support/application.js';
import { hold, range } from '../support/faults.js';
import { compute, create, get, node, reply, rowFlow, update, validate } from '../support/flows.js';

let app, orders;
beforeAll(async () => ({ orders } = app = await startApplication()));
beforeEach(() => app.reset('INSERT INTO customer (id) VALUES (1); INSERT INTO orders (id) VALUES (1), (2), (3)'));
afterAll(() => app.stop());

const transition = log('{{ SourceRowId }} {{ Previous.status }}>{{ TriggerParams.status }}');

it('gives one event for each row of a bulk update, with its old and new values', async () => {
  await app.publish(rowFlow('bulk', 'Order', 'UpdateEvent', [transition]));
  await orders.update({ status: 'NEW' }, { status: 'PAID' });
  expect((await app.logged()).sort()).toEqual(['1 NEW>PAID', '2 NEW>PAID', '3 NEW>PAID']);
});

it('sees a changed key as one update', async () => {
  await app.publish(
    rowFlow('rekey', 'Order', 'ChangedEvent', [log('{{ Previous.id }}>{{ TriggerParams.id }} {{ SourceRowId }}')]),
  );
  await app.dataSource.query('UPDATE orders SET id = 8 WHERE id = 1; UPDATE orders SET id = 9 WHERE id = 8');
  expect(await app.logged()).toEqual(['1>9 9']);
});

it('sees no false change in arrays, jsonb or json', async () => {
  await orders.save({ id: 1, tags: ['a'], meta: { a: 1 }, raw: { b: 1 } });
  await app.publish(
    rowFlow(
      'meta',
      'Order',
      'UpdateEvent',
      [log('a={{ TriggerParams.meta.a }}')],
      {},
      { sourceFields: ['tags', 'meta'] },
    ),
  );
  await orders.save({ id: 1, note: 'only this', tags: ['a'], meta: { a: 1 }, raw: { b: 1 } });
  await orders.update(1, { note: 'only this' });
  await orders.save({ id: 1, meta: { a: 2 } });
  expect(await app.logged()).toEqual(['a=2']);
});

it('starts nothing ahead of the commit, and nothing after a rollback', async () => {
  const read = get('now', 'Order', 'SingleRow', { filters: ['id', '=', '{{ SourceRowId }}'] });
  await app.publish(rowFlow('ahead', 'Order', 'UpdateEvent', [read, log('{{ now.id }} {{ now.status }}')]));
  const undone = app.dataSource.transaction(async (manager) => {
    await manager.update('Order', 3, { status: 'PAID' });
    throw new Error('undo');
  });
  await expect(undone).rejects.toThrow('undo');
  await app.dataSource.transaction(async (outer) => {
    await outer.transaction((inner) => inner.update('Order', 1, { status: 'PAID' }));
    await orders.update(2, { status: 'SENT' });
    expect(await app.logged()).toEqual(['2 SENT']);
  });
  expect(await app.logged()).toEqual(['2 SENT', '1 PAID']);
});

it("validates 50 concurrent saves on a pool of 10, each on the writer's own connection", async () => {
  const exists = get('known', 'Customer', 'Exist', { filters: ['id', '=', '{{ TriggerParams.customerId }}'] });
  await app.publish(
    rowFlow('pool', 'Order', 'CreateEvent', [exists, validate('ok', 'known && TriggerParams.total > 10')], VALIDATION),
  );
  const saves = await Promise.allSettled(range(50).map((total) => app.customers.save({ orders: [{ total }] })));
  expect(saves.map(({ status }) => status)).toEqual([...Array(10).fill('rejected'), ...Array(40).fill('fulfilled')]);
  expect(await app.customers.count()).toBe(41);
  expect(await app.runs({ status: 'Failed' })).toHaveLength(10);
});

describe('chains', () => {
  const bump = [update('bump', 'Order', '{{ SourceRowId }}', { total: '{{ @total + 1 }}' })];

  it('stops an async loop at 16 runs, and shows the causes', async () => {
    await app.publish(rowFlow('loop', 'Order', 'UpdateEvent', bump));
    await orders.update(1, { total: 100 });
    await app.settled();
    expect((await orders.findOneBy({ id: 1 })).total).toBe('116');
    const [last, ...earlier] = await app.runs();
    expect(last).toMatchObject({ status: 'Failed', depth: 16, attempts: 1, error: { code: 'CHAIN_TOO_DEEP' } });
    expect(last.causes.map(({ runId }) => runId)).toEqual(earlier.map(({ id }) => id).reverse());
  });

  it('vetoes the write that began a sync loop', async () => {
    await app.publish(rowFlow('sync-loop', 'Order', 'UpdateEvent', bump, { sync: true }));
    await expect(orders.update(1, { total: 100 })).rejects.toMatchObject({ code: 'CHAIN_TOO_DEEP' });
    expect((await orders.findOneBy({ id: 1 })).total).toBe('1');
    expect(await app.runs()).toMatchObject([{ status: 'Failed', depth: 16 }]);
  });

  it.each([false, true])('runs the next flow once for each row, with its own cause (sync: %s)', async (sync) => {
    await app.publish(
      rowFlow('invoice', 'Order', 'CreateEvent', [create('doc', 'Doc', { title: '{{ SourceRowId }}' })], { sync }),
      rowFlow('send', 'Doc', 'CreateEvent', [reply({ order: '{{ TriggerParams.title }}' })]),
    );
    await orders.insert(range(5).map((total) => ({ total })));
    await app.settled();
    const invoices = new Map((await app.runs({ flow: 'invoice' })).map((run) => [run.id, run.rowId]));
    const sent = await app.runs({ flow: 'send' });
    expect(sent.map(({ result }) => String(result.order)).sort()).toEqual(['101', '102', '103', '104', '105']);
    for (const { cause, result } of sent) expect(invoices.get(cause.runId)).toBe(String(result.order));
  });

  it("lets a validation veto an async flow's write, which then fails for good", async () => {
    await app.publish(
      rowFlow('no-docs', 'Doc', 'CreateEvent', [validate('never', 'false', 'No documents')], VALIDATION),
      rowFlow('write-doc', 'Order', 'CreateEvent', [log('first'), create('doc', 'Doc', { title: 'x' })]),
    );
    await orders.insert({ total: 1 });
    expect(await app.logged()).toEqual([]);
    const failure = { status: 'Failed', attempts: 1, error: { message: 'No documents', flow: 'no-docs' } };
    expect(await app.runs({ flow: 'write-doc' })).toMatchObject([failure]);
    expect(await app.runs({ flow: 'no-docs' })).toMatchObject([{ ...failure, cause: { flow: 'write-doc' } }]);
  });
});

it.each([
  ['a sync flow that passes', true, 'true'],
  ['a sync flow that fails', true, 'false'],
  ['an async flow that passes', false, 'true'],
  ['an async flow that fails', false, 'false'],
])('keeps a sensitive value out of history, errors and logs in %s', async (_, sync, passes) => {
  const nodes = [
    compute('copy', "'pw:' + TriggerParams.password", 'String'),
    reply({ row: '{{ TriggerParams }}', copy: '{{ copy }}' }),
    node('warn', 'Condition', {
      passCondition: 'false',
      exceptionSignal: 'LogError',
      exceptionMessage: 'saw {{ copy }}',
    }),
    validate('check', passes, 'Bad {{ TriggerParams.password }}'),
  ];
  await app.publish(rowFlow('secret', 'Customer', 'CreateEvent', nodes, { sync, debugMode: true }));
  const error = await app.customers.insert({ password: 's3cret-42' }).then(() => '', String);
  await app.settled();
  const stored = await app.db.query(`SELECT t::text FROM headrace.flow_instance t
    UNION ALL SELECT t::text FROM headrace.flow_debug_history t UNION ALL SELECT t::text FROM headrace.flow_event t`);
  const everything = JSON.stringify([error, stored, app.lines]);
  expect(JSON.stringify(stored)).toContain('[redacted]');
  expect(everything).not.toContain('s3cret-42');
});

it('does not hold up a write while a publish waits for a long transaction on another table', async () => {
  const release = await hold(app.db, "INSERT INTO log (text) VALUES ('held')");
  const published = app.publish(rowFlow('on-log', 'Log', 'DeleteEvent', [reply({ seen: true })]));
  await orders.update(1, { status: 'PAID' });
  await release();
  await published;
  await app.dataSource.query('DELETE FROM log');
  await app.settled();
  expect(await app.runs()).toMatchObject([{ flow: 'on-log', result: { seen: true } }]);
});
