import { syntaxError } from '../errors.js';
import { checkNesting, LIMITS } from '../limits.js';
import { Decimal, parseNumeric } from './decimal.js';
import { isObject, setOwn, type Value, type ValueObject } from './value.js';

// A number can lose digits only if it is long or has an exponent. A match inside a string merely costs time.
const MAY_LOSE_DIGITS = /(?:^|[:,[])\s*-?(?:[\d.]{16}|[\d.]+[eE])/;
const STRING_OR_LONG_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?(?:[\d.]+[eE][+-]?\d+|[\d.]{16,})/g;

/** Parses JSON and keeps every digit of every number. */
export function parseJson(text: string, maxDepth: number = LIMITS.nesting): Value {
  const value = parseNative(text);
  if (text.length > 2 * maxDepth) checkDepth(value, 0, maxDepth);
  if (!MAY_LOSE_DIGITS.test(text)) return value;

  // A second native parse with the long numbers quoted has the same shape, and holds their digits.
  const quoted = text.replace(STRING_OR_LONG_NUMBER, (token) => (token.startsWith('"') ? token : `"${token}"`));
  return restoreDigits(value, parseNative(quoted));
}

export function parseNative(text: string): Value {
  try {
    return JSON.parse(text) as Value;
  } catch (error) {
    throw syntaxError(`Invalid JSON: ${(error as Error).message}`);
  }
}

function checkDepth(value: Value, depth: number, maxDepth: number): void {
  if (typeof value !== 'object' || value === null) return;
  checkNesting(depth, maxDepth);
  if (Array.isArray(value)) for (const item of value) checkDepth(item, depth + 1, maxDepth);
  else for (const key in value) checkDepth((value as ValueObject)[key]!, depth + 1, maxDepth);
}

function restoreDigits(value: Value, quoted: Value): Value {
  if (typeof value === 'number') return typeof quoted === 'string' ? parseNumeric(quoted)! : value;
  if (Array.isArray(value)) return value.map((item, index) => restoreDigits(item, (quoted as Value[])[index]!));
  if (isObject(value)) {
    for (const key in value) setOwn(value, key, restoreDigits(value[key]!, (quoted as ValueObject)[key]!));
  }
  return value;
}

/** JSON for a `json` column: every number is bare and keeps its digits; dates are strings. */
export function stringifyJson(value: Value): string {
  return holdsDecimal(value, 0) ? writeExact(value, 0) : JSON.stringify(value);
}

function holdsDecimal(value: Value, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) {
    checkNesting(depth);
    for (const item of value) if (holdsDecimal(item, depth + 1)) return true;
  } else if (isObject(value)) {
    checkNesting(depth);
    for (const key in value) if (holdsDecimal(value[key]!, depth + 1)) return true;
  }
  return value instanceof Decimal;
}

function writeExact(value: Value, depth: number): string {
  if (value instanceof Decimal) return value.toString();
  if (!Array.isArray(value) && !isObject(value)) return JSON.stringify(value ?? null);
  checkNesting(depth);
  if (Array.isArray(value)) return `[${value.map((item) => writeExact(item, depth + 1)).join(',')}]`;
  const members = Object.keys(value).map((key) => `${JSON.stringify(key)}:${writeExact(value[key]!, depth + 1)}`);
  return `{${members.join(',')}}`;
}
