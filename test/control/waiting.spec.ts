import { once } from 'node:events';
import { createServer } from 'node:http';
import { apiFlow, get, node, rowFlow, update, validate } from '../support/flows.js';
import { spawnService } from '../support/process.js';
import { until } from '../support/until.js';
import { each, edge, give, log, notes, scope, startControlRig } from './rig.js';

/** Every request waits until the test answers it. */
let calls = [];
const server = createServer((request, response) =>
  calls.push({
    path: request.url,
    key: request.headers['idempotency-key'],
    closed: once(response, 'close'),
    answer: (status = 200, body = {}, headers = {}) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body)),
  }),
);
const arrived = (path, nth = 0) =>
  until(`call ${nth} to ${path} arrives`, () => calls.filter((call) => call.path === path)[nth]);

let rig, host;
beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  host = `127.0.0.1:${server.address().port}`;
  rig = await startControlRig({ HEADRACE_HTTP_ALLOW: host });
});
beforeEach(async () => {
  calls = [];
  await rig.db.query('TRUNCATE log, item RESTART IDENTITY');
});
afterAll(async () => {
  server.closeAllConnections();
  server.close();
  await rig.stop();
});

const hook = (key, path = key, more = {}) =>
  node(key, 'WebHook', { method: 'POST', url: `http://${host}/${path}` }, more);
const split = node('split', 'BranchGateway', {});
const holdsWrites = async () =>
  (
    await rig.db.query(
      "SELECT FROM pg_locks WHERE relation = 'log'::regclass AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",
    )
  ).length > 0;

it.each([true, false])('overlaps the calls of parallel branches, and joins once, with sync %s', async (sync) => {
  const edgeList = [
    edge('split', 'a1'),
    edge('a1', 'a2'),
    edge('split', 'b'),
    edge('split', 'never', { condition: 'false' }),
    ...['a2', 'b', 'never'].map((end) => edge(end, 'join')),
  ];
  await rig.publish(
    apiFlow('parallel', [split, hook('a1'), hook('a2'), hook('b'), hook('never'), log('join', 'joined')], {
      sync,
      edgeList,
    }),
  );
  const fired = rig.fire('parallel');
  const slow = await arrived('/b');
  (await arrived('/a1')).answer();
  (await arrived('/a2')).answer();
  expect(await notes(rig)).toEqual([]);
  slow.answer();
  expect((await fired).status).toBe(200);
  await rig.settled();
  expect([await notes(rig), calls.length]).toEqual([['joined'], 3]);
});

it('holds no connection while many more runs wait than the pool has', async () => {
  await rig.publish(
    apiFlow(
      'many',
      [node('read', 'GetData', { modelName: 'Item', getDataType: 'Count' }), hook('call'), log('after', 'after')],
      { sync: false },
    ),
  );
  await rig.publish(apiFlow('quick', [log('quick', 'quick')], { sync: false }));
  await Promise.all(Array.from({ length: 30 }, () => rig.fire('many')));
  await arrived('/call', 29);
  await rig.fire('quick');
  await until('the other flow has run', async () => (await notes(rig)).length > 0);
  for (const call of calls) call.answer();
  await rig.settled();
  expect(await notes(rig)).toEqual(['quick', ...Array(30).fill('after')]);
  expect(new Set(calls.map(({ key }) => key)).size).toBe(30);
});

it.each([
  [true, [], []],
  [false, ['before'], ['before']],
])('with rollbackOnFail %s, shows %j during a call that then fails', async (rollbackOnFail, during, after) => {
  const { warnings } = await rig.publish(
    apiFlow('writes-first', [log('before', 'before'), hook('call')], { sync: false, rollbackOnFail }),
  );
  expect(warnings.map(({ code }) => code)).toEqual(rollbackOnFail ? ['CALL_HOLDS_LOCKS'] : []);
  await rig.fire('writes-first');
  const call = await arrived('/call');
  expect([await notes(rig), await holdsWrites()]).toEqual([during, rollbackOnFail]);
  call.answer(400);
  await rig.settled();
  expect(await notes(rig)).toEqual(after);
});

