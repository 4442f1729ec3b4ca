import { log, positiveTotal, startApplication } from '../support/application.js';
import { apiFlow, create, get, reply, rowFlow, validate } from '../support/flows.js';

const flows = [
  positiveTotal,
  apiFlow('count', [
    log('counted'),
    get('orders', 'Order', 'Count'),
    validate('some', 'orders > 0', 'No orders'),
    reply({ orders: '{{ orders }}' }),
  ]),
  apiFlow('later', [log('later')], { sync: false }),
  apiFlow('order', [create('order', 'Order', { total: '{{ TriggerParams.total }}' })]),
  apiFlow('echo', [reply({ given: '{{ TriggerParams }}' })]),
  apiFlow('mine', [
    get('ids', 'Customer', 'OneFieldValues', { fields: ['id'], filters: ['owner', '=', '{{ USER_ID }}'] }),
    reply({ ids: '{{ ids }}' }),
  ]),
];

let app, headrace, dataSource;
beforeAll(async () => ({ headrace, dataSource } = app = await startApplication({ flows })));
beforeEach(() => app.reset("INSERT INTO customer (id, owner) VALUES (1, 'ann'), (2, 'bob'), (3, NULL)"));
afterAll(() => app.stop());

const fire = (triggerId, manager?, more = {}) => headrace.fire({ triggerId, ...more }, { manager });

it("runs in a transaction of its own without the caller's", async () => {
  await expect(fire('count')).rejects.toMatchObject({ name: 'FlowRejectedError', message: 'No orders' });
  await app.orders.insert({ total: 1 });
  expect([await fire('count', dataSource.manager), await fire('later')]).toEqual([{ orders: 1 }, true]);
  expect(await app.logged()).toEqual(['counted', 'later']);
  await expect(fire('cuont')).rejects.toMatchObject({ code: 'UNKNOWN_TRIGGER', hint: 'Did you mean "count"?' });
});

it('keeps the digits of what it is given', async () => {
  const eventParams = { big: 9007199254740993n, small: 0.1 };
  expect(await fire('echo', undefined, { eventParams })).toEqual({ given: { big: '9007199254740993', small: 0.1 } });
});

it.each([true, false])("sees the caller's rows, and shares their fate (commit: %s)", async (commit) => {
  const runner = dataSource.createQueryRunner();
  await runner.startTransaction();
  await runner.manager.insert('Order', { total: 1 });
  expect([await fire('count', runner.manager), await fire('later', runner.manager)]).toEqual([{ orders: 1 }, true]);
  await (commit ? runner.commitTransaction() : runner.rollbackTransaction());
  await runner.release();
  expect(await app.logged()).toEqual(commit ? ['counted', 'later'] : []);
  expect(await app.runs()).toHaveLength(commit ? 2 : 0);
});

it("undoes only its own writes when it fails in the caller's transaction, and is recorded", async () => {
  await dataSource.transaction(async (manager) => {
    await manager.insert('Log', { text: 'mine' });
    await expect(fire('count', manager)).rejects.toThrow('No orders');
  });
  expect(await app.logged()).toEqual(['mine']);
  expect(await app.runs()).toMatchObject([{ flow: 'count', status: 'Failed' }]);
});

it("has its writes checked at the caller's commit", async () => {
  const order = dataSource.transaction((manager) => fire('order', manager, { eventParams: { total: -1 } }));
  await expect(order).rejects.toThrow('Total -1 is too low');
  expect(await app.orders.count()).toBe(0);
});

it("takes no idempotency key in the caller's transaction", async () => {
  const keyed = dataSource.transaction((manager) =>
    headrace.fire({ triggerId: 'later' }, { manager, idempotencyKey: 'k' }),
  );
  await expect(keyed).rejects.toMatchObject({ code: 'BAD_REQUEST' });
});

describe('the acting user', () => {
  const watch = () =>
    app.publish(rowFlow('who', 'Order', 'CreateEvent', [log("{{ TriggerParams.total }} {{ USER_ID ?? 'nobody' }}")]));

  it('resolves in filters, and its absence widens none', async () => {
    expect(await headrace.runAs({ userId: 'ann' }, () => fire('mine'))).toEqual({ ids: [1] });
    expect(
      await headrace.runAs({ userId: 'ann' }, () => fire('mine', undefined, { actor: { userId: 'bob' } })),
    ).toEqual({ ids: [2] });
    expect(await fire('mine')).toEqual({ ids: [] });
  });

  it('stays with its own writes when many share a pool', async () => {
    await watch();
    const totals = Array.from({ length: 30 }, (_, index) => index + 1);
    const userOf = (total) => (total % 3 ? { userId: `u${total}` } : undefined);
    await Promise.all(totals.map((total) => headrace.runAs(userOf(total), () => app.orders.save({ total }))));
    expect((await app.logged()).sort()).toEqual(
      totals.map((total) => `${total} ${userOf(total)?.userId ?? 'nobody'}`).sort(),
    );
  });

  it('reaches a commit that is made outside runAs, and not the next one', async () => {
    await watch();
    await dataSource.transaction((manager) =>
      headrace.runAs({ userId: 'ann' }, () => manager.insert('Order', { total: 1 })),
    );
    await app.orders.insert({ total: 2 });
    expect((await app.logged()).sort()).toEqual(['1 ann', '2 nobody']);
  });

  it("travels, with the cause, from an event in the caller's transaction to the rows that it wrote", async () => {
    await watch();
    await dataSource.transaction(async (manager) => {
      await fire('order', manager, { eventParams: { total: 1 }, actor: { userId: 'bob' } });
      await manager.insert('Order', { total: 2 });
    });
    expect((await app.logged()).sort()).toEqual(['1 bob', '2 nobody']);
    const [{ id }] = await app.runs({ flow: 'order' });
    expect(await app.runs({ flow: 'who', rowId: 101 })).toMatchObject([
      { cause: { runId: id }, actor: { userId: 'bob' } },
    ]);
  });
});
