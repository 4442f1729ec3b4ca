import { apiFlow, compute, create, node, reply, rowFlow } from '../support/flows.js';
import { startShop } from './shop.js';

let rig;
const form = (name, inputs, nodeList, more = {}) => apiFlow(name, nodeList, { flowType: 'FormFlow', inputs, ...more });
const signUp = form(
  'sign-up',
  [
    { name: 'name', label: 'Name', required: true, maxLength: 5 },
    { name: 'id', type: 'Long', max: '9007199254740993' },
    { name: 'from', type: 'Date', min: '2024-01-01', default: '2024-06-01' },
    { name: 'seats', type: 'Integer', options: [1, 2] },
    { name: 'news', type: 'Boolean', default: false },
  ],
  [reply({ got: '{{ TriggerParams }}' })],
);
beforeAll(async () => {
  rig = await startShop('form-onchange');
  await rig.publish(signUp);
});
afterAll(() => rig.stop());

const submit = (name, inputs, rowId?, headers?) =>
  rig.post(`/automation/forms/${name}/submit`, { inputs, rowId }, headers);

it('lists the forms, and the buttons of a model', async () => {
  expect((await rig.data('GET', '/automation/forms')).map(({ name }) => name)).toEqual(['give-rebate', 'sign-up']);
  expect(await rig.data('GET', '/automation/forms?model=Order')).toMatchObject([
    {
      label: 'Give a rebate',
      inputs: [{ name: 'amount', min: 0.01 }, { options: [{ value: 'goodwill' }, { value: 'late' }] }],
    },
  ]);
  expect((await rig.get('/automation/forms/signup')).error).toContain('Did you mean "sign-up"');
});

it('gives the flow typed values and defaults, also after its draft is published again', async () => {
  await rig.data('POST', '/automation/flows/sign-up/publish');
  const { data } = await submit('sign-up', { name: 'Ada', id: '9007199254740993', seats: ' 2', from: '' });
  expect(data.got).toEqual({ name: 'Ada', id: '9007199254740993', from: '2024-06-01', seats: 2, news: false });
});

it('reports all problems by field, on every way of submitting', async () => {
  const bad = { name: ' ', id: '9007199254740994', from: '2023-12-31', seats: 3, news: 'maybe', nmae: 'x' };
  for (const answer of [
    await submit('sign-up', bad),
    await rig.fire('sign-up', bad),
    await rig.post('/automation/simulateEvent', { flowId: 'sign-up', triggerParams: bad }),
  ]) {
    expect(answer).toMatchObject({ status: 422, errorCode: 'INVALID_INPUT' });
    expect(answer.problems.map(({ field }) => field)).toEqual(Object.keys(bad));
  }
  const call = node('call', 'TriggerSubflow', {
    subflowTriggerId: 'sign-up',
    dataTemplate: { name: '{{ TriggerParams.name }}' },
  });
  await rig.publish(apiFlow('caller', [call, reply({ from: '{{ call.got.from }}' })]));
  expect((await rig.fire('caller', { name: 'Ada' })).data).toEqual({ from: '2024-06-01' });
  expect((await rig.fire('caller', { name: 'Adelheid' })).error).toContain('Name can have at most 5 characters');
});

it('refuses a faulty form with all its faults', async () => {
  const inputs = [
    { name: 'a', type: 'Integer', min: 5, default: 1 },
    { name: 'a', min: 1 },
    { name: 'b', type: 'Date', options: ['soon'] },
  ];
  const { faults } = await rig.request(
    'PUT',
    '/automation/flows/f',
    form('f', inputs, [compute('c', 'TriggerParams.c')]),
  );
  expect(faults.map(({ path }) => path)).toEqual([
    'inputs[0].default',
    'inputs[1]',
    'inputs[1].min',
    'inputs[2].options[0]',
    'nodeList[0].nodeParams.expression',
  ]);
});

it('loses no concurrent press of a button, and repeats none that has a key', async () => {
  await Promise.all(Array.from({ length: 6 }, () => submit('give-rebate', { amount: '0.10' }, 2)));
  const press = () => submit('give-rebate', { amount: 1 }, 2, { 'idempotency-key': 'once' });
  expect([(await press()).data, (await press()).data]).toEqual([{ net: 798.4 }, { net: 798.4 }]);
});

it('needs a row that exists', async () => {
  expect(await submit('give-rebate', { amount: 1 }, 99)).toMatchObject({
    status: 404,
    error: 'There is no Order with the id 99',
  });
  expect((await submit('give-rebate', { amount: 1 })).status).toBe(400);
});

it('reads the row of an async button whose nodes have edges', async () => {
  const nodeList = [
    create('note', 'Audit', { orderId: '{{ Row.id }}', net: '{{ half }}', note: 'half' }),
    compute('half', 'Row.total / 2'),
  ];
  const more = { flowType: 'FormFlow', edgeList: [{ source: 'half', target: 'note' }] };
  await rig.publish(rowFlow('halve', 'Order', 'ApiEvent', nodeList, more));
  expect((await submit('halve', {}, 99)).status).toBe(404);
  expect((await submit('halve', {}, 1)).data).toBe(true);
  await rig.settled();
  expect(await rig.db.query("SELECT net FROM shop.audit WHERE note = 'half'")).toEqual([{ net: '60.25' }]);
});
