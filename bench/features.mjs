// `npm run bench:features`: times Headrace through TypeORM and its SDK, each case beside the same work without flows.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { DataSource, EntitySchema } from 'typeorm';
import { startEmbeddedPostgres } from '../dist/libs/embedded-postgres/src/index.js';
import { Headrace } from '../dist/libs/sdk/src/index.js';

const SAVES = 1000;
const CALLS = 2048;
const ROUNDS = 3;

const entity = (name, columns) =>
  new EntitySchema({ name, columns: { id: { type: 'int', primary: true, generated: true }, ...columns } });
const orderColumns = { customerId: { type: 'int' }, total: { type: 'numeric' } };
const [Plain, Checked, Followed] = ['Plain', 'Checked', 'Followed'].map((name) => entity(name, orderColumns));
const Customer = entity('Customer', { credit: { type: 'numeric' } });
const Audit = entity('Audit', { orderId: { type: 'int' } });
const entities = [Plain, Checked, Followed, Customer, Audit];

const receiver = createServer((_request, response) => response.end('{}'));
await once(receiver.listen(0, '127.0.0.1'), 'listening');
const receiverHost = `127.0.0.1:${receiver.address().port}`;

const node = (key, nodeType, nodeParams, more) => ({ key, nodeType, nodeParams, ...more });
const audit = (orderId) => node('audit', 'CreateData', { modelName: 'Audit', rowTemplate: { orderId } });
const flows = [
  {
    name: 'call',
    triggerList: [{ key: 'call', eventType: 'ApiEvent' }],
    nodeList: [node('call', 'WebHook', { url: `http://${receiverHost}/` }), audit(0)],
  },
  {
    name: 'within-credit',
    flowType: 'ValidationFlow',
    triggerList: [{ eventType: 'CreateOrUpdate', sourceModel: 'Checked' }],
    nodeList: [
      node('customer', 'GetData', {
        modelName: 'Customer',
        getDataType: 'SingleRow',
        filters: ['id', '=', '{{ TriggerParams.customerId }}'],
      }),
      node('rule', 'ValidateData', {
        expression: 'TriggerParams.total <= customer.credit',
        exceptionMsg: 'Over credit',
      }),
    ],
  },
  {
    name: 'audit',
    triggerList: [{ eventType: 'CreateEvent', sourceModel: 'Followed' }],
    nodeList: [audit('{{ TriggerParams.id }}')],
  },
  {
    name: 'loop',
    sync: true,
    triggerList: [{ key: 'loop', eventType: 'ApiEvent' }],
    nodeList: [
      node(
        'loop',
        'LoopByDataset',
        { dataSetParam: '{{ TriggerParams.ids }}', loopItemNaming: 'id' },
        { childNodes: [audit('{{ id }}')] },
      ),
    ],
  },
];

const server = await startEmbeddedPostgres({
  directory: fileURLToPath(new URL('../.headrace/bench-features', import.meta.url)),
});
const bare = await new DataSource({ type: 'postgres', url: server.url, entities }).initialize();
await bare.query('DROP SCHEMA IF EXISTS headrace, public CASCADE; CREATE SCHEMA public');
await bare.synchronize();
await bare.query('INSERT INTO customer (credit) SELECT 1000 FROM generate_series(1, 10000); ANALYZE');
const hooked = await new DataSource({ type: 'postgres', url: server.url, entities }).initialize();
const headrace = await Headrace.attach(hooked, { entities, flows, httpAllow: [receiverHost] });

const repeat = async (times, work) => {
  for (let i = 1; i <= times; i++) await work(i);
};
const order = (i) => ({ customerId: i, total: '10.50' });
const saves = (source, model) => repeat(SAVES, (i) => source.getRepository(model).save(order(i)));
const bulk = (source, table, rows) =>
  source.query(
    `INSERT INTO ${table} ("customerId", total) SELECT i % 10000 + 1, 10.5 FROM generate_series(1, ${rows}) i`,
  );

async function drained() {
  const busy = 'SELECT FROM headrace.flow_event UNION ALL SELECT FROM headrace.outside_change LIMIT 1';
  while ((await bare.query(busy)).length > 0) await new Promise((resume) => setTimeout(resume, 5));
}

const checkedByHand = (i) =>
  bare.transaction(async (manager) => {
    const { credit } = await manager.findOneBy(Customer, { id: i });
    if (Number(credit) >= 10.5) await manager.save(Plain, order(i));
  });
const loopByHand = (turns) =>
  bare.transaction((manager) => repeat(turns, (i) => manager.query('INSERT INTO audit ("orderId") VALUES ($1)', [i])));
const loop = (turns) =>
  headrace.fire({ triggerId: 'loop', eventParams: { ids: Array.from({ length: turns }, (_, i) => i) } });

/** `CALLS` pieces of work, 32 at a time. */
const spread = (work) => Promise.all(Array.from({ length: 32 }, () => repeat(CALLS / 32, work)));
const callByHand = () =>
  fetch(`http://${receiverHost}/`)
    .then((reply) => reply.json())
    .then(() => bare.query('INSERT INTO audit ("orderId") VALUES (0)'));

const CASES = [
  [`${SAVES} save() calls, no flow on the model`, () => saves(hooked, Plain), () => saves(bare, Plain)],
  [`${SAVES} save() calls, validated with a lookup`, () => saves(hooked, Checked), () => repeat(SAVES, checkedByHand)],
  [
    `${CALLS} async runs that call a webhook and insert`,
    () => spread(() => headrace.fire({ triggerId: 'call' })).then(drained),
    () => spread(callByHand),
  ],
  ...[10_000, 100_000].flatMap((rows) => [
    [
      `${rows} rows in one INSERT, validated with a lookup`,
      () => bulk(hooked, 'checked', rows),
      () => bulk(bare, 'plain', rows),
    ],
    [
      `${rows} rows from an outside writer, followed up`,
      () => bulk(bare, 'followed', rows).then(drained),
      () => bulk(bare, 'plain', rows),
    ],
    [`A loop that inserts ${rows} rows`, () => loop(rows), () => loopByHand(rows)],
  ]),
];

async function time(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

const table = {};
for (const [name, withFlows, without] of CASES) {
  const rounds = [];
  await repeat(ROUNDS, async () => rounds.push([await time(withFlows), await time(without)]));
  const [ours, plain] = [0, 1].map((side) => median(rounds.map((round) => round[side])));
  table[name] = {
    'Headrace ms': Math.round(ours),
    'without ms': Math.round(plain),
    ratio: Number((ours / plain).toFixed(2)),
  };
}
console.table(table);

await headrace.close();
receiver.close();
await Promise.all([hooked.destroy(), bare.destroy()]);
await server.stop();
