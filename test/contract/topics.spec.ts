import { randomBytes, randomUUID } from 'node:crypto';
import { API, flowOn, MODELS, note, notesOf, obstruct, SCHEMA, untilNotes, upTo } from '../support/effects.js';
import { rowFlow } from '../support/flows.js';
import { ON_PULSAR, otherApplication } from '../support/other-application.js';
import { startRig } from '../support/service.js';
import { until } from '../support/until.js';

const [CHANGES, EVENTS, TICKS, TASKS] = upTo(4).map(() => `named-${randomUUID()}`);
let rig, other;

beforeAll(async () => {
  rig = await startRig(SCHEMA, MODELS, {
    HEADRACE_PUBLISH_CHANGES: 'Item',
    HEADRACE_SENSITIVE_FIELDS: 'Item.secret',
    HEADRACE_MAX_ATTEMPTS: '1000',
    HEADRACE_CHANGE_LOG_TOPIC: `persistent://public/default/${CHANGES}`,
    HEADRACE_FLOW_EVENT_TOPIC: EVENTS,
    HEADRACE_CRON_TASK_TOPIC: TICKS,
    HEADRACE_ASYNC_TASK_TOPIC: TASKS,
  });
  other = await otherApplication(rig);
});
afterAll(async () => {
  await other.close();
  await rig.stop();
});

async function listen(name, text, trigger = {}) {
  const topic = other.topic(name);
  await rig.publish(flowOn(name, { eventType: 'MessageEvent', topic, ...trigger }, [note(text)]));
  return topic;
}

describe('MessageEvent', () => {
  it('fails only the flow whose model a value does not fit', async () => {
    const topic = await listen('untyped', 'misfit {{ TriggerParams.id }}');
    await listen('typed', 'misfit typed', { topic, sourceModel: 'Item' });
    await other.deliver(topic, { id: 'abc' });
    expect(await notesOf(rig.db, 'misfit')).toEqual(['misfit abc']);
    expect(await rig.runs({ flow: 'typed' })).toMatchObject([{ status: 'Failed', error: { code: 'INVALID_VALUE' } }]);
  });

  it('starts every flow whose condition holds', async () => {
    const topic = await listen('large', 'pay large {{ TriggerParams.n }}', { triggerCondition: 'n > 10' });
    await listen('any', 'pay any {{ TriggerParams.n }}', { topic: `persistent://public/default/${topic}` });
    await other.deliver(topic, { n: 5 }, '{"n": 12345678901234567890.5}');
    expect((await notesOf(rig.db, 'pay')).sort()).toEqual([
      'pay any 12345678901234567890.5',
      'pay any 5',
      'pay large 12345678901234567890.5',
    ]);
  });

  it('keeps the order of a key across a failure, and holds up no other key', async () => {
    const topic = await listen('keyed', 'key {{ TriggerParams.key }} {{ TriggerParams.n }}');
    const clear = await obstruct(rig.db, 'fail', 'key a 3');
    for (const n of upTo(8)) for (const key of ['a', 'b']) await other.send(topic, { key, n }, { key });
    expect(await untilNotes(rig.db, 'key b', 8)).toEqual(upTo(8).map((n) => `key b ${n}`));
    expect(await untilNotes(rig.db, 'key a', 2)).toEqual(['key a 1', 'key a 2']);
    await clear();
    expect(await untilNotes(rig.db, 'key a', 8)).toEqual(upTo(8).map((n) => `key a ${n}`));
  });

  it('takes a message from the API, once for each id', async () => {
    const topic = await listen('posted', 'posted {{ TriggerParams.n }}');
    for (const n of [1, 1, 2]) await rig.data('POST', `/automation/topics/${topic}?id=${n}&key=k`, { n });
    expect(await untilNotes(rig.db, 'posted', 2)).toEqual(['posted 1', 'posted 2']);
  });

  it('takes a message from SQL only if its transaction commits', async () => {
    const topic = await listen('sql', 'sql {{ TriggerParams.n }}');
    const publish = (n) => `BEGIN; SELECT headrace.publish('public/default/${topic}', '{"n": ${n}}', key => 'k');`;
    await rig.db.query(`${publish(1)} ROLLBACK; ${publish(2)} COMMIT`);
    expect(await untilNotes(rig.db, 'sql', 1)).toEqual(['sql 2']);
  });

  it('names a topic of another namespace in SQL as a trigger does', async () => {
    const client = await rig.db.connect();
    await client.query("BEGIN; SELECT headrace.publish('shop/eu/orders', '{}')");
    const { rows } = await client.query("SELECT topic FROM headrace.message WHERE topic LIKE '%shop/eu%'");
    await client.query('ROLLBACK');
    expect(rows).toEqual([{ topic: 'persistent://shop/eu/orders' }]);
  });

  it('runs nothing again when the broker redelivers a message that has no id', async () => {
    const topic = await listen('again', 'again');
    if (ON_PULSAR) {
      await other.deliver(topic, {});
      const subscription = `${topic}/subscription/${other.topic('headrace-intake')}`;
      const url = `${process.env.TEST_PULSAR_ADMIN_URL}/admin/v2/persistent/public/default/${subscription}/resetcursor/0`;
      expect((await fetch(url, { method: 'POST' })).status).toBe(204);
      await other.deliver(topic);
    } else {
      for (let time = 0; time < 2; time++) {
        const insert = "INSERT INTO headrace.message (id, topic, data) OVERRIDING SYSTEM VALUE VALUES (-1, $1, '{}')";
        await rig.db.query(insert, [topic]);
        await other.deliver(topic);
      }
    }
    expect(await notesOf(rig.db, 'again')).toEqual(['again']);
  });
});

