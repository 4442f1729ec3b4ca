import type { Connection } from '@app/data';
import { drawRunIds, insertEvents, insertRuns } from '@app/store';
import type { Services } from '../services.js';
import type { Execution } from './execution.js';
import { eventOfStart, eventOfTask, type FlowStart, type QueuedTask } from './flow-start.js';
import { isOnlyCounted, needsDetail, recordOf } from './run-record.js';

/** Gathers a transaction's history and outbox rows, to write them with few statements. */
export class Journal {
  private runs: Execution[] = [];
  private starts: FlowStart[] = [];
  private tasks: QueuedTask[] = [];
  private readonly queues = new Set<string>();
  private readonly counts = new Map<string, { Completed: number; Failed: number }>();

  constructor(
    private readonly services: Services,
    private readonly connection: Connection,
    private readonly onEnqueue?: (work: FlowStart | QueuedTask) => void,
  ) {}

  enqueue(start: FlowStart): void {
    this.starts.push(start);
    this.onEnqueue?.(start);
  }

  /** Of a failed run's consequences, only the failures that explain it are kept. */
  record(execution: Execution): void {
    const { error, start, startMs, endMs } = execution;
    const counts = this.counts.get(start.flow.name) ?? { Completed: 0, Failed: 0 };
    this.counts.set(start.flow.name, counts);
    counts[error ? 'Failed' : 'Completed']++;
    this.services.metrics.runSeconds.observe((endMs - startMs) / 1000);

    if (!isOnlyCounted(execution)) this.runs.push(execution);
    if (!error) this.keepConsequences(execution);
    else for (const child of execution.children) if (child.error) this.record(child);
  }

  /** Takes over what the run has set off so far. */
  keepConsequences(execution: Execution): void {
    for (const child of execution.children.splice(0)) this.record(child);
    for (const start of execution.subflowStarts.splice(0)) this.enqueue(start);
    for (const task of execution.tasks.splice(0)) {
      this.tasks.push(task);
      this.onEnqueue?.(task);
    }
  }

  async identify(executions: readonly Execution[]): Promise<void> {
    const unnamed = executions.filter(({ asCause }) => asCause.runId === undefined);
    if (unnamed.length === 0) return;
    const ids = await drawRunIds(this.connection, unnamed.length);
    unnamed.forEach(({ asCause }, index) => (asCause.runId = ids[index]));
  }

  async flush(): Promise<void> {
    const { runs, starts, tasks, connection } = this;
    this.discard();
    if (runs.some((run) => run.isCause || needsDetail(run))) await this.identify(runs);
    if (runs.length > 0) await insertRuns(connection, runs.map(recordOf));
    const events = [...starts.map(eventOfStart), ...tasks.map(eventOfTask)];
    if (events.length > 0) await insertEvents(connection, events);
    for (const { queue } of events) this.queues.add(queue);
  }

  discard(): void {
    [this.runs, this.starts, this.tasks] = [[], [], []];
  }

  /** To be called once what was flushed has committed. */
  announce(): void {
    const { broker, metrics } = this.services;
    if (this.queues.size > 0) broker.announce(this.queues);
    for (const [flow, counts] of this.counts) {
      for (const [status, count] of Object.entries(counts)) if (count > 0) metrics.countRuns(flow, status, count);
    }
  }
}

/** Writes a failed run after its transaction has been rolled back. The caller's own error matters more than one here. */
export async function recordAfterRollback(
  services: Services,
  connection: Connection,
  failed: Execution,
): Promise<void> {
  const journal = new Journal(services, connection);
  journal.record(failed);
  try {
    await journal.flush();
    journal.announce();
  } catch (error) {
    services.logger.error(
      { flow: failed.start.flow.name, error: String(error) },
      'A failed run could not be written to the history',
    );
  }
}
