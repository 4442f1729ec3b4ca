import { DESK_PLUGIN, openDesk } from '../support/desk.js';
import { API, flowOn, MODELS, note, notesOf, SCHEMA } from '../support/effects.js';
import { reply, rowFlow, validate } from '../support/flows.js';
import { otherApplication } from '../support/other-application.js';
import { startRig } from '../support/service.js';

const BIG = '9007199254740993';
let rig, other, desk, asked;

beforeAll(async () => {
  rig = await startRig(SCHEMA, MODELS, { HEADRACE_PLUGINS: DESK_PLUGIN });
  [other, desk] = [await otherApplication(rig), await openDesk()];
  desk.answerAll();
  const row = reply({ id: '{{ SourceRowId }}', row: '{{ TriggerParams }}', previous: '{{ Previous }}' });
  await rig.publish(rowFlow('changed', 'Item', 'ChangedEvent', [row]));
  await rig.publish(flowOn('tick', { eventType: 'CronEvent', cronId: BIG }, [reply({ tick: '{{ TriggerParams }}' })]));
  asked = await rig.publish(flowOn('asked', API, [note('asked {{ TriggerParams.n }}')]));
});
afterAll(async () => {
  await other.close();
  await rig.stop();
  await desk.close();
});
beforeEach(() => rig.db.query('DELETE FROM effect; DELETE FROM headrace.flow_instance'));
afterEach(async () => expect(await rig.db.query('DELETE FROM headrace.dead_letter RETURNING reason')).toEqual([]));

const runsOf = async (flow) => (await rig.runs({ flow })).toReversed();
const resultsOf = async (flow) => (await runsOf(flow)).map((run) => run.result);
const log = (rowId, more = {}) => ({ model: 'Item', rowId, accessType: 'CREATE', dataAfterChange: {}, ...more });
const sendLogs = (...changeLogs) => other.deliver(other.topic('change-log'), { changeLogs });

describe('change-log', () => {
  it('keeps every digit, takes nulls and unknown properties, and keeps only the user of the context', async () => {
    await other.deliver(
      other.topic('change-log'),
      `{"changeLogs": [{"uuid": null, "traceId": "t", "model": "Item", "rowId": ${BIG}, "accessType": "CREATE", "novel": [1],
        "dataBeforeChange": null, "dataAfterChange": {"id": ${BIG}, "amount": 12345678901234567890.01, "name": null, "n": "4"},
        "tenantId": null, "changedById": ${BIG}, "changedBy": "Ann", "changedTime": "2027-01-02 10:30:00"}],
       "context": {"tenantId": "5", "token": "t0ken", "skipPermissionCheck": true, "userInfo": {}, "triggerFlow": null}}`,
    );
    const [run, ...more] = await runsOf('changed');
    expect(more).toEqual([]);
    expect(run.actor).toEqual({ userId: BIG, tenantId: '5' });
    expect(run.result).toEqual({
      id: BIG,
      row: { id: BIG, amount: '12345678901234567890.01', name: null, n: 4 },
      previous: null,
    });
  });

  it('completes an update from the stored row, and gives a delete its old row', async () => {
    await rig.db.query("SET headrace.skip_flows = on; INSERT INTO item (id, n, name) VALUES (2, 7, 'stored')");
    await sendLogs(
      log('2', { accessType: 'UPDATE', dataBeforeChange: { n: 1 }, dataAfterChange: { n: 2 } }),
      log(2, { accessType: 'DELETE', dataBeforeChange: { n: 2 }, dataAfterChange: null }),
    );
    expect(await resultsOf('changed')).toMatchObject([
      { id: '2', row: { n: 2, name: 'stored' }, previous: { n: 1, name: 'stored' } },
      { id: '2', row: { n: 2 } },
    ]);
  });

  it('reads every spelling of a date', async () => {
    const spellings = [
      { day: '2027-01-02', at: '2027-01-02 10:30:00', instant: '2027-01-02 10:30:00', opens: '09:05:00' },
      { day: '2027-01-02', at: '2027-01-02T10:30:00', instant: '2027-01-02T11:30:00+01:00', opens: '09:05' },
      { day: [2027, 1, 2], at: [2027, 1, 2, 10, 30], instant: [2027, 1, 2, 10, 30, 0], opens: [9, 5] },
      { day: [2027, 1, 2], at: [2027, 1, 2, 10, 30, 0, 0], instant: '2027-01-02T10:30:00.000Z', opens: [9, 5, 0] },
    ];
    await sendLogs(...spellings.map((dataAfterChange) => log(3, { dataAfterChange })));
    const rows = (await resultsOf('changed')).map(({ row }) => row);
    expect(rows).toEqual(spellings.map(() => rows[0]));
    expect(rows[0]).toMatchObject({ day: '2027-01-02', at: '2027-01-02 10:30:00', opens: '09:05:00' });
    expect(new Date(rows[0].instant).toISOString()).toBe('2027-01-02T10:30:00.000Z');
  });

  it('starts nothing for triggerFlow false, a read, an update without a change, or a model that is not ours', async () => {
    await other.send(other.topic('change-log'), { changeLogs: [log(4)], context: { triggerFlow: false } });
    await sendLogs(
      log(4, { accessType: 'READ' }),
      log(4, { accessType: 'UPDATE', dataBeforeChange: { n: 1 }, dataAfterChange: { n: '1' } }),
      log(4, { model: 'Theirs' }),
      log(5),
    );
    expect((await runsOf('changed')).map((run) => run.rowId)).toEqual(['5']);
  });

  it('runs a log once by its uuid, whichever message repeats it', async () => {
    await sendLogs(log(6, { uuid: 'a' }), log(6, { uuid: 'a' }));
    await sendLogs(log(7, { uuid: 'b' }), log(6, { uuid: 'a' }));
    expect((await runsOf('changed')).map((run) => run.rowId)).toEqual(['6', '7']);
  });

  it('marks the late rejection of a sync flow as a violation', async () => {
    const flow = rowFlow('positive', 'Item', 'CreateEvent', [validate('check', 'TriggerParams.n > 0')], { sync: true });
    await rig.publish(flow);
    await sendLogs(log(8, { dataAfterChange: { n: -1 } }));
    await rig.publish({ ...flow, active: false });
    expect(await runsOf('positive')).toMatchObject([{ status: 'Failed', violation: true, rowId: '8' }]);
  });
});

