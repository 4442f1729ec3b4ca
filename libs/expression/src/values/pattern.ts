import { RE2JS } from 're2js';
import { evaluationError, limitError, quote } from '../errors.js';
import { LIMITS, spend } from '../limits.js';

const CACHE_SIZE = 200;
const cache = new Map<string, RE2JS>();

/** A regular expression that matches in linear time, whatever its author or the data does. */
export function compilePattern(source: string): RE2JS {
  const cached = cache.get(source);
  if (cached) return cached;
  if (source.length > LIMITS.patternLength) {
    throw limitError(`The pattern is longer than ${LIMITS.patternLength} characters`);
  }

  let pattern: RE2JS;
  try {
    pattern = RE2JS.compile(source);
  } catch (error) {
    throw evaluationError(
      `Invalid pattern ${quote(source)}: ${(error as Error).message}`,
      'Patterns use RE2 syntax, which has no lookaround and no backreferences.',
    );
  }
  spend(200 + 10 * pattern.programSize());
  if (cache.size >= CACHE_SIZE) cache.clear();
  cache.set(source, pattern);
  return pattern;
}

/** Charges for the worst case of one pass over `length` characters. */
export function spendOnMatch(pattern: RE2JS, length: number): void {
  spend(10 + Math.ceil((length * pattern.programSize()) / 16));
}

export function matchesWhole(text: string, pattern: RE2JS): boolean {
  spendOnMatch(pattern, text.length);
  return pattern.matches(text);
}
