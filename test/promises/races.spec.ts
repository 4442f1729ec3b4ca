import { startApplication, VALIDATION } from '../support/application.js';
import { range } from '../support/faults.js';
import { apiFlow, create, get, rowFlow, update, validate } from '../support/flows.js';

let app, orders, db;
beforeAll(async () => ({ orders, db } = app = await startApplication()));
beforeEach(() => app.reset('INSERT INTO customer (id, credit) VALUES (1, 100), (2, 100)'));
afterAll(() => app.stop());

const customer = get('customer', 'Customer', 'SingleRow', { filters: ['id', '=', '{{ TriggerParams.customerId }}'] });

/** Each way to start the nodes many times at once. */
const WAYS = {
  'sync row flows': [
    (nodes) => rowFlow('row', 'Order', 'CreateEvent', nodes, { sync: true }),
    (row) => orders.insert(row),
  ],
  'async row flows': [(nodes) => rowFlow('row', 'Order', 'CreateEvent', nodes), (row) => orders.insert(row)],
  'API events': [
    (nodes) => apiFlow('api', nodes),
    (eventParams) => app.headrace.fire({ triggerId: 'api', eventParams }),
  ],
  "events in the caller's transactions": [
    (nodes) => apiFlow('api', nodes),
    (eventParams) =>
      app.dataSource.transaction((manager) => app.headrace.fire({ triggerId: 'api', eventParams }, { manager })),
  ],
};

describe.each(Object.keys(WAYS))('concurrent %s', (way) => {
  async function race(nodes) {
    const [flowOf, start] = WAYS[way];
    await app.publish(flowOf(nodes));
    await Promise.all(range(24).map((n) => start({ customerId: (n % 2) + 1, total: 3 })));
    await app.settled();
    expect(await app.runs({ status: 'Failed' })).toEqual([]);
  }
  const unlessFound = { nodeCondition: '!found' };

  it('lose no update', async () => {
    await race([
      customer,
      update('take', 'Customer', '{{ customer.id }}', { credit: '{{ customer.credit - TriggerParams.total }}' }),
    ]);
    expect(await db.query('SELECT credit FROM customer')).toEqual([{ credit: '64' }, { credit: '64' }]);
  });

  it('create one row if a filter finds none', async () => {
    const title = 'for {{ TriggerParams.customerId }}';
    await race([
      get('found', 'Doc', 'Exist', { filters: ['title', '=', title] }),
      { ...create('doc', 'Doc', { title }), ...unlessFound },
    ]);
    expect(await db.query('SELECT title FROM doc ORDER BY 1')).toEqual([{ title: 'for 1' }, { title: 'for 2' }]);
  });

  it('create one row if a key finds none', async () => {
    const id = '{{ TriggerParams.customerId }}';
    await race([
      get('found', 'Doc', 'Exist', { filters: ['id', '=', id] }),
      { ...create('doc', 'Doc', { id }), ...unlessFound },
    ]);
    expect(await db.query('SELECT id FROM doc ORDER BY 1')).toEqual([{ id: 1 }, { id: 2 }]);
  });
});

describe('a credit limit', () => {
  const limit = rowFlow(
    'limit',
    'Order',
    'CreateEvent',
    [
      customer,
      get('open', 'Order', 'Count', { filters: ['customerId', '=', '{{ customer.id }}'] }),
      validate('within', 'open * 30 <= customer.credit', 'Over the limit'),
    ],
    VALIDATION,
  );
  beforeEach(() => app.publish(limit));

  it('holds when every order is written before any commits', async () => {
    const runners = range(8).map(() => app.dataSource.createQueryRunner());
    for (const runner of runners) await runner.query('BEGIN; INSERT INTO orders (customer_id, total) VALUES (1, 30)');
    const commits = await Promise.allSettled(
      runners.map((runner) => runner.query('COMMIT').finally(() => runner.release())),
    );
    expect(commits.flatMap(({ reason }) => reason?.message ?? [])).toEqual(Array(5).fill('Over the limit'));
    expect(await orders.count()).toBe(3);
  });

  it('refuses REPEATABLE READ, and takes SERIALIZABLE', async () => {
    const order = (isolation) =>
      app.dataSource.transaction(isolation, (manager) => manager.insert('Order', { customerId: 1 }));
    await expect(order('REPEATABLE READ')).rejects.toMatchObject({ code: 'UNSAFE_ISOLATION', flow: 'limit' });
    await order('SERIALIZABLE');
    expect(await orders.count()).toBe(1);
  });
});

it('takes REPEATABLE READ where a flow needs no lock', async () => {
  await app.publish(
    rowFlow('plain', 'Order', 'CreateEvent', [customer, validate('ok', 'customer.credit > 0')], VALIDATION),
  );
  await app.dataSource.transaction('REPEATABLE READ', (manager) => manager.insert('Order', { customerId: 1 }));
  expect(await orders.count()).toBe(1);
});
