import { setTimeout as sleep } from 'node:timers/promises';
import { isBusy, isOutage } from '@app/data';
import { READ_REVISION } from '@app/store';
import type { Services } from '../services.js';
import { originOf, type Origin } from './flow-start.js';
import { recordAfterRollback } from './journal.js';
import { settle } from './settle.js';
import { UnitOfWork } from './unit-of-work.js';

export const LOCK_WAIT_MS = {
  /** Short, because every other run of the batch waits too. */
  batch: 100,
  /** Below PostgreSQL's default deadlock_timeout, so that a runner gives way before the application is chosen as the victim. */
  runner: 500,
  caller: 10_000,
};

/** A process that freezes or loses its network keeps its connection open. After this long the server ends it, and frees its events. */
const SILENT_PROCESS_MS = 15_000;

export interface TransactionOptions {
  lockWaitMs: number;
  /** To whom changes are put down that no run made. */
  writer?: Origin;
}

/** One transaction on Headrace's own pool, on the catalogue of the moment, with the flows that its writes fire. */
export function inTransaction<T>(
  services: Services,
  options: TransactionOptions,
  work: (unit: UnitOfWork) => Promise<T>,
): Promise<T> {
  return services.database.withConnection(async (connection) => {
    const [row] = await connection.query(
      `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL headrace.hooked = on; SET LOCAL lock_timeout = ${options.lockWaitMs};
       SET LOCAL idle_in_transaction_session_timeout = ${SILENT_PROCESS_MS}; ${READ_REVISION}`,
    );
    const unit = new UnitOfWork(services, connection, await services.catalogues.at(Number(row![0]), connection));
    try {
      const result = await work(unit);
      await settle(unit, options.writer ?? originOf());
      await unit.journal.flush();
      await connection.commit();
      unit.journal.announce();
      return result;
    } catch (error) {
      if (unit.veto && !isBusy(error) && !isOutage(error)) {
        await connection.query('ROLLBACK');
        await recordAfterRollback(services, connection, unit.veto);
      }
      throw error;
    }
  });
}

/** Repeats an attempt that lost a deadlock or gave up on a lock, for as long as a caller would wait for one. */
export async function retryWhileBusy<T>(attempt: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + LOCK_WAIT_MS.caller;
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      if (!isBusy(error) || Date.now() >= deadline) throw error;
      await sleep(Math.random() * 50 * tries);
    }
  }
}

/** A transaction for someone who is waiting for its answer. */
export const forCaller = <T>(services: Services, work: (unit: UnitOfWork) => Promise<T>, writer?: Origin): Promise<T> =>
  retryWhileBusy(() => inTransaction(services, { lockWaitMs: LOCK_WAIT_MS.caller, writer }, work));
