import { FlowRejectedError } from 'headrace';
import { log, positiveTotal, startApplication, VALIDATION } from '../support/application.js';
import { rowFlow, validate } from '../support/flows.js';

const SCHEMA = `
  CREATE FUNCTION set_total(value numeric) RETURNS int LANGUAGE sql AS 'UPDATE orders SET total = value WHERE id = 1 RETURNING id';
  CREATE PROCEDURE put_total(value numeric) LANGUAGE sql AS 'UPDATE orders SET total = value WHERE id = 1';
  CREATE VIEW order_view AS SELECT * FROM orders;
  CREATE FUNCTION copy_credit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    UPDATE orders SET total = NEW.credit WHERE customer_id = NEW.id; RETURN NULL; END $$;
  CREATE TRIGGER copy_credit AFTER UPDATE OF credit ON customer FOR EACH ROW EXECUTE FUNCTION copy_credit();
  CREATE CONSTRAINT TRIGGER copy_later AFTER UPDATE OF owner ON customer DEFERRABLE INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.owner = 'deferred') EXECUTE FUNCTION copy_credit();
  CREATE FUNCTION mend() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    UPDATE orders SET total = abs(total), note = 'mended' WHERE id = NEW.id; RETURN NULL; END $$;
  CREATE TRIGGER a_mend AFTER INSERT ON orders FOR EACH ROW WHEN (NEW.note = 'mend') EXECUTE FUNCTION mend();
  CREATE TRIGGER z_mend AFTER INSERT ON orders FOR EACH ROW WHEN (NEW.note = 'mend late') EXECUTE FUNCTION mend()`;

const keepPaid = rowFlow(
  'keep-paid',
  'Order',
  'DeleteEvent',
  [validate('unpaid', "TriggerParams.status != 'PAID'", 'A paid order stays')],
  VALIDATION,
);
const follow = rowFlow('follow', 'Order', 'ChangedEvent', [log('total {{ TriggerParams.total }}')]);

let app, orders, customers, dataSource;
beforeAll(async () => {
  app = await startApplication({ flows: [positiveTotal, keepPaid, follow] }, SCHEMA);
  ({ orders, customers, dataSource } = app);
});
beforeEach(() =>
  app.reset(
    "INSERT INTO customer (id) VALUES (1); INSERT INTO orders (id, customer_id, total, status) VALUES (1, 1, 10, 'PAID')",
  ),
);
afterAll(() => app.stop());

const snapshot = () =>
  app.db
    .query(`SELECT (SELECT json_agg(o ORDER BY id) FROM orders o) AS orders, (SELECT json_agg(c) FROM customer c) AS customers,
    (SELECT count(*) FROM log) AS logs, (SELECT count(*) FROM headrace.flow_event) AS events,
    (SELECT count(*) FROM headrace.pending_change) AS pending, (SELECT count(*) FROM headrace.outside_change) AS outside`);

async function onRunner(work) {
  const runner = dataSource.createQueryRunner();
  try {
    return await work(runner);
  } finally {
    await runner.release();
  }
}
const statements = (...texts) =>
  onRunner(async (runner) => {
    for (const text of texts) await runner.query(text);
  });
const setTotal = (total) => `UPDATE orders SET total = ${total} WHERE id = 1`;

async function expectVeto(write, message) {
  const before = await snapshot();
  const error = await write().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(FlowRejectedError);
  expect(error.message).toBe(message);
  expect(await snapshot()).toEqual(before);
  expect((await app.runs()).map((run) => [run.status, run.error.message])).toEqual([['Failed', message]]);
}

