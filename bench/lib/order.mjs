// The hand-written order flow, shared by the contenders whose flows are code.
import Fastify from 'fastify';
import pg from 'pg';

export const POOL_SIZE = 16;
export const createPool = () => new pg.Pool({ connectionString: process.env.DATABASE_URL, max: POOL_SIZE });

export const SQL = {
  customer: { name: 'customer', text: 'SELECT id, tier, discount FROM customer WHERE id = $1' },
  order: { name: 'order', text: 'UPDATE orders SET status = $2, net = $3 WHERE id = $1' },
  audit: { name: 'audit', text: 'INSERT INTO audit (order_id, net, note) VALUES ($1, $2, $3)' },
};

// query(statement, values) resolves to the result rows.
export async function orderFlow(query, { id, customerId, totalAmount }) {
  if (!(totalAmount > 0)) throw new RangeError('totalAmount must be positive');
  const [customer] = await query(SQL.customer, [customerId]);
  const net = totalAmount * (1 - customer.discount);
  const status = net > 500 ? 'REVIEW' : 'APPROVED';
  await query(SQL.order, [id, status, net]);
  await query(SQL.audit, [id, net, status]);
  return { orderId: id, status, net };
}

export async function orderTransaction(pool, event) {
  const client = await pool.connect();
  try {
    await client.query('BEGIN');
    const query = async ({ name, text }, values) => (await client.query({ name, text, values })).rows;
    const result = await orderFlow(query, event);
    await client.query('COMMIT');
    return result;
  } catch (error) {
    await client.query('ROLLBACK');
    throw error;
  } finally {
    client.release();
  }
}

// Serves { path: (event) => reply } as POST routes.
export function serve(routes) {
  const app = Fastify();
  for (const [path, handle] of Object.entries(routes))
    app.post(path, async (request) => (await handle(request.body)) ?? {});
  return app.listen({ host: '127.0.0.1', port: Number(process.env.PORT) });
}
