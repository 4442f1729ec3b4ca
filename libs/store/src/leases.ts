import type { Connection } from '@app/data';
import { EVENT_COLUMNS, idsOf, inMs, toEvent, type StoredEvent } from './outbox.js';

/** Takes one task without holding a transaction: it is just not due until the lease ends. */
export async function leaseTask(
  connection: Connection,
  queue: string,
  leaseMs: number,
): Promise<StoredEvent | undefined> {
  const rows = await connection.query(
    `UPDATE headrace.flow_event SET attempts = attempts + 1, lease = nextval('headrace.position'), due_time = ${inMs('$2::float8')}
     WHERE id = (SELECT id FROM headrace.claim_events($1, 1)) RETURNING ${EVENT_COLUMNS}`,
    [queue, leaseMs],
  );
  return rows.map(toEvent)[0];
}

/** Gives false if the lease was lost. */
export async function renewLease(
  connection: Connection,
  { id, lease }: StoredEvent,
  leaseMs: number,
): Promise<boolean> {
  const rows = await connection.query(
    `UPDATE headrace.flow_event SET due_time = ${inMs('$3::float8')} WHERE id = $1 AND lease = $2 RETURNING id`,
    [id, lease!, leaseMs],
  );
  return rows.length > 0;
}

/** Leases events that the transaction has claimed. One that still had a lease was being run by a runner that died, which counts as an attempt. */
export async function leaseEvents(
  connection: Connection,
  events: readonly StoredEvent[],
  leaseMs: number,
): Promise<void> {
  if (events.length === 0) return;
  const rows = await connection.query<[string, string, string]>(
    `UPDATE headrace.flow_event
     SET attempts = attempts + (lease IS NOT NULL)::int, lease = nextval('headrace.position'), due_time = ${inMs('$2::float8')}
     WHERE id = ANY($1::int8[]) RETURNING id, lease, attempts`,
    [idsOf(events), leaseMs],
  );
  for (const [id, lease, attempts] of rows)
    Object.assign(
      events.find((event) => event.id === id)!,
      { lease, attempts: Number(attempts) },
    );
}

export async function isLeased(connection: Connection, { id, lease }: StoredEvent): Promise<boolean> {
  return (
    (await connection.query('SELECT FROM headrace.flow_event WHERE id = $1 AND lease = $2', [id, lease!])).length > 0
  );
}

/** Gives the stored payload, unless the lease was lost. Nobody can take the event over until the transaction ends. */
export async function lockLeased(connection: Connection, { id, lease }: StoredEvent): Promise<string | undefined> {
  return (
    await connection.query<[string]>(
      'SELECT payload FROM headrace.flow_event WHERE id = $1 AND lease = $2 FOR UPDATE',
      [id, lease!],
    )
  )[0]?.[0];
}

/** Gives false if the lease was lost. */
export async function storeProgress(
  connection: Connection,
  { id, lease }: StoredEvent,
  payload: string,
): Promise<boolean> {
  return (
    (
      await connection.query('UPDATE headrace.flow_event SET payload = $3 WHERE id = $1 AND lease = $2 RETURNING id', [
        id,
        lease!,
        payload,
      ])
    ).length > 0
  );
}

/** The flow's other leased events, by group, or all under `''`. */
export async function countLeased(
  connection: Connection,
  flowId: string,
  except: readonly StoredEvent[],
  byGroup: boolean,
): Promise<Map<string, number>> {
  const rows = await connection.query<[string, string]>(
    `SELECT CASE WHEN $3 THEN coalesce(group_key, '') ELSE '' END, count(*) FROM headrace.flow_event
     WHERE flow_id = $1 AND lease IS NOT NULL AND queue LIKE 'flow:%' AND id <> ALL($2::int8[]) GROUP BY 1`,
    [flowId, idsOf(except), byGroup],
  );
  return new Map(rows.map(([group, count]) => [group, Number(count)]));
}
