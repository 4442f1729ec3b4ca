import { jest } from '@jest/globals';
import { createPartitionedTopic, startPulsar } from '../support/pulsar.js';
import { until } from '../support/until.js';
import {
  admin,
  cleanUp,
  effectFlow,
  eventFlow,
  healthOf,
  install,
  logOf,
  messageFlow,
  metricOf,
  orderFlow,
  pathOf,
  refs,
  sendForeign,
  statsOf,
  tickFlow,
  untilBroker,
  YEARLY,
} from './installation.js';

jest.setTimeout(180_000);

let pulsar;
beforeAll(async () => void (pulsar = await startPulsar()));
afterEach(cleanUp);
afterAll(() => pulsar?.stop());

const installHere = (more = {}) =>
  install({ PULSAR_URL: pulsar.url, HEADRACE_PLUGINS: 'test/pulsar/tasks.js', ...more });
const unique = (name) => `${name}-${crypto.randomUUID()}`;

async function createNamespaces(...names) {
  const tenant = unique('tenant');
  await admin(pulsar, 'PUT', `tenants/${tenant}`, { allowedClusters: await admin(pulsar, 'GET', 'clusters') });
  for (const name of names) await admin(pulsar, 'PUT', `namespaces/${tenant}/${name}`);
  return names.map((name) => `persistent://${tenant}/${name}/`);
}

/** Has one thing run by way of each of the four topics. */
async function useEveryTopic(site, service, [events, tasks, , changes]) {
  for (const flow of [orderFlow, eventFlow, tickFlow]) await service.publish(flow);
  await service.data('PUT', '/automation/schedules/yearly', YEARLY);
  await service.data('POST', '/automation/schedules/yearly/run', {});
  await site.writeOutside(['row']);
  await sendForeign(pulsar, events, [{ json: { triggerId: 'on-event', triggerParams: { ref: 'event' } } }]);
  await sendForeign(pulsar, tasks, [{ json: { asyncTaskHandlerCode: 'note', asyncTaskParams: { ref: 'task' } } }]);
  const log = { model: 'Order', rowId: 99, accessType: 'CREATE', dataAfterChange: { ref: 'change' } };
  await sendForeign(pulsar, changes, [{ json: { changeLogs: [log] } }]);
  await service.printed(/"noted":"task"/);
  await site.expectEffects(['tick', 'row', 'event', 'change']);
  expect(logOf(service).flatMap(({ noted }) => noted ?? [])).toEqual(['task']);
}

test('work passes over the configured topics and subscriptions', async () => {
  const topics = ['events', 'tasks', 'ticks', 'changes'].map(unique);
  const site = await installHere({
    HEADRACE_FLOW_EVENT_TOPIC: topics[0],
    HEADRACE_ASYNC_TASK_TOPIC: topics[1],
    HEADRACE_CRON_TASK_TOPIC: topics[2],
    HEADRACE_CHANGE_LOG_TOPIC: topics[3],
    HEADRACE_RUNNER_SUBSCRIPTION: 'workers',
    HEADRACE_INTAKE_SUBSCRIPTION: 'readers',
  });
  const service = await site.start('serve');
  await untilBroker('up', service);
  await useEveryTopic(site, service, topics);

  const stats = await Promise.all(topics.map((topic) => statsOf(pulsar, topic)));
  const both = { workers: { type: 'Shared' }, readers: { type: 'Failover' } };
  const one = { readers: { type: 'Failover', msgOutCounter: 1 } };
  expect(stats.map(({ subscriptions }) => subscriptions)).toMatchObject([both, both, one, one]);
  expect(stats.map(({ subscriptions }) => Object.keys(subscriptions).length)).toEqual([2, 2, 1, 1]);
  // More than the other application's one message: the announcements of work.
  for (const { subscriptions } of stats.slice(0, 2)) expect(subscriptions.workers.msgOutCounter).toBeGreaterThan(1);
});

test('partitioned topics under a tenant and namespace, with each key in order', async () => {
  const [prefix] = await createNamespaces('shop');
  const topics = ['flow-event', 'flow-async-task', 'cron-task', 'change-log', 'payments'].map((name) => prefix + name);
  for (const topic of topics) await createPartitionedTopic(pulsar.adminUrl, topic, 3);
  const site = await installHere({ HEADRACE_TOPIC_PREFIX: prefix });
  const [service, second] = await Promise.all([site.start('serve'), site.start('trigger')]);
  await useEveryTopic(site, service, topics);

  await site.db.query('TRUNCATE effect');
  for (const trigger of [service, second]) await trigger.publish(messageFlow(topics[4]));
  const keys = refs('account', 12);
  const payments = keys.flatMap((key) => refs(key, 10).map((ref) => ({ json: { ref }, partitionKey: key })));
  await sendForeign(pulsar, topics[4], payments);
  await site.expectEffects(payments.map(({ json }) => json.ref));
  const effects = await site.effects();
  for (const key of keys) expect(effects.filter((ref) => ref.startsWith(`${key}-`))).toEqual(refs(key, 10));
  for (const topic of topics) {
    const { metadata, msgOutCounter } = await statsOf(pulsar, topic, 'partitioned-stats');
    expect([metadata.partitions, msgOutCounter > 0]).toEqual([3, true]);
  }
  expect(await Promise.all([service.stop(), second.stop()])).toEqual([0, 0]);
});

