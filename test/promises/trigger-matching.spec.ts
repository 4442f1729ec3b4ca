import { log, startApplication, VALIDATION } from '../support/application.js';
import { rowFlow } from '../support/flows.js';

const PAID = "status == 'PAID'";

// Each step is named by the `note` that it leaves in the row.
const CASES = [
  ['CreateEvent', {}, 'create'],
  ['CreateEvent', { triggerCondition: PAID }, ''],
  ['CreateEvent', { triggerCondition: "changed('status')" }, 'create'],
  ['UpdateEvent', {}, 'pay edit reprice'],
  ['UpdateEvent', { sourceFields: ['total'] }, 'reprice'],
  ['UpdateEvent', { triggerCondition: PAID }, 'pay'],
  ['UpdateEvent', { triggerCondition: `TriggerParams.${PAID}` }, 'pay'],
  ['UpdateEvent', { triggerCondition: PAID, everyUpdate: true }, 'pay edit reprice'],
  ['UpdateEvent', { triggerCondition: PAID, sourceFields: ['total'] }, 'reprice'],
  ['UpdateEvent', { triggerCondition: "changed('total')" }, 'reprice'],
  ['UpdateEvent', { triggerCondition: "!changed('total')", everyUpdate: true }, 'pay edit'],
  ['UpdateEvent', { triggerCondition: "Previous.status == 'NEW'" }, 'pay'],
  ['UpdateEvent', { triggerCondition: PAID }, 'pay edit reprice', VALIDATION.flowType],
  ['UpdateEvent', { active: false }, ''],
  ['CreateOrUpdate', {}, 'create pay edit reprice'],
  ['CreateOrUpdate', { sourceFields: ['total'] }, 'create reprice'],
  ['CreateOrUpdate', { triggerCondition: PAID }, 'pay'],
  ['DeleteEvent', {}, 'reprice'],
  ['DeleteEvent', { triggerCondition: PAID }, 'reprice'],
  ['DeleteEvent', { triggerCondition: "status == 'NEW'" }, ''],
  ['ChangedEvent', {}, 'create pay edit reprice reprice'],
  ['ChangedEvent', { sourceFields: ['total'] }, 'create pay edit reprice reprice'],
  ['ChangedEvent', { triggerCondition: PAID }, 'pay reprice'],
  ['ChangedEvent', { triggerCondition: PAID, everyUpdate: true }, 'pay edit reprice reprice'],
].map(([eventType, trigger, expected, flowType], index) => ({
  name: `case-${index}`,
  eventType,
  trigger,
  expected,
  flowType,
}));

const STEPS = [
  "INSERT INTO orders (id, note) VALUES (1, 'create')",
  "UPDATE orders SET status = 'PAID', note = 'pay'",
  "UPDATE orders SET note = 'edit'",
  'UPDATE orders SET note = note',
  "UPDATE orders SET total = 2, note = 'reprice'",
  'DELETE FROM orders',
];

let app;
beforeAll(async () => {
  const flows = CASES.map(({ name, eventType, trigger, flowType }) =>
    rowFlow(
      name,
      'Order',
      eventType,
      flowType ? [] : [log('{{ TriggerParams.note }}')],
      { flowType, debugMode: true },
      trigger,
    ),
  );
  app = await startApplication({ flows });
});
afterAll(() => app.stop());

describe.each(['dataSource', 'db'])('writes through the %s', (writer) => {
  beforeAll(async () => {
    await app.reset();
    for (const step of STEPS) await app[writer].query(step);
    await app.settled();
  });

  it.each(CASES)('$eventType with $trigger starts on: $expected', async ({ name, expected }) => {
    const runs = await Promise.all((await app.runs({ flow: name })).reverse().map(({ id }) => app.headrace.run(id)));
    expect(runs.filter(({ status }) => status !== 'Completed')).toEqual([]);
    expect(runs.map(({ event }) => event.triggerParams.note).join(' ')).toBe(expected);
  });
});

it('starts a flow once when two of its triggers match', async () => {
  const triggerList = ['CreateEvent', 'ChangedEvent'].map((eventType) => ({ eventType, sourceModel: 'Doc' }));
  await app.reset();
  await app.publish({ name: 'twice', triggerList, nodeList: [log('once')] });
  await app.docs.insert({ title: 'a' });
  expect(await app.logged()).toEqual(['once']);
});

it('vetoes when the condition of a sync flow fails, and only records it for an async flow', async () => {
  const flow = (sync) =>
    rowFlow('odd', 'Customer', 'CreateEvent', [log('ran')], { sync }, { triggerCondition: '1 / credit > 0' });
  await app.reset();
  await app.publish(flow(true));
  await expect(app.customers.insert({ credit: 0 })).rejects.toThrow('The triggerCondition failed');
  await app.publish(flow(false));
  await app.customers.insert({ credit: 0 });
  expect(await app.logged()).toEqual([]);
  expect((await app.runs()).map(({ error }) => error.code)).toEqual(['EXPRESSION_ERROR', 'EXPRESSION_ERROR']);
  expect(await app.customers.count()).toBe(1);
});
