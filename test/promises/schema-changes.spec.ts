import { log, positiveTotal, startApplication, VALIDATION } from '../support/application.js';
import { apiFlow, get, reply, rowFlow, validate } from '../support/flows.js';
import { until } from '../support/until.js';

let app;
beforeAll(async () => (app = await startApplication({ maxAttempts: 2 })));
beforeEach(() => app.reset());
afterAll(() => app.stop());

it('refuses writes while a dropped column breaks their sync flow, until it is published anew', async () => {
  const flow = (expression) => rowFlow('noted', 'Order', 'CreateEvent', [validate('ok', expression)], VALIDATION);
  const insert = () => app.dataSource.query('INSERT INTO orders DEFAULT VALUES');
  await app.publish(flow("TriggerParams.note != 'bad'"));
  await app.db.query('ALTER TABLE orders DROP COLUMN note');
  await expect(insert()).rejects.toMatchObject({ code: 'FLOW_BROKEN', message: expect.stringContaining('note') });
  await app.publish(flow('true'));
  await insert();
  expect(await app.db.query('SELECT id FROM orders')).toEqual([{ id: 102 }]);
});

it('takes writes whose async flow is broken, and keeps its failure', async () => {
  await app.headrace.publish(rowFlow('titled', 'Doc', 'CreateEvent', [log('{{ TriggerParams.title }}')]));
  await app.db.query('ALTER TABLE doc DROP COLUMN title');
  await app.dataSource.query('INSERT INTO doc DEFAULT VALUES');
  expect(await app.logged()).toEqual([]);
  expect(await app.runs()).toMatchObject([
    { status: 'Failed', rowId: '101', attempts: 2, error: { code: 'FLOW_BROKEN' } },
  ]);
});

it('goes on when a column that a flow reads changes its type', async () => {
  const read = get('customer', 'Customer', 'SingleRow', { filters: ['id', '=', 1] });
  await app.publish(apiFlow('credit', [read, reply({ credit: '{{ customer.credit }}' })]));
  await app.customers.query('INSERT INTO customer (id, credit) VALUES (1, 5)');
  const fire = () => app.headrace.fire({ triggerId: 'credit' });
  expect(await fire()).toEqual({ credit: 5 });
  await app.db.query('ALTER TABLE customer ALTER credit TYPE numeric(12, 2)');
  expect(await fire()).toEqual({ credit: 5 });
});

it('puts back a capture trigger that a migration has dropped', async () => {
  await app.publish(positiveTotal);
  await app.db.query('DROP TRIGGER headrace_capture ON orders');
  await until('the trigger is back', async () => {
    const found = await app.db.query(
      "SELECT FROM pg_trigger WHERE tgrelid = 'orders'::regclass AND tgname = 'headrace_capture'",
    );
    return found.length;
  });
  await expect(app.dataSource.query('INSERT INTO orders (total) VALUES (-1)')).rejects.toThrow('too low');
});
