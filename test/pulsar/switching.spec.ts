import { jest } from '@jest/globals';
import { node } from '../support/flows.js';
import { until } from '../support/until.js';
import { cleanUp, healthOf, install, logOf, messageFlow, orderFlow, refs } from './installation.js';

jest.setTimeout(180_000);
afterEach(cleanUp);

const on = (kind) => ({ PULSAR_URL: kind === 'pulsar' ? process.env.TEST_PULSAR_URL : '' });

const taskFlow = {
  name: 'flaky',
  sync: true,
  triggerList: [{ key: 'flaky', eventType: 'ApiEvent' }],
  nodeList: [node('task', 'AsyncTask', { asyncTaskHandlerCode: 'note', dataTemplate: { ref: 'task', flaky: true } })],
};

describe.each([
  ['postgres', 'pulsar', ['trigger', 'runner']],
  ['pulsar', 'postgres', ['runner', 'trigger']],
])('from %s to %s', (from, to, order) => {
  test('pending events, a retry and stored messages survive a restart', async () => {
    const site = await install({ HEADRACE_PLUGINS: 'test/pulsar/tasks.js', HEADRACE_RETRY_DELAY_MS: '3600000' });
    const topic = `${site.prefix}payments`;
    const old = await site.start('serve', on(from));
    for (const flow of [orderFlow, messageFlow(topic), taskFlow]) await old.publish(flow);
    await old.fire('flaky');
    await until('the task awaits its retry', () => site.count('headrace.flow_event WHERE last_error IS NOT NULL'));

    await site.closeGate();
    const blocker = await site.db.connect();
    await blocker.query('BEGIN; LOCK headrace.message_receipt');
    const [orders, payments] = [refs('order', 50), refs('payment', 10)];
    await site.writeOutside(orders);
    for (const ref of payments) await old.data('POST', `/automation/topics/${topic}?key=account`, { ref });
    await site.untilAtGate();
    await old.stop('SIGKILL');
    await blocker.query('ROLLBACK');
    await site.openGate();
    expect([await site.effects(), await site.count('headrace.message')]).toEqual([[], 10]);

    const next = await site.start('serve', on(to));
    await site.db.query('UPDATE headrace.flow_event SET due_time = now() WHERE last_error IS NOT NULL');
    await site.expectEffects([...orders, ...payments]);
    expect((await site.effects()).filter((ref) => ref.startsWith('payment'))).toEqual(payments);
    expect((await healthOf(next)).broker.kind).toBe(to);
    expect(await next.stop()).toBe(0);
    expect(logOf(next).filter(({ noted }) => noted)).toEqual([{ noted: 'task', attempt: 2 }]);
  });

  test('work goes on at each step of a rolling change', async () => {
    const site = await install();
    const topic = `${site.prefix}payments`;
    const [trigger, runner] = await Promise.all([site.start('trigger', on(from)), site.start('runner', on(from))]);
    const running = { trigger: [trigger], runner: [runner] };
    for (const flow of [orderFlow, messageFlow(topic)]) await trigger.publish(flow);

    const sent = [];
    async function load(step) {
      for (const [index, ref] of refs(step, 10).entries()) {
        const api = running.trigger[index % running.trigger.length];
        await api.data('POST', '/Order/createOne', { ref: `row-${ref}` });
        await api.data('POST', `/automation/topics/${topic}?key=account`, { ref: `payment-${ref}` });
        sent.push(`row-${ref}`, `payment-${ref}`);
      }
    }
    for (const command of order) {
      running[command].push(await site.start(command, on(to)));
      await load(`both-${command}`);
      expect(await running[command].shift().stop()).toBe(0);
      await load(`new-${command}`);
      await site.expectEffects(sent);
    }
    const payments = (all) => all.filter((ref) => ref.startsWith('payment'));
    expect(payments(await site.effects())).toEqual(payments(sent));
  });
});
