import { randomInt } from 'node:crypto';
import { API, flowOn, MODELS, note, notesOf, SCHEMA, upTo } from '../support/effects.js';
import { rowFlow } from '../support/flows.js';
import { ON_PULSAR, otherApplication } from '../support/other-application.js';
import { startRig } from '../support/service.js';

const PATH = '/automation/dead-letters';
let rig, other, events;

beforeAll(async () => {
  rig = await startRig(SCHEMA, MODELS, { HEADRACE_SENSITIVE_FIELDS: 'Item.secret,Item.pin' });
  other = await otherApplication(rig);
  events = other.topic('flow-event');
  await rig.publish(flowOn('good', API, [note('good')]));
  await rig.publish(rowFlow('row', 'Item', 'ChangedEvent', [note('row {{ SourceRowId }}')]));
});
afterAll(async () => {
  await other.close();
  await rig.stop();
});
beforeEach(() => rig.db.query('DELETE FROM effect; DELETE FROM headrace.dead_letter'));

const letters = (query = '') => rig.data('GET', PATH + query);
/** Too long for an index entry, even compressed. */
const unindexable = String.fromCodePoint(...upTo(1000).map(() => randomInt(0x4e00, 0x9fff)));
const log = (rowId, dataAfterChange = {}) => ({ model: 'Item', rowId, accessType: 'CREATE', dataAfterChange });

it.each([
  ['bad JSON', '{"flowId": ', /JSON/],
  ['an empty message', '', /JSON/],
  ['a list', '[1]', /JSON object/],
  ['endless nesting', '['.repeat(5000) + ']'.repeat(5000), /nest|deep|JSON object/i],
  ['a NUL in an id', '{"flowId": "a\\u0000"}', /NUL/],
  ['a huge number as id', `{"flowId": ${'9'.repeat(5000)}}`, /digits/],
  ['an id beyond 64 bits', '{"flowId": 99999999999999999999}', /No flow "99999999999999999999"/],
  ['a row id that the database refuses', JSON.stringify({ flowId: 'good', sourceRowId: unindexable }), /index/],
  ['an unknown flow', '{"flowId": "goood"}', /No flow "goood".*good/],
  ['an unknown trigger', '{"triggerId": 404}', /trigger "404"/],
  ["another flow's trigger", '{"flowId": "good", "triggerId": "row"}', /does not belong/],
  ['no flow at all', '{}', /flowId or triggerId/],
  // A text column refuses these two when they are sent.
  ...(ON_PULSAR
    ? [
        ['bad UTF-8', Buffer.from([0x7b, 0xff, 0x7d]), /utf-8/i],
        ['a raw NUL', '{\0}', /JSON/],
      ]
    : []),
])('keeps %s with the reason, between messages that run', async (_, data, reason) => {
  await other.deliver(events, { flowId: 'good' }, data, { flowId: 'good' });
  expect(await notesOf(rig.db)).toEqual(['good', 'good']);
  expect(await letters()).toMatchObject([
    { topic: events, reason: expect.stringMatching(reason), data: data.toString(), bytes: Buffer.byteLength(data) },
  ]);
});

it('keeps an unknown handler and an unreadable tick, and lists them by topic and by page', async () => {
  await other.deliver(other.topic('flow-async-task'), { asyncTaskHandlerCode: 'missing' });
  await other.deliver(other.topic('cron-task'), { cronId: 1, triggerTime: [2027, 13, 1, 0, 0] });
  const [task, tick] = await letters();
  expect([task.reason, tick.reason]).toEqual([
    expect.stringContaining('"missing"'),
    expect.stringMatching(/triggerTime/),
  ]);
  expect(await letters(`?topic=${tick.topic}`)).toEqual([tick]);
  expect(await letters('?limit=1')).toEqual([task]);
  expect(await letters(`?after=${task.id}`)).toEqual([tick]);
});

it('keeps only the bad logs of a change-log message, also if it is the database that refuses one', async () => {
  await rig.db.query("ALTER TABLE headrace.flow_event ADD CONSTRAINT refused CHECK (row_id <> '13')");
  const changeLogs = [log(1), null, log('9223372036854775808'), log(2, { n: 'many' }), log(13), log(3)];
  await other.deliver(other.topic('change-log'), { changeLogs });
  expect(await notesOf(rig.db)).toEqual(['row 1', 'row 3']);
  const kept = await letters();
  expect(kept.map(({ data }) => JSON.parse(data).changeLogs)).toEqual(changeLogs.slice(1, 5).map((one) => [one]));

  await rig.db.query('ALTER TABLE headrace.flow_event DROP CONSTRAINT refused');
  await rig.data('POST', `${PATH}/${kept[3].id}/retry`);
  await rig.settled();
  expect(await notesOf(rig.db)).toEqual(['row 1', 'row 3', 'row 13']);
});

it('shows no token and no sensitive value, not even in the reason', async () => {
  await other.deliver(events, { flowId: 'none', triggerParams: { secret: 's3cret' }, context: { token: 's3cret' } });
  await other.deliver(events, '{"secret": s3cret}');
  await other.deliver(events, '{"flowId": "none", "\\u0073ecret": "s3cret"}');
  await other.deliver(other.topic('change-log'), { changeLogs: [log(1, { pin: 's3cret' })] });
  const kept = await letters();
  expect(kept).toHaveLength(4);
  expect(JSON.stringify([kept, await rig.data('POST', `${PATH}/retry`)])).not.toContain('s3cret');
});

it('lists a large letter without its data, which the letter itself has', async () => {
  const data = 'x'.repeat(20_000);
  await other.deliver(events, data);
  const [letter] = await letters();
  expect(letter).toMatchObject({ data: null, bytes: 20_000 });
  expect((await rig.data('GET', `${PATH}/${letter.id}`)).data).toBe(data);
});

it('retries one letter, once however many ask', async () => {
  await other.deliver(events, { flowId: 'later' });
  const [{ id }] = await letters();
  expect(await rig.post(`${PATH}/${id}/retry`)).toMatchObject({ status: 400, error: expect.stringMatching(/later/) });
  await rig.publish(flowOn('later', API, [note('later')]));
  const replies = await Promise.all(upTo(3).map(() => rig.post(`${PATH}/${id}/retry`)));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 404, 404]);
  await rig.settled();
  expect([await notesOf(rig.db), await letters()]).toEqual([['later'], []]);
});

it('retries by topic, and reports what still cannot be read', async () => {
  await other.deliver(events, { flowId: 'soon' }, 'junk', { flowId: 'soon' });
  await other.deliver(other.topic('cron-task'), 'junk');
  const [, junk, , elsewhere] = await letters();
  await rig.publish(flowOn('soon', API, [note('soon')]));
  expect(await rig.data('POST', `${PATH}/retry`, { topic: events })).toEqual({
    retried: 2,
    refused: [{ id: junk.id, reason: junk.reason }],
  });
  await rig.settled();
  expect([await notesOf(rig.db), await letters()]).toEqual([
    ['soon', 'soon'],
    [junk, elsewhere],
  ]);
});

it('discards a letter, and answers 404 for one that is not there', async () => {
  await other.deliver(events, 'junk');
  const [{ id }] = await letters();
  await rig.data('DELETE', `${PATH}/${id}`);
  for (const gone of [id, 'x', '9'.repeat(30)]) {
    const path = `${PATH}/${gone}`;
    const replies = [await rig.get(path), await rig.request('DELETE', path), await rig.post(`${path}/retry`)];
    expect(replies.map(({ status }) => status)).toEqual([404, 404, 404]);
  }
});
