import { DESK_PLUGIN, openDesk } from '../support/desk.js';
import { API, flowOn, MODELS, note, notesOf, obstruct, SCHEMA, untilNotes, upTo } from '../support/effects.js';
import { rowFlow, validate } from '../support/flows.js';
import { startRig } from '../support/service.js';
import { until } from '../support/until.js';

const RUNS = '/automation/runs';
let rig, desk;

beforeAll(async () => {
  const settings = {
    HEADRACE_MAX_ATTEMPTS: '2',
    HEADRACE_SENSITIVE_FIELDS: 'Item.secret',
    HEADRACE_PLUGINS: DESK_PLUGIN,
  };
  [rig, desk] = [await startRig(SCHEMA, MODELS, settings), await openDesk()];
  await rig.publish(flowOn('asking', API, [desk.task()]));
});
afterAll(async () => {
  await desk.close();
  await rig.stop();
});
afterEach(() => desk.reset());

/** Publishes a flow, and gives its failed runs, oldest first, after the obstacle has gone again. */
async function failRuns(flow, ...events) {
  await rig.publish(flow);
  const clear = await obstruct(rig.db, 'fail', `${flow.name}%`);
  for (const params of events) await rig.fire(flow.name, params);
  await rig.settled();
  await clear();
  return (await rig.runs({ flow: flow.name, status: 'Failed' })).toReversed();
}

async function retry(path, body?) {
  const reply = await rig.post(`${RUNS}/${path}`, body);
  await rig.settled();
  return reply;
}

describe('retry', () => {
  it('runs a failed run again under its id, once however many ask', async () => {
    const [failed] = await failRuns(flowOn('single', API, [note('single {{ TriggerParams.n }}')]), { n: 1 });
    expect(failed).toMatchObject({ attempts: 2, error: { message: expect.stringContaining('obstructed') } });
    const replies = await Promise.all(upTo(3).map(() => retry(`${failed.id}/retry`)));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 409, 409]);
    expect(await rig.runs({ flow: 'single' })).toMatchObject([{ id: failed.id, status: 'Completed', attempts: 1 }]);
    expect(await notesOf(rig.db, 'single')).toEqual(['single 1']);
    expect((await retry('999999/retry')).status).toBe(404);
  });

  it('goes by flow, error code and time, whatever text the errors hold', async () => {
    const nodes = [
      validate('check', 'TriggerParams.n > 0', 'Not {{ TriggerParams.text }}'),
      note('many {{ TriggerParams.n }}'),
    ];
    const [first] = await failRuns(flowOn('many', API, nodes), { n: 1 }, { n: 2 }, { n: 0, text: 'a\0b' });
    await failRuns(flowOn('others', API, [note('others')]), {});
    const filter = { flow: 'many', errorCode: first.error.code };
    expect((await retry('retry', { ...filter, until: '2020-01-01T00:00:00Z' })).data).toEqual({
      retried: 0,
      refused: [],
    });
    expect((await retry('retry', { ...filter, since: '2200-01-01T00:00:00Z' })).data).toEqual({
      retried: 0,
      refused: [],
    });
    expect((await retry('retry', { ...filter, since: '2020-01-01T00:00:00Z' })).data).toEqual({
      retried: 2,
      refused: [],
    });
    expect((await notesOf(rig.db, 'many')).sort()).toEqual(['many 1', 'many 2']);
    expect((await rig.runs({ status: 'Failed' })).map(({ flow }) => flow)).toEqual(['others', 'many']);
    expect((await retry('retry', { flwo: 'many' })).status).toBe(400);
  });

  it('uses the same version, or the latest if asked', async () => {
    const [same, latest] = await failRuns(flowOn('mended', API, [note('mended 1')]), {}, {});
    await rig.publish(flowOn('mended', API, [note('mended 2')]));
    await retry(`${same.id}/retry`);
    await retry(`${latest.id}/retry`, { version: 'latest' });
    expect(await notesOf(rig.db, 'mended')).toEqual(['mended 1', 'mended 2']);
    expect((await rig.run(latest.id)).version).toBe(2);
  });

  it('goes on at the failed node without rollbackOnFail, and then only in its own version', async () => {
    const flow = (text) => flowOn('partial', API, [note('kept', 'one'), note(text, 'two')], { rollbackOnFail: false });
    const [{ id }] = await failRuns(flow('partial 1'), {});
    await rig.publish(flow('partial 2'));
    expect((await retry(`${id}/retry`, { version: 'latest' })).error).toMatch(/own version/);
    await retry(`${id}/retry`);
    expect([await notesOf(rig.db, 'kept'), await notesOf(rig.db, 'partial')]).toEqual([['kept'], ['partial 1']]);
  });

  it('keeps no sensitive value with a failure, and retries only the runs that need none', async () => {
    const params = { secret: 's3cret-42', n: 1 };
    const guarded = { edgeList: [{ source: 'one', target: 'two', condition: "TriggerParams.secret != 'x'" }] };
    const [blind] = await failRuns(flowOn('blind', API, [note('blind {{ TriggerParams.n }}')]), params);
    const needy = [
      ...(await failRuns(flowOn('reads', API, [note('reads {{ TriggerParams.secret }}')]), params)),
      ...(await failRuns(flowOn('edge', API, [note('edge', 'one'), note('edge', 'two')], guarded), params)),
    ];
    expect(JSON.stringify(await rig.db.query('SELECT * FROM headrace.flow_event'))).not.toContain('s3cret');
    for (const { id } of needy) expect((await retry(`${id}/retry`)).error).toMatch(/sensitive/);
    expect((await retry('retry', { flow: 'reads' })).data).toMatchObject({
      retried: 0,
      refused: [{ id: needy[0].id }],
    });
    await retry(`${blind.id}/retry`);
    expect(await notesOf(rig.db, 'blind')).toEqual(['blind 1']);
  });

  it('calls a failed task again with the same idempotency key', async () => {
    desk.onCall = (call) => call.answer(500, 'closed');
    await rig.fire('asking');
    await rig.settled();
    const [failed] = await rig.runs({ flow: 'asking', status: 'Failed' });
    expect(failed).toMatchObject({ triggerType: 'AsyncTask', attempts: 2, error: { code: 'TASK_FAILED' } });
    desk.answerAll();
    await retry(`${failed.id}/retry`);
    expect(desk.calls.map(({ attempt }) => attempt)).toEqual([1, 2, 1]);
    expect(new Set(desk.calls.map(({ idempotencyKey }) => idempotencyKey)).size).toBe(1);
  });
});

