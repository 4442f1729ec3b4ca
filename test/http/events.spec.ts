import { apiFlow, create, node, reply, validate } from '../support/flows.js';
import { serve, startRig } from '../support/service.js';

let rig;
let flowId;
beforeAll(async () => {
  rig = await startRig('CREATE TABLE note (id int PRIMARY KEY)', 'Note=note');
  await rig.publish(apiFlow('later', [], { sync: false }));
  const nodeList = [
    create('add', 'Note', { id: '{{ TriggerParams.id }}' }),
    node('call', 'TriggerSubflow', { subflowTriggerId: 'later' }),
    validate('small', 'add.id < 100'),
    reply({ id: '{{ add.id }}' }),
  ];
  const triggerList = [{ key: 'add', eventType: 'ApiEvent', sourceModel: 'Note', triggerCondition: 'id > 0' }];
  ({ id: flowId } = await rig.publish(apiFlow('add', nodeList, { triggerList })));
});
beforeEach(async () => {
  await rig.settled();
  await rig.db.query('TRUNCATE note, headrace.flow_instance');
});
afterAll(() => rig.stop());

const ids = async () => (await rig.db.query('SELECT id FROM note ORDER BY id')).map(({ id }) => id);
const eventOf = (id) => ({ triggerId: 'add', sourceModel: 'Note', sourceRowId: id, eventParams: { id } });
const fire = (id, headers = {}) => rig.post('/automation/apiEvent', eventOf(id), headers);
const simulate = (body) => rig.data('POST', '/automation/simulateEvent', body);

it('checks an API event against its trigger', async () => {
  expect((await rig.fire('add', { id: 1 })).error).toContain('needs the sourceModel "Note"');
  expect(await fire(0)).toMatchObject({ status: 400, errorCode: 'CONDITION_NOT_MET' });
  expect(await fire('x')).toMatchObject({ status: 400, error: 'Note.id takes a whole number, not "x"' });
  expect(await fire(100)).toMatchObject({
    status: 422,
    code: 440,
    success: false,
    data: null,
    flow: 'add',
    node: 'small',
  });
  expect(await ids()).toEqual([]);
});

it('runs an event once for each idempotency key', async () => {
  const key = { 'idempotency-key': 'k' };
  const replies = await Promise.all([fire(1, key), fire(1, key), fire(1, key)]);
  expect(replies.map(({ data }) => data)).toEqual(Array(3).fill({ id: 1 }));
  expect((await fire(2, key)).status).toBe(409);
  expect(await ids()).toEqual([1]);
});

it('simulates without leaving anything, unless told to commit', async () => {
  expect(await simulate({ flowId, triggerParams: { id: '-1' } })).toMatchObject({
    status: 'Completed',
    result: { id: -1 },
    trace: [{ node: 'add', output: { id: -1 } }, { node: 'call' }, { node: 'small' }, { node: 'reply' }],
    writes: [{ model: 'Note', operation: 'create', count: 1, values: { id: -1 } }],
    queued: [{ flow: 'later' }],
    committed: false,
  });
  expect(await simulate({ triggerId: 'add', triggerParams: { id: 100 }, rollbackOnFail: true })).toMatchObject({
    status: 'Failed',
    error: { code: 'RULE_REJECTED', node: 'small' },
    writes: [],
  });
  await rig.settled();
  expect([await ids(), await rig.runs()]).toEqual([[], []]);
  expect((await simulate({ flowId: 'add', triggerParams: { id: 5 }, commit: true })).committed).toBe(true);
  expect(await ids()).toEqual([5]);
});

it('refuses to simulate in production', async () => {
  const production = await serve({ ...rig.environment, HEADRACE_ENV: undefined });
  const reply = await production.post('/automation/simulateEvent', { flowId }).finally(() => production.stop());
  expect(reply).toMatchObject({ status: 400, error: expect.stringContaining('refused in production') });
});

it('lists runs newest first, by flow, status and row, page by page', async () => {
  for (const id of [1, 100, 2]) await fire(id);
  const rows = async (query) => (await rig.runs({ flow: 'add', ...query })).map(({ rowId }) => rowId);
  expect(await rows({})).toEqual(['2', '100', '1']);
  expect(await rows({ model: 'Note', rowId: '1' })).toEqual(['1']);
  expect(await rows({ rowId: '{{ @rowId }}' })).toEqual([]);
  const [failed] = await rig.runs({ status: 'failed' });
  expect(await rows({ before: failed.id, limit: '1' })).toEqual(['1']);
  expect(await rig.run(failed.id)).toMatchObject({
    flow: 'add',
    version: 1,
    status: 'Failed',
    event: { triggerParams: { id: 100 } },
    trace: [{ status: 'completed' }, { status: 'completed' }, { status: 'failed', input: { 'add.id': 100 } }],
  });
  expect((await rig.get('/metrics')).text).toMatch(/^headrace_runs_total\{flow="add",status="failed"\} [1-9]/im);
});
