import { evaluationError } from '../errors.js';
import { checkListLength, checkTextLength, spend } from '../limits.js';
import { toText } from '../values/text.js';
import type { Value } from '../values/value.js';
import { define, integer, list, optional, prefixed, text, type FunctionTable } from './define.js';

/** Checks and charges for text that is about to be built. */
export function reserveText(length: number): void {
  checkTextLength(length);
  spend(length >> 4);
}

export function join(items: Value[], separator: string): string {
  spend(items.length);
  let length = separator.length * Math.max(items.length - 1, 0);
  const parts = items.map((item) => {
    const part = toText(item);
    checkTextLength((length += part.length));
    return part;
  });
  reserveText(length);
  return parts.join(separator);
}

export function splitAt(whole: string, separator: string): string[] {
  const parts = whole.split(separator);
  checkListLength(parts.length);
  spend(parts.length);
  return parts;
}

function substring(whole: string, start: number, end = Infinity): string {
  if (start < 0 || end < start) throw evaluationError('string.substring needs a start from 0 up to the end');
  return whole.slice(start, end);
}

function padded(side: 'padStart' | 'padEnd') {
  return define([text, integer, optional(text)], (whole, length, filler) => {
    reserveText(Math.max(length, 0));
    return whole[side](length, filler);
  });
}

export const STRING_FUNCTIONS: FunctionTable = prefixed('string', {
  length: define([text], (whole) => whole.length),
  contains: define([text, text], (whole, part) => whole.includes(part)),
  startsWith: define([text, text], (whole, part) => whole.startsWith(part)),
  endsWith: define([text, text], (whole, part) => whole.endsWith(part)),
  indexOf: define([text, text], (whole, part) => whole.indexOf(part)),
  substring: define([text, integer, optional(integer)], substring),
  join: define([list, optional(text)], (items, separator = '') => join(items, separator)),
  replace: define([text, text, text], (whole, part, replacement) => join(splitAt(whole, part), replacement)),
  trim: define([text], (whole) => whole.trim()),
  toLowerCase: define([text], (whole) => whole.toLowerCase()),
  toUpperCase: define([text], (whole) => whole.toUpperCase()),
  padStart: padded('padStart'),
  padEnd: padded('padEnd'),
});
