import { apiFlow, create, node, reply, rowFlow } from '../support/flows.js';
import { startShop } from './shop.js';

let rig;
const ONCHANGE = { flowType: 'OnchangeFlow' };
const onCustomer = (name, nodeList, trigger = {}) =>
  rowFlow(name, 'Customer', 'OnchangeEvent', nodeList, ONCHANGE, trigger);

beforeAll(async () => {
  rig = await startShop('form-onchange');
  await rig.publish(
    onCustomer('a', [reply({ points: '{{ TriggerParams.discount * 100 }}' })], { sourceFields: ['discount'] }),
  );
  await rig.publish(
    onCustomer('b', [reply({ tier: "{{ TriggerParams.points > 10 ? 'gold' : 'basic' }}" })], {
      sourceFields: ['points'],
    }),
  );
});
afterAll(() => rig.stop());

const change = (eventParams, more = {}) =>
  rig.post('/automation/onchange', { sourceModel: 'Order', triggerId: 'order-net', eventParams, ...more });
const changeCustomer = (eventParams, more = {}) =>
  change(eventParams, { sourceModel: 'Customer', triggerId: null, ...more });

it('gives the values to change, and leaves only a count behind', async () => {
  expect((await change({ customerId: '1', total: '19.99' })).data).toEqual({ net: 16.99 });
  expect((await changeCustomer({})).status).toBe(422);
  for (const table of ['flow_instance', 'flow_debug_history', 'flow_event'])
    expect(await rig.db.query(`SELECT FROM headrace.${table}`)).toEqual([]);
  expect((await rig.get('/metrics')).text).toContain('headrace_runs_total{flow="order-net",status="Completed"} 1');
});

it('takes what the form does not send from the stored row', async () => {
  expect((await change({ total: 200 }, { sourceRowId: 1 })).data).toEqual({ net: 170 });
  expect((await change({ total: 200 }, { sourceRowId: 99 })).status).toBe(404);
});

it('changes nothing for other fields, or while the condition is not met', async () => {
  expect((await change({ customerId: 1, total: 5 }, { changedFields: ['status'] })).data).toEqual({});
  expect((await change({ customerId: 1, total: '' })).data).toEqual({});
});

it('names a half-typed or empty value, but only one that the flow needs', async () => {
  expect((await change({ customerId: 2, total: 5, net: '1e' })).data).toEqual({ net: 5 });
  expect(await change({ customerId: 1, total: '-' })).toMatchObject({
    status: 422,
    errorCode: 'INVALID_INPUT',
    problems: [{ field: 'total', message: 'Order.total takes a number, not "-"' }],
  });
  expect((await changeCustomer({ discount: '' })).problems).toMatchObject([{ field: 'discount' }]);
});

it("runs all of a model's flows, each on the changes of those before", async () => {
  const { data } = await changeCustomer({ discount: 0.2 }, { changedFields: ['discount'] });
  expect(data).toEqual({ points: 20, tier: 'gold' });
});

it('cannot write, start work, or be fired in another way', async () => {
  const faults = async (flow) => (await rig.request('PUT', `/automation/flows/${flow.name}`, flow)).faults;
  expect(await faults(onCustomer('w', [create('add', 'Customer', { tier: 'x' })]))).toMatchObject([
    { code: 'READONLY_FLOW' },
  ]);
  expect(await faults(apiFlow('w', [], ONCHANGE))).toMatchObject([{ code: 'INVALID_TRIGGER' }]);
  expect(await faults(rowFlow('w', 'Order', 'OnchangeEvent', []))).toMatchObject([{ code: 'INVALID_TRIGGER' }]);
  expect(await faults(onCustomer('w', [], { sourceFields: ['teir'] }))).toMatchObject([{ code: 'UNKNOWN_FIELD' }]);
  expect((await rig.fire('order-net', {}, { sourceModel: 'Order' })).status).toBe(400);

  await rig.publish(apiFlow('later', [], { sync: false }));
  await rig.publish(onCustomer('starts', [node('go', 'TriggerSubflow', { subflowTriggerId: 'later' })]));
  expect((await changeCustomer({}, { triggerId: 'starts' })).errorCode).toBe('READONLY_FLOW');
  expect(await rig.db.query('SELECT FROM headrace.flow_event')).toEqual([]);
});
