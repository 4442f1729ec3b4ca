import { triggerService } from '@app/trigger';
import { MODELS, note, notesOf, obstruct, SCHEMA, untilInserting, untilNotes, upTo } from '../support/effects.js';
import { rowFlow } from '../support/flows.js';
import { spawnService } from '../support/process.js';
import { startRestartablePostgres } from '../support/restartable-postgres.js';
import { environmentOf, serve } from '../support/service.js';
import { until, untilSettled } from '../support/until.js';

const runners = [];
let db, trigger;

afterAll(async () => {
  await Promise.all(runners.map((runner) => runner.stop('SIGKILL')));
  await trigger?.stop();
  await db?.remove();
});

it("finishes a dead runner's 250 runs although PostgreSQL restarts during the takeover, and reports the outage", async () => {
  db = await startRestartablePostgres();
  await db.query(SCHEMA);
  // With one attempt, a run that was blamed for the outage would stay failed.
  const environment = environmentOf(db, MODELS, { HEADRACE_MAX_ATTEMPTS: '1' });
  trigger = await serve(environment, triggerService);
  await trigger.publish(
    rowFlow('copy', 'Item', 'CreateEvent', [note('{{ TriggerParams.name }}')], { rollbackOnFail: false }),
  );
  const names = upTo(250).map((n) => `${n > 100 ? 'late' : 'early'} ${n}`);
  const releaseEarly = await obstruct(db, 'hang', 'early%');
  const releaseLate = await obstruct(db, 'hang', 'late%');
  await trigger.data(
    'POST',
    '/Item/createList',
    names.map((name, id) => ({ id, name })),
  );

  runners.push(await spawnService('runner', environment));
  await untilInserting(db, 1);
  await runners[0].stop('SIGKILL');
  await releaseEarly();
  runners.push(await spawnService('runner', environment));
  await untilNotes(db, 'early', 90);
  await untilInserting(db, 1);

  await db.stop();
  for (const service of [trigger, runners[1]]) {
    expect(await service.get('/health/ready')).toMatchObject({ status: 503, data: { database: { status: 'down' } } });
    expect((await service.get('/health/live')).status).toBe(200);
    const metrics = await service.get('/metrics');
    expect([metrics.status, /^headrace_events_pending /m.test(metrics.text)]).toEqual([200, false]);
  }
  await db.start();
  await releaseLate();

  await untilSettled(db, 60_000);
  expect((await notesOf(db)).sort()).toEqual(names.toSorted());
  await until('it is ready again', async () => (await trigger.get('/health/ready')).data?.status === 'up');
  expect(await trigger.runs({ status: 'Completed' })).toHaveLength(250);
  expect(await runners[1].stop()).toBe(0);
}, 120_000);
