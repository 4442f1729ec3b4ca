import { apiFlow, create, node } from '../support/flows.js';
import { startRig } from '../support/service.js';
import { startMock } from './support.js';

let rig, mock;
beforeAll(async () => {
  mock = await startMock();
  rig = await startRig('CREATE TABLE log (id serial PRIMARY KEY, text text)', 'Log=log', {
    HEADRACE_HTTP_ALLOW: mock.host,
  });
  const nodes = [node('pay', 'WebHook', { url: mock.url }), create('log', 'Log', { text: '{{ pay.status }}' })];
  await rig.publish(apiFlow('pay', nodes));
});
beforeEach(() => rig.db.query('TRUNCATE log'));
afterAll(() => Promise.all([rig.stop(), mock.stop()]));

it.each([
  { commit: false, answer: 201, status: 'Completed', made: 0, leftOut: 1, rows: [] },
  { commit: true, answer: 201, status: 'Completed', made: 1, leftOut: 0, rows: [{ text: '201' }] },
  { commit: true, answer: 402, status: 'Failed', made: 1, leftOut: 0, rows: [] },
])('makes $made calls with commit $commit, and a $answer', async ({ commit, answer, status, made, leftOut, rows }) => {
  mock.answer({ status: answer });
  const report = await rig.data('POST', '/automation/simulateEvent', { flowId: 'pay', commit });
  expect([report.status, mock.requests.length, report.calls.length]).toEqual([status, made, leftOut]);
  expect(await rig.db.query('SELECT text FROM log')).toEqual(rows);
});
