import { FlowRejectedError } from 'headrace';
import { positiveTotal, startApplication } from '../support/application.js';
import { startShop } from './shop.js';

describe('over HTTP', () => {
  let rig;
  beforeAll(async () => (rig = await startShop('credit-limit', 'import-validation')));
  afterAll(() => rig.stop());

  it('reports the problems of all flows and all rows', async () => {
    const reply = await rig.post('/Order/createList', [
      { id: 11, customerId: 1, total: -1, status: 'LOST' },
      { id: 12, customerId: 1, total: 5 },
      { id: 13, customerId: 2, total: 1001 },
    ]);
    expect(reply).toMatchObject({ status: 422, code: 440 });
    expect(reply.moreProblems).toBeUndefined();
    expect(reply.problems.map(({ flow, node, rowId, field }) => [flow, node, rowId, field])).toEqual([
      ['credit-limit', 'within', '13', 'total'],
      ['order-checks', 'positive', '11', 'total'],
      ['order-checks', 'known', '11', 'status'],
      ['order-checks', 'large', '13', 'customerId'],
    ]);
  });

  it('lets no concurrent orders slip under the credit limit together', async () => {
    const order = () => rig.post('/Order/createOne', { customerId: 2, total: 60 });
    const replies = await Promise.all(Array.from({ length: 8 }, order));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 200, 200, 422, 422, 422, 422, 422]);
    expect(replies.find(({ status }) => status === 422).error).toBe(
      'Customer 2 would owe 1040, over the limit of 1000',
    );
    expect(await rig.db.query('SELECT sum(total) FROM shop.orders WHERE customer_id = 2')).toEqual([{ sum: '980' }]);
  });
});

describe('in an application', () => {
  let app;
  beforeAll(async () => {
    app = await startApplication();
    await app.publish(positiveTotal);
  });
  afterAll(() => app.stop());

  const insert = (total) =>
    app.dataSource
      .query(`INSERT INTO orders (total) SELECT ${total} FROM generate_series(1, 2500) n`)
      .catch((error) => error);

  it('finds the problems on every page of a large write', async () => {
    const error = await insert('n % 100');
    expect(error).toBeInstanceOf(FlowRejectedError);
    expect([error.problems.length, error.moreProblems]).toEqual([25, false]);
    expect(await app.orders.count()).toBe(0);
  });

  it('says so when there are more than it lists', async () => {
    const error = await insert('0');
    expect([error.problems.length, error.moreProblems]).toEqual([1000, true]);
  });
});
