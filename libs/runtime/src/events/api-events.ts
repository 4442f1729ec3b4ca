import { createHash } from 'node:crypto';
import { isBusy, isOutage } from '@app/data';
import { FlowError, HeadraceError, toHeadraceError, type ErrorCode } from '@app/engine';
import { deserialize, fromJs, serialize, type Value } from '@app/expression';
import { storeIdempotentReply, takeIdempotencyKey } from '@app/store';
import { halves, wavesOf } from '../execution/batches.js';
import type { Execution } from '../execution/execution.js';
import { recordAfterRollback } from '../execution/journal.js';
import { runRoots } from '../execution/root-runs.js';
import { errorOf } from '../execution/run-record.js';
import { forCaller, inTransaction, LOCK_WAIT_MS } from '../execution/transaction.js';
import type { UnitOfWork } from '../execution/unit-of-work.js';
import type { Services } from '../services.js';
import { startOfApiEvent, type ApiEvent } from './api-event.js';
import { Coalescer } from './coalescer.js';

const MAX_BATCH = 500;
const MAX_KEY_LENGTH = 255;

/** One event on its way, and how its latest attempt ended. */
interface Call {
  readonly event: ApiEvent;
  execution?: Execution;
  refusal?: HeadraceError;
}

interface WaitingCall extends Call {
  resolve: (result: Value) => void;
  reject: (error: unknown) => void;
}

/** A sync flow's result, or `true` for an async flow that is queued. */
function answerOf({ execution, refusal }: Call): Value {
  const error = refusal ?? execution?.error;
  if (error) throw error;
  return execution ? execution.state.returned : true;
}

/** All the calls name the same trigger. */
async function attempt(unit: UnitOfWork, calls: readonly Call[]): Promise<void> {
  const executions: Execution[] = [];
  for (const call of calls) {
    call.execution = call.refusal = undefined;
    try {
      const start = startOfApiEvent(unit, call.event);
      if (start.flow.compiled.sync) executions.push((call.execution = unit.prepare(start)));
      else unit.journal.enqueue(start);
    } catch (error) {
      call.refusal = toHeadraceError(error);
    }
  }
  if (!executions[0]) return;
  const plan = unit.catalogue.planOf(executions[0].start.flow);
  for (const wave of wavesOf(executions)) await runRoots(unit, plan, wave);
  for (const execution of executions) if (execution.error) unit.journal.record(execution);
}

interface StoredReply {
  result: Value;
  error: { code: ErrorCode; message: string; flow: string; node?: string } | null;
}

/** A repeat of a call gets the first one's answer. A call that left nothing behind leaves no key either, and may be made again. */
async function attemptOnce(unit: UnitOfWork, call: Call, key: string): Promise<() => Value> {
  const fingerprint = createHash('sha256')
    .update(serialize(fromJs({ ...call.event, causes: undefined, trace: undefined })))
    .digest('base64');
  const earlier = await takeIdempotencyKey(unit.connection, key, fingerprint);
  if (earlier) {
    if (earlier.fingerprint !== fingerprint) {
      throw new HeadraceError('IDEMPOTENCY_KEY_REUSED', 'This idempotency key was used for a different event');
    }
    const { result, error } = deserialize(earlier.reply) as unknown as StoredReply;
    if (error) throw FlowError.of(error.code, error.message, error);
    return () => result;
  }
  await attempt(unit, [call]);
  const { execution, refusal } = call;
  if (refusal) throw refusal;
  if (execution?.error && !(execution.isolate && (execution.wrote || execution.isCause))) throw execution.error;
  const reply = execution?.error
    ? { result: null, error: errorOf(execution) }
    : { result: answerOf(call), error: null };
  await storeIdempotentReply(unit.connection, key, serialize(reply));
  return () => answerOf(call);
}

/** Fires API events. Concurrent events for one trigger share a transaction where the flow allows it. */
export class ApiEvents {
  private readonly coalescers = new Map<string, Coalescer<WaitingCall>>();

  constructor(private readonly services: Services) {}

  fire(event: ApiEvent, idempotencyKey?: string): Promise<Value> {
    if (idempotencyKey !== undefined || !this.batches(event.triggerId))
      return this.fireAlone({ event }, idempotencyKey);
    let coalescer = this.coalescers.get(event.triggerId);
    if (!coalescer)
      this.coalescers.set(event.triggerId, (coalescer = new Coalescer(MAX_BATCH, (calls) => this.fireTogether(calls))));
    return new Promise((resolve, reject) => coalescer.add({ event, resolve, reject }));
  }

  /** Only a guess from the cached catalogue. The transaction itself goes by the current one. */
  private batches(triggerId: string): boolean {
    const catalogue = this.services.catalogues.current;
    const flow = catalogue.triggers.get(triggerId)?.flow;
    if (!flow) return false;
    return !flow.compiled.sync || (catalogue.planOf(flow).batchable && !catalogue.planOf(flow).keepsProgress);
  }

  private async fireTogether(calls: WaitingCall[]): Promise<void> {
    const [first] = calls as [WaitingCall];
    if (calls.length === 1) return this.fireAlone(first).then(first.resolve, first.reject);
    try {
      await inTransaction(this.services, { lockWaitMs: LOCK_WAIT_MS.batch }, (unit) => attempt(unit, calls));
    } catch (error) {
      // After a lost connection nobody knows whether the commit happened, so nothing may be repeated.
      if (isOutage(error)) for (const call of calls) call.reject(error);
      else await Promise.all(halves(calls).map((half) => this.fireTogether(half)));
      return;
    }
    for (const call of calls) {
      const error = call.refusal ?? call.execution?.error;
      if (error) call.reject(error);
      else call.resolve(answerOf(call));
    }
  }

  private async fireAlone(call: Call, key?: string): Promise<Value> {
    if (key !== undefined && (key === '' || key.length > MAX_KEY_LENGTH)) {
      throw new HeadraceError('BAD_REQUEST', `An idempotency key has 1 to ${MAX_KEY_LENGTH} characters`);
    }
    let answer = () => answerOf(call);
    try {
      await forCaller(this.services, async (unit) => {
        call.execution = undefined;
        if (key === undefined) await attempt(unit, [call]);
        else answer = await attemptOnce(unit, call, key);
      });
    } catch (error) {
      const { execution } = call;
      if (!execution || isOutage(error)) throw error;
      if (!execution.error || isBusy(error)) execution.fail(error, execution.failedNode);
      const { services } = this;
      await services.database
        .withConnection((connection) => recordAfterRollback(services, connection, execution))
        .catch(() => undefined);
      throw execution.error!;
    }
    return answer();
  }
}
