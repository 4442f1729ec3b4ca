import { log, SHOP_MODELS, startApplication, VALIDATION } from '../support/application.js';
import { range } from '../support/faults.js';
import { apiFlow, reply, rowFlow, validate } from '../support/flows.js';
import { spawnService } from '../support/process.js';
import { environmentOf, serve } from '../support/service.js';

// The application writes, and another process publishes. Neither runs async flows.
let app, other;
beforeAll(async () => {
  app = await startApplication({ flowsEnabled: false });
  other = await spawnService('trigger', environmentOf(app.db, SHOP_MODELS));
});
afterAll(async () => {
  await other.stop();
  await app.stop();
});

it('uses a version in every process as soon as its publish has returned', async () => {
  for (const version of range(5)) {
    await other.publish(
      rowFlow('refuse', 'Customer', 'CreateEvent', [validate('no', 'false', `v${version}`)], VALIDATION),
    );
    await expect(app.customers.insert({ credit: 1 })).rejects.toThrow(`v${version}`);
    await app.headrace.publish(apiFlow('answer', [reply({ version })]));
    expect((await other.fire('answer')).data).toEqual({ version });
  }
  await other.publish({ ...(await app.headrace.flow('refuse')), active: false });
  await app.customers.insert({ credit: 1 });
  expect(await app.customers.count()).toBe(1);
});

it('never gives a write that races with publishing an earlier version than was published when it began', async () => {
  let published = 0;
  const stamp = (version) =>
    rowFlow('stamp', 'Doc', 'CreateEvent', [log(`{{ TriggerParams.title }} ${version}`)], { sync: true });
  const writers = range(3).map(async () => {
    while (published < 8) await app.docs.insert({ title: String(published) });
  });
  for (const version of range(8)) ({ version: published } = await other.publish(stamp(version)));
  await Promise.all(writers);

  const stamps = (await app.logged()).map((line) => line.split(' ').map(Number));
  expect(stamps.filter(([known, used]) => used < known)).toEqual([]);
  const [{ count }] = await app.db.query("SELECT count(*)::int FROM doc WHERE title <> '0'");
  expect(count).toBeGreaterThan(0);
  expect(stamps.filter(([known]) => known > 0)).toHaveLength(count);
});

it('keeps events while flows are disabled, and runs each on the version that it was queued with', async () => {
  await app.reset();
  const flow = (version) => rowFlow('queued', 'Order', 'CreateEvent', [log(`{{ TriggerParams.note }} v${version}`)]);
  await other.publish(flow(1));
  await app.orders.insert({ note: 'inside' });
  await app.db.query("INSERT INTO orders (note) VALUES ('outside')");
  await other.publish(flow(2));
  await app.orders.insert({ note: 'later' });

  const disabled = await serve(environmentOf(app.db, SHOP_MODELS, { HEADRACE_FLOWS_ENABLED: 'false' }));
  expect((await disabled.fire('answer')).data).toEqual({ version: 5 });
  await disabled.stop();
  expect(await app.db.query('SELECT status, attempts FROM headrace.flow_event')).toEqual(
    Array(3).fill({ status: 'Pending', attempts: 0 }),
  );

  const runner = await serve(environmentOf(app.db, SHOP_MODELS));
  try {
    expect((await app.logged()).sort()).toEqual(['inside v1', 'later v2', 'outside v1']);
    expect((await app.runs({ flow: 'queued' })).map(({ version }) => version)).toEqual([2, 1, 1]);
  } finally {
    await runner.stop();
  }
});
