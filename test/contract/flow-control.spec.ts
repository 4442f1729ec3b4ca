import { runnerService } from '@app/flow-runner';
import {
  API,
  flowOn,
  MODELS,
  note,
  notesOf,
  obstruct,
  SCHEMA,
  untilInserting,
  untilNotes,
  upTo,
} from '../support/effects.js';
import { rowFlow } from '../support/flows.js';
import { serve, startRig } from '../support/service.js';
import { until } from '../support/until.js';

/** Without rollbackOnFail, each run has a transaction of its own. */
const UNBATCHED = { rollbackOnFail: false };
let rig, secondRunner;

beforeAll(async () => {
  rig = await startRig(SCHEMA, MODELS, { HEADRACE_MAX_ATTEMPTS: '1000', HEADRACE_CONCURRENCY: '6' });
  secondRunner = await serve(rig.environment, runnerService);
});
afterAll(async () => {
  await secondRunner.stop();
  await rig.stop();
});
afterEach(() => rig.db.query('DELETE FROM obstacle'));

const control = (flow, verb) => rig.data('POST', `/automation/flows/${flow}/${verb}`);
const mostAtOnce = async (prefix) =>
  (await rig.db.query('SELECT max(peers) FROM effect WHERE starts_with(note, $1)', [prefix]))[0].max;

describe.each([
  ['batched', 10, {}],
  ['alone', 20, UNBATCHED],
])('order per row, with runs %s', (name, id, more) => {
  const copy = rowFlow(name, 'Item', 'UpdateEvent', [note(`${name} {{ SourceRowId }} {{ TriggerParams.n }}`)], more);
  const write = (row, n) =>
    n % 2
      ? rig.db.query('UPDATE item SET n = $2 WHERE id = $1', [row, n])
      : rig.data('POST', '/Item/updateOne', { id: row, n });
  const notes = (row, count) => upTo(count).map((n) => `${name} ${row} ${n}`);

  beforeAll(async () => {
    await rig.db.query('INSERT INTO item (id, n) SELECT generate_series($1::int, $1 + 3), 0', [id]);
    await rig.publish(copy);
  });
  afterAll(() => rig.publish({ ...copy, active: false }));

  it('holds with two runners, across a failure and outside writes, and holds up no other row', async () => {
    const clear = await obstruct(rig.db, 'fail', `${name} ${id} 5`);
    for (const n of upTo(20)) await Promise.all([write(id, n), write(id + 1, n)]);
    expect(await untilNotes(rig.db, `${name} ${id + 1}`, 20)).toEqual(notes(id + 1, 20));
    await until('5 has failed', async () =>
      (await rig.runs({ flow: name, status: 'Pending' })).some((run) => run.attempts),
    );
    expect(await notesOf(rig.db, `${name} ${id}`)).toEqual(notes(id, 4));
    await clear();
    expect(await untilNotes(rig.db, `${name} ${id}`, 20)).toEqual(notes(id, 20));
  });

  it('holds up no other row behind a slow run', async () => {
    const release = await obstruct(rig.db, 'hang', `${name} ${id + 2} 1`);
    await write(id + 2, 1);
    await untilInserting(rig.db, 1);
    for (const n of upTo(12).slice(1)) await write(id + 2, n);
    await write(id + 3, 1);
    expect(await untilNotes(rig.db, `${name} ${id + 3}`, 1)).toEqual(notes(id + 3, 1));
    await release();
    expect(await untilNotes(rig.db, `${name} ${id + 2}`, 12)).toEqual(notes(id + 2, 12));
  });
});

describe('limits', () => {
  const inLane = (name) => [note(`${name} {{ TriggerParams.lane }}`, 'note', { lane: '{{ TriggerParams.lane }}' })];

  it('runs one at a time for each concurrencyKey, and other keys meanwhile', async () => {
    await rig.publish(flowOn('keyed', API, inLane('keyed'), { ...UNBATCHED, concurrencyKey: 'lane' }));
    const release = await obstruct(rig.db, 'hang', 'keyed 1');
    for (const lane of [1, 1, 1, 1, 1, 2, 2, 2]) await rig.fire('keyed', { lane });
    await untilNotes(rig.db, 'keyed 2', 3);
    await release();
    await rig.settled();
    expect([(await notesOf(rig.db, 'keyed')).length, await mostAtOnce('keyed')]).toEqual([8, 1]);
  });

  it.each([
    ['limited', {}],
    ['both', { concurrencyKey: 'TriggerParams.lane' }],
  ])('reaches the concurrencyLimit over two runners, and never passes it: %s', async (name, more) => {
    await rig.publish(flowOn(name, API, inLane(name), { ...UNBATCHED, concurrencyLimit: 2, ...more }));
    const release = await obstruct(rig.db, 'hang', `${name} 3`);
    await Promise.all(upTo(12).map(() => rig.fire(name, { lane: 3 })));
    await untilInserting(rig.db, 2, 3);
    await release();
    await rig.settled();
    expect([(await notesOf(rig.db, name)).length, await mostAtOnce(name)]).toEqual([12, 2]);
  });

  it('fails a run whose concurrencyKey cannot be computed, and takes the event', async () => {
    await rig.publish(flowOn('badkey', API, [note('badkey')], { concurrencyKey: '1 / n' }));
    expect((await rig.fire('badkey', { n: 0 })).status).toBe(200);
    await rig.settled();
    expect(await rig.runs({ flow: 'badkey' })).toMatchObject([
      { status: 'Failed', error: { message: expect.stringContaining('concurrencyKey') } },
    ]);
  });
});

