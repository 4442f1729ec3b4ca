import { arrayLiteral, bulkInsert, type Cell, type Connection } from '@app/data';

export type Lane = 'flow' | 'task';

export const queueOf = (lane: Lane, name: string): string => `${lane}:${name}`;
export const laneOf = (queue: string): Lane => (queue.startsWith('task:') ? 'task' : 'flow');
export const nameOfQueue = (queue: string): string => queue.slice(queue.indexOf(':') + 1);

export interface NewEvent {
  queue: string;
  /** The captured change's position. Other events get the next one. */
  position?: string;
  flowId: string;
  versionId: string;
  nodeId?: string;
  triggerId?: string;
  triggerType?: string;
  sourceModel?: string;
  rowId?: string;
  payload: string;
}

export interface StoredEvent extends NewEvent {
  id: string;
  position: string;
  /** Those that have failed so far. A leased task counts its present one too. */
  attempts: number;
}

export const insertEvents = bulkInsert<NewEvent>('headrace.flow_event', {
  queue: { type: 'text', value: (event) => event.queue },
  position: { type: 'int8', value: (event) => event.position, stored: "coalesce(?, nextval('headrace.position'))" },
  flow_id: { type: 'int8', value: (event) => event.flowId },
  version_id: { type: 'int8', value: (event) => event.versionId },
  node_id: { type: 'int8', value: (event) => event.nodeId },
  trigger_id: { type: 'int8', value: (event) => event.triggerId },
  trigger_type: { type: 'text', value: (event) => event.triggerType },
  source_model: { type: 'text', value: (event) => event.sourceModel },
  row_id: { type: 'text', value: (event) => event.rowId },
  payload: { type: 'text', value: (event) => event.payload },
});

const COLUMNS =
  'id, position, attempts, queue, flow_id, version_id, payload, node_id, trigger_id, trigger_type, source_model, row_id';

const toEvent = (row: Cell[]): StoredEvent => ({
  id: row[0]!,
  position: row[1]!,
  attempts: Number(row[2]),
  queue: row[3]!,
  flowId: row[4]!,
  versionId: row[5]!,
  payload: row[6]!,
  nodeId: row[7] ?? undefined,
  triggerId: row[8] ?? undefined,
  triggerType: row[9] ?? undefined,
  sourceModel: row[10] ?? undefined,
  rowId: row[11] ?? undefined,
});

const idsOf = (events: readonly StoredEvent[]): string => arrayLiteral(events.map(({ id }) => id));
const inMs = (parameter: string): string => `clock_timestamp() + ${parameter} * interval '1 millisecond'`;

/** Locks due events until the transaction ends. There is no lease: if the runner dies, the locks go with it. */
export async function claimEvents(connection: Connection, queue: string, limit: number): Promise<StoredEvent[]> {
  return (await connection.prepared(`SELECT ${COLUMNS} FROM headrace.claim_events($1, $2)`, [queue, limit])).map(
    toEvent,
  );
}

/** Like `claimEvents`, for those of the given events that are still due and that nobody holds. */
export async function claimEventsById(connection: Connection, ids: readonly string[]): Promise<StoredEvent[]> {
  const rows = await connection.query(
    `SELECT ${COLUMNS} FROM headrace.flow_event WHERE id = ANY($1::int8[]) AND status || '' = 'Pending' AND due_time <= now()
     ORDER BY position FOR UPDATE SKIP LOCKED`,
    [arrayLiteral(ids)],
  );
  return rows.map(toEvent);
}

export const rowOf = ({ sourceModel, rowId }: Pick<NewEvent, 'sourceModel' | 'rowId'>): string | undefined =>
  rowId === undefined ? undefined : `${sourceModel ?? ''} ${rowId}`;

export interface OrderedEvents {
  ready: StoredEvent[];
  /** Whether some event waits for work that is in progress, and should be looked at again soon. */
  waiting: boolean;
}

/**
 * Leaves out the events that must wait for an earlier one of their row. Those behind a retry
 * are made due together with it, so that they do not fill the front of the queue meanwhile.
 */
