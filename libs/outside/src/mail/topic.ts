import type { Sql } from '@app/engine';

/** Writes the outbox row that either broker carries after the commit. Its `id` property lets a reader drop a repeat. */
export async function publishToTopic(
  sql: Sql,
  { topic, key, data }: { topic: string; key: string | null; data: string },
  properties: Record<string, string>,
): Promise<void> {
  await sql.query(
    `INSERT INTO headrace.message (topic, key, data, properties)
     VALUES ($1, $2, $3, ($4::jsonb || jsonb_build_object('id', gen_random_uuid()))::json)`,
    [topic, key, data, JSON.stringify(properties)],
  );
}
