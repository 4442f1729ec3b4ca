import { ExpressionError, nearest, syntaxError } from '../errors.js';
import type { Value } from '../values/value.js';
import { AGGREGATE_FUNCTIONS } from './aggregates.js';
import { COLLECTION_FUNCTIONS } from './collections.js';
import { DATE_CONSTANTS, DATE_FUNCTIONS } from './dates.js';
import type { Definition } from './define.js';
import { GENERAL_FUNCTIONS } from './general.js';
import { JAVA_TIME_FUNCTIONS } from './java-time.js';
import { MATH_FUNCTIONS } from './math.js';
import { insteadOf } from './refusals.js';
import { REGEX_FUNCTIONS } from './regex.js';
import { SEQ_FUNCTIONS } from './seq.js';
import { STRING_TOOLS_FUNCTIONS } from './string-tools.js';
import { STRING_FUNCTIONS } from './string.js';

export const FUNCTIONS: ReadonlyMap<string, Definition> = new Map(
  [
    GENERAL_FUNCTIONS,
    MATH_FUNCTIONS,
    AGGREGATE_FUNCTIONS,
    COLLECTION_FUNCTIONS,
    STRING_FUNCTIONS,
    REGEX_FUNCTIONS,
    SEQ_FUNCTIONS,
    DATE_FUNCTIONS,
    JAVA_TIME_FUNCTIONS,
    STRING_TOOLS_FUNCTIONS,
  ].flatMap((table) => Object.entries(table)),
);

export function findFunction(name: string): Definition {
  const definition = FUNCTIONS.get(name);
  if (definition) return definition;
  throw new ExpressionError('UNKNOWN_FUNCTION', `Unknown function ${name}`, insteadOf(name) ?? suggest(name));
}

const withoutFamily = (name: string) => name.slice(name.lastIndexOf('.') + 1);

function suggest(name: string): string {
  const names = [...FUNCTIONS.keys(), 'changed'];
  // `trim(x)` and `x.trim()` both mean string.trim.
  const namesake = names.find((known) => withoutFamily(known) === withoutFamily(name));
  const hasFamily = names.some((known) => known.startsWith(`${name.split('.')[0]}.`));
  const best = hasFamily ? (nearest(name, names) ?? namesake) : (namesake ?? nearest(name, names));
  return best ? `Did you mean ${best}?` : 'docs/expressions.md lists the functions.';
}

export function constantNamed(name: string | undefined): Value | undefined {
  if (name === undefined) return undefined;
  const constant = DATE_CONSTANTS.get(name);
  if (constant === undefined && name.startsWith('ChronoUnit.'))
    throw syntaxError(`Unknown unit ${name}`, `Write one of ${[...DATE_CONSTANTS.keys()].join(', ')}.`);
  return constant;
}
