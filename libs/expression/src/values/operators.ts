// What the operators mean for values of any type.
import { evaluationError } from '../errors.js';
import { checkTextLength, spend, spendOnText } from '../limits.js';
import { add } from './arithmetic.js';
import { equals, NUMBER_HINT } from './compare.js';
import { isDecimalText, isNumeric, type Numeric } from './decimal.js';
import { isTemporal } from './temporal.js';
import { toText } from './text.js';
import { describe, getOwn, isObject, type Value } from './value.js';

export const NULL_HINT = 'Give a missing value a default with ??, as in (x ?? 0).';

function mismatch(operator: string, needs: string, value: Value, hint?: string): never {
  throw evaluationError(`${operator} needs ${needs}, not ${describe(value)}`, hint);
}

export function asBoolean(operator: string, value: Value): boolean {
  if (typeof value === 'boolean') return value;
  return mismatch(operator, 'true or false', value, 'Compare explicitly: x == true, x != null, !is_empty(x).');
}

export function asNumeric(operator: string, value: Value): Numeric {
  if (isNumeric(value)) return value;
  if (isTemporal(value)) mismatch(operator, 'a number', value, 'Use LocalDate.plusDays or ChronoUnit.between.');
  if (typeof value === 'string') mismatch(operator, 'a number', value, 'Turn text into a number with decimal(x).');
  return mismatch(operator, 'a number', value, value === null ? NULL_HINT : undefined);
}

/** An amount or id that arrived as text would silently be unequal to its number, or be joined to it by `+`. */
function refuseNumberAsText(verb: string, a: Value, b: Value): void {
  const text = isNumeric(b) ? a : isNumeric(a) ? b : null;
  if (typeof text !== 'string') return;
  spendOnText(text);
  if (isDecimalText(text)) throw evaluationError(`Cannot ${verb} ${describe(a)} and ${describe(b)}`, NUMBER_HINT);
}

/** The `==` operator. */
export function isSame(a: Value, b: Value): boolean {
  if (typeof a !== typeof b) refuseNumberAsText('compare', a, b);
  return equals(a, b);
}

/** The `+` operator: adds numbers, and joins when either side is text. */
export function plus(a: Value, b: Value): Value {
  if (typeof a !== 'string' && typeof b !== 'string') return add(asNumeric('+', a), asNumeric('+', b));
  if (a === null || b === null) throw evaluationError('Cannot join text and null', "Write (x ?? '') or str(x).");
  if (typeof a !== typeof b) refuseNumberAsText('add', a, b);
  const joined = toText(a) + toText(b);
  checkTextLength(joined.length);
  return joined;
}

/** The `in` operator: an item of a list, a key of an object, or a part of a text. */
export function isIn(item: Value, container: Value): boolean {
  if (container === null) return false;
  if (Array.isArray(container)) {
    const index = container.findIndex((other) => isSame(item, other));
    spend((index < 0 ? container.length : index) >> 2);
    return index >= 0;
  }
  if (isObject(container)) return item !== null && Object.hasOwn(container, toKey(item));
  if (typeof container !== 'string') mismatch('in', 'a list, an object or text to look in', container);
  if (item === null) return false;
  spendOnText(container);
  return typeof item === 'string' ? container.includes(item) : mismatch('in', 'text to look for in text', item);
}

export function toKey(value: Value): string {
  if (value === null || Array.isArray(value) || isObject(value)) {
    throw evaluationError(`Cannot use ${describe(value)} as a key`);
  }
  const key = toText(value);
  spendOnText(key);
  return key;
}

/** The `[]` operator. */
export function itemAt(container: Value, key: Value): Value {
  if (Array.isArray(container) && typeof key === 'number') return container[key] ?? null;
  return key === null ? null : getOwn(container, toKey(key));
}
