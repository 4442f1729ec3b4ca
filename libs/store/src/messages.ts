import { createHash } from 'node:crypto';
import { arrayLiteral, bulkInsert, hash32, type Cell, type Connection } from '@app/data';

const KEPT_FOR = "interval '7 days'";
const PAGE_BYTES = 16 * 2 ** 20;

export interface NewMessage {
  topic: string;
  data: string;
  key?: string;
  properties?: Record<string, string | undefined>;
  /** For other applications only: Headrace does not take it in. */
  outbound?: boolean;
}

export interface StoredMessage extends NewMessage {
  id: string;
  properties: Record<string, string>;
}

export const insertMessages = bulkInsert<NewMessage>('headrace.message', {
  topic: { type: 'text', value: (message) => message.topic },
  data: { type: 'text', value: (message) => message.data },
  key: { type: 'text', value: (message) => message.key },
  properties: { type: 'json', value: (message) => JSON.stringify(message.properties ?? {}) },
  outbound: { type: 'bool', value: (message) => message.outbound === true },
});

const toMessage = ([id, topic, data, key, properties, outbound]: Cell[]): StoredMessage => ({
  id: id!,
  topic: topic!,
  data: data!,
  key: key ?? undefined,
  properties: JSON.parse(properties!) as Record<string, string>,
  outbound: outbound === 't',
});

/** The oldest matching messages, bounded in number and in size. */
const pageSql = (where: string): string => `
  SELECT id, topic, data, key, properties, outbound FROM (
    SELECT *, sum(octet_length(data)) OVER (ORDER BY id) - octet_length(data) AS bytes_before
    FROM (SELECT * FROM headrace.message WHERE ${where} ORDER BY id LIMIT 500) oldest) sized
  WHERE bytes_before < ${PAGE_BYTES} ORDER BY id`;

export async function readMessages(connection: Connection, topic: string): Promise<StoredMessage[]> {
  return (await connection.query(pageSql('topic = $1 AND NOT outbound'), [topic])).map(toMessage);
}

export async function topicsWithMessages(connection: Connection, topics: readonly string[]): Promise<string[]> {
  const rows = await connection.query<[string]>(
    'SELECT name FROM unnest($1::text[]) AS name CROSS JOIN LATERAL (SELECT FROM headrace.message WHERE topic = name AND NOT outbound LIMIT 1) found',
    [arrayLiteral(topics)],
  );
  return rows.flat();
}

/**
 * Takes the messages that are due for the broker, and makes them due again later in case they get lost.
 * The wait grows with their age, so that a slow intake is not flooded with repeats.
 */
export async function leaseMessages(connection: Connection): Promise<StoredMessage[]> {
  const rows = await connection.query(
    `WITH page AS MATERIALIZED (${pageSql('send_time <= now()')}), leased AS (
       UPDATE headrace.message SET send_time = now() + least(greatest(now() - created_time, '5 s'), '30 s')
       WHERE id = ANY (ARRAY(SELECT id FROM page)) AND send_time <= now() RETURNING id)
     SELECT page.* FROM page JOIN leased USING (id) ORDER BY id`,
  );
  return rows.map(toMessage);
}

export async function deleteMessages(connection: Connection, ids: readonly string[]): Promise<void> {
  if (ids.length > 0)
    await connection.query('DELETE FROM headrace.message WHERE id = ANY($1::int8[])', [arrayLiteral(ids)]);
}

const hashOf = (identity: string): string => createHash('sha256').update(identity).digest('hex').slice(0, 32);

/** Notes that messages have been taken in, and gives the identities that were new. One transaction at a time does so for a topic. */
export async function keepReceipts(
  connection: Connection,
  topic: string,
  identities: readonly string[],
): Promise<Set<string>> {
  const byHash = new Map(identities.map((identity) => [hashOf(`${topic} ${identity}`), identity]));
  await connection.prepared('SELECT pg_advisory_xact_lock($1)', [hash32(`headrace topic ${topic}`)]);
  const rows = await connection.prepared<[string]>(
    'INSERT INTO headrace.message_receipt (identity) SELECT unnest($1::uuid[]) ON CONFLICT DO NOTHING RETURNING identity',
    [arrayLiteral([...byHash.keys()])],
  );
  return new Set(rows.map(([hash]) => byHash.get(hash.replaceAll('-', ''))!));
}

/** Drops old receipts, and old messages that nobody is going to take. */
export async function pruneMessages(connection: Connection, listenedTopics: readonly string[]): Promise<void> {
  await connection.query(`DELETE FROM headrace.message_receipt WHERE created_time < now() - ${KEPT_FOR}`);
  await connection.query(
    `DELETE FROM headrace.message WHERE created_time < now() - ${KEPT_FOR} AND (outbound OR topic <> ALL ($1::text[]))`,
    [arrayLiteral(listenedTopics)],
  );
}