const WRITES = {
  'save of a new row': (total) => orders.save({ total }),
  'save of a changed row': (total) => orders.save({ id: 1, total }),
  'save without listeners': (total) => orders.save({ id: 1, total }, { listeners: false }),
  'save without a transaction': (total) => orders.save({ id: 1, total }, { transaction: false }),
  'a cascade of save': (total) => customers.save({ orders: [{ total }] }),
  insert: (total) => orders.insert({ total }),
  update: (total) => orders.update({ status: 'PAID' }, { total }),
  increment: (total) => orders.increment({ id: 1 }, 'total', total - 10),
  'upsert that inserts': (total) => orders.upsert({ id: 2, total }, ['id']),
  'upsert that updates': (total) => orders.upsert({ id: 1, total }, ['id']),
  'QueryBuilder without listeners': (total) =>
    orders.createQueryBuilder().update().set({ total }).where('id = 1').callListeners(false).execute(),
  'raw SQL': (total) => dataSource.query('UPDATE orders SET total = $1', [total]),
  'raw SQL after a comment': (total) => dataSource.query(`/* why; commit */ ${setTotal(total)}; -- end`),
  'raw SQL with keywords in its text': (total) =>
    dataSource.query(`UPDATE orders SET total = CASE WHEN true THEN ${total} END, note = 'a; commit' || E'\\'; end'`),
  'several statements in one query': (total) =>
    dataSource.query(`UPDATE customer SET owner = CASE WHEN true THEN 'x' END; ${setTotal(total)}`),
  MERGE: (total) =>
    dataSource.query(
      `MERGE INTO orders o USING (SELECT 1 AS id) s ON o.id = s.id WHEN MATCHED THEN UPDATE SET total = ${total}`,
    ),
  'a CTE': (total) => dataSource.query(`WITH changed AS (${setTotal(total)} RETURNING id) SELECT * FROM changed`),
  'a function called by SELECT': (total) => dataSource.query('SELECT set_total($1)', [total]),
  'a procedure': (total) => dataSource.query('CALL put_total($1)', [total]),
  'a DO block': (total) => dataSource.query(`DO $$ BEGIN ${setTotal(total)}; END $$`),
  'a view': (total) => dataSource.query('UPDATE order_view SET total = $1', [total]),
  "the user's own trigger": (total) => customers.update(1, { credit: total }),
  'a changed primary key': (total) => orders.update(1, { id: 7, total }),
  'transaction()': (total) =>
    dataSource.transaction(async (manager) => {
      await manager.insert('Customer', { id: 2 });
      await manager.update('Order', 1, { total });
    }),
  'a nested transaction': (total) =>
    dataSource.transaction((outer) => outer.transaction((inner) => inner.update('Order', 1, { total }))),
  'a manual transaction': (total) =>
    onRunner(async (runner) => {
      await runner.startTransaction();
      await runner.manager.update('Order', 1, { total });
      await runner.commitTransaction().catch(async (error) => {
        await runner.rollbackTransaction();
        throw error;
      });
    }),
  'raw BEGIN and COMMIT': (total) => statements('BEGIN', setTotal(total), 'commit;'),
  'COMMIT with a comment': (total) => statements(`BEGIN; ${setTotal(total)}`, '/* traced */ COMMIT'),
  'a write after DISCARD ALL': (total) => statements('DISCARD ALL', setTotal(total)),
  'a write after RESET ALL among other statements': (total) => statements('SELECT 1; RESET ALL', setTotal(total)),
  'a write with notices silenced': (total) =>
    statements('BEGIN', 'SET LOCAL client_min_messages = error', setTotal(total), 'END'),
  'a write with immediate constraints': (total) =>
    statements('BEGIN', 'SET CONSTRAINTS ALL IMMEDIATE', setTotal(total), 'COMMIT'),
};

it.each(Object.keys(WRITES))('vetoes a bad write, and follows a good one once, through %s', async (path) => {
  await expectVeto(() => WRITES[path](-5), 'Total -5 is too low');
  await WRITES[path](5);
  expect(await app.logged()).toEqual(['total 5']);
});

const DELETES = {
  remove: () => orders.remove({ id: 1 }),
  delete: () => orders.delete({ id: 1 }),
  QueryBuilder: () => orders.createQueryBuilder().delete().execute(),
  'ON DELETE CASCADE': () => customers.delete(1),
  'clear()': () => orders.clear(),
  'TRUNCATE CASCADE': () => dataSource.query('TRUNCATE customer CASCADE'),
};

