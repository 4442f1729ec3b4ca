import { Decimal } from '../values/decimal.js';
import { DateTime, LocalDate, LocalTime } from '../values/temporal.js';
import { getOwn, getPath, type Value, type ValueObject } from '../values/value.js';

/** A compiled expression, or a part of one. */
export type Closure = (scope: ValueObject) => Value;

// One of each kind of object that a value can be, with no data in it.
const BLANKS: readonly object[] = [
  {},
  [],
  Decimal.parse('0')!,
  new LocalDate(0),
  new LocalTime(0),
  DateTime.fromEpochMs(0),
];

/** No value has such a key except as its own data, so reading it needs no check, which would double the cost. */
function isDataKey(key: string): boolean {
  return BLANKS.every((blank) => !(key in blank));
}

function step(value: Value | undefined, key: string): Value | undefined {
  return typeof value === 'object' && value !== null ? (value as ValueObject)[key] : null;
}

/** Reads a path of the scope. Short paths are unrolled: they are most of what expressions do. */
export function readScope(path: readonly string[]): Closure {
  const [first = '', second = '', third = ''] = path;
  if (path.every(isDataKey)) {
    if (path.length === 1) return (scope) => scope[first] ?? null;
    if (path.length === 2) return (scope) => step(scope[first], second) ?? null;
    if (path.length === 3) return (scope) => step(step(scope[first], second), third) ?? null;
  }
  return (scope) => getPath(scope, path);
}

export function readKey(owner: Closure, key: string): Closure {
  return isDataKey(key) ? (scope) => step(owner(scope), key) ?? null : (scope) => getOwn(owner(scope), key);
}