export async function keepRowOrder(connection: Connection, events: StoredEvent[]): Promise<OrderedEvents> {
  const rows = [...new Map(events.map((event) => [rowOf(event), event])).values()].filter(
    ({ rowId }) => rowId !== undefined,
  );
  if (!rows[0]) return { ready: events, waiting: false };
  const found = await connection.prepared<[string, string, string]>(
    'SELECT n, position, extract(epoch FROM due_time - now()) * 1000 FROM headrace.row_blockers($1, $2, $3, $4)',
    [
      rows[0].flowId,
      arrayLiteral(rows.map((row) => row.sourceModel)),
      arrayLiteral(rows.map((row) => row.rowId)),
      idsOf(events),
    ],
  );
  const blockers = new Map(
    found.map(([n, position, ms]) => [rowOf(rows[Number(n)]!), { position: BigInt(position), ms: Number(ms) }]),
  );

  const ordered: OrderedEvents = { ready: [], waiting: false };
  const delayed: { id: string; ms: number }[] = [];
  for (const event of events) {
    const blocker = blockers.get(rowOf(event));
    if (!blocker || blocker.position >= BigInt(event.position)) ordered.ready.push(event);
    else if (blocker.ms > 0) delayed.push({ id: event.id, ms: blocker.ms });
    else ordered.waiting = true;
  }
  if (delayed.length > 0) {
    await connection.query(
      `UPDATE headrace.flow_event e SET due_time = now() + d.ms * interval '1 millisecond'
       FROM unnest($1::int8[], $2::float8[]) AS d(id, ms) WHERE e.id = d.id`,
      [arrayLiteral(delayed.map(({ id }) => id)), arrayLiteral(delayed.map(({ ms }) => ms))],
    );
  }
  return ordered;
}

export async function finishEvents(connection: Connection, events: readonly StoredEvent[]): Promise<void> {
  if (events.length > 0)
    await connection.query('DELETE FROM headrace.flow_event WHERE id = ANY($1::int8[])', [idsOf(events)]);
}

export interface Setback {
  error: string;
  attempts: number;
  payload: string;
  /** Absent: the failure is final. */
  retryInMs?: number;
}

/** Changes nothing, and gives false, if another runner has had the event since it was claimed. */
export async function setBack(connection: Connection, event: StoredEvent, setback: Setback): Promise<boolean> {
  const rows = await connection.query(
    `UPDATE headrace.flow_event SET attempts = $3, last_error = $4, payload = $5, status = $6, due_time = ${inMs('$7::float8')}
     WHERE id = $1 AND attempts = $2 AND status || '' = 'Pending' RETURNING id`,
    [
      event.id,
      event.attempts,
      setback.attempts,
      setback.error.replaceAll('\0', ''),
      setback.payload,
      setback.retryInMs === undefined ? 'Failed' : 'Pending',
      setback.retryInMs ?? 0,
    ],
  );
  return rows.length > 0;
}

/** Takes one task without holding a transaction: it is just not due until the lease ends. */
export async function leaseTask(
  connection: Connection,
  queue: string,
  leaseMs: number,
): Promise<StoredEvent | undefined> {
  const rows = await connection.query(
    `UPDATE headrace.flow_event SET attempts = attempts + 1, due_time = ${inMs('$2::float8')}
     WHERE id = (SELECT id FROM headrace.claim_events($1, 1)) RETURNING ${COLUMNS}`,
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

export async function dueQueues(connection: Connection): Promise<string[]> {
  return (await connection.prepared<[string]>('SELECT * FROM headrace.due_queues()', [])).flat();
}

export interface Backlog {
  pending: number;
  failed: number;
  oldestSeconds: number;
  outsideChanges: number;
}

export async function measureBacklog(connection: Connection): Promise<Backlog> {
  const [row] = await connection.query(`
    SELECT count(*) FILTER (WHERE status = 'Pending'), count(*) FILTER (WHERE status = 'Failed'),
      extract(epoch FROM now() - min(created_time) FILTER (WHERE status = 'Pending')), (SELECT count(*) FROM headrace.outside_change)
    FROM headrace.flow_event`);
  const [pending = 0, failed = 0, oldestSeconds = 0, outsideChanges = 0] = row!.map(Number);
  return { pending, failed, oldestSeconds, outsideChanges };
}
