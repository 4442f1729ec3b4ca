import { HeadraceError, objectSchema, strictObject, textOrNumber, withoutNulls } from '@app/engine';
import { z } from 'zod';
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

/** Checks an event against its trigger, and throws what the caller should be told. */
export function startOfApiEvent({ catalogue, clock }: UnitOfWork, event: ApiEvent): FlowStart {
  const { triggerId, sourceModel } = event;
  const { flow, trigger, active } = catalogue.triggerNamed(triggerId);
  const refuse = (problem: string) => new HeadraceError('BAD_REQUEST', `The trigger "${triggerId}" ${problem}`);
  if (trigger.eventType !== 'ApiEvent') throw refuse(`listens to ${trigger.eventType}, not to ApiEvent`);
  if (!active)
    throw refuse(trigger.active ? `belongs to the flow "${flow.name}", which is not active` : 'is not active');
  if (trigger.modelName !== undefined && sourceModel !== trigger.modelName) {
    throw refuse(`needs the sourceModel "${trigger.modelName}"${sourceModel ? `, not "${sourceModel}"` : ''}`);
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
