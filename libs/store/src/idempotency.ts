import type { Connection } from '@app/data';

const KEPT_FOR = "interval '24 hours'";

export interface EarlierCall {
  fingerprint: string;
  reply: string;
}

/** Takes the key for this transaction, or waits for the call that holds it and gives what that call stored. */
export async function takeIdempotencyKey(
  connection: Connection,
  key: string,
  fingerprint: string,
): Promise<EarlierCall | undefined> {
  // The idle update locks and returns the existing row, which DO NOTHING would not.
  const [row] = await connection.prepared<[string, string | null]>(
    `INSERT INTO headrace.idempotency_key AS k (key, fingerprint) VALUES ($1, $2)
     ON CONFLICT (key) DO UPDATE SET fingerprint = k.fingerprint RETURNING fingerprint, reply`,
    [key, fingerprint],
  );
  return row?.[1] ? { fingerprint: row[0], reply: row[1] } : undefined;
}

export async function storeIdempotentReply(connection: Connection, key: string, reply: string): Promise<void> {
  await connection.query('UPDATE headrace.idempotency_key SET reply = $2 WHERE key = $1', [key, reply]);
}

export async function pruneIdempotencyKeys(connection: Connection): Promise<void> {
  await connection.query(`DELETE FROM headrace.idempotency_key WHERE created_time < now() - ${KEPT_FOR}`);
}
