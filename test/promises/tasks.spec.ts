import { once } from 'node:events';
import { PermanentTaskError } from 'headrace';
import { log, positiveTotal, startApplication } from '../support/application.js';
import { node, rowFlow, validate } from '../support/flows.js';

let app, calls, behave;
const handle = (params, context) => {
  calls.push({ params, ...context });
  return behave(context);
};
beforeAll(async () => {
  app = await startApplication({
    maxAttempts: 3,
    flows: [positiveTotal],
    tasks: { send: handle, brief: { handle, timeoutMs: 50 } },
  });
});
beforeEach(async () => {
  await app.reset();
  calls = [];
  behave = () => {};
});
afterAll(() => app.stop());

const task = (handler = 'send') =>
  node('task', 'AsyncTask', { asyncTaskHandlerCode: handler, dataTemplate: { total: '{{ TriggerParams.total }}' } });

async function runTask(handler?) {
  await app.publish(rowFlow('notify', 'Order', 'CreateEvent', [task(handler)]));
  await app.headrace.runAs({ userId: 7 }, () => app.orders.insert({ total: 5 }));
  await app.settled();
}

it.each([true, false])('sends no task from a transaction that rolled back (sync: %s)', async (sync) => {
  await app.publish(
    rowFlow('notify', 'Order', 'CreateEvent', [task(), validate('small', 'TriggerParams.total < 10')], { sync }),
  );
  await Promise.allSettled([-1, 5, 50].map((total) => app.orders.insert({ total })));
  await app.settled();
  expect(calls).toMatchObject([{ params: { total: 5 }, attempt: 1, flow: 'notify' }]);
});

it('repeats a failed task with the same key, and gives the next task another', async () => {
  behave = ({ attempt }) => attempt < 2 && Promise.reject(new Error('later'));
  await runTask();
  await runTask();
  expect(calls.map(({ attempt }) => attempt)).toEqual([1, 2, 1, 2]);
  const keys = calls.map(({ idempotencyKey }) => idempotencyKey);
  expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 0, 2, 2]);
  expect(await app.runs({ status: 'Failed' })).toEqual([]);
});

it.each([
  [new Error('down'), 3],
  [new PermanentTaskError('down'), 1],
])('keeps the failure of a task that throws %p after %i attempts', async (error, attempts) => {
  behave = () => {
    throw error;
  };
  await runTask();
  expect(calls).toHaveLength(attempts);
  expect(await app.runs({ status: 'Failed' })).toMatchObject([
    {
      attempts,
      triggerType: 'AsyncTask',
      error: { code: 'TASK_FAILED', message: 'The task send failed: down' },
      cause: { flow: 'notify' },
    },
  ]);
});

it('aborts an attempt that takes too long, and tries again', async () => {
  behave = ({ attempt, signal }) => attempt === 1 && once(signal, 'abort');
  await runTask('brief');
  expect(calls.map(({ signal }) => signal.reason?.message)).toEqual(['It took longer than 50 ms', undefined]);
});

it("continues the chain, with its acting user, through a handler's writes", async () => {
  await app.publish(rowFlow('on-doc', 'Doc', 'CreateEvent', [log('by {{ USER_ID }}')]));
  behave = () => app.docs.insert({ title: 'receipt' });
  await runTask();
  expect(await app.logged()).toEqual(['by 7']);
  expect(await app.runs({ flow: 'on-doc' })).toMatchObject([{ depth: 1, cause: { flow: 'notify' } }]);
});