it.each([true, false])(
  'backs off outside its transaction, and repeats no call that succeeded, with sync %s',
  async (sync) => {
    const second = hook('second', 'second', { retry: { maxAttempts: 2, delayMs: 1 } });
    await rig.publish(apiFlow('restarts', [hook('first'), log('write', 'write'), second], { sync }));
    const fired = rig.fire('restarts');
    (await arrived('/first')).answer();
    (await arrived('/second')).answer(503);
    (await arrived('/second', 1)).answer();
    await fired;
    await rig.settled();
    expect(calls.map(({ path }) => path)).toEqual(['/first', '/second', '/second']);
    expect(calls[2].key).toBe(calls[1].key);
    expect(await notes(rig)).toEqual(['write']);
  },
);

it('aborts a call that times out, keeps the result of its retry, and runs the next node once', async () => {
  const call = hook('call', 'call', { timeoutMs: 1000, retry: { maxAttempts: 2, delayMs: 1 } });
  await rig.publish(apiFlow('late', [call, log('next', '{{ call.body.value }}')], { sync: false }));
  await rig.fire('late');
  const [first, second] = [await arrived('/call'), await arrived('/call', 1)];
  second.answer(200, { value: 'new' });
  await first.closed;
  first.answer(200, { value: 'old' });
  await rig.settled();
  expect(await notes(rig)).toEqual(['new']);
});

it('gives each item of a loop its own key, and goes on past a failed call', async () => {
  const body = [hook('call', 'item'), log('sent', '{{ n }}')];
  await rig.publish(
    apiFlow(
      'each',
      [
        each('loop', '{{ TriggerParams.list }}', 'n', body, { onError: 'continue' }),
        give('reply', { failed: '{{ loop.failures[0].index }}' }),
      ],
      { rollbackOnFail: false },
    ),
  );
  const fired = rig.fire('each', { list: [1, 1, 2] });
  for (const [nth, status] of [200, 404, 200].entries()) {
    const call = await arrived('/item', nth);
    expect(await holdsWrites()).toBe(false);
    call.answer(status);
  }
  expect((await fired).data).toEqual({ failed: 1 });
  expect([await notes(rig), new Set(calls.map(({ key }) => key)).size]).toEqual([['1', '2'], 3]);
});

it("keeps a row's order, and a concurrency limit, while runs wait", async () => {
  await rig.publish(apiFlow('limited', [hook('call', 'n{{ TriggerParams.n }}')], { sync: false, concurrencyLimit: 2 }));
  const fire = (n, sourceRowId) => rig.fire('limited', { n }, { sourceRowId });
  await fire(1, 'a');
  await fire(2, 'a');
  await fire(3, 'b');
  const [one, three] = [await arrived('/n1'), await arrived('/n3')];
  // Different rows may start in any order, so the last one is fired only when both slots are taken.
  await fire(4, 'c');
  three.answer();
  (await arrived('/n4')).answer();
  one.answer();
  (await arrived('/n2')).answer();
  await rig.settled();
  expect(calls.map(({ path }) => path).slice(2)).toEqual(['/n4', '/n2']);
});

it('writes nothing for a run that is cancelled during its call', async () => {
  await rig.publish(apiFlow('cancelled', [hook('call'), log('after', 'after')], { sync: false }));
  await rig.fire('cancelled');
  const call = await arrived('/call');
  const [{ id }] = await rig.runs({ flow: 'cancelled', status: 'Pending' });
  await rig.data('POST', `/automation/runs/${id}/cancel`);
  await call.closed;
  expect([await notes(rig), (await rig.run(id)).status]).toEqual([[], 'Cancelled']);
});

