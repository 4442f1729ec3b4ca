import { log, logged, SHOP_MODELS, SHOP_SCHEMA } from '../support/application.js';
import { createTestDatabase } from '../support/database.js';
import { hold, range } from '../support/faults.js';
import { apiFlow, rowFlow, update } from '../support/flows.js';
import { startProxy } from '../support/proxy.js';
import { environmentOf, serve } from '../support/service.js';
import { until, untilBlocked, untilSettled } from '../support/until.js';

let db, proxy, service;
beforeAll(async () => {
  db = await createTestDatabase();
  await db.query(`${SHOP_SCHEMA}; INSERT INTO customer (id, credit) VALUES (1, 0)`);
  proxy = await startProxy(db.url);
  service = await serve(environmentOf(proxy, SHOP_MODELS, { HEADRACE_MAX_ATTEMPTS: '1' }));
});
afterAll(async () => {
  await service.stop();
  await proxy.stop();
  await db.drop();
});

it('answers 503 while the database is away, and then finishes all work unaided', async () => {
  const count = update('count', 'Customer', '{{ 0 + 1 }}', { credit: '{{ @credit + 1 }}' });
  await service.publish(rowFlow('follow', 'Order', 'CreateEvent', [log('{{ SourceRowId }}'), count]));
  await service.publish(apiFlow('call', [log('called'), count]));

  const release = await hold(db, 'SELECT FROM customer FOR UPDATE');
  const interrupted = service.fire('call');
  await untilBlocked(db);
  await db.query('INSERT INTO orders (id) SELECT generate_series(1, 20)');
  await untilBlocked(db, 2);
  proxy.cut();

  const replies = await Promise.all([
    interrupted,
    service.fire('call'),
    service.post('/Order/createOne', { id: 99 }),
    service.get('/health/ready'),
  ]);
  expect(replies).toMatchObject(Array(4).fill({ status: 503, errorCode: 'DATABASE_UNAVAILABLE' }));
  expect((await service.get('/health/live')).status).toBe(200);
  await release();
  await db.query('INSERT INTO orders (id) SELECT generate_series(21, 40)');

  proxy.restore();
  await until('it is ready', async () => (await service.get('/health/ready')).status === 200);
  await untilSettled(db);
  expect((await logged(db)).sort()).toEqual(range(40).map(String).sort());
  expect(await db.query('SELECT credit FROM customer')).toEqual([{ credit: '40' }]);
  expect(await service.runs({ status: 'Failed' })).toEqual([]);
});

it('names the cause when it cannot reach the database at the start', async () => {
  proxy.cut();
  await expect(serve(environmentOf(proxy, SHOP_MODELS))).rejects.toMatchObject({ code: 'DATABASE_UNAVAILABLE' });
});
