// Java's date patterns, as Softa flows write them.
import { DateTime as Luxon, type Zone } from 'luxon';
import { evaluationError, limitError, quote } from '../errors.js';
import { LIMITS, spend } from '../limits.js';
import { LUXON_OPTIONS, toLuxon, type Moment } from './calendar.js';
import { DateTime } from './temporal.js';

const SAME_IN_LUXON = 'yyyy yy MMMM MMM MM M dd d EEEE EEE HH H hh h mm m ss s SSS a'.split(' ');
const LUXON_TOKENS = new Map([
  ...SAME_IN_LUXON.map((token) => [token, token] as const),
  ...Object.entries({ uuuu: 'yyyy', E: 'EEE', EE: 'EEE', Q: 'q', XXX: 'ZZ', Z: 'ZZZ' }),
]);

export interface DatePattern {
  source: string;
  /** Literal text, and luxon's tokens. */
  parts: { text: string; isToken: boolean }[];
  hasOffset: boolean;
}

export function compileDatePattern(source: string): DatePattern {
  if (source.length > LIMITS.patternLength) {
    throw limitError(`The date pattern is longer than ${LIMITS.patternLength} characters`);
  }
  spend(source.length);
  const parts = Array.from(
    source.matchAll(/'((?:[^']|'')*)'|([A-Za-z])\2*|[^A-Za-z']+|'/g),
    ([text, quoted, letter]) => {
      if (quoted !== undefined) return { text: quoted.replaceAll("''", "'") || "'", isToken: false };
      if (!letter && text !== "'") return { text, isToken: false };
      const token = LUXON_TOKENS.get(text);
      if (token) return { text: token, isToken: true };
      throw evaluationError(
        `Cannot read ${text} in the date pattern ${quote(source)}`,
        `Use ${[...LUXON_TOKENS.keys()].join(' ')}, and put other letters in single quotes.`,
      );
    },
  );
  return { source, parts, hasOffset: parts.some(({ text, isToken }) => isToken && text.startsWith('Z')) };
}

export function formatDate(moment: Moment, pattern: DatePattern, zone?: Zone): string {
  if (pattern.hasOffset && !(moment instanceof DateTime && moment.isInstant)) {
    throw evaluationError(`${moment.toString()} has no offset to print`, 'Make it an instant with from_zone.');
  }
  const time = toLuxon(moment, zone);
  spend(20 * pattern.parts.length);
  return pattern.parts.map(({ text, isToken }) => (isToken ? time.toFormat(text) : text)).join('');
}

/** An instant if the pattern has an offset, else a wall-clock value. */
export function parseDate(text: string, pattern: DatePattern): DateTime {
  spend(100 * pattern.parts.length);
  const format = pattern.parts.map((part) => (part.isToken ? part.text : `'${part.text}'`)).join('');
  const ms = readMillis(text, format);
  if (Number.isNaN(ms)) throw evaluationError(`${quote(text)} is not a date of the form ${quote(pattern.source)}`);
  return new DateTime(ms, 0, pattern.hasOffset);
}

function readMillis(text: string, format: string): number {
  // Without a year, luxon would fill in from the machine's clock.
  if (!format.replace(/'[^']*'/g, '').includes('yy')) throw evaluationError('A pattern to read a date needs a year');
  try {
    return Luxon.fromFormat(text, format, { ...LUXON_OPTIONS, zone: 'utc' }).toMillis();
  } catch {
    // luxon throws on fields that conflict, such as HH with a.
    return NaN;
  }
}
