import { Decimal, numericToText } from './decimal.js';
import { stringifyJson } from './json.js';
import { isTemporal } from './temporal.js';
import { weigh, type Value } from './value.js';

/** How a value reads inside text: null is nothing, numbers have no exponent, lists and objects are JSON. */
export function toText(value: Value): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return numericToText(value);
  if (value == null) return '';
  if (typeof value === 'boolean' || value instanceof Decimal || isTemporal(value)) return value.toString();
  weigh(value);
  return stringifyJson(value);
}
