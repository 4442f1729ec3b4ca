import { arrayLiteral, type Database } from '@app/data';
import { storedMessageId, type TopicHandler, type TopicMessage } from '../broker.js';

const PAGE_ROWS = 500;
const PAGE_BYTES = 16 * 2 ** 20;

const STILL_STORED = `FROM headrace.message WHERE topic = $1 AND NOT outbound AND key = ANY ($2::text[]) AND id <= $3`;

/** Whether a stored message that did not arrive is older than one with its key that did. */
const OVERTAKEN = `
  SELECT FROM (SELECT key, min(id) FILTER (WHERE id <> ALL ($4::int8[])) AS missing,
    max(id) FILTER (WHERE id = ANY ($4::int8[])) AS arrived ${STILL_STORED} GROUP BY key) keys
  WHERE missing < arrived LIMIT 1`;

const PAGE = `
  SELECT id, data, key, properties FROM (
    SELECT *, sum(octet_length(data)) OVER (ORDER BY id) - octet_length(data) AS bytes_before
    FROM (SELECT * ${STILL_STORED} AND id > $4 ORDER BY id LIMIT ${PAGE_ROWS}) oldest) sized
  WHERE bytes_before < ${PAGE_BYTES} ORDER BY id`;

function hasSwap(messages: readonly TopicMessage[]): boolean {
  const last = new Map<string | undefined, bigint>();
  for (const { key, storedId } of messages) {
    if (BigInt(storedId!) < (last.get(key) ?? 0n)) return true;
    last.set(key, BigInt(storedId!));
  }
  return false;
}

/**
 * Keeps the order of stored messages with one key. On the broker, a later one overtakes one that was lost, whose
 * sending failed, or that another process is still sending. Those are then taken in first, from the database.
 * Their rows stay, so that they still reach the topic's other subscribers; the receipts catch their arrival here.
 */
export function inStoredOrder(database: Database, handler: TopicHandler): TopicHandler {
  async function takeOvertaken(topic: string, arrived: readonly TopicMessage[]): Promise<void> {
    const ids = arrived.map(({ storedId }) => storedId!);
    const newest = ids.reduce((max, id) => (BigInt(id) > BigInt(max) ? id : max));
    const scope = [topic, arrayLiteral([...new Set(arrived.map(({ key }) => key!))]), newest];
    if (!hasSwap(arrived) && (await database.query(OVERTAKEN, [...scope, arrayLiteral(ids)])).length === 0) return;

    for (let after = '0'; ;) {
      const rows = await database.withConnection((connection) =>
        connection.query<[string, string, string, string]>(PAGE, [...scope, after]),
      );
      if (rows.length === 0) return;
      const messages = rows.map(([id, data, key, properties]) => ({
        data: Buffer.from(data),
        key,
        properties: JSON.parse(properties) as Record<string, string>,
        messageId: storedMessageId(id),
      }));
      await handler(topic, messages);
      after = rows.at(-1)![0];
    }
  }

  return async (topic, messages) => {
    const ordered = messages.filter(({ storedId, key }) => storedId !== undefined && key !== undefined);
    if (ordered.length > 0) await takeOvertaken(topic, ordered);
    await handler(topic, messages);
  };
}