test('a runner that joins shares the backlog', async () => {
  const site = await installHere();
  const [trigger, first] = await Promise.all([site.start('trigger'), site.start('runner')]);
  await trigger.publish(orderFlow);
  await site.closeGate();
  const orders = refs('order', 5000);
  await site.writeOutside(orders);
  await site.untilAtGate(2);
  const second = await site.start('runner');
  await site.untilAtGate(4);
  await site.openGate();

  await site.expectEffects(orders);
  const shares = await Promise.all([first, second].map((runner) => metricOf(runner, 'headrace_runs_total')));
  expect(Math.min(...shares)).toBeGreaterThan(0);
  expect(shares[0] + shares[1]).toBe(5000);
});

test('two installations keep their work apart, and both hear a topic that they share', async () => {
  const shared = unique('news');
  const sites = await Promise.all(
    (await createNamespaces('a', 'b')).map(async (prefix) => {
      const site = await installHere({ HEADRACE_TOPIC_PREFIX: prefix });
      const service = await site.start('serve');
      for (const flow of [orderFlow, messageFlow(shared)]) await service.publish(flow);
      await site.writeOutside([prefix]);
      return site;
    }),
  );
  expect(Object.keys((await statsOf(pulsar, shared)).subscriptions)).toHaveLength(2);
  await sendForeign(pulsar, shared, [{ json: { ref: 'news' } }]);
  for (const site of sites) await site.expectEffects([site.prefix, 'news']);
});

describe('one process that listens on a topic', () => {
  let site, service, topic;
  beforeEach(async () => {
    site = await installHere();
    service = await site.start('serve');
    await service.publish(messageFlow((topic = unique('payments'))));
  });

  test('runs nothing twice when messages without ids are delivered again', async () => {
    const subscription = `${site.prefix}headrace-intake`;
    const stats = async () => (await statsOf(pulsar, topic)).subscriptions[subscription];
    // A second subscription keeps the messages on the broker.
    await admin(pulsar, 'PUT', `${pathOf(topic)}/subscription/keeper`);
    await sendForeign(pulsar, topic, Array(5).fill({ json: { ref: 'same' } }));
    await site.expectEffects(Array(5).fill('same'));
    await until('they are acknowledged', async () => (await stats()).msgBacklog === 0);

    await admin(pulsar, 'POST', `${pathOf(topic)}/subscription/${subscription}/resetcursor/1`);
    await sendForeign(pulsar, topic, [{ json: { ref: 'later' } }]);
    await site.expectEffects([...Array(5).fill('same'), 'later']);
    expect((await stats()).msgOutCounter).toBeGreaterThanOrEqual(11);
  });

  test('is not held up by properties that the addon cannot read', async () => {
    await service.publish(eventFlow);
    const properties = { length: 'long' };
    await sendForeign(pulsar, topic, [{ json: { ref: 'odd' }, properties }, { json: { ref: 'next' } }]);
    await sendForeign(pulsar, `${site.prefix}flow-event`, [
      { json: { triggerId: 'on-event', triggerParams: { ref: 'event' } }, properties },
    ]);
    await site.expectEffects(['odd', 'next', 'event']);
  });

  test("carries messages that are larger than the broker's limit", async () => {
    await service.publish(eventFlow);
    const padding = 'x'.repeat(6 * 2 ** 20);
    await service.data('POST', `/automation/topics/${topic}`, { padding, ref: 'message' });
    await service.data('POST', `/automation/topics/${site.prefix}flow-event`, {
      triggerId: 'on-event',
      triggerParams: { padding, ref: 'event' },
    });
    await site.expectEffects(['message', 'event']);
    expect((await statsOf(pulsar, topic)).bytesOutCounter).toBeGreaterThan(padding.length);
  });

  test('names a topic that the broker refuses, and goes on with the others', async () => {
    const missing = 'persistent://nobody/nowhere/payments';
    await service.publish(effectFlow('on-missing', { eventType: 'MessageEvent', topic: missing }));
    await service.data('POST', `/automation/topics/${encodeURIComponent(missing)}`, { ref: 'never' });
    await service.data('POST', `/automation/topics/${topic}`, { ref: 'message' });
    await until('the other message has run', async () => (await site.effects()).length > 0);

    expect(await site.effects()).toEqual(['message']);
    const { status, broker } = await healthOf(service);
    expect([status, broker.reason]).toEqual(['degraded', expect.stringContaining(missing)]);
    expect(broker.reason).toContain('namespace');
  });
});