describe('cancel', () => {
  it('ends a pending run, and lets the next of its row go', async () => {
    await rig.publish(rowFlow('held', 'Item', 'CreateOrUpdate', [note('held {{ TriggerParams.n }}')]));
    await rig.data('POST', '/automation/flows/held/pause');
    await rig.data('POST', '/Item/createOne', { id: 1, n: 1 });
    await rig.data('POST', '/Item/updateOne', { id: 1, n: 2 });
    const [second, first] = await rig.runs({ flow: 'held', status: 'Pending' });
    // As after many failures: the first waits for its next attempt, and the second has been put behind it.
    await rig.db.query("UPDATE headrace.flow_event SET due_time = now() + '1 hour' WHERE id = $1", [first.id]);
    await rig.data('POST', '/automation/flows/held/resume');
    await until('the second waits too', async () => (await rig.run(second.id)).dueTime !== second.dueTime);

    await rig.data('POST', `${RUNS}/${first.id}/cancel`);
    expect(await untilNotes(rig.db, 'held', 1)).toEqual(['held 2']);
    expect(await rig.runs({ status: 'Cancelled' })).toMatchObject([{ id: first.id, flow: 'held', rowId: '1' }]);
    for (const path of [`${first.id}/cancel`, `${first.id}/retry`, `${second.id}/cancel`])
      expect((await rig.post(`${RUNS}/${path}`)).errorCode).toBe('WRONG_STATE');
  });

  it('aborts a running task, which is not tried again', async () => {
    await rig.fire('asking');
    const call = await desk.call(1);
    const [{ id }] = await rig.runs({ flow: 'asking', status: 'Pending' });
    await rig.data('POST', `${RUNS}/${id}/cancel`);
    await until('the task has hung up', () => !call.open);
    await rig.settled();
    expect(await rig.run(id)).toMatchObject({ status: 'Cancelled', attempts: 1 });
    expect(desk.calls).toHaveLength(1);
  });
});
