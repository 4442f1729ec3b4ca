// Events, expected results and the database check. The formulas mirror schema.sql.
export const ORDERS = 400_000;

export const eventFor = (id) => ({ id, customerId: ((id * 31) % 10_000) + 1, totalAmount: ((id * 37) % 990) + 10.5 });

export function isRight(id, status, net) {
  const { customerId, totalAmount } = eventFor(id);
  const expected = totalAmount * (1 - (customerId % 4) * 0.05);
  return status === (expected > 500 ? 'REVIEW' : 'APPROVED') && Math.abs(net - expected) < 0.0051; // cents may be rounded
}

// Every acknowledged event has exactly one right audit row and a right order row. An event that was
// cut off in flight has both or neither. No other row has changed.
export async function verify(db, { acknowledged, pending }) {
  const { rows } = await db.query(`
    SELECT coalesce(o.id, a.order_id) AS id, o.status, o.net, a.note, a.net AS audit_net
    FROM (SELECT * FROM orders WHERE status <> 'NEW' OR net IS NOT NULL) o
    FULL JOIN audit a ON a.order_id = o.id`);
  const seen = new Set();
  for (const row of rows) {
    const fail = (why) => {
      throw new Error(`${why}: ${JSON.stringify(row)}`);
    };
    if (!acknowledged.has(row.id) && !pending.has(row.id)) fail('effect without a valid event');
    if (seen.has(row.id)) fail('duplicate audit row');
    if (!isRight(row.id, row.status, row.net)) fail('wrong order row');
    if (!isRight(row.id, row.note, row.audit_net)) fail('wrong or missing audit row');
    seen.add(row.id);
  }
  for (const id of acknowledged) if (!seen.has(id)) throw new Error(`event ${id} was acknowledged but has no effect`);
  return seen.size;
}
