import { DESK_PLUGIN, openDesk } from '../support/desk.js';
import { API, flowOn, MODELS, note, notesOf, SCHEMA, untilNotes, upTo } from '../support/effects.js';
import { rowFlow } from '../support/flows.js';
import { startRig } from '../support/service.js';

let rig, desk;

beforeAll(async () => {
  [rig, desk] = [await startRig(SCHEMA, MODELS, { HEADRACE_PLUGINS: DESK_PLUGIN }), await openDesk()];
  await rig.publish(rowFlow('created', 'Item', 'CreateEvent', [note('created {{ SourceRowId }}')]));
});
afterAll(async () => {
  await desk.close();
  await rig.stop();
});
beforeEach(() => rig.db.query('DELETE FROM effect'));

it('runs a change and a message whose transaction commits after a later one', async () => {
  const topic = `${rig.environment.HEADRACE_TOPIC_PREFIX}flow-event`;
  const write = (id) => `INSERT INTO item (id) VALUES (${id});
    SELECT headrace.publish('${topic}', '{"flowId": "created", "sourceRowId": "message ${id}"}')`;
  const slow = await rig.db.connect();
  await slow.query(`BEGIN; ${write(101)}`);
  await rig.db.query(write(102));
  await untilNotes(rig.db, 'created', 2);
  await slow.query('COMMIT');
  expect((await untilNotes(rig.db, 'created', 4)).sort()).toEqual(
    ['101', '102', 'message 101', 'message 102'].map((id) => `created ${id}`),
  );
});

it('goes on when its connections are cut, the listening one among them', async () => {
  const cut = await rig.db.query(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'headrace'",
  );
  expect(cut.length).toBeGreaterThan(0);
  await rig.db.query('INSERT INTO item (id) SELECT generate_series(1, 5)');
  await rig.settled();
  expect((await notesOf(rig.db)).sort()).toEqual(upTo(5).map((id) => `created ${id}`));
});

it('aborts a task that has timed out, and its late failure does not undo the retry', async () => {
  await rig.publish(flowOn('overrun', API, [desk.task({}, 'overrun')]));
  await rig.fire('overrun');
  await desk.call(2);
  await rig.settled();
  const late = desk.calls.find(({ attempt }) => attempt === 1);
  expect(late.params.aborted).toMatch(/longer than 100 ms/);
  late.answer(500, 'old');
  desk.answerAll();

  await rig.fire('overrun');
  await desk.call(4);
  await rig.settled();
  expect(desk.calls.map(({ attempt }) => attempt).sort()).toEqual([1, 1, 2, 2]);
  expect((await rig.runs({ flow: 'overrun' })).map(({ status }) => status)).toEqual(['Completed', 'Completed']);
});