describe('a run that starts over', () => {
  const flaky = () => hook('flaky', 'flaky', { retry: { maxAttempts: 2, delayMs: 1 } });

  it('takes the error edge that it took before', async () => {
    const edgeList = [edge('charge', 'paid'), edge('charge', 'unpaid', { on: 'error' }), edge('unpaid', 'flaky')];
    await rig.publish(
      apiFlow('same-way', [hook('charge'), log('paid', 'paid'), log('unpaid', 'unpaid {{ Error.code }}'), flaky()], {
        edgeList,
        sync: false,
      }),
    );
    await rig.fire('same-way');
    (await arrived('/charge')).answer(402);
    (await arrived('/flaky')).answer(503);
    (await arrived('/flaky', 1)).answer();
    await rig.settled();
    expect([await notes(rig), calls.length]).toEqual([['unpaid CALL_FAILED'], 3]);
  });

  it('fails if a call that it has made would now differ, but keeps its NOW', async () => {
    await rig.db.query('INSERT INTO item (rank) VALUES (100)');
    const nodes = [
      hook('stamp', 'stamp?at={{ NOW }}'),
      get('item', 'Item', 'SingleRow'),
      hook('charge', 'charge/{{ item.rank }}'),
      log('paid', '{{ item.rank }}'),
      flaky(),
    ];
    await rig.publish(apiFlow('changed', nodes, { sync: false }));
    await rig.fire('changed');
    (await until('the first call arrives', () => calls[0])).answer();
    (await arrived('/charge/100')).answer();
    const last = await arrived('/flaky');
    await rig.db.query('UPDATE item SET rank = 150');
    last.answer(503);
    await rig.settled();
    expect(await rig.runs({ flow: 'changed' })).toMatchObject([{ error: { code: 'WRONG_STATE', node: 'charge' } }]);
    expect(await notes(rig)).toEqual([]);
  });

  it('does not call again for a row whose page has moved', async () => {
    await rig.db.query('INSERT INTO item (rank) VALUES (1), (2)');
    const rows = each('rows', '{{ page }}', 'row', [hook('charge', 'row/{{ row.id }}')]);
    const pages = node('pages', 'LoopByPage', { model: 'Item', pageParamNaming: 'page' }, { childNodes: [rows] });
    await rig.publish(apiFlow('moved', [pages, log('done', 'done'), flaky()], { sync: false }));
    await rig.fire('moved');
    (await arrived('/row/1')).answer();
    (await arrived('/row/2')).answer();
    const last = await arrived('/flaky');
    await rig.db.query('DELETE FROM item WHERE id = 1');
    last.answer(503);
    (await arrived('/flaky', 1)).answer();
    await rig.settled();
    expect(calls.map(({ path }) => path)).toEqual(['/row/1', '/row/2', '/flaky', '/flaky']);
  });

  it('gives a sync flow that it fires the same idempotency key', async () => {
    await rig.db.query('INSERT INTO item DEFAULT VALUES');
    const fired = rowFlow('fired', 'Item', 'UpdateEvent', [hook('inner')], { sync: true });
    await rig.publish(fired);
    const nodes = [scope('change', [update('rank', 'Item', '{{ TriggerParams.id }}', { rank: 5 })]), flaky()];
    await rig.publish(apiFlow('fires', nodes, { sync: false }));
    await rig.fire('fires', { id: 1 });
    for (const [nth, status] of [503, 200].entries()) {
      (await arrived('/inner', nth)).answer();
      (await arrived('/flaky', nth)).answer(status);
    }
    await rig.settled();
    expect(calls[2].key).toBe(calls[0].key);
    await rig.publish({ ...fired, active: false });
  });
});

it("calls again on a scope's own retry", async () => {
  const poll = scope('poll', [hook('ask'), validate('ready', 'ask.body.ready')], {
    retry: { maxAttempts: 3, delayMs: 1 },
  });
  await rig.publish(apiFlow('polls', [poll, give('reply', { ready: '{{ ask.body.ready }}' })]));
  const fired = rig.fire('polls');
  for (const [nth, ready] of [false, false, true].entries()) (await arrived('/ask', nth)).answer(200, { ready });
  expect((await fired).data).toEqual({ ready: true });
});

it('makes no call after the commit before it has failed', async () => {
  await rig.db.query(
    "ALTER TABLE log ADD CONSTRAINT once UNIQUE (note) DEFERRABLE INITIALLY DEFERRED; INSERT INTO log (note) VALUES ('paid')",
  );
  await rig.publish(apiFlow('unpaid', [log('payment', 'paid'), hook('charge')], { rollbackOnFail: false }));
  expect(await rig.fire('unpaid')).toMatchObject({ status: 422, errorCode: 'CONSTRAINT_VIOLATION' });
  expect(calls).toEqual([]);
  await rig.db.query('ALTER TABLE log DROP CONSTRAINT once');
});

