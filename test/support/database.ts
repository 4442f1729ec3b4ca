import { randomBytes } from 'node:crypto';
import pg from 'pg';

export interface TestDatabase {
  url: string;
  /** Resolves to the rows; of the last statement, if there are several. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any
  query(sql: string, values?: unknown[]): Promise<any[]>;
  /** A connection of its own, for transactions and locks. `drop` closes it. */
  connect(): Promise<pg.Client>;
  drop(): Promise<void>;
}

// Tests terminate connections on purpose, and an 'error' event that nobody hears would end the process.
const ignore = () => {};

/** Creates an empty database on the server of this test run. */
export async function createTestDatabase(): Promise<TestDatabase> {
  const server = process.env.TEST_DATABASE_URL;
  if (!server) throw new Error('TEST_DATABASE_URL is not set. Run the tests through jest.config.js.');
  const name = `headrace_test_${randomBytes(8).toString('hex')}`;
  await runOnce(server, `CREATE DATABASE ${name}`);

  const url = Object.assign(new URL(server), { pathname: `/${name}` }).href;
  // A connection serves one query, so none lies idle to be terminated and then fail the next.
  const pool = new pg.Pool({ connectionString: url, max: 4, maxUses: 1 }).on('error', ignore);
  const clients: pg.Client[] = [];

  return {
    url,
    async query(sql, values) {
      return [await pool.query(sql, values)].flat().at(-1)!.rows;
    },
    async connect() {
      const client = new pg.Client(url).on('error', ignore);
      await client.connect();
      clients.push(client);
      return client;
    },
    async drop() {
      await Promise.all(clients.splice(0).map((client) => client.end()));
      await runOnce(server, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`);
      if (!pool.ending) await pool.end();
    },
  };
}

async function runOnce(url: string, sql: string): Promise<void> {
  const client = new pg.Client(url).on('error', ignore);
  await client.connect();
  await client.query(sql).finally(() => client.end());
}