describe('cron-task', () => {
  it('takes the id as a number or a string, and knows a tick by its time in any spelling', async () => {
    await other.deliver(
      other.topic('cron-task'),
      `{"cronId": ${BIG}, "cronName": "Nightly", "triggerTime": "2027-01-02 03:00:00", "lastExecTime": null, "context": null}`,
      { cronId: BIG, triggerTime: [2027, 1, 2, 3, 0] },
      { cronId: BIG, triggerTime: '2027-01-02T04:00:00+01:00' },
      { cronId: BIG, triggerTime: [2027, 1, 3, 3, 0, 0], lastExecTime: '2027-01-02T03:00:00', novel: 1 },
      { cronId: '9007199254740992', triggerTime: '2027-01-04 03:00:00' },
    );
    expect((await resultsOf('tick')).map(({ tick }) => tick)).toEqual([
      { cronId: BIG, cronName: 'Nightly', triggerTime: '2027-01-02 03:00:00', lastExecTime: '1970-01-01 00:00:00' },
      { cronId: BIG, cronName: null, triggerTime: '2027-01-03 03:00:00', lastExecTime: '2027-01-02 03:00:00' },
    ]);
  });
});

describe('flow-event', () => {
  const event = (n, more = {}) => ({ flowId: asked.id, triggerParams: { n }, ...more });

  it('finds the flow by its id or its trigger', async () => {
    const softa = { flowNodeId: null, sync: false, rollbackOnFail: true, eventTime: [2027, 1, 2, 3, 4], context: {} };
    await other.deliver(
      other.topic('flow-event'),
      event(1, { ...softa, flowId: Number(asked.id), triggerId: Number(asked.triggers[0].id), sourceRowId: null }),
      event(2),
      event(3, { flowId: null, triggerId: 'asked' }),
    );
    expect((await notesOf(rig.db)).sort()).toEqual(['asked 1', 'asked 2', 'asked 3']);
  });

  it('runs a message with an id once, and two equal ones without an id twice', async () => {
    const topic = other.topic('flow-event');
    for (let time = 0; time < 2; time++) {
      await other.send(topic, event(1), { id: 'one' });
      await other.send(topic, event(4), { id: '' });
      await other.deliver(topic, event(2, { eventId: time ? 77 : '77' }), event(3));
    }
    expect((await notesOf(rig.db)).sort()).toEqual([1, 2, 3, 3, 4, 4].map((n) => `asked ${n}`));
  });
});

describe('flow-async-task', () => {
  it("calls the handler once, with exact values, for a flow that is the sender's own", async () => {
    const task = `{"flowId": 12, "nodeId": ${BIG}, "asyncTaskHandlerCode": "ask", "uuid": "task-1",
      "asyncTaskParams": {"desk": "${desk.url}", "id": ${BIG}, "none": null}, "context": {"userId": 3, "token": "t"}}`;
    await other.deliver(other.topic('flow-async-task'), task, task);
    expect(desk.calls.map(({ params, actor }) => ({ params, actor }))).toEqual([
      { params: { desk: desk.url, id: BIG, none: null }, actor: { userId: '3' } },
    ]);
  });
});
