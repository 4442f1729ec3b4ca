import { approximate, negate, power, round } from '../values/arithmetic.js';
import { compareNumeric, toDouble, type RoundingMode } from '../values/decimal.js';
import { define, integer, number, oneOf, optional, prefixed, type FunctionTable } from './define.js';

const mode = oneOf<RoundingMode>('a rounding mode', {
  'half-up': 'half-up',
  down: 'down',
  floor: 'floor',
  ceiling: 'ceiling',
});

const EXACT: FunctionTable = {
  abs: define([number], (x) => (compareNumeric(x, 0) < 0 ? negate(x) : x)),
  round: define([number, optional(integer), optional(mode)], (x, places = 0, how) => round(x, places, how)),
  floor: define([number, optional(integer)], (x, places = 0) => round(x, places, 'floor')),
  ceil: define([number, optional(integer)], (x, places = 0) => round(x, places, 'ceiling')),
  pow: define([number, number], power),
};

const FLOATING: FunctionTable = Object.fromEntries(
  (['sqrt', 'exp', 'log', 'log10', 'sin', 'cos', 'tan', 'asin', 'acos', 'atan'] as const).map((name) => [
    name,
    define([number], (x) => approximate(`The result of math.${name}`, Math[name](toDouble(x)))),
  ]),
);

export const MATH_FUNCTIONS: FunctionTable = { ...EXACT, ...prefixed('math', { ...EXACT, ...FLOATING }) };
