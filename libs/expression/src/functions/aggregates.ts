import { spend } from '../limits.js';
import { add, divide } from '../values/arithmetic.js';
import { compare } from '../values/compare.js';
import type { Numeric } from '../values/decimal.js';
import { asNumeric } from '../values/operators.js';
import type { Value } from '../values/value.js';
import { define, defineVariadic, lambda, list, optional, type Callback, type FunctionTable } from './define.js';

/** A null item is an error, not a zero: a total that skips an amount looks right and is not. */
function total(name: string, items: Value[], amountOf: Callback = (item) => item): Numeric {
  spend(items.length);
  return items.reduce<Numeric>((sum, item, index) => add(sum, asNumeric(name, amountOf(item, index))), 0);
}

function extreme(sign: 1 | -1, items: Value[]): Value {
  spend(items.length);
  return items.reduce((best, item) => (sign * compare(item, best) > 0 ? item : best), items[0] ?? null);
}

/** `max(a, b)` and `max(list)` both work. */
const candidates = (values: Value[]) => (values.length === 1 && Array.isArray(values[0]) ? values[0] : values);

export const AGGREGATE_FUNCTIONS: FunctionTable = {
  sum: define([list, optional(lambda)], (items, amountOf) => total('sum', items, amountOf)),
  avg: define([list, optional(lambda)], (items, amountOf) =>
    items.length === 0 ? null : divide(total('avg', items, amountOf), items.length),
  ),
  min: defineVariadic(1, (values) => extreme(-1, candidates(values))),
  max: defineVariadic(1, (values) => extreme(1, candidates(values))),
  'seq.min': define([list], (items) => extreme(-1, items)),
  'seq.max': define([list], (items) => extreme(1, items)),
};
