import type { CallLog, ErrorCode, RunState } from '@app/engine';
import { fromJs, type ValueObject } from '@app/expression';
import { setBack } from '@app/store';
import type { Execution } from '../execution/execution.js';
import { encodePayload, startOfEvent } from '../execution/flow-start.js';
import type { UnitOfWork } from '../execution/unit-of-work.js';
import type { RuntimeSettings } from '../settings.js';

const MAX_DELAY_MS = 300_000;
const MAX_PAUSE_MS = 24 * 3_600_000;
const LOCK_PAUSE_MS = 100;

/** Not the run's fault, so they use up no attempt. */
const FREE: readonly ErrorCode[] = ['DATABASE_BUSY', 'DATABASE_UNAVAILABLE', 'RETRY_LATER'];
/** May pass by themselves or after a repair. Every other failure would only repeat itself. */
const MAY_PASS: readonly ErrorCode[] = [
  'DATABASE_ERROR',
  'DATABASE_REJECTED',
  'FLOW_BROKEN',
  'TASK_FAILED',
  'INTERNAL_ERROR',
];

/** Doubles with each attempt. The jitter keeps events that failed together from returning together. */
export const retryDelayMs = ({ retryDelayMs: first }: RuntimeSettings, attempts: number): number =>
  Math.min(first * 2 ** (attempts - 1), Math.max(first, MAX_DELAY_MS)) * (1 + Math.random() / 4);

/** A failed event is kept, but not the sensitive values in it. */
function scrubbed({ start, secrets }: Execution, state: RunState | undefined): string {
  const redacted = (row: ValueObject) => secrets.redact(row) as ValueObject;
  const { actor, causes, late, trace, params, previous } = start;
  return encodePayload({
    ...{ actor, causes, late, trace, scrubbed: true },
    params: redacted(params),
    previous: previous && redacted(previous),
    state: state && {
      ...state,
      frames: state.frames && (redacted(fromJs(state.frames) as ValueObject) as RunState['frames']),
      context: redacted(state.context),
      returned: secrets.redact(state.returned),
      trace: [],
    },
  });
}

const payloadOf = ({ start, secrets }: Execution, state: RunState | undefined, calls: CallLog | undefined): string =>
  encodePayload({
    ...start,
    state,
    calls,
    secrets: secrets.isEmpty ? undefined : secrets.within(fromJs([start.params, state, calls])),
  });

/** For a run whose finished nodes are being committed. Their calls are behind it, so only the failures are still needed. */
export const payloadWithProgress = (execution: Execution): string =>
  payloadOf(execution, execution.state, execution.start.calls && { ...execution.start.calls, results: {} });

/** Whether some node has finished. Until then a run is not tied to its version. */
const hasBegun = ({ state, flow }: Execution): boolean =>
  state.cursors[0] !== flow.start || Object.keys(state.frames ?? {}).length > 0;

export interface FailedAttempt {
  execution: Execution;
  /** The run's finished nodes have been kept, so the next attempt starts at the failed one. */
  keptProgress?: boolean;
  /** The attempt was counted when it began. */
  counted?: boolean;
  final?: boolean;
  /** The other side has asked for this long a pause. */
  notBeforeMs?: number;
}

/** Schedules a failed event's next attempt, or keeps it as a failure. Gives true if it will be tried again. */
export async function handleFailure(
  unit: UnitOfWork,
  { execution, keptProgress, counted, final, notBeforeMs = 0 }: FailedAttempt,
): Promise<boolean> {
  const { settings, logger } = unit.services;
  const { start, secrets } = execution;
  const { code, message } = execution.error!;
  const event = start.event!;
  const free = FREE.includes(code);
  const attempts = event.attempts + (free || counted ? 0 : 1);
  const retries = free || (!final && MAY_PASS.includes(code) && attempts < settings.maxAttempts);

  const { calls } = start;
  const state = keptProgress && hasBegun(execution) ? execution.state : startOfEvent(event, start.flow).state;
  const retryInMs =
    code === 'RETRY_LATER'
      ? calls?.retryInMs
      : free
        ? LOCK_PAUSE_MS
        : Math.max(retryDelayMs(settings, attempts), Math.min(notBeforeMs, MAX_PAUSE_MS));
  // A run that an operator retries makes its calls afresh, under the same idempotency keys.
  const setback = retries
    ? { payload: payloadOf(execution, state, calls), retryInMs }
    : {
        payload:
          secrets.isEmpty && !start.scrubbed ? payloadOf(execution, state, undefined) : scrubbed(execution, state),
      };
  if (!(await setBack(unit.connection, event, { ...setback, attempts, error: message }))) return true;

  const fields = { flow: start.flow.name, runId: event.id, attempts, code, error: message };
  if (!retries) {
    execution.attempts = attempts;
    unit.journal.record(execution);
    logger.error(fields, 'A run has failed');
  } else if (!free) logger.warn(fields, 'A run has failed, and will be tried again');
  return retries;
}
