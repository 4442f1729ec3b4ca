import type { Connection } from '@app/data';

export async function readTokenHash(connection: Connection): Promise<string | undefined> {
  return (await connection.query('SELECT token_hash FROM headrace.catalogue'))[0]?.[0] ?? undefined;
}

/** Stores the hash unless there is one already, and gives the one in force. */
export async function keepTokenHash(connection: Connection, hash: string): Promise<string> {
  const [row] = await connection.query<[string]>(
    'UPDATE headrace.catalogue SET token_hash = coalesce(token_hash, $1) RETURNING token_hash',
    [hash],
  );
  return row![0];
}
