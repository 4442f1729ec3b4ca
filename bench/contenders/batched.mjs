// Not a peer but the practical limit: the order flow batched by hand, with an outbox and one history row per run.
// It has no engine, no authentication and no failure isolation, and computes in floats.
import { createPool, serve } from '../lib/order.mjs';

const pool = createPool();
await pool.query(`
  CREATE TABLE outbox (id bigserial PRIMARY KEY, event jsonb NOT NULL);
  CREATE TABLE history (id bigserial PRIMARY KEY, at timestamptz NOT NULL DEFAULT now(), event jsonb NOT NULL, result jsonb NOT NULL);
  CREATE INDEX ON history (at)`);

async function transaction(body) {
  const client = await pool.connect();
  try {
    await client.query('BEGIN');
    const result = await body(async (text, ...values) => (await client.query(text, values)).rows);
    await client.query('COMMIT');
    return result;
  } finally {
    client.release();
  }
}

async function runAll(query, events) {
  const customers = await query(
    'SELECT id, tier, discount FROM customer WHERE id = ANY($1)',
    events.map((event) => event.customerId),
  );
  const discounts = new Map(customers.map(({ id, discount }) => [id, discount]));
  const results = events.map(({ id, customerId, totalAmount }) => {
    const net = totalAmount * (1 - discounts.get(customerId));
    return { orderId: id, status: net > 500 ? 'REVIEW' : 'APPROVED', net };
  });
  const columns = ['orderId', 'status', 'net'].map((key) => results.map((result) => result[key]));
  const rows = 'unnest($1::int[], $2::text[], $3::numeric[]) AS r(id, status, net)';
  await query(`UPDATE orders SET status = r.status, net = r.net FROM ${rows} WHERE orders.id = r.id`, ...columns);
  await query(`INSERT INTO audit (order_id, note, net) SELECT * FROM ${rows}`, ...columns);
  await query('INSERT INTO history (event, result) SELECT * FROM unnest($1::jsonb[], $2::jsonb[])', events, results);
  return results;
}

// Calls that arrive while one batch is in flight form the next.
function batching(handle) {
  const waiting = [];
  let busy = false;
  async function flush() {
    for (busy = true; waiting.length;) {
      const calls = waiting.splice(0);
      const results = await handle(calls.map((call) => call.event));
      calls.forEach((call, index) => call.resolve(results[index]));
    }
    busy = false;
  }
  return (event) => {
    if (!(event.totalAmount > 0)) throw new RangeError('totalAmount must be positive');
    return new Promise((resolve) => {
      waiting.push({ event, resolve });
      if (!busy) flush();
    });
  };
}

let workers = 0;
let woken = false;
async function wake() {
  woken = true;
  if (workers === 2) return;
  workers++;
  while (woken) {
    woken = false;
    await transaction(async (query) => {
      const claimed = await query(`
        DELETE FROM outbox WHERE id = ANY(ARRAY(SELECT id FROM outbox ORDER BY id LIMIT 500 FOR UPDATE SKIP LOCKED)) RETURNING event`);
      if (claimed.length === 500) woken = true;
      if (claimed.length)
        await runAll(
          query,
          claimed.map((row) => row.event),
        );
    });
  }
  workers--;
}

await serve({
  '/order': batching((events) => transaction((query) => runAll(query, events))),
  '/enqueue': batching(async (events) => {
    await pool.query('INSERT INTO outbox (event) SELECT unnest($1::jsonb[])', [events]);
    wake();
    return [];
  }),
});
