import { API, flowOn, MODELS, note, SCHEMA } from '../support/effects.js';
import { startRig } from '../support/service.js';

const CRON = { eventType: 'CronEvent' };
const MESSAGE = { eventType: 'MessageEvent' };
const ROW = { eventType: 'CreateEvent', sourceModel: 'Item' };
let rig;

beforeAll(async () => (rig = await startRig(SCHEMA, MODELS)));
afterAll(() => rig.stop());

it.each([
  [CRON, {}, /either cronId or cron/],
  [{ ...CRON, cronId: 1, cron: '* * * * *' }, {}, /either cronId or cron/],
  [{ ...CRON, cron: '61 * * * *' }, {}, /not valid/],
  [{ ...CRON, cron: '* * * * *', timezone: 'Rome' }, {}, /time zone/],
  [{ ...CRON, cron: '* * * * *', overlap: 'skp' }, {}, /skip/],
  [{ ...CRON, cronId: 1, missed: 'all' }, {}, /its own cron/],
  [{ ...API, cron: '* * * * *' }, {}, /Only a CronEvent/],
  [{ ...API, topic: 'orders' }, {}, /Only a MessageEvent/],
  [MESSAGE, {}, /needs a topic/],
  [{ ...MESSAGE, topic: 'a b' }, {}, /Expected a topic/],
  [API, { sync: true, debounceMs: 5 }, /sync flow cannot be held back/],
  [API, { concurrencyLimit: 0 }, /concurrencyLimit/],
  [API, { debounceMs: 2 ** 31 }, /debounceMs/],
  [API, { concurrencyKey: 'n +' }, /concurrencyKey/],
  [ROW, { concurrencyKey: 'nme' }, /no field.*nme.*name/],
])('refuses the trigger %j with %j', async (trigger, more, fault) => {
  const { errorCode, faults } = await rig.request(
    'PUT',
    '/automation/flows/bad',
    flowOn('bad', trigger, [note('x')], more),
  );
  expect(errorCode).toBe('INVALID_FLOW');
  expect(JSON.stringify(faults[0])).toMatch(fault);
});

it('keeps the properties through GET, PUT and the publishing of a draft', async () => {
  const path = '/automation/flows/kept';
  const control = { concurrencyKey: 'customerId', concurrencyLimit: 3, debounceMs: 250 };
  const triggerList = [
    { key: 'own', ...CRON, cron: '0 0 1 1 *', timezone: 'Asia/Tokyo', missed: 'all', overlap: 'allow' },
    { key: 'shared', ...CRON, cronId: '9007199254740993' },
    { key: 'message', ...MESSAGE, topic: `${rig.environment.HEADRACE_TOPIC_PREFIX}orders` },
  ];
  const flow = { name: 'kept', ...control, triggerList, nodeList: [note('x')] };
  const { id } = await rig.publish(flow);
  expect(await rig.data('GET', path)).toEqual(flow);
  expect(await rig.data('POST', `${path}/publish`)).toMatchObject({ version: 1, changed: false });

  await rig.data('POST', '/FlowConfig/updateOne', { id, debounceMs: 500 });
  expect(await rig.data('POST', `${path}/publish`)).toMatchObject({ version: 2, changed: true });
  const published = await rig.data('GET', path);
  expect(published).toMatchObject({ ...control, debounceMs: 500, triggerList });
  expect(await rig.publish(published)).toMatchObject({ version: 2, changed: false });
  expect(await rig.publish(await rig.data('GET', `/FlowConfig/getFlowById?id=${id}`))).toMatchObject({
    changed: false,
  });
});
