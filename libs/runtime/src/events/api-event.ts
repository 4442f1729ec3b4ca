import {
  buttonModelOf,
  HeadraceError,
  objectSchema,
  strictObject,
  textOrNumber,
  withoutNulls,
  type EventType,
} from '@app/engine';
import { z } from 'zod';
import type { Catalogue, TriggerEntry } from '../catalogue/catalogue.js';
import type { FlowStart, Origin } from '../execution/flow-start.js';
import { passesCondition, typedParams } from '../execution/trigger-input.js';
import type { UnitOfWork } from '../execution/unit-of-work.js';

const actorId = textOrNumber.optional();

export const actorSchema = z.preprocess(
  withoutNulls,
  strictObject({
    userId: actorId,
    tenantId: actorId,
    empId: actorId,
    positionId: actorId,
    deptId: actorId,
    companyId: actorId,
  }),
);

export const apiEventSchema = strictObject({
  triggerId: textOrNumber.describe("The trigger's id or key"),
  sourceModel: z.string().nullish().describe('Needed if the trigger names one'),
  sourceRowId: textOrNumber.nullish(),
  eventParams: objectSchema.nullish().describe("The flow's TriggerParams"),
  actor: actorSchema.nullish().describe('The user on whose behalf the event is fired'),
});

/** `causes` is set for an event that a task handler fires, so that a chain through it is bounded too. */
export type ApiEvent = z.output<typeof apiEventSchema> & Partial<Omit<Origin, 'actor'>>;

/** The trigger that a caller names, if it is active and listens to such an event. */
export function triggerFor(
  catalogue: Catalogue,
  eventType: EventType,
  triggerId: string,
  sourceModel?: string | null,
): TriggerEntry {
  const entry = catalogue.triggerNamed(triggerId);
  const { flow, trigger, active } = entry;
  const refuse = (problem: string) => new HeadraceError('BAD_REQUEST', `The trigger "${triggerId}" ${problem}`);
  if (trigger.eventType !== eventType) throw refuse(`listens to ${trigger.eventType}, not to ${eventType}`);
  if (!active)
    throw refuse(trigger.active ? `belongs to the flow "${flow.name}", which is not active` : 'is not active');
  if (trigger.modelName !== undefined && sourceModel !== trigger.modelName) {
    throw refuse(`needs the sourceModel "${trigger.modelName}"${sourceModel ? `, not "${sourceModel}"` : ''}`);
  }
  return entry;
}

/** Checks an event against its trigger, and throws what the caller should be told. */
export function startOfApiEvent({ catalogue, clock }: UnitOfWork, event: ApiEvent): FlowStart {
  const { triggerId } = event;
  const { flow, trigger } = triggerFor(catalogue, 'ApiEvent', triggerId, event.sourceModel);
  const { document } = flow.compiled;
  if (buttonModelOf(document) !== undefined && !event.sourceRowId) {
    throw new HeadraceError(
      'BAD_REQUEST',
      `The form "${flow.name}" is a button, and needs the id of its ${trigger.modelName}`,
    );
  }
  const start: FlowStart = {
    flow,
    trigger,
    params: typedParams(trigger, event.eventParams ?? {}),
    modelName: trigger.modelName,
    rowId: event.sourceRowId ?? undefined,
    actor: event.actor ?? undefined,
    causes: event.causes ?? [],
    trace: event.trace,
  };
  if (!passesCondition(trigger, start, clock)) {
    throw new HeadraceError('CONDITION_NOT_MET', `The event does not meet the triggerCondition of "${triggerId}"`);
  }
  return start;
}
