import { evaluationError } from '../errors.js';
import { divide, multiply, power, remainder, subtract, add } from '../values/arithmetic.js';
import { compare } from '../values/compare.js';
import { asBoolean, asNumeric, isIn, isSame, plus } from '../values/operators.js';
import { compilePattern, matchesWhole } from '../values/pattern.js';
import { describe, type Value } from '../values/value.js';
import type { Closure } from './paths.js';

function same(a: Value, b: Value): boolean {
  // Long text goes the slow way, which charges for it.
  if (
    typeof a === 'string' ? typeof b === 'string' && b.length < 100 : typeof a === 'number' && typeof b === 'number'
  ) {
    return a === b;
  }
  return isSame(a, b);
}

// The difference of two doubles has the right sign, and is zero only if they are equal.
function order(a: Value, b: Value): number {
  return typeof a === 'number' && typeof b === 'number' ? a - b : compare(a, b);
}

function sum(a: Value, b: Value): Value {
  return typeof a === 'number' && typeof b === 'number' ? add(a, b) : plus(a, b);
}

function matches(text: Value, pattern: Value): boolean {
  if (typeof pattern !== 'string') throw evaluationError(`=~ needs a pattern, not ${describe(pattern)}`);
  if (text === null) return false;
  if (typeof text !== 'string') throw evaluationError(`=~ needs text, not ${describe(text)}`, 'Write str(x) =~ …');
  return matchesWhole(text, compilePattern(pattern));
}

/** Each operator has a closure of its own, so that V8 can inline the operation into it. */
export const BINARY: Record<string, (left: Closure, right: Closure) => Closure> = {
  '||': (left, right) => (scope) => asBoolean('||', left(scope)) || asBoolean('||', right(scope)),
  '&&': (left, right) => (scope) => asBoolean('&&', left(scope)) && asBoolean('&&', right(scope)),
  '??': (left, right) => (scope) => left(scope) ?? right(scope),
  '==': (left, right) => (scope) => same(left(scope), right(scope)),
  '!=': (left, right) => (scope) => !same(left(scope), right(scope)),
  '<': (left, right) => (scope) => order(left(scope), right(scope)) < 0,
  '<=': (left, right) => (scope) => order(left(scope), right(scope)) <= 0,
  '>': (left, right) => (scope) => order(left(scope), right(scope)) > 0,
  '>=': (left, right) => (scope) => order(left(scope), right(scope)) >= 0,
  '=~': (left, right) => (scope) => matches(left(scope), right(scope)),
  in: (left, right) => (scope) => isIn(left(scope), right(scope)),
  '+': (left, right) => (scope) => sum(left(scope), right(scope)),
  '-': (left, right) => (scope) => subtract(asNumeric('-', left(scope)), asNumeric('-', right(scope))),
  '*': (left, right) => (scope) => multiply(asNumeric('*', left(scope)), asNumeric('*', right(scope))),
  '/': (left, right) => (scope) => divide(asNumeric('/', left(scope)), asNumeric('/', right(scope))),
  '%': (left, right) => (scope) => remainder(asNumeric('%', left(scope)), asNumeric('%', right(scope))),
  '**': (left, right) => (scope) => power(asNumeric('**', left(scope)), asNumeric('**', right(scope))),
};

/** Comparisons with a literal on the right, the usual shape of a condition, save the call that fetches it. */
export const BINARY_WITH_LITERAL: Record<string, (left: Closure, right: Value) => Closure> = {
  '==': (left, right) => (scope) => same(left(scope), right),
  '!=': (left, right) => (scope) => !same(left(scope), right),
  '<': (left, right) => (scope) => order(left(scope), right) < 0,
  '<=': (left, right) => (scope) => order(left(scope), right) <= 0,
  '>': (left, right) => (scope) => order(left(scope), right) > 0,
  '>=': (left, right) => (scope) => order(left(scope), right) >= 0,
};
