import { SHOP_MODELS, startApplication } from '../support/application.js';
import { get, node, rowFlow, update, validate } from '../support/flows.js';
import { environmentOf, serve } from '../support/service.js';

let app, service;
beforeAll(async () => {
  app = await startApplication({ runner: false });
  service = await serve(environmentOf(app.db, SHOP_MODELS));
});
afterAll(async () => {
  await service.stop();
  await app.stop();
});

it("keeps an entity's secret out of the history of a service that knows only the table", async () => {
  const nodes = [get('again', 'Customer', 'SingleRow'), validate('no', 'false', 'Not {{ again.password }}')];
  await app.publish(rowFlow('leaky', 'Customer', 'CreateEvent', nodes));
  await app.customers.insert({ credit: 1, password: 's3cret-42' });
  await app.settled();
  const [{ id }] = await service.runs({ flow: 'leaky' });
  const run = await service.run(id);
  expect(run.error.message).toBe('Not [redacted]');
  expect(JSON.stringify([run, await service.data('POST', '/Customer/searchList')])).not.toContain('s3cret');
});

it("keeps an entity's version up to date there, and deletes softly", async () => {
  const remove = node('remove', 'DeleteData', { modelName: 'Doc', pkVariable: '{{ SourceRowId }}' });
  await app.publish(
    rowFlow('tidy', 'Doc', 'CreateEvent', [update('name', 'Doc', '{{ SourceRowId }}', { title: 'old' }), remove]),
  );
  await app.docs.insert({ title: 'new' });
  await app.settled();
  expect(await app.db.query('SELECT title, version, deleted_at IS NOT NULL AS gone FROM doc')).toEqual([
    { title: 'old', version: 3, gone: true },
  ]);
});
