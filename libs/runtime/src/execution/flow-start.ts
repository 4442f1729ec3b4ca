import type { Actor, CompiledTrigger, EventData, HeadraceError, RunState, SecretsData } from '@app/engine';
import { deserialize, fromJs, serialize, type ValueObject } from '@app/expression';
import { queueOf, type NewEvent, type StoredEvent } from '@app/store';
import type { PublishedFlow } from '../catalogue/published-flow.js';

/** A run that led to another. */
export interface Cause {
  flow: string;
  flowId: string;
  /** Drawn only when the run is written to the history. */
  runId?: string;
  model?: string;
  rowId?: string;
}

export interface Origin {
  readonly causes: readonly Cause[];
  actor?: Actor;
}

export const originOf = (actor?: Actor): Origin => ({ causes: [], actor });

/** All that a run begins with, wherever it came from. */
export interface FlowStart extends EventData, Origin {
  readonly flow: PublishedFlow;
  readonly trigger?: CompiledTrigger;
  readonly modelName?: string;
  readonly secrets?: SecretsData;
  /** The position of the captured change. */
  readonly position?: string;
  /** A sync flow that runs after the commit of an outside write. */
  readonly late?: boolean;
  /** Where an earlier attempt stopped. */
  readonly state?: RunState;
  /** The run cannot begin, and is recorded as failed for this reason. */
  readonly failure?: HeadraceError;
  /** The outbox event that it came from. */
  readonly event?: StoredEvent;
}

export interface QueuedTask {
  readonly handler: string;
  readonly nodeId?: string;
  readonly start: FlowStart;
}

/** This is a stored format: later releases must read it. */
type Payload = Partial<Pick<FlowStart, 'params' | 'previous' | 'actor' | 'causes' | 'secrets' | 'late' | 'state'>> & {
  scrubbed?: boolean;
};

export function encodePayload({ params, previous, actor, causes, secrets, late, state, scrubbed }: Payload): string {
  const payload: ValueObject = { params: params ?? {} };
  if (previous) payload.previous = previous;
  if (actor) payload.actor = fromJs(actor);
  if (causes?.length) payload.causes = fromJs(causes);
  if (secrets) payload.secrets = fromJs(secrets);
  if (late) payload.late = true;
  if (scrubbed) payload.scrubbed = true;
  if (state) payload.state = fromJs(state);
  return serialize(payload);
}

export const eventOfStart = (start: FlowStart): NewEvent => ({
  queue: queueOf('flow', start.flow.id),
  position: start.position,
  flowId: start.flow.id,
  versionId: start.flow.versionId,
  triggerId: start.trigger?.id,
  triggerType: start.trigger?.eventType,
  sourceModel: start.modelName,
  rowId: start.rowId,
  payload: encodePayload(start),
});

export const eventOfTask = ({ handler, nodeId, start }: QueuedTask): NewEvent => ({
  ...eventOfStart(start),
  queue: queueOf('task', handler),
  triggerType: 'AsyncTask',
  nodeId,
});

export function startOfEvent(event: StoredEvent, flow: PublishedFlow): FlowStart {
  const { params = {}, previous, actor, causes = [], secrets, late, state } = deserialize(event.payload) as Payload;
  const trigger = flow.compiled.triggers.find(({ id }) => id === event.triggerId);
  return {
    flow,
    trigger,
    event,
    params,
    previous,
    actor,
    causes,
    secrets,
    late,
    state,
    modelName: event.sourceModel,
    rowId: event.rowId,
  };
}