it('makes no further call once it is cancelled', async () => {
  await rig.publish(apiFlow('stopped', [hook('first'), hook('charge')], { sync: false }));
  await rig.publish(apiFlow('marker', [hook('marker')], { sync: false }));
  await rig.fire('stopped');
  const first = await arrived('/first');
  const [{ id }] = await rig.runs({ flow: 'stopped', status: 'Pending' });
  await rig.data('POST', `/automation/runs/${id}/cancel`);
  first.answer();
  await rig.fire('marker');
  (await arrived('/marker')).answer();
  await rig.settled();
  expect(calls.map(({ path }) => path)).toEqual(['/first', '/marker']);
});

it('leaves connections for others while keyed calls hold theirs', async () => {
  await rig.publish(apiFlow('keyed', [hook('call', 'call', { timeoutMs: 30_000 })]));
  const fired = Array.from({ length: 18 }, (_, n) =>
    rig.post('/automation/apiEvent', { triggerId: 'keyed' }, { 'idempotency-key': `key-${n}` }),
  );
  await arrived('/call', 2);
  expect(await rig.data('POST', '/Item/createOne', {})).toBe('1');
  for (let nth = 0; nth < 18; nth++) (await arrived('/call', nth)).answer();
  expect((await Promise.all(fired)).map(({ status }) => status)).toEqual(Array(18).fill(200));
});

it('warns when a call ends the lock on what the flow then writes', async () => {
  const nodes = [
    get('item', 'Item', 'SingleRow', { filters: ['id', '=', 1] }),
    hook('call'),
    update('take', 'Item', '{{ item.id }}', { rank: '{{ item.rank - 1 }}' }),
  ];
  const warningsWith = async (rollbackOnFail) =>
    (await rig.publish(apiFlow('stale', nodes, { rollbackOnFail }))).warnings;
  expect(await warningsWith(false)).toMatchObject([{ code: 'CALL_RELEASES_LOCKS', node: 'call' }]);
  expect(await warningsWith(true)).toMatchObject([{ code: 'CALL_HOLDS_LOCKS', node: 'call' }]);
});

it("vetoes a write by a call's answer, and makes no call in a simulation", async () => {
  const flow = rowFlow('asks', 'Item', 'CreateEvent', [hook('call')], { sync: true });
  await rig.publish(flow);
  const created = rig.post('/Item/createOne', { rank: 1 });
  (await arrived('/call')).answer(503);
  expect(await created).toMatchObject({ status: 502, errorCode: 'CALL_FAILED' });
  expect(await rig.db.query('SELECT FROM item')).toEqual([]);
  expect((await rig.data('POST', '/automation/simulateEvent', { flowId: 'asks' })).calls).toHaveLength(1);
  expect(calls).toHaveLength(1);
  await rig.publish({ ...flow, active: false });
});

it.each([true, false])(
  'writes once when its runner is killed during a call, with rollbackOnFail %s',
  async (rollbackOnFail) => {
    const own = await startControlRig({ HEADRACE_HTTP_ALLOW: host, HEADRACE_FLOWS_ENABLED: 'false' });
    const runner = () => spawnService('runner', { ...own.environment, HEADRACE_FLOWS_ENABLED: 'true' });
    const runners = [await runner()];
    try {
      await own.publish(
        apiFlow('killed', [log('one', 'one'), hook('call', 'call', { timeoutMs: 30_000 }), log('three', 'three')], {
          sync: false,
          rollbackOnFail,
        }),
      );
      await own.fire('killed');
      const first = await arrived('/call');
      await runners[0].stop('SIGKILL');
      runners.push(await runner());
      const second = await arrived('/call', 1);
      second.answer();
      await own.settled();
      expect([await notes(own), second.key]).toEqual([['one', 'three'], first.key]);
    } finally {
      await Promise.all(runners.map((process) => process.stop('SIGKILL')));
      await own.stop();
    }
  },
);