it('listens on the built-in topics under their configured names', async () => {
  await rig.publish(flowOn('named', { eventType: 'CronEvent', cronId: 'named' }, [note('named')]));
  await other.deliver(TICKS, { cronId: 'named' });
  await other.deliver(EVENTS, { flowId: 'named' });
  await other.deliver(TASKS, { asyncTaskHandlerCode: 'none' });
  expect(await notesOf(rig.db, 'named')).toEqual(['named', 'named']);
  expect(await rig.data('GET', '/automation/dead-letters')).toMatchObject([{ topic: TASKS }]);
});

it('publishes its own changes without sensitive fields, and runs them once', async () => {
  await rig.publish(rowFlow('own', 'Item', 'ChangedEvent', [note('own {{ TriggerParams.n }}')]));
  const read = await other.listen(CHANGES);
  await rig.data('POST', '/Item/createOne', { id: '9007199254740993', n: 1, secret: 's3cret-42' });
  await rig.db.query(
    'BEGIN; UPDATE item SET n = 8; ROLLBACK; BEGIN; UPDATE item SET n = 9; UPDATE item SET n = 1; COMMIT',
  );
  await rig.db.query("UPDATE item SET n = 2, secret = 's3cret-43'");
  await rig.db.query('DELETE FROM item');

  const messages = await until('the delete is published', async () => {
    const all = await read();
    return all.some(({ text }) => text.includes('DELETE')) && [...all];
  });
  const logs = messages.flatMap(({ text }) => JSON.parse(text).changeLogs);
  expect(logs).toMatchObject([
    { model: 'Item', rowId: '9007199254740993', accessType: 'CREATE', dataAfterChange: { id: '9007199254740993' } },
    { accessType: 'UPDATE', dataBeforeChange: { n: 1 }, dataAfterChange: { n: 2 } },
    { accessType: 'DELETE', dataBeforeChange: { n: 2 }, dataAfterChange: null },
  ]);
  expect(new Set(logs.map(({ uuid }) => uuid)).size).toBe(3);
  expect(JSON.stringify(messages)).not.toMatch(/s3cret|secret/);
  await other.deliver(CHANGES);
  expect(await notesOf(rig.db, 'own')).toEqual(['own 1', 'own 2', 'own 2']);
});

it('carries an event and a message of more than 5 MB, in both directions', async () => {
  const text = randomBytes(3_000_000).toString('hex');
  const topic = await listen('huge', '{{ TriggerParams.name }}');
  await rig.publish(flowOn('huge-event', API, [note('{{ TriggerParams.name }}')]));
  const read = await other.listen(CHANGES);
  await other.send(topic, { name: text });
  await rig.data('POST', `/automation/topics/${topic}`, { name: text });
  await rig.fire('huge-event', { name: text });
  await rig.db.query('INSERT INTO item (id, name) VALUES (1, $1)', [text]);

  await until('all three have run', async () => {
    return (await rig.db.query('SELECT FROM effect WHERE octet_length(note) = $1', [text.length])).length === 3;
  });
  expect(await rig.db.query('SELECT FROM effect WHERE note = $1', [text])).toHaveLength(3);
  const message = await until('the change is published', async () => (await read())[0]);
  expect(JSON.parse(message.text).changeLogs[0].dataAfterChange.name === text).toBe(true);
});
