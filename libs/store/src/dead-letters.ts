import { arrayLiteral, bulkInsert, type Connection } from '@app/data';

export interface NewDeadLetter {
  topic: string;
  /** How the message was to be read. */
  reader: string;
  reason: string;
  envelope: { messageId: string; key?: string; properties: Record<string, string> };
  data: Buffer;
}

export interface DeadLetter extends NewDeadLetter {
  id: string;
  createdTime: string;
}

// A reason can quote the message, and text columns hold no NUL.
const storable = (reason: string): string => reason.replaceAll('\0', '\\0');

export const insertDeadLetters = bulkInsert<NewDeadLetter>('headrace.dead_letter', {
  topic: { type: 'text', value: (letter) => letter.topic },
  reader: { type: 'text', value: (letter) => letter.reader },
  reason: { type: 'text', value: (letter) => storable(letter.reason) },
  envelope: { type: 'json', value: (letter) => JSON.stringify(letter.envelope) },
  data: { type: 'text', value: (letter) => letter.data.toString('base64'), stored: "decode(?, 'base64')" },
});

export interface DeadLetterFilter {
  id?: string;
  topic?: string;
  after?: string;
  limit: number;
  /** Leaves the data of larger letters out. */
  maxBytes?: number;
}

/** Oldest first. With `lock`, letters that someone else is retrying are waited for. */
export async function readDeadLetters(
  connection: Connection,
  filter: DeadLetterFilter,
  lock = false,
): Promise<(DeadLetter & { bytes: number })[]> {
  const rows = await connection.query<[string, string, string, string, string, string, string, string | null]>(
    `SELECT id, to_json(created_time) #>> '{}', topic, reader, reason, envelope, octet_length(data),
       CASE WHEN octet_length(data) <= coalesce($5, octet_length(data)) THEN encode(data, 'base64') END
     FROM headrace.dead_letter WHERE ($1::int8 IS NULL OR id = $1) AND ($2::text IS NULL OR topic = $2) AND id > $3
     ORDER BY id LIMIT $4 ${lock ? 'FOR UPDATE' : ''}`,
    [filter.id ?? null, filter.topic ?? null, filter.after ?? '0', filter.limit, filter.maxBytes ?? null],
  );
  return rows.map(([id, createdTime, topic, reader, reason, envelope, bytes, data]) => ({
    id,
    createdTime: new Date(createdTime).toISOString(),
    topic,
    reader,
    reason,
    envelope: JSON.parse(envelope) as DeadLetter['envelope'],
    bytes: Number(bytes),
    data: Buffer.from(data ?? '', 'base64'),
  }));
}

export async function updateDeadLetter(connection: Connection, id: string, reason: string): Promise<void> {
  await connection.query('UPDATE headrace.dead_letter SET reason = $2 WHERE id = $1', [id, storable(reason)]);
}

export async function deleteDeadLetters(connection: Connection, ids: readonly string[]): Promise<number> {
  return (
    await connection.query('DELETE FROM headrace.dead_letter WHERE id = ANY($1::int8[]) RETURNING id', [
      arrayLiteral(ids),
    ])
  ).length;
}
