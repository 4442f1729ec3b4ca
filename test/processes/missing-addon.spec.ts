import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { apiOf } from '../support/api.js';
import { createTestDatabase } from '../support/database.js';
import { create, rowFlow } from '../support/flows.js';
import { launch } from '../support/process.js';
import { environmentOf } from '../support/service.js';
import { untilSettled } from '../support/until.js';

let db, folder, service;

/** A copy of the build with every package but pulsar-client, as npm leaves it when the addon's download fails. */
beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'headrace-no-addon-'));
  for (const name of ['dist', 'package.json']) cpSync(name, join(folder, name), { recursive: true });
  mkdirSync(join(folder, 'node_modules'));
  for (const name of readdirSync('node_modules').filter((name) => name !== 'pulsar-client'))
    symlinkSync(resolve('node_modules', name), join(folder, 'node_modules', name));
  db = await createTestDatabase();
  await db.query(
    'CREATE TABLE orders (id serial PRIMARY KEY); CREATE TABLE audit (id serial PRIMARY KEY, order_id int)',
  );
});
afterEach(() => service.stop('SIGKILL'));
afterAll(async () => {
  rmSync(folder, { recursive: true, force: true });
  await db.drop();
});

function serve(url) {
  const environment = environmentOf(db, 'Order=orders,Audit=audit', { PULSAR_URL: url, HEADRACE_LOG_LEVEL: 'info' });
  service = launch(join(folder, 'dist/apps/cli/src/main.js'), ['serve'], environment, folder);
}

test('without the addon, PULSAR_URL stops the start with one line that says what to do', async () => {
  // Nothing connects to it: the addon is looked for first.
  serve('pulsar://broker.invalid:6650');
  expect(await service.exited).toBe(1);
  expect(service.output()).toMatch(
    /^headrace: PULSAR_URL is set, but the native addon of pulsar-client is not installed .* unset PULSAR_URL .*\n$/,
  );
});

test('without the addon, flows run on PostgreSQL', async () => {
  serve('');
  const api = apiOf((await service.printed(/"url":"([^"]+)".*Headrace is ready/))[1]);
  await api.publish(
    rowFlow('audit', 'Order', 'CreateEvent', [create('audit', 'Audit', { orderId: '{{ TriggerParams.id }}' })]),
  );
  await db.query('INSERT INTO orders VALUES (7)');
  await untilSettled(db);
  expect(await db.query('SELECT order_id FROM audit')).toEqual([{ order_id: 7 }]);
  expect(await service.stop()).toBe(0);
});
