import { isBusy, isOutage } from '@app/data';
import { HeadraceError, messageOf } from '@app/engine';
import { finishEvents, lockLeased, releaseRow, storeProgress, type StoredEvent } from '@app/store';
import { Semaphore } from 'async-mutex';
import type { FlowPlan } from '../catalogue/flow-plan.js';
import type { Execution } from '../execution/execution.js';
import { runInSegments } from '../execution/segmented-run.js';
import { forCaller, LOCK_WAIT_MS } from '../execution/transaction.js';
import type { UnitOfWork } from '../execution/unit-of-work.js';
import type { Services } from '../services.js';
import { holdingLease, leaseLost } from './lease.js';
import { handleFailure, payloadWithProgress } from './setbacks.js';

/**
 * Async runs of flows that wait for the outside. Each has a lease on its event and no worker,
 * so a slow webhook holds up neither other flows nor a connection.
 */
export class WaitingRuns {
  private readonly running = new Map<Promise<void>, string>();
  private readonly turnedAway = new Map<string, () => void>();

  private readonly turnstile: Semaphore;

  /** `connections` is how many of the pool's these runs may hold, since one that has written keeps its own while it waits. */
  constructor(
    private readonly services: Services,
    connections: number,
  ) {
    this.turnstile = new Semaphore(connections);
  }

  /** How many more runs a queue may start. It gets at most half of the places, so that a stuck one leaves room for the others. */
  room(queue: string, whenFree: () => void): number {
    const places = this.services.settings.callConcurrency;
    const own = [...this.running.values()].filter((running) => running === queue).length;
    const room = Math.min(places - this.running.size, Math.ceil(places / 2) - own);
    this.turnedAway.set(queue, whenFree);
    return Math.max(0, room);
  }

  /** The execution's event has been leased, and that has committed. */
  start(execution: Execution, plan: FlowPlan): void {
    const event = execution.start.event!;
    const controller = new AbortController();
    const run = holdingLease(this.services, event, controller, () => this.run(execution, plan, controller.signal))
      .catch((error: unknown) =>
        this.services.logger.error(
          { runId: event.id, error: messageOf(error) },
          'A run was interrupted; it stays in the outbox',
        ),
      )
      .finally(() => {
        this.running.delete(run);
        const wakes = [...this.turnedAway.values()];
        this.turnedAway.clear();
        for (const wake of wakes) wake();
      });
    this.running.set(run, event.queue);
  }

  async drain(): Promise<void> {
    await Promise.all(this.running.keys());
  }

  private async run(execution: Execution, plan: FlowPlan, signal: AbortSignal): Promise<void> {
    const { services } = this;
    const event = execution.start.event!;
    let { payload } = event;
    try {
      if (event.attempts >= services.settings.maxAttempts)
        throw new HeadraceError('INTERNAL_ERROR', 'The runner stopped during the last attempt');
      await runInSegments(services, plan, execution, {
        signal,
        turnstile: this.turnstile,
        lockWaitMs: LOCK_WAIT_MS.runner,
        longestBackOffMs: Infinity,
        checkpoint: async ({ connection }) => {
          payload = payloadWithProgress(execution);
          if (!(await storeProgress(connection, event, payload))) throw leaseLost();
        },
        committed: () => (event.payload = payload),
        end: (unit) => this.end(unit, execution, event, true),
      });
    } catch (error) {
      if (isOutage(error) || (error instanceof HeadraceError && error.code === 'RUN_INTERRUPTED')) throw error;
      if (!execution.error || isBusy(error)) execution.fail(error, execution.failedNode);
      await forCaller(services, (unit) => this.end(unit, execution, event, false));
    }
  }

  /** The lock is what lets only one runner commit, if a second one has taken the event over. */
  private async end(unit: UnitOfWork, execution: Execution, event: StoredEvent, keptProgress: boolean): Promise<void> {
    if (!(await lockLeased(unit.connection, event))) throw leaseLost();
    if (!execution.error) await finishEvents(unit.connection, [event]);
    else if (await handleFailure(unit, { execution, keptProgress })) return;
    await releaseRow(unit.connection, event, execution.flow.control?.debounceMs, 1);
    unit.journal.wake(event.queue);
  }
}