describe('debounce', () => {
  const HOUR = { debounceMs: 3_600_000 };
  const age = (interval) =>
    rig.db.query(
      'UPDATE headrace.flow_event SET due_time = due_time - $1::interval, created_time = created_time - $1::interval',
      [interval],
    );

  it("runs only the last of each key's burst, after the quiet time", async () => {
    const nodes = [note('burst {{ TriggerParams.key }} {{ TriggerParams.n }}')];
    await rig.publish(flowOn('burst', API, nodes, { ...HOUR, concurrencyKey: 'key' }));
    for (const n of upTo(4)) for (const key of ['a', 'b']) await rig.fire('burst', { key, n });
    const pending = await rig.runs({ flow: 'burst', status: 'Pending' });
    expect(pending.map((run) => Math.round((Date.parse(run.dueTime) - Date.parse(run.createdTime)) / 60_000))).toEqual(
      upTo(8).map(() => 60),
    );
    await age('1 hour');
    await rig.settled();
    expect((await notesOf(rig.db, 'burst')).sort()).toEqual(['burst a 4', 'burst b 4']);
  });

  it('goes by row without a key, and keeps bursts apart that waited in a backlog', async () => {
    const flow = rowFlow(
      'calm',
      'Item',
      'CreateOrUpdate',
      [note('calm {{ SourceRowId }} {{ TriggerParams.n }}')],
      HOUR,
    );
    await rig.publish(flow);
    await control('calm', 'pause');
    await rig.data(
      'POST',
      '/Item/createList',
      [1, 2].map((id) => ({ id, n: 0 })),
    );
    for (const n of upTo(4)) {
      await rig.data('POST', '/Item/updateOne', { id: 1, n });
      if (n % 2 === 0) await age('2 hours');
    }
    await control('calm', 'resume');
    await rig.settled();
    await rig.publish({ ...flow, active: false });
    expect((await notesOf(rig.db, 'calm')).sort()).toEqual(['calm 1 2', 'calm 1 4', 'calm 2 0']);
  });

  it('does not drop a newer event for an old one that is retried', async () => {
    await rig.publish(flowOn('stale', API, [note('stale {{ 6 / TriggerParams.n }}')], HOUR));
    await rig.fire('stale', { n: 0 });
    await age('1 hour');
    await rig.settled();
    await rig.fire('stale', { n: 2 });
    await control('stale', 'pause');
    expect(await rig.data('POST', '/automation/runs/retry', { flow: 'stale' })).toMatchObject({ retried: 1 });
    await age('1 hour');
    await control('stale', 'resume');
    await rig.settled();
    expect(await notesOf(rig.db, 'stale')).toEqual(['stale 3']);
  });
});

describe('pause', () => {
  const version = (number) => flowOn('paused', API, [note(`paused v${number} {{ TriggerParams.n }}`)]);

  it('keeps the events, also across a publish, and resume runs each on the version that it came for', async () => {
    await rig.publish(flowOn('witness', API, [note('witness')]));
    await rig.publish(version(1));
    await control('paused', 'pause');
    await rig.fire('paused', { n: 1 });
    await rig.publish(version(2));
    await rig.fire('paused', { n: 2 });
    await rig.fire('witness');
    await untilNotes(rig.db, 'witness', 1);
    expect(await rig.runs({ flow: 'paused', status: 'Pending' })).toHaveLength(2);
    expect(await rig.data('POST', '/FlowConfig/searchList', { filters: ['paused', '=', true] })).toMatchObject([
      { name: 'paused' },
    ]);

    await control('paused', 'resume');
    expect((await untilNotes(rig.db, 'paused', 2)).sort()).toEqual(['paused v1 1', 'paused v2 2']);
  });

  it('refuses a sync flow and an unknown one', async () => {
    await rig.publish(flowOn('sync', API, [note('sync')], { sync: true }));
    expect((await rig.post('/automation/flows/sync/pause')).errorCode).toBe('WRONG_STATE');
    expect((await rig.post('/automation/flows/none/pause')).status).toBe(404);
  });
});
