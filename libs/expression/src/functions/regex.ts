import type { RE2JS } from 're2js';
import { evaluationError } from '../errors.js';
import { checkTextLength, spend } from '../limits.js';
import { compilePattern, spendOnMatch } from '../values/pattern.js';
import { define, integer, optional, prefixed, text, type FunctionTable, type Parameter } from './define.js';
import { reserveText } from './string.js';

type Matcher = ReturnType<RE2JS['matcher']>;

const pattern: Parameter<RE2JS> = {
  expects: 'a pattern',
  read: (value) => (typeof value === 'string' ? compilePattern(value) : undefined),
};

/** Yields the same matcher, moved on to each match in turn. */
function* matchesIn(whole: string, regex: RE2JS): Generator<Matcher> {
  // One search is linear, but with a repetition inside (`a*b|a`) each may read to the end before it settles.
  const mayRescan = /[*+{]./s.test(regex.pattern());
  const matcher = regex.matcher(whole);
  spendOnMatch(regex, whole.length);
  while (matcher.find()) {
    yield matcher;
    spendOnMatch(regex, mayRescan ? whole.length - matcher.end() : 0);
  }
}

/** As in Java: `$1` is a group, and a backslash makes the next character literal. */
function expand(replacement: string, match: Matcher): string {
  spend(replacement.length);
  let length = replacement.length;
  return replacement.replace(/\\(.)|\$(\d)/gs, (_, escaped: string | undefined, digit: string) => {
    if (escaped !== undefined) return escaped;
    if (Number(digit) > match.groupCount()) {
      throw evaluationError(`The pattern has no group $${digit}`, 'Write \\$ for a dollar sign.');
    }
    const group = match.group(Number(digit)) ?? '';
    checkTextLength((length += group.length));
    return group;
  });
}

function replace(whole: string, regex: RE2JS, replacement: string, which: 'first' | 'all'): string {
  let result = '';
  let from = 0;
  for (const match of matchesIn(whole, regex)) {
    result += whole.slice(from, match.start()) + expand(replacement, match);
    checkTextLength(result.length);
    from = match.end();
    if (which === 'first') break;
  }
  reserveText(result.length + whole.length - from);
  return result + whole.slice(from);
}

/** As in Java: a positive limit caps the parts, and without a limit empty parts at the end are dropped. */
function split(whole: string, regex: RE2JS, limit = 0): string[] {
  const parts: string[] = [];
  let from = 0;
  for (const match of matchesIn(whole, regex)) {
    if (parts.length === limit - 1) break;
    if (match.end() === 0) continue;
    parts.push(whole.slice(from, match.start()));
    from = match.end();
  }
  parts.push(whole.slice(from));
  if (limit === 0 && whole !== '') while (parts.at(-1) === '') parts.pop();
  return parts;
}

function match(whole: string, regex: RE2JS): (string | null)[] | null {
  const [first] = matchesIn(whole, regex);
  return first ? Array.from({ length: first.groupCount() + 1 }, (_, group) => first.group(group)) : null;
}

export const REGEX_FUNCTIONS: FunctionTable = prefixed('string', {
  split: define([text, pattern, optional(integer)], split),
  replace_all: define([text, pattern, text], (whole, regex, by) => replace(whole, regex, by, 'all')),
  replace_first: define([text, pattern, text], (whole, regex, by) => replace(whole, regex, by, 'first')),
  match: define([text, pattern], match),
});
