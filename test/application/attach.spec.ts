import { FlowRejectedError, Headrace, InvalidFlowError } from 'headrace';
import { DataSource } from 'typeorm';
import { log, logged, openDataSource, optionsOf, positiveTotal, SHOP_SCHEMA } from '../support/application.js';
import { createTestDatabase } from '../support/database.js';
import { rowFlow } from '../support/flows.js';
import { untilSettled } from '../support/until.js';

let db, dataSource, headrace;
beforeAll(async () => {
  db = await createTestDatabase();
  await db.query(SHOP_SCHEMA);
});
beforeEach(async () => (dataSource = await openDataSource(db)));
afterEach(async () => {
  await headrace?.close();
  await dataSource.destroy();
});
afterAll(() => db.drop());

const attach = async (more = {}) =>
  (headrace = await Headrace.attach(dataSource, { ...optionsOf(db), flows: [positiveTotal], ...more }));
const expectVeto = (writer) =>
  expect(writer.query('INSERT INTO orders (total) VALUES (-1)')).rejects.toBeInstanceOf(FlowRejectedError);

it('publishes its flows once, however often it starts', async () => {
  await (await attach()).close();
  await attach();
  expect(await headrace.publish(positiveTotal)).toMatchObject({ version: 1, changed: false });
  expect(await headrace.flow('positive-total')).toEqual(positiveTotal);
  await expectVeto(dataSource);
});

it.each([
  ['idle', 'SELECT 1'],
  ['in a transaction', 'BEGIN'],
  ['in a failed transaction', 'BEGIN; SELECT 1 / 0'],
])('hooks a connection that is %s when it attaches', async (_, sql) => {
  const runner = dataSource.createQueryRunner();
  await runner.query(sql).catch(() => {});
  await attach();
  await runner.query('ROLLBACK');
  await expectVeto(runner).finally(() => runner.release());
});

it('still checks writes after it is closed, and after the DataSource has reconnected', async () => {
  await (await attach()).close();
  await expectVeto(dataSource);
  await dataSource.destroy();
  await dataSource.initialize();
  await expectVeto(dataSource);
});

it('leaves events queued until its runner is started', async () => {
  await attach({ runner: false, flows: [rowFlow('follow', 'Doc', 'CreateEvent', [log('ran')])] });
  await dataSource.query('INSERT INTO doc DEFAULT VALUES');
  expect(await db.query('SELECT status FROM headrace.flow_event')).toEqual([{ status: 'Pending' }]);
  headrace.startRunner();
  await untilSettled(db);
  expect(await logged(db)).toEqual(['ran']);
});

it('refuses a write that a sync flow watches on a model that it was not given', async () => {
  await (await attach()).close();
  await attach({ entities: ['Log'], flows: [] });
  await expect(dataSource.query('INSERT INTO orders DEFAULT VALUES')).rejects.toMatchObject({ code: 'UNKNOWN_MODEL' });
});

it('names what is wrong with its arguments', async () => {
  const cold = new DataSource({ type: 'postgres', url: db.url });
  await expect(Headrace.attach(cold, optionsOf(db))).rejects.toThrow('Initialize the DataSource');
  await expect(attach({ maxAttempts: 0 })).rejects.toMatchObject({
    code: 'BAD_SETTING',
    message: expect.stringContaining('maxAttempts'),
  });
  await expect(attach({ entities: ['Nothing'] })).rejects.toThrow('Nothing');
  const error = await attach({ flows: [rowFlow('bad', 'Ordr', 'CreateEvent', [log('x')])] }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InvalidFlowError);
  expect(error.faults).toMatchObject([{ code: 'UNKNOWN_MODEL', hint: 'Did you mean "Order"?' }]);
});
