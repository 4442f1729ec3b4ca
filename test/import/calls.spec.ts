import { startMock } from '../calls/support.js';
import { get, node, rowFlow, update, validate } from '../support/flows.js';
import { startRig } from '../support/service.js';
import { upload } from './upload.js';

let rig, mock;
beforeAll(async () => {
  mock = await startMock();
  rig = await startRig('CREATE TABLE pay (id serial PRIMARY KEY, amount int, paid boolean)', 'Pay=pay', {
    HEADRACE_HTTP_ALLOW: mock.host,
  });
  const positive = validate('positive', 'TriggerParams.amount > 0');
  await rig.publish(rowFlow('check', 'Pay', 'CreateEvent', [positive], { flowType: 'ValidationFlow' }));
  const charge = [
    validate('small', 'TriggerParams.amount < 100'),
    node('bank', 'WebHook', {
      url: mock.url,
      body: { id: '{{ TriggerParams.id }}', amount: '{{ TriggerParams.amount }}' },
    }),
    validate('accepted', 'bank.body.ok == true'),
    update('mark', 'Pay', '{{ TriggerParams.id }}', { paid: true }),
  ];
  await rig.publish(rowFlow('charge', 'Pay', 'CreateEvent', charge, { sync: true }));
  const confirm = [
    get('row', 'Pay', 'SingleRow', { filters: ['id', '=', '{{ TriggerParams.id }}'] }),
    validate('paid', 'row.paid == true'),
  ];
  await rig.publish(rowFlow('confirm', 'Pay', 'CreateEvent', confirm, { sync: true }));
});
beforeEach(() => {
  mock.answer(({ body }) => ({ body: { ok: JSON.parse(body).amount !== 13 } }));
  return rig.db.query('TRUNCATE pay');
});
afterAll(() => Promise.all([rig.stop(), mock.stop()]));

const send = (amounts, query?) => upload(rig, 'Pay', `amount\n${amounts.join('\n')}`, query);
const keys = () => mock.requests.map(({ headers }) => headers['idempotency-key']);

it.each([
  [[5, 6], '', 200, [5, 6]],
  [[5, -1, 500], 'keepGoodRows=true', 200, [5]],
  [[5, 'abc'], '', 422, []],
  [[5, -1], '', 422, []],
  [[5, 500], '', 422, []],
  [[13, 5], '', 422, [13]],
  [[5], 'dryRun=true', 200, []],
  [[5, -1], 'dryRun=true&keepGoodRows=true', 200, []],
])('with %j and "%s", answers %d and charges %j', async (amounts, query, status, charged) => {
  expect((await send(amounts, query)).status).toBe(status);
  expect(mock.bodies().map(({ amount }) => amount)).toEqual(charged);
});

it('repeats a call only under the same key and id, which no other line or import shares', async () => {
  expect((await send([13, 5], 'keepGoodRows=true')).rejected).toEqual([[2, 'accepted failed']]);
  const [row] = await rig.db.query('SELECT id, amount FROM pay WHERE paid');
  expect(mock.bodies().slice(1)).toEqual([row, row]);
  expect(keys()[2]).toBe(keys()[1]);
  await send([5, 5]);
  expect(new Set(keys()).size).toBe(4);
});
