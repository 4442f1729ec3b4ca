// Bootstraps Directus, stores a webhook flow, then becomes the Directus server.
// Version 11, because 12 does not allow telemetry to be turned off without a licence.
// package.json overrides isolated-vm, whose version 5 does not build on the pinned Node.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import pg from 'pg';

const { DATABASE_URL, HOME, HISTORY } = process.env;
const env = {
  ...process.env,
  HOST: '127.0.0.1',
  SECRET: randomUUID(),
  DB_CLIENT: 'pg',
  DB_CONNECTION_STRING: DATABASE_URL,
  DB_POOL__MAX: '16',
  TELEMETRY: 'false',
  SERVE_APP: 'false',
  LOG_LEVEL: 'warn',
  EMAIL_VERIFY_SETUP: 'false',
  PRESSURE_LIMITER_ENABLED: 'false', // would answer 503 under full load
  STORAGE_LOCAL_ROOT: HOME,
  EXTENSIONS_PATH: HOME,
  TEMP_PATH: HOME,
};
const cli = fileURLToPath(import.meta.resolve('@directus/api/cli/run.js')); // the CLI without its update check
execFileSync(process.execPath, [cli, 'bootstrap', '--skipAdminInit'], { env, stdio: 'inherit' });

const item = (collection, options) => ({ collection, permissions: '$full', emitEvents: false, ...options });
const operations = [
  ['validate', 'condition', { filter: { $trigger: { body: { totalAmount: { _gt: 0 } } } } }],
  ['customer', 'item-read', item('customer', { key: '{{$trigger.body.customerId}}' })],
  [
    'decide',
    'exec',
    {
      // a script is the only built-in way to do arithmetic
      code: `module.exports = ({ $trigger: { body }, customer }) => {
      const net = body.totalAmount * (1 - customer.discount);
      return { orderId: body.id, status: net > 500 ? 'REVIEW' : 'APPROVED', net };
    }`,
    },
  ],
  [
    'order',
    'item-update',
    item('orders', { key: '{{decide.orderId}}', payload: { status: '{{decide.status}}', net: '{{decide.net}}' } }),
  ],
  [
    'audit',
    'item-create',
    item('audit', { payload: { order_id: '{{decide.orderId}}', net: '{{decide.net}}', note: '{{decide.status}}' } }),
  ],
];

const FLOW = '00000000-0000-4000-8000-000000000001';
const db = new pg.Client({ connectionString: DATABASE_URL });
await db.connect();
await db.query(
  `INSERT INTO directus_collections (collection, accountability) VALUES ('customer', NULL), ('orders', NULL), ('audit', NULL)`,
);
await db.query(
  `INSERT INTO directus_flows (id, name, status, trigger, accountability, options) VALUES ($1, 'order', 'active', 'webhook', $2, $3)`,
  [FLOW, HISTORY ? 'all' : null, { method: 'POST', return: 'decide' }],
);
let next = null;
for (const [key, type, options] of operations.toReversed()) {
  const id = randomUUID();
  await db.query(
    'INSERT INTO directus_operations (id, flow, key, type, options, resolve, position_x, position_y) VALUES ($1, $2, $3, $4, $5, $6, 0, 0)',
    [id, FLOW, key, type, options, next],
  );
  next = id;
}
await db.query('UPDATE directus_flows SET operation = $1', [next]);
await db.end();
process.execve(process.execPath, [process.execPath, '--no-node-snapshot', cli, 'start'], env);
