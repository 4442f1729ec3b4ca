import type { Connection } from '@app/data';
import { EVENT_COLUMNS, inMs, toEvent, type StoredEvent } from './outbox.js';

/** Takes one task without holding a transaction: it is just not due until the lease ends. */
export async function leaseTask(
  connection: Connection,
  queue: string,
  leaseMs: number,
): Promise<StoredEvent | undefined> {
  const rows = await connection.query(
    `UPDATE headrace.flow_event SET attempts = attempts + 1, due_time = ${inMs('$2::float8')}
     WHERE id = (SELECT id FROM headrace.claim_events($1, 1)) RETURNING ${EVENT_COLUMNS}`,
    [queue, leaseMs],
  );
  return rows.map(toEvent)[0];
}

/** Gives false if the lease was lost. */
export async function renewLease(
  connection: Connection,
  { id, attempts }: StoredEvent,
  leaseMs: number,
): Promise<boolean> {
  const rows = await connection.query(
    `UPDATE headrace.flow_event SET due_time = ${inMs('$3::float8')} WHERE id = $1 AND attempts = $2 RETURNING id`,
    [id, attempts, leaseMs],
  );
  return rows.length > 0;
}
