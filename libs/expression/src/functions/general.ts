import { evaluationError } from '../errors.js';
import { spend, spendOnText } from '../limits.js';
import { round } from '../values/arithmetic.js';
import { compare } from '../values/compare.js';
import { convert } from '../values/convert.js';
import { isNumeric, numericToText, parseNumeric, type Numeric } from '../values/decimal.js';
import { parseJson, stringifyJson } from '../values/json.js';
import { toText } from '../values/text.js';
import { typeName, weigh, type Value } from '../values/value.js';
import { any, define, integer, number, text, type FunctionTable, type Parameter } from './define.js';

const numberOrText: Parameter<Numeric> = {
  expects: 'a number, or text that spells one',
  read(value) {
    if (typeof value !== 'string') return isNumeric(value) ? value : undefined;
    spend(value.length);
    return parseNumeric(value.trim());
  },
};

/** Numbers have no trailing zeros, so an amount needs this to print as 12.50. */
function fixed(value: Numeric, places: number): string {
  if (places < 0) throw evaluationError('fixed needs 0 or more places');
  const [whole = '', fraction = ''] = numericToText(round(value, places)).split('.');
  return places === 0 ? whole : `${whole}.${fraction.padEnd(places, '0')}`;
}

function toJson(value: Value): string {
  weigh(value);
  return stringifyJson(value);
}

function fromJson(json: string): Value {
  spend(json.length >> 2);
  return parseJson(json);
}

function toBoolean(value: Value): Value {
  if (typeof value === 'string') spendOnText(value);
  return convert(value, 'Boolean');
}

export const GENERAL_FUNCTIONS: FunctionTable = {
  str: define([any], toText),
  fixed: define([number, integer], fixed),
  long: define([numberOrText], (value) => convert(value, 'Long')),
  bigint: define([numberOrText], (value) => round(value, 0, 'down')),
  decimal: define([numberOrText], (value) => value),
  double: define([numberOrText], (value) => value),
  boolean: define([any], toBoolean),
  type: define([any], (value) => typeName(value).replace(/^an? /, '')),
  is_def: define([any], (value) => value !== null),
  cmp: define([any, any], compare),
  to_json: define([any], toJson),
  from_json: define([text], fromJson),
};
