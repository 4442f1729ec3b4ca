import { log, startApplication, VALIDATION } from '../support/application.js';
import { apiFlow, create, get, node, reply, rowFlow, update, validate } from '../support/flows.js';

let app, docs;
beforeAll(async () => ({ docs } = app = await startApplication()));
beforeEach(() =>
  app.reset("INSERT INTO doc (id, title, updated_at) VALUES (1, 'keep', '2020-01-01'), (2, 'drop', '2020-01-01')"),
);
afterAll(() => app.stop());

async function run(...nodes) {
  await app.publish(apiFlow('run', nodes));
  return app.headrace.fire({ triggerId: 'run' });
}
const stored = () =>
  app.db.query(
    "SELECT title, version, updated_at > '2021-01-01' AS touched, deleted_at IS NOT NULL AS deleted FROM doc ORDER BY id",
  );

it('lets a rule against deletes veto a soft delete', async () => {
  await app.publish(
    rowFlow('keep', 'Doc', 'DeleteEvent', [validate('ok', "TriggerParams.title != 'keep'", 'It stays')], VALIDATION),
  );
  await expect(docs.softDelete(1)).rejects.toThrow('It stays');
  await expect(docs.softRemove({ id: 1 })).rejects.toThrow('It stays');
  await docs.softDelete(2);
  expect((await stored()).map(({ deleted }) => deleted)).toEqual([false, true]);
});

it('sees a soft delete as a delete and an update, and a restore as an update', async () => {
  await app.publish(
    ...['DeleteEvent', 'UpdateEvent', 'CreateEvent'].map((type) => rowFlow(type, 'Doc', type, [log(type)])),
  );
  await docs.softDelete(1);
  await docs.restore(1);
  expect((await app.logged()).sort()).toEqual(['DeleteEvent', 'UpdateEvent', 'UpdateEvent']);
});

it('deletes softly, and reads no deleted row', async () => {
  const drop = node('drop', 'DeleteData', { modelName: 'Doc', filters: ['title', '=', 'drop'] });
  expect(await run(drop, get('left', 'Doc', 'Count'), reply({ left: '{{ left }}' }))).toEqual({ left: 1 });
  expect((await stored())[1]).toEqual({ title: 'drop', version: 2, touched: true, deleted: true });
});

it('keeps the version and the update date as TypeORM does', async () => {
  await run(update('edit', 'Doc', '{{ 0 + 1 }}', { title: 'edited' }), create('doc', 'Doc', { title: 'new' }));
  expect(await stored()).toEqual([
    { title: 'edited', version: 2, touched: true, deleted: false },
    { title: 'drop', version: 1, touched: false, deleted: false },
    { title: 'new', version: 1, touched: true, deleted: false },
  ]);
});
