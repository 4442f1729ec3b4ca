import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { createTestDatabase } from '../support/database.js';
import { DESK_PLUGIN, openDesk } from '../support/desk.js';
import { API, flowOn, MODELS, note, SCHEMA } from '../support/effects.js';
import { create, rowFlow, validate } from '../support/flows.js';
import { otherApplication } from '../support/other-application.js';
import { spawnService } from '../support/process.js';
import { environmentOf } from '../support/service.js';
import { until } from '../support/until.js';

const CALLER = '00f067aa0ba902b7';
const spans = [];
let db, desk, collector, other, trigger, runner;

async function collect(request, response) {
  const { resourceSpans } = Object(await json(request));
  for (const { resource, scopeSpans } of resourceSpans) {
    const service = resource.attributes.find(({ key }) => key === 'service.name').value.stringValue;
    spans.push(...scopeSpans.flatMap((scope) => scope.spans).map((span) => ({ ...span, service })));
  }
  response.end('{}');
}

beforeAll(async () => {
  [db, desk] = [await createTestDatabase(), await openDesk()];
  desk.answerAll();
  await db.query(SCHEMA);
  await once((collector = createServer(collect).listen(0, '127.0.0.1')), 'listening');
  const environment = environmentOf(db, MODELS, {
    HEADRACE_PLUGINS: DESK_PLUGIN,
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}`,
    OTEL_BSP_SCHEDULE_DELAY: '20',
  });
  [trigger, runner] = await Promise.all(['trigger', 'runner'].map((command) => spawnService(command, environment)));
  other = await otherApplication({ db, environment });
  await trigger.publish(flowOn('first', API, [create('item', 'Item', { id: '{{ TriggerParams.id }}' })]));
  await trigger.publish(rowFlow('chained', 'Item', 'CreateEvent', [desk.task()]));
  const message = { eventType: 'MessageEvent', topic: other.topic('traced') };
  await trigger.publish(flowOn('heard', message, [validate('check', 'TriggerParams.ok'), note('heard')]));
});
afterAll(async () => {
  await other.close();
  const codes = await Promise.all([trigger.stop(), runner.stop()]);
  collector.close().closeAllConnections();
  await desk.close();
  await db.drop();
  expect(codes).toEqual([0, 0]);
});

function newTrace() {
  const traceId = randomBytes(16).toString('hex');
  return { traceId, traceparent: `00-${traceId}-${CALLER}-01` };
}

/** The spans of a trace, each the child of the one before. */
async function chainOf(traceId, length) {
  const own = () => spans.filter((span) => span.traceId === traceId);
  await until(`the trace has ${length} spans`, () => own().length >= length);
  const chain = [];
  while (chain.length < length)
    chain.push(own().find((span) => span.parentSpanId === (chain.at(-1)?.spanId ?? CALLER)));
  return chain;
}

const labelsOf = (chain) => chain.map((span) => `${span?.service}: ${span?.name}`);

it('follows a request to its run, the chained run and the task', async () => {
  const { traceId, traceparent } = newTrace();
  await trigger.post('/automation/apiEvent', { triggerId: 'first', eventParams: { id: 1 } }, { traceparent });
  const chain = await chainOf(traceId, 4);
  expect(labelsOf(chain)).toEqual([
    'headrace-trigger: POST /automation/apiEvent',
    'headrace-runner: flow first',
    'headrace-runner: flow chained',
    'headrace-runner: task ask',
  ]);
  expect(desk.calls[0].traceparent).toBe(`00-${traceId}-${chain[3].spanId}-01`);
  expect((await trigger.runs()).map((run) => run.traceId)).toEqual([traceId, traceId]);
});

it('keeps the traces of concurrent requests apart', async () => {
  const traces = [newTrace(), newTrace(), newTrace()];
  await trigger.data('POST', '/automation/flows/first/pause');
  await Promise.all(
    traces.map(({ traceparent }, n) =>
      trigger.post('/automation/apiEvent', { triggerId: 'first', eventParams: { id: 10 + n } }, { traceparent }),
    ),
  );
  await trigger.data('POST', '/automation/flows/first/resume');
  for (const [n, { traceId }] of traces.entries()) {
    expect((await chainOf(traceId, 4)).at(-1).name).toBe('task ask');
    expect(await trigger.runs({ flow: 'chained', rowId: `${10 + n}` })).toMatchObject([{ traceId }]);
  }
});

it('follows a write of the data API, a posted message and "run now"', async () => {
  await trigger.data('PUT', '/automation/schedules/traced', { cron: '0 0 1 1 *' });
  await trigger.publish(flowOn('ticked', { eventType: 'CronEvent', cronId: 'traced' }, [note('ticked')]));
  for (const [path, body, name] of [
    ['/Item/createOne', { id: 2 }, 'flow chained'],
    [`/automation/topics/${other.topic('traced')}`, { ok: true }, 'flow heard'],
    ['/automation/schedules/traced/run', {}, 'flow ticked'],
  ]) {
    const { traceId, traceparent } = newTrace();
    await trigger.post(path, body, { traceparent });
    expect(await chainOf(traceId, 2)).toMatchObject([{ service: 'headrace-trigger' }, { name }]);
  }
});

it("takes the trace from a message's properties, marks a failure, and ignores a malformed trace", async () => {
  const { traceId, traceparent } = newTrace();
  await other.send(other.topic('traced'), { ok: false }, { properties: { traceparent } });
  expect(await chainOf(traceId, 1)).toMatchObject([{ name: 'flow heard', status: { code: 2 } }]);

  await other.send(other.topic('traced'), { ok: true }, { properties: { traceparent: 'nonsense' } });
  await other.deliver(other.topic('traced'));
  expect((await trigger.runs({ flow: 'heard' }))[0]).toMatchObject({ status: 'Completed', traceId: null });
});
