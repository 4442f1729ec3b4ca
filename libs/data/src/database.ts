import { HeadraceError } from '@app/engine';
import type pg from 'pg';
import { Connection, type Cell, type Parameter } from './connection.js';
import { toDatabaseError } from './database-error.js';

export const isOutage = (error: unknown): boolean =>
  error instanceof HeadraceError && error.code === 'DATABASE_UNAVAILABLE';
export const isBusy = (error: unknown): boolean => error instanceof HeadraceError && error.code === 'DATABASE_BUSY';

/** Headrace's own pool. */
export class Database {
  private readonly connections = new WeakMap<pg.PoolClient, Connection>();

  constructor(readonly pool: pg.Pool) {}

  async acquire(): Promise<pg.PoolClient> {
    try {
      return await this.pool.connect();
    } catch (error) {
      throw toDatabaseError(error);
    }
  }

  /** A transaction that `work` leaves open by throwing is rolled back. */
  async withConnection<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    const client = await this.acquire();
    const connection = this.connectionOf(client);
    let broken = false;
    try {
      return await work(connection);
    } catch (error) {
      broken = isOutage(error);
      if (!broken) await connection.query('ROLLBACK').catch(() => (broken = true));
      throw error;
    } finally {
      connection.dirty = false;
      client.release(broken);
    }
  }

  query<Row extends Cell[] = Cell[]>(text: string, values?: Parameter[]): Promise<Row[]> {
    return this.withConnection((connection) => connection.query<Row>(text, values));
  }

  private connectionOf(client: pg.PoolClient): Connection {
    let connection = this.connections.get(client);
    if (!connection) {
      // pg emits a lost connection as an event too, which would end the process. The next statement reports it.
      client.on('error', () => undefined);
      this.connections.set(client, (connection = new Connection(client, { prepares: true })));
    }
    return connection;
  }
}
