import { bucketOf, lockPredicate, type Connection, type ExecutionResult } from '@app/data';
import { append, equalitiesOf, type Statement } from '@app/engine';
import { toText, type Value } from '@app/expression';
import type { FlowPlan, PlannedStatement } from '../catalogue/flow-plan.js';
import { Turns } from './turns.js';

interface Request {
  values: Value[];
  resolve(result: ExecutionResult): void;
  reject(error: unknown): void;
}

export const keysIn = (values: readonly Value[], keySlot: number): string[] => [values[keySlot]!].flat().map(toText);

/** After the promise jobs that are already queued, by when every run that can go on has made its next request. */
const runsHaveStopped = (): Promise<void> =>
  Promise.resolve().then(() => new Promise((resolve) => process.nextTick(resolve)));

/** The way from a batch of runs to the database. Requests for the same statement are sent as one. */
export class Gateway {
  /** Why the transaction, or its innermost savepoint, cannot go on. */
  failure?: Error;
  private readonly turns?: Turns;
  private readonly waiting = new Map<PlannedStatement, Request[]>();
  private sending = false;

  /** With `separateChanges`, two runs may not write the same watched row, since their changes would be netted into one. */
  constructor(
    private readonly connection: Connection,
    readonly plan: FlowPlan,
    size: number,
    private readonly separateChanges: boolean,
  ) {
    if (size > 1) this.turns = new Turns();
  }

  request(seat: number, planned: PlannedStatement, values: Value[]): Promise<ExecutionResult> {
    const { contended, keySlot, watched, executor } = planned;
    if (!this.turns || !contended || keySlot === undefined) return this.enqueue(planned, values);
    const rows = keysIn(values, keySlot).map((key) => `${executor.statement.model.name} ${key}`);
    try {
      const turn = this.turns.take(seat, rows, watched && this.separateChanges);
      return turn ? turn.then(() => this.enqueue(planned, values)) : this.enqueue(planned, values);
    } catch (conflict) {
      return Promise.reject((this.failure ??= conflict as Error));
    }
  }

  finish(seat: number): void {
    this.turns?.finish(seat);
  }

  private enqueue(planned: PlannedStatement, values: Value[]): Promise<ExecutionResult> {
    return new Promise((resolve, reject) => {
      append(this.waiting, planned, { values, resolve, reject });
      if (!this.sending) void this.sendAll();
    });
  }

  private async sendAll(): Promise<void> {
    this.sending = true;
    if (this.turns) await runsHaveStopped();
    for (const [planned, requests] of this.waiting) {
      this.waiting.delete(planned);
      try {
        if (this.failure) throw this.failure;
        const results = await this.send(planned, requests);
        requests.forEach((request, index) => request.resolve(results[index]!));
      } catch (error) {
        this.failure ??= error as Error;
        for (const request of requests) request.reject(error);
      }
      if (this.turns) await runsHaveStopped();
    }
    this.sending = false;
  }

  private async send(
    { executor, guard, keySlot, contended }: PlannedStatement,
    requests: Request[],
  ): Promise<ExecutionResult[]> {
    if (keySlot !== undefined && (contended || guard) && requests.length > 1) {
      // Batches that lock their rows in the same order do not deadlock.
      const keys = new Map(requests.map((request) => [request, toText(request.values[keySlot]!)]));
      requests.sort((a, b) => (keys.get(a)! < keys.get(b)! ? -1 : 1));
    }
    const valueLists = requests.map(({ values }) => values);
    if (guard?.predicate === 'if-absent') {
      const results = await executor.execute(this.connection, valueLists);
      if (results.every(({ count }, index) => count >= keysIn(valueLists[index]!, keySlot!).length)) return results;
    }
    if (guard?.predicate) await this.lockAbsentRows(executor.statement, valueLists);
    return executor.execute(this.connection, valueLists);
  }

  private lockAbsentRows(statement: Statement, valueLists: readonly Value[][]): Promise<void> {
    const equalities = equalitiesOf(statement);
    const slots = this.plan.catalogue.lockFieldsOf(statement.model).map((field) => equalities.get(field));
    const hashable = slots.length > 0 && slots.every((slot) => slot !== undefined);
    const buckets = hashable ? valueLists.map((values) => bucketOf(slots.map((slot) => values[slot]!))) : undefined;
    return lockPredicate(this.connection, statement.model, buckets);
  }
}
