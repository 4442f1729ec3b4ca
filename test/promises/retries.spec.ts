import { log, logged, startApplication } from '../support/application.js';
import { failLog, hold, range } from '../support/faults.js';
import { apiFlow, node, reply, rowFlow, update, validate } from '../support/flows.js';
import { until, untilBlocked } from '../support/until.js';

const SCHEMA = [
  failLog('twice', 'twice', 2),
  failLog('always', 'always', 1e6),
  failLog('resumed', 'resumed', 1),
  failLog('ordered', '1:5', 1),
].join('');

let app, orders, db;
beforeAll(async () => ({ orders, db } = app = await startApplication({ maxAttempts: 3 }, SCHEMA)));
beforeEach(() =>
  app.reset('INSERT INTO customer (id) VALUES (1); INSERT INTO orders (id, total) VALUES (1, 0), (2, 0)'),
);
afterAll(() => app.stop());

const noted = log('{{ TriggerParams.note }}', 'noted');

it('undoes a failed attempt, and writes once when a later one passes', async () => {
  await app.publish(rowFlow('retried', 'Order', 'CreateEvent', [log('first'), noted]));
  await orders.insert({ note: 'twice' });
  expect(await app.logged()).toEqual(['first', 'twice']);
  expect(await app.runs()).toMatchObject([{ status: 'Completed', attempts: 3 }]);
});

it('keeps a failure after the last attempt, and lets the other runs of its batch commit', async () => {
  await app.publish(rowFlow('kept', 'Order', 'CreateEvent', [noted]));
  await orders.insert(['a', 'always', 'b'].map((note) => ({ note })));
  expect((await app.logged()).sort()).toEqual(['a', 'b']);
  expect(await app.runs({ status: 'Failed' })).toMatchObject([
    { rowId: '102', attempts: 3, error: { code: 'DATABASE_REJECTED', node: 'noted', message: 'not yet' } },
  ]);
  expect(await db.query('SELECT status, attempts, last_error FROM headrace.flow_event')).toEqual([
    { status: 'Failed', attempts: 3, last_error: 'not yet' },
  ]);
});

it('does not repeat a rejection', async () => {
  await app.publish(rowFlow('rejects', 'Order', 'CreateEvent', [log('undone'), validate('no', 'false')]));
  await orders.insert({ total: 1 });
  expect(await app.logged()).toEqual([]);
  expect(await app.runs()).toMatchObject([{ status: 'Failed', attempts: 1, violation: false }]);
});

it('without rollbackOnFail, keeps finished nodes and resumes at the failed one', async () => {
  const nodes = [log('first', 'first'), noted, log('after {{ first.text }}')];
  await app.publish(rowFlow('resumes', 'Order', 'CreateEvent', nodes, { rollbackOnFail: false }));
  await orders.insert({ note: 'resumed' });
  expect(await app.logged()).toEqual(['first', 'resumed', 'after first']);
  const [run] = await app.runs();
  expect([run.attempts, ...run.trace.map((step) => `${step.node} ${step.status}`)]).toEqual([
    2,
    'first completed',
    'noted failed',
    'noted completed',
    'log completed',
  ]);
});

it('spends no attempt on a lock, and runs the other rows meanwhile', async () => {
  const nodes = [
    update('touch', 'Order', '{{ TriggerParams.credit }}', { note: 'touched' }),
    log('{{ TriggerParams.credit }}'),
  ];
  await app.publish(rowFlow('locked', 'Customer', 'CreateEvent', nodes));
  const release = await hold(db, 'SELECT FROM orders WHERE id = 1 FOR UPDATE');
  await app.customers.insert([{ credit: 1 }, { credit: 2 }]);
  await until(
    'the run has given way',
    async () => (await db.query('SELECT FROM headrace.flow_event WHERE last_error IS NOT NULL')).length,
  );
  await until('the other row has run', async () => (await logged(db)).includes('2'));
  await release();
  expect(await app.logged()).toEqual(['2', '1']);
  expect((await app.runs()).map(({ attempts }) => attempts)).toEqual([1, 1]);
});

