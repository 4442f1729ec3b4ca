import { isDateType, parseInput, textOrNumber, withoutNulls, type Actor, type Model } from '@app/engine';
import { DateTime, setOwn, toText, type Value, type ValueObject } from '@app/expression';
import { z } from 'zod';

/** Softa's messages carry much that Headrace has no use for, so unknown properties pass. */
export const softaObject = <Shape extends z.ZodRawShape>(shape: Shape) => z.preprocess(withoutNulls, z.object(shape));

/** Of the sender's context only the user is kept: no token, and no permission flags. */
export const contextSchema = softaObject({
  userId: textOrNumber.optional(),
  tenantId: textOrNumber.optional(),
  companyId: textOrNumber.optional(),
  triggerFlow: z.boolean().optional(),
}).default({});

export function actorOf({ userId, tenantId, companyId }: Actor): Actor | undefined {
  return (userId ?? tenantId ?? companyId) === undefined ? undefined : { userId, tenantId, companyId };
}

/** Jackson writes a date as `[2027, 1, 2]`, and a date and time as `[2027, 1, 2, 10, 30, 0, nanoseconds]`. */
function fromDateArray(value: Value): Value {
  if (!Array.isArray(value) || value.length < 3 || !value.every((part) => Number.isInteger(part))) return value;
  const [year, month, day, hour, minute = '00', second = '00'] = value.map((part) => toText(part).padStart(2, '0'));
  const fraction = value[6] ? `.${toText(value[6]).padStart(9, '0').slice(0, 6)}` : '';
  return `${year}-${month}-${day}${hour === undefined ? '' : ` ${hour}:${minute}:${second}${fraction}`}`;
}

/** And a time as `[10, 30]`, with seconds and nanoseconds if it has any. */
function fromTimeArray(value: Value): Value {
  const text = Array.isArray(value) && value.length >= 2 ? fromDateArray([1970, 1, 1, ...value]) : value;
  return Array.isArray(value) && typeof text === 'string' ? text.split(' ')[1]! : value;
}

export const dateTimeSchema = z.unknown().transform((value, context) => {
  const text = fromDateArray(value as Value);
  const parsed = typeof text === 'string' ? DateTime.parse(text) : undefined;
  if (!parsed) context.addIssue('Expected a date and time');
  return parsed!;
});

/** A row as Softa sends it, with its dates in a form that the model's fields take. */
export function withDates(model: Model | undefined, row: ValueObject): ValueObject {
  const copy = { ...row };
  for (const { name, type } of model?.fields.values() ?? []) {
    if (!Object.hasOwn(row, name)) continue;
    if (isDateType(type)) setOwn(copy, name, fromDateArray(row[name]!));
    else if (type.kind === 'time') setOwn(copy, name, fromTimeArray(row[name]!));
  }
  return copy;
}

const ownIdSchema = softaObject({ eventId: textOrNumber.optional(), uuid: textOrNumber.optional() });

export function ownIdOf(payload: ValueObject): string | undefined {
  const { eventId, uuid } = parseInput(ownIdSchema, payload);
  return eventId ?? uuid;
}
