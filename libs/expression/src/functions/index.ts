import { ExpressionError } from '../errors.js';
import type { Value } from '../values/value.js';
import type { Definition } from './define.js';
import { MATH_FUNCTIONS } from './math.js';

export const FUNCTIONS: ReadonlyMap<string, Definition> = new Map(Object.entries({ ...MATH_FUNCTIONS }));

export function findFunction(name: string): Definition {
  const definition = FUNCTIONS.get(name);
  if (!definition) throw new ExpressionError('UNKNOWN_FUNCTION', `Unknown function ${name}`);
  return definition;
}

export function constantNamed(name: string | undefined): Value | undefined {
  return name === 'ChronoUnit.DAYS' ? 'DAYS' : undefined;
}
