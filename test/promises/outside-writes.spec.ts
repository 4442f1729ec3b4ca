import { randomBytes } from 'node:crypto';
import { log, positiveTotal, startApplication } from '../support/application.js';
import { hold, range } from '../support/faults.js';
import { rowFlow } from '../support/flows.js';

const follow = rowFlow('follow', 'Order', 'ChangedEvent', [log('{{ SourceRowId }}:{{ TriggerParams.total }}')]);
const insert = (id, total = 1) => `INSERT INTO orders (id, total) VALUES (${id}, ${total})`;

let app, db;
beforeAll(
  async () => ({ db } = app = await startApplication({ flows: [positiveTotal, follow], refuseOutsideWrites: ['Doc'] })),
);
beforeEach(() => app.reset());
afterAll(() => app.stop());

it('follows what a transaction committed, netted, and nothing that it rolled back', async () => {
  await db.query(`BEGIN; ${insert(1)}; ROLLBACK`);
  await db.query(`BEGIN; ${insert(2)}; SAVEPOINT s; ${insert(3)}; ROLLBACK TO s; UPDATE orders SET total = 5;
    ${insert(4)}; DELETE FROM orders WHERE id = 4; COMMIT`);
  expect(await app.logged()).toEqual(['2:5']);
});

it("follows a role that has no rights on Headrace's schema", async () => {
  const role = `writer_${randomBytes(6).toString('hex')}`;
  await db.query(`CREATE ROLE ${role}; GRANT INSERT ON orders TO ${role}`);
  try {
    await db.query(`SET SESSION AUTHORIZATION ${role}; SET search_path = public; ${insert(1, 7)}`);
    expect(await app.logged()).toEqual(['1:7']);
    await expect(db.query(`SET ROLE ${role}; SELECT FROM headrace.outside_change`)).rejects.toThrow(
      'permission denied',
    );
  } finally {
    await db.query(`DROP OWNED BY ${role}; DROP ROLE ${role}`);
  }
});

it('runs sync flows late, and marks a rejection as a violation', async () => {
  await app.publish(rowFlow('late', 'Order', 'CreateEvent', [log('late')], { sync: true }));
  await db.query(insert(1, -5));
  expect((await app.logged()).sort()).toEqual(['1:-5', 'late']);
  expect(await app.runs({ status: 'Failed' })).toMatchObject([
    { flow: 'positive-total', violation: true, rowId: '1', attempts: 1, error: { message: 'Total -5 is too low' } },
  ]);
  expect(await app.orders.count()).toBe(1);
});

it('refuses outside writes to a model that is set to, and takes those of the application', async () => {
  await app.docs.insert({ title: 'inside' });
  for (const sql of ["INSERT INTO doc (title) VALUES ('outside')", 'DELETE FROM doc', 'TRUNCATE doc']) {
    await expect(db.query(sql)).rejects.toMatchObject({ code: 'HR002' });
  }
  await db.query("SET LOCAL headrace.skip_flows = on; INSERT INTO doc (title) VALUES ('restored')");
  expect(await db.query('SELECT title FROM doc ORDER BY id')).toEqual([{ title: 'inside' }, { title: 'restored' }]);
});

it('skips flows for one transaction only, inside the application too', async () => {
  const client = await db.connect();
  await client.query(`BEGIN; SET LOCAL headrace.skip_flows = on; ${insert(1, -1)}; COMMIT`);
  await app.dataSource.transaction((manager) => manager.query(`SET LOCAL headrace.skip_flows = on; ${insert(2, -1)}`));
  await client.query(insert(3));
  await expect(app.orders.insert({ total: -1 })).rejects.toThrow('too low');
  expect(await app.logged()).toEqual(['3:1']);
  expect(await app.orders.count()).toBe(3);
});

it('loses no change that commits after a later one', async () => {
  const commit = await hold(db, insert(1));
  await db.query(insert(2));
  expect(await app.logged()).toEqual(['2:1']);
  await commit();
  expect(await app.logged()).toEqual(['2:1', '1:1']);
});

it('loses no event that commits after a later one', async () => {
  await app.publish({
    name: 'note',
    triggerList: [{ key: 'note', eventType: 'ApiEvent' }],
    nodeList: [log('{{ TriggerParams.text }}')],
  });
  const fire = (text, options?) => app.headrace.fire({ triggerId: 'note', eventParams: { text } }, options);
  await app.dataSource.transaction(async (manager) => {
    await fire('first', { manager });
    await fire('second');
    expect(await app.logged()).toEqual(['second']);
  });
  expect(await app.logged()).toEqual(['second', 'first']);
});

it('nets a write of more rows than one page', async () => {
  await db.query(
    'INSERT INTO orders (id, total) SELECT n, -1 FROM generate_series(1, 2100) n; UPDATE orders SET total = 2',
  );
  expect((await app.logged()).sort()).toEqual(
    range(2100)
      .map((id) => `${id}:2`)
      .sort(),
  );
  expect(await app.runs({ status: 'Failed' })).toEqual([]);
});

it('keeps every digit of a captured value', async () => {
  await db.query(insert(1, '12345678901234567890.123456789012345678'));
  expect(await app.logged()).toEqual(['1:12345678901234567890.123456789012345678']);
});

it('finds work after the connection that listens has been cut', async () => {
  await db.query(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND application_name = 'headrace' AND query LIKE 'LISTEN%'`);
  for (const id of range(5)) await db.query(insert(id));
  expect((await app.logged()).sort()).toEqual(range(5).map((id) => `${id}:1`));
});
