import { Connection, sqlStateOf, UNCHECKED_WRITE_STATE } from '@app/data';
import type pg from 'pg';
import type { Origin } from '../execution/flow-start.js';
import { recordAfterRollback } from '../execution/journal.js';
import { settle } from '../execution/settle.js';
import { UnitOfWork } from '../execution/unit-of-work.js';
import type { Services } from '../services.js';
import { currentWriter } from './writers.js';

const MARK = 'SET headrace.hooked = on';
const COMMIT = /^\s*(commit|end)(\s+(work|transaction))?\s*;?\s*$/i;
const WRITE = /^\s*(insert|update|delete|merge|truncate)\b/i;
const SEVERAL_STATEMENTS = /;\s*\S/;
const TRANSACTION_CONTROL = /\b(begin|start|commit|end|rollback|abort|prepare)\b/i;
const FORGETS_SETTINGS = /^\s*(reset|discard)\s+all\b/i;

type Send = (...args: unknown[]) => Promise<unknown>;

/** The text of a query that is answered by a promise. Callbacks and cursors are passed through, and left to the guard. */
function textOf(args: unknown[]): string | undefined {
  const [query] = args as [string | { text?: string; submit?: unknown; callback?: unknown } | undefined];
  if (args.some((arg) => typeof arg === 'function')) return undefined;
  return typeof query === 'string' ? query : query?.submit || query?.callback ? undefined : query?.text;
}

/**
 * One of the application's connections, with its `query` wrapped so that flows see its changes before they commit.
 *
 * The text of a statement is read only to save work. Safety rests on the guard in the database,
 * which refuses any commit that this class did not settle first.
 */
export class HookedConnection {
  private readonly connection: Connection;
  private readonly send: Send;
  /** If marking fails, every later statement does too, since its writes would pass as an outsider's. */
  private marked: Promise<unknown>;
  private queue: Promise<unknown>;
  /** pg reports an error before it has heard the transaction's new status. */
  private statusIsStale = false;
  private readonly endings: ((committed: boolean) => void | Promise<void>)[] = [];

  constructor(
    private readonly client: pg.PoolClient,
    private readonly services: () => Services,
  ) {
    this.connection = new Connection(client, { prepares: false });
    const send = (this.send = client.query.bind(client) as Send);
    this.marked = send(MARK);
    this.queue = this.marked.catch(() => undefined);
    client.query = ((...args: unknown[]) => {
      const text = textOf(args);
      if (text === undefined) return send(...args);
      const writer = currentWriter();
      return this.exclusively(() => this.handle(text, args, writer));
    }) as pg.PoolClient['query'];
  }

  /** Runs work inside the application's open transaction, or gives `undefined` if there is none. */
  inOpenTransaction<T>(work: (connection: Connection) => Promise<T>): Promise<{ result: T } | undefined> {
    return this.exclusively(async () =>
      this.client.getTransactionStatus() === 'I' ? undefined : { result: await work(this.connection) },
    );
  }

  /** Calls back on this connection once the open transaction has ended. */
  afterTransaction(ending: (committed: boolean) => void | Promise<void>): void {
    this.endings.push(ending);
  }

  private exclusively<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.queue.then(async () => {
      await this.marked;
      if (this.statusIsStale) await this.send('');
      this.statusIsStale = false;
      return work();
    });
    this.queue = turn.catch(() => (this.statusIsStale = true));
    return turn;
  }

  private async handle(text: string, args: unknown[], writer: Origin): Promise<unknown> {
    const status = this.client.getTransactionStatus();
    const commits = status === 'T' && COMMIT.test(text);
    const result =
      status === 'I'
        ? await this.outsideTransaction(text, args, writer)
        : commits
          ? await this.commit(writer, () => this.send(...args))
          : await this.send(...args);
    if (FORGETS_SETTINGS.test(text)) await (this.marked = this.send(MARK));
    if (this.endings.length > 0 && this.client.getTransactionStatus() === 'I') await this.end(false);
    return result;
  }

  private async outsideTransaction(text: string, args: unknown[], writer: Origin): Promise<unknown> {
    this.connection.dirty = false;
    const several = SEVERAL_STATEMENTS.test(text);
    if (several || !this.writesWatchedTable(text)) {
      try {
        return await this.send(...args);
      } catch (error) {
        // The guard has rolled the statement back whole, so it can be repeated, unless a part of it committed by itself.
        if (sqlStateOf(error) !== UNCHECKED_WRITE_STATE || (several && TRANSACTION_CONTROL.test(text))) throw error;
      }
    }
    await this.send('BEGIN');
    const result = await this.send(...args).catch(async (error: unknown) => {
      await this.rollBack();
      throw error;
    });
    await this.commit(writer, () => this.send('COMMIT'));
    return result;
  }

  private writesWatchedTable(text: string): boolean {
    if (!WRITE.test(text)) return false;
    const catalogue = this.services().catalogues.current;
    return [...catalogue.models.values()].some(({ name, table }) => catalogue.captures(name) && text.includes(table));
  }

  private async commit(writer: Origin, sendCommit: () => Promise<unknown>): Promise<unknown> {
    if (this.connection.dirty) await this.settle(writer);
    let committed = false;
    try {
      const result = await sendCommit();
      committed = true;
      return result;
    } finally {
      await this.end(committed);
    }
  }

  private async settle(writer: Origin): Promise<void> {
    const services = this.services();
    const unit = new UnitOfWork(services, this.connection, services.catalogues.current);
    try {
      await settle(unit, writer);
      this.afterTransaction((committed) => (committed ? unit.journal.announce() : undefined));
    } catch (error) {
      const { veto } = unit;
      if (veto) this.afterTransaction(() => recordAfterRollback(services, this.connection, veto));
      await this.rollBack();
      throw error;
    }
  }

  /** If this fails the connection is gone, and the transaction with it. */
  private async rollBack(): Promise<void> {
    await this.send('ROLLBACK').catch(() => undefined);
    await this.end(false);
  }

  private async end(committed: boolean): Promise<void> {
    this.connection.dirty = false;
    for (const ending of this.endings.splice(0)) await ending(committed);
  }
}
