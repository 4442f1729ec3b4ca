import { triggerService } from '@app/trigger';
import { createTestDatabase } from '../support/database.js';
import { DESK_PLUGIN, openDesk } from '../support/desk.js';
import { API, flowOn, MODELS, note, notesOf, obstruct, SCHEMA, untilInserting, upTo } from '../support/effects.js';
import { spawnService } from '../support/process.js';
import { environmentOf, serve } from '../support/service.js';
import { untilSettled } from '../support/until.js';

const runners = [];
let db, desk, environment, trigger;

beforeAll(async () => {
  [db, desk] = [await createTestDatabase(), await openDesk()];
  await db.query(SCHEMA);
  const settings = { HEADRACE_PLUGINS: DESK_PLUGIN, HEADRACE_TASK_CONCURRENCY: '5', HEADRACE_MAX_ATTEMPTS: '3' };
  environment = environmentOf(db, MODELS, settings);
  trigger = await serve(environment, triggerService);
  await trigger.publish(flowOn('asking', API, [desk.task({ n: '{{ TriggerParams.n }}' })]));
  await trigger.publish(
    flowOn(
      'three',
      API,
      upTo(3).map((n) => note(`node ${n}`, `node${n}`)),
    ),
  );
});
afterEach(async () => {
  await Promise.all(runners.splice(0).map((runner) => runner.stop('SIGKILL')));
  desk.reset();
  await db.query(
    'DELETE FROM obstacle; DELETE FROM effect; DELETE FROM headrace.flow_event; DELETE FROM headrace.flow_instance',
  );
});
afterAll(async () => {
  await trigger.stop();
  await desk.close();
  await db.drop();
});

async function startRunner() {
  const runner = await spawnService('runner', environment);
  runners.push(runner);
  return runner;
}

it("has another runner finish a killed one's run and task, with one row for each node", async () => {
  const doomed = await startRunner();
  await trigger.fire('asking', { n: 1 });
  const first = await desk.call(1);
  const release = await obstruct(db, 'hang', 'node 2');
  await trigger.fire('three');
  await untilInserting(db, 1);
  await doomed.stop('SIGKILL');
  await release();

  desk.answerAll();
  const { pid } = await startRunner();
  await untilSettled(db);
  expect(await notesOf(db)).toEqual(['node 1', 'node 2', 'node 3']);
  expect(desk.calls).toMatchObject([{ pid: doomed.pid }, { pid, attempt: 2, idempotencyKey: first.idempotencyKey }]);
});

it('has five tasks in progress on each runner at most, and gives a newcomer work while the first is full', async () => {
  const most = new Map();
  const count = ({ pid }) => {
    const open = desk.calls.filter((call) => call.open && call.pid === pid).length;
    most.set(pid, Math.max(most.get(pid) ?? 0, open));
  };
  desk.onCall = count;
  await Promise.all(upTo(60).map((n) => trigger.fire('asking', { n })));
  const first = await startRunner();
  await desk.call(5);
  const newcomer = await startRunner();
  await desk.call(10);
  for (const n of upTo(60)) (await desk.call(n)).answer();
  await untilSettled(db);

  expect(Object.fromEntries(most)).toEqual({ [first.pid]: 5, [newcomer.pid]: 5 });
  expect(desk.calls.map(({ params }) => params.n).sort((a, b) => a - b)).toEqual(upTo(60));
  expect(await Promise.all([first.stop(), newcomer.stop()])).toEqual([0, 0]);
});

it('finishes its run and its task after SIGTERM, and exits with 0', async () => {
  const runner = await startRunner();
  await trigger.fire('asking', { n: 1 });
  const call = await desk.call(1);
  const release = await obstruct(db, 'hang', 'node 2');
  await trigger.fire('three');
  await untilInserting(db, 1);

  const exited = runner.stop();
  await runner.printed(/Headrace is stopping/);
  await release();
  call.answer();
  expect(await exited).toBe(0);
  expect(await notesOf(db)).toEqual(['node 1', 'node 2', 'node 3']);
  expect(await trigger.runs({ status: 'Pending' })).toEqual([]);
});

it('makes three attempts in all across a restart, then shows a failure that can be retried', async () => {
  const first = await startRunner();
  desk.onCall = (call) => call.attempt === 1 && call.answer(500, 'never');
  await trigger.fire('asking', { n: 0 });
  const second = await desk.call(2);
  const exited = first.stop();
  await first.printed(/Headrace is stopping/);
  desk.onCall = (call) => call.answer(call.params.n ? 200 : 500, 'never');
  second.answer(500, 'never');
  expect(await exited).toBe(0);

  await startRunner();
  await trigger.fire('asking', { n: 1 });
  await untilSettled(db);
  const attemptsOf = (n) => desk.calls.filter(({ params }) => params.n === n).map(({ attempt }) => attempt);
  expect([attemptsOf(0), attemptsOf(1)]).toEqual([[1, 2, 3], [1]]);
  const [failed] = await trigger.runs({ status: 'Failed' });
  expect(failed).toMatchObject({ attempts: 3, error: { message: 'The task ask failed: never' } });

  desk.answerAll();
  await trigger.data('POST', `/automation/runs/${failed.id}/retry`);
  await untilSettled(db);
  expect([attemptsOf(0), await trigger.runs({ status: 'Failed' })]).toEqual([[1, 2, 3, 1], []]);
});