it('writes once when its connection is cut in the middle of a run', async () => {
  await app.publish(
    rowFlow('cut', 'Order', 'CreateEvent', [
      log('first'),
      update('touch', 'Customer', '{{ 0 + 1 }}', { credit: '{{ @credit + 1 }}' }),
    ]),
  );
  const release = await hold(db, 'SELECT FROM customer FOR UPDATE');
  await orders.insert({ total: 1 });
  await until('a waiting run is cut off', async () => {
    const cut = await db.query(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
      WHERE datname = current_database() AND wait_event_type = 'Lock'`);
    return cut.length > 0;
  });
  await release();
  expect(await app.logged()).toEqual(['first']);
  expect(await db.query('SELECT credit FROM customer')).toEqual([{ credit: '101' }]);
  expect(await app.runs()).toMatchObject([{ status: 'Completed', attempts: 1 }]);
});

it('sends no async subflow from a transaction that rolled back', async () => {
  const child = { name: 'child', triggerList: [{ key: 'child', eventType: 'SubflowEvent' }], nodeList: [noted] };
  const call = node('call', 'TriggerSubflow', {
    subflowTriggerId: 'child',
    dataTemplate: { note: '{{ TriggerParams.note }}' },
  });
  await app.publish(
    child,
    rowFlow('parent', 'Order', 'CreateEvent', [call, validate('ok', "TriggerParams.note == 'good'")]),
  );
  await orders.insert([{ note: 'bad' }, { note: 'good' }]);
  expect(await app.logged()).toEqual(['good']);
  expect(await app.runs({ flow: 'child' })).toMatchObject([{ depth: 1, cause: { flow: 'parent', rowId: '102' } }]);
});

describe('the order of one row', () => {
  const copy = rowFlow('copy', 'Order', 'UpdateEvent', [log('{{ SourceRowId }}:{{ TriggerParams.total }}')]);

  it('follows its commits across a retry and outside writes', async () => {
    await app.publish(copy);
    for (const total of range(20))
      await (total % 3 ? app.dataSource : db).query(`UPDATE orders SET total = ${total} WHERE id = 1`);
    expect(await app.logged()).toEqual(range(20).map((total) => `1:${total}`));
    expect((await app.runs()).filter(({ attempts }) => attempts === 2)).toHaveLength(1);
  });

  it('follows commits, not the starts of transactions', async () => {
    await app.publish(copy);
    const commit = await hold(db, 'UPDATE orders SET total = 10 WHERE id = 1');
    const second = orders.increment({ id: 1 }, 'total', 1);
    await untilBlocked(db);
    await commit();
    await second;
    expect(await app.logged()).toEqual(['1:10', '1:11']);
  });

  it('is released by a run that finally fails', async () => {
    await app.publish(rowFlow('notes', 'Order', 'UpdateEvent', [noted]));
    await orders.update(1, { note: 'always' });
    await orders.update(1, { note: 'next' });
    expect(await app.logged()).toEqual(['next']);
    const [next, failed] = await app.runs();
    expect([failed.status, next.status, next.startTime >= failed.endTime]).toEqual(['Failed', 'Completed', true]);
  });
});

it('backs off, holding up the row that failed and no other', async () => {
  const slow = await startApplication(
    { retryDelayMs: 60_000, flows: [rowFlow('notes', 'Order', 'CreateOrUpdate', [noted])] },
    SCHEMA,
  );
  const delayAfter = (attempts) =>
    until(`attempt ${attempts} has failed`, async () => {
      const [event] = await slow.db.query(
        `SELECT floor(extract(epoch FROM due_time - created_time) / 60)::int AS minutes FROM headrace.flow_event WHERE attempts = ${attempts}`,
      );
      return event;
    });
  try {
    await slow.orders.insert({ note: 'always' });
    expect(await delayAfter(1)).toEqual({ minutes: 1 });
    await slow.orders.update(1, { note: 'behind' });
    await slow.orders.insert({ note: 'other' });
    await until('the other row has run', async () => (await logged(slow.db)).length);
    await slow.db.query('UPDATE headrace.flow_event SET due_time = now(), created_time = now() WHERE attempts = 1');
    expect(await delayAfter(2)).toEqual({ minutes: 2 });
    expect(await logged(slow.db)).toEqual(['other']);
  } finally {
    await slow.stop();
  }
});

describe('an idempotency key', () => {
  const fire = (note, idempotencyKey) =>
    app.headrace.fire({ triggerId: 'once', eventParams: { note } }, { idempotencyKey });

  it('gives concurrent repeats the one result', async () => {
    await app.publish(apiFlow('once', [noted, reply({ id: '{{ noted.id }}' })]));
    const results = await Promise.all(range(8).map(() => fire('a', 'key-1')));
    expect(results).toEqual(Array(8).fill((await db.query('SELECT id FROM log'))[0]));
    await expect(fire('b', 'key-1')).rejects.toMatchObject({ code: 'IDEMPOTENCY_KEY_REUSED', statusCode: 409 });
    expect(await app.logged()).toEqual(['a']);
  });

  it('is free again after a failure that left nothing, and spent by one that kept writes', async () => {
    const nodes = [noted, validate('no', 'false')];
    await app.publish(apiFlow('once', nodes));
    await expect(fire('a', 'key-2')).rejects.toThrow('no failed');
    await app.publish(apiFlow('once', nodes, { rollbackOnFail: false }));
    await expect(fire('b', 'key-2')).rejects.toThrow('no failed');
    await expect(fire('b', 'key-2')).rejects.toMatchObject({ name: 'FlowRejectedError', node: 'no' });
    expect(await app.logged()).toEqual(['b']);
  });
});
