import { quote } from '../errors.js';
import { checkNesting, spend, spendOnText } from '../limits.js';
import { isNumeric, type Numeric } from './decimal.js';
import { DateTime, LocalDate, LocalTime } from './temporal.js';

export type Value = null | boolean | string | Numeric | LocalDate | LocalTime | DateTime | Value[] | ValueObject;

export interface ValueObject {
  [key: string]: Value;
}

/** Plain data objects only. Judged by the length of the prototype chain, which holds across realms. */
export function isObject(value: unknown): value is ValueObject {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function isEmpty(value: Value): boolean {
  if (value === null || value === '') return true;
  return Array.isArray(value) ? value.length === 0 : isObject(value) && Object.keys(value).length === 0;
}

export function typeName(value: Value): string {
  if (value === null) return 'null';
  if (typeof value === 'string') return 'text';
  if (typeof value === 'boolean') return 'a boolean';
  if (isNumeric(value)) return 'a number';
  if (value instanceof LocalDate) return 'a date';
  if (value instanceof LocalTime) return 'a time';
  if (value instanceof DateTime) return 'a date-time';
  return Array.isArray(value) ? 'a list' : 'an object';
}

/** Like `typeName`, but shows text and numbers, whose content is often the fault. */
export function describe(value: Value): string {
  if (typeof value === 'string') return `the text ${quote(value)}`;
  return isNumeric(value) ? `the number ${quote(value.toString()).slice(1, -1)}` : typeName(value);
}

const LIST_INDEX = /^(?:0|[1-9]\d*)$/;

export function getOwn(value: Value, key: string): Value {
  if (Array.isArray(value)) return LIST_INDEX.test(key) ? (value[Number(key)] ?? null) : null;
  return isObject(value) && Object.hasOwn(value, key) ? (value[key] ?? null) : null;
}

/** Own properties only; anything missing gives null. */
export function getPath(value: Value, path: readonly string[]): Value {
  let current = value;
  for (const key of path) current = getOwn(current, key);
  return current ?? null;
}

/** Assignment that keeps `__proto__` an ordinary key. */
export function setOwn(object: ValueObject, key: string, value: Value): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/**
 * Checks a value's depth and charges for its size when written out. Lists can share their items, so a few steps can
 * build a value that would take for ever to print.
 */
export function weigh(value: Value, depth = 0): void {
  if (typeof value === 'string') return spendOnText(value);
  if (Array.isArray(value)) {
    checkNesting(depth);
    spend(value.length);
    for (const item of value) weigh(item, depth + 1);
  } else if (isObject(value)) {
    checkNesting(depth);
    for (const key in value) {
      spend(1 + (key.length >> 4));
      weigh(value[key]!, depth + 1);
    }
  }
}