it.each(Object.keys(DELETES))('vetoes a bad delete, and follows a good one once, through %s', async (path) => {
  await expectVeto(DELETES[path], 'A paid order stays');
  await app.db.query("SET LOCAL headrace.skip_flows = on; UPDATE orders SET status = 'NEW'");
  await DELETES[path]();
  expect(await app.logged()).toEqual(['total 10']);
  expect(await orders.count()).toBe(0);
});

it('names the flow, node and row in the error and in the history', async () => {
  const place = { flow: 'positive-total', node: 'positive', code: 'RULE_REJECTED' };
  await expect(orders.update(1, { total: 0 })).rejects.toMatchObject({
    ...place,
    model: 'Order',
    rowId: '1',
    statusCode: 422,
  });
  const [{ id }] = await app.runs();
  expect(await app.headrace.run(id)).toMatchObject({
    error: place,
    rowId: '1',
    violation: false,
    trace: [{ node: 'positive', status: 'failed', input: { 'TriggerParams.total': 0 } }],
  });
});

it('judges what a transaction ends with, not its steps', async () => {
  await statements(
    'BEGIN',
    setTotal(-1),
    setTotal(3),
    'INSERT INTO orders (id, total) VALUES (2, -1)',
    'DELETE FROM orders WHERE id = 2',
    'COMMIT',
  );
  await orders.insert([{ total: -4, note: 'mend' }]);
  await app.settled();
  await orders.insert([{ total: -6, note: 'mend late' }]);
  expect((await app.logged()).sort()).toEqual(['total 3', 'total 4', 'total 6']);
});

it('forgets a nested transaction that was rolled back, and still checks what follows it', async () => {
  const write = (total) =>
    dataSource.transaction(async (outer) => {
      const inner = outer.transaction(async (manager) => {
        await manager.insert('Order', { total: -9 });
        throw new Error('undo');
      });
      await expect(inner).rejects.toThrow('undo');
      await outer.update('Order', 1, { total });
    });
  await expectVeto(() => write(-5), 'Total -5 is too low');
  await write(5);
  expect(await app.logged()).toEqual(['total 5']);
});

it('finds one bad row on the last page of a large write, and nets rows on every page', async () => {
  const fill = 'INSERT INTO orders (id, total) SELECT n, -1 FROM generate_series(1000, 3499) n';
  await expectVeto(
    () => statements('BEGIN', fill, 'UPDATE orders SET total = 2 WHERE id BETWEEN 1000 AND 3498', 'COMMIT'),
    'Total -1 is too low',
  );
  await statements('BEGIN', fill, 'UPDATE orders SET total = 2 WHERE id >= 1000', 'COMMIT');
  expect(await app.logged()).toEqual(Array(2500).fill('total 2'));
});

it.each([
  ['BEGIN and COMMIT in one query', () => dataSource.query(`BEGIN; ${setTotal(5)}; COMMIT`)],
  ['COMMIT beside another statement', () => statements('BEGIN', `${setTotal(5)}; COMMIT`)],
  ['COMMIT AND CHAIN', () => statements('BEGIN', setTotal(5), 'COMMIT AND CHAIN')],
  ['a trigger that is deferred to the commit', () => customers.update(1, { owner: 'deferred' })],
  ["the driver's pool", () => dataSource.driver.master.query(setTotal(5))],
])('refuses loudly a commit that bypasses the hook: %s', async (_, write) => {
  const before = await snapshot();
  await expect(write()).rejects.toMatchObject({ code: 'HR001', message: expect.stringContaining('have not checked') });
  expect(await snapshot()).toEqual(before);
  await orders.update(1, { total: 6 });
  expect(await app.logged()).toEqual(['total 6']);
});

it("leaves the database's own errors as TypeORM reports them", async () => {
  await expect(orders.insert({ id: 5, customerId: 99 })).rejects.toMatchObject({
    name: 'QueryFailedError',
    code: '23503',
  });
  await expectVeto(() => orders.update(1, { total: -5 }), 'Total -5 is too low');
});
