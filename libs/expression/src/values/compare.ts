import { evaluationError } from '../errors.js';
import { checkNesting, spend, spendOnText } from '../limits.js';
import { compareNumeric, isNumeric } from './decimal.js';
import { compareTemporal, isTemporal, parseTemporal } from './temporal.js';
import { describe, isObject, type Value } from './value.js';

export const NUMBER_HINT = 'Turn the text into a number with decimal(x), or the number into text with str(x).';

/** Deep and by value. A date equals text that spells it. */
export function equals(a: Value, b: Value): boolean {
  return equalAt(a, b, 0);
}

function equalAt(a: Value, b: Value, depth: number): boolean {
  if (typeof a === 'string') spendOnText(a);
  if (a === b) return true;
  if (typeof a !== 'object' && typeof b !== 'object') return false;
  if (Array.isArray(a)) {
    if (!Array.isArray(b) || a.length !== b.length) return false;
    checkNesting(depth);
    spend(a.length);
    return a.every((item, index) => equalAt(item, b[index]!, depth + 1));
  }
  if (isObject(a)) {
    if (!isObject(b)) return false;
    checkNesting(depth);
    const keys = Object.keys(a);
    const otherCount = Object.keys(b).length;
    spend(keys.length + otherCount);
    return (
      keys.length === otherCount && keys.every((key) => Object.hasOwn(b, key) && equalAt(a[key]!, b[key]!, depth + 1))
    );
  }
  return order(a, b) === 0;
}

/** -1, 0 or 1. Null is below everything; values of unlike types have no order and fail. */
export function compare(a: Value, b: Value): number {
  const result = order(a, b);
  if (result !== undefined) return result;
  const mixesTextAndNumber = (typeof a === 'string' && isNumeric(b)) || (typeof b === 'string' && isNumeric(a));
  throw evaluationError(
    `Cannot compare ${describe(a)} with ${describe(b)}`,
    mixesTextAndNumber ? NUMBER_HINT : undefined,
  );
}

function order(a: Value, b: Value): number | undefined {
  if (a === null || b === null) return Number(b === null) - Number(a === null);
  if (isNumeric(a)) return isNumeric(b) ? compareNumeric(a, b) : undefined;
  if (typeof a === 'string' && typeof b === 'string') {
    spendOnText(a);
    return a < b ? -1 : a > b ? 1 : 0;
  }
  if (typeof a === 'boolean') return typeof b === 'boolean' ? Number(a) - Number(b) : undefined;
  if (!isTemporal(a) && !isTemporal(b)) return undefined;
  spend(5);
  const first = typeof a === 'string' ? parseTemporal(a) : a;
  const second = typeof b === 'string' ? parseTemporal(b) : b;
  return isTemporal(first) && isTemporal(second) ? compareTemporal(first, second) : undefined;
}
