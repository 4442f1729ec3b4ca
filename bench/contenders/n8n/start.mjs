// Imports and publishes a webhook workflow, then becomes the n8n server.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../../lib/process.mjs';

const { DATABASE_URL, HOME, PORT, HISTORY } = process.env;
const url = new URL(DATABASE_URL);
const db = {
  host: url.hostname,
  port: Number(url.port || 5432),
  database: url.pathname.slice(1),
  user: decodeURIComponent(url.username),
  password: decodeURIComponent(url.password),
};

const off = (...names) => Object.fromEntries(names.map((name) => [`N8N_${name}_ENABLED`, 'false']));
const env = {
  ...process.env,
  ...off('DIAGNOSTICS', 'VERSION_NOTIFICATIONS', 'VERSION_NOTIFICATIONS_WHATS_NEW', 'TEMPLATES', 'DYNAMIC_BANNERS'),
  ...off('COMMUNITY_PACKAGES', 'LICENSE_AUTO_RENEW', 'AI_GATEWAY', 'PYTHON'),
  ...Object.fromEntries(
    Object.entries(db).map(([key, value]) => [`DB_POSTGRESDB_${key.toUpperCase()}`, String(value)]),
  ),
  DB_TYPE: 'postgresdb',
  DB_POSTGRESDB_POOL_SIZE: '16',
  N8N_DISABLED_MODULES: 'community-packages,mcp-registry,instance-ai,agents,insights,otel',
  N8N_LISTEN_ADDRESS: '127.0.0.1',
  N8N_PORT: PORT,
  N8N_RUNNERS_BROKER_PORT: String(await freePort()),
  N8N_USER_FOLDER: HOME,
  N8N_DISABLE_UI: 'true',
  N8N_LOG_LEVEL: 'warn',
  N8N_EXPRESSION_ENGINE: 'legacy', // in process; the default engine uses isolates
  EXECUTIONS_DATA_SAVE_ON_SUCCESS: HISTORY ? 'all' : 'none',
};

const node = (name, type, typeVersion, parameters, more) => ({
  id: name,
  name,
  type: `n8n-nodes-base.${type}`,
  typeVersion,
  position: [0, 0],
  parameters,
  ...more,
});
const sql = (name, query, values) =>
  node(
    name,
    'postgres',
    2.6,
    { operation: 'executeQuery', query, options: { queryReplacement: `={{ ${values} }}` } },
    { credentials: { postgres: { id: 'db', name: 'db' } } },
  );
const set = (name, fields) =>
  node(name, 'set', 3.4, {
    assignments: {
      assignments: fields.map(([name, type, value]) => ({ id: name, name, type, value: `={{ ${value} }}` })),
    },
  });
const net = "$('request').item.json.body.totalAmount * (1 - $json.discount)";
const nodes = [
  node(
    'request',
    'webhook',
    2,
    { httpMethod: 'POST', path: 'order', responseMode: 'lastNode' },
    { webhookId: 'order' },
  ),
  node('validate', 'if', 2.2, {
    conditions: {
      combinator: 'and',
      options: { typeValidation: 'strict', version: 2 },
      conditions: [
        { leftValue: '={{ $json.body.totalAmount }}', rightValue: 0, operator: { type: 'number', operation: 'gt' } },
      ],
    },
  }),
  sql('customer', 'SELECT id, tier, discount FROM customer WHERE id = $1', '[$json.body.customerId]'),
  set('decide', [
    ['id', 'number', "$('request').item.json.body.id"],
    ['net', 'number', net],
    ['status', 'string', `${net} > 500 ? 'REVIEW' : 'APPROVED'`],
  ]),
  sql(
    'order',
    'UPDATE orders SET status = $2, net = $3 WHERE id = $1 RETURNING id, net, status',
    '[$json.id, $json.status, $json.net]',
  ),
  sql(
    'audit',
    'INSERT INTO audit (order_id, net, note) VALUES ($1, $2, $3) RETURNING order_id AS "orderId", note AS status, net',
    '[$json.id, $json.net, $json.status]',
  ),
];
const connections = Object.fromEntries(
  nodes.slice(1).map(({ name }, i) => [nodes[i].name, { main: [[{ node: name, type: 'main', index: 0 }]] }]),
);

const cli = join(import.meta.dirname, 'node_modules', 'n8n', 'bin', 'n8n');
const n8n = (...args) => execFileSync(process.execPath, [cli, ...args], { env, stdio: 'inherit' });
function load(kind, item) {
  const file = join(HOME, `${kind}.json`);
  writeFileSync(file, JSON.stringify([item]));
  n8n(`import:${kind}`, `--input=${file}`);
}
load('credentials', { id: 'db', name: 'db', type: 'postgres', data: { ...db, maxConnections: 16, ssl: 'disable' } });
load('workflow', { id: 'order', name: 'order', active: false, nodes, connections, settings: { executionOrder: 'v1' } });
n8n('publish:workflow', '--id=order');
process.execve(process.execPath, [process.execPath, cli, 'start'], env);
