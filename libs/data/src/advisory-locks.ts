import { createHash } from 'node:crypto';
import type { Model } from '@app/engine';
import { toText, type Value } from '@app/expression';
import type { Connection } from './connection.js';
import { arrayLiteral, tableOf } from './sql/literals.js';

// The server's lock table holds only max_locks_per_transaction (64) entries per connection, shared by all.
const BUCKETS = 32;
const WHOLE_MODEL = -1;

export const hash32 = (text: string): number => createHash('sha256').update(text).digest().readInt32BE();

/** Case and padding are dropped, because some column types compare without them. */
export const bucketOf = (values: readonly Value[]): number =>
  (hash32(values.map((value) => toText(value).trimEnd().toLowerCase()).join('\0')) >>> 0) % BUCKETS;

/** Locks, until the transaction ends, the rows that might exist: those in the given buckets, or else all of the model's. */
export async function lockPredicate(
  connection: Connection,
  model: Model,
  buckets: readonly number[] | undefined,
): Promise<void> {
  const space = hash32(`headrace ${tableOf(model)}`);
  if (!buckets) {
    await connection.prepared(`SELECT pg_advisory_xact_lock($1, ${WHOLE_MODEL})`, [space]);
    return;
  }
  await connection.prepared(
    `SELECT pg_advisory_xact_lock_shared($1, ${WHOLE_MODEL}), pg_advisory_xact_lock($1, bucket) FROM unnest($2::int4[]) AS bucket`,
    [space, arrayLiteral([...new Set(buckets)].sort((a, b) => a - b))],
  );
}
