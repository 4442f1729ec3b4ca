import { spend } from '../limits.js';
import { convert } from '../values/convert.js';
import type { Value } from '../values/value.js';
import { define, list, prefixed, text, type FunctionTable } from './define.js';
import { join, splitAt } from './string.js';

const upperFirst = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);
const lowerFirst = (word: string) => word.charAt(0).toLowerCase() + word.slice(1);

/** The lower-case words of a name in any style: `orderLine`, `order_line`, `HTTPServer`. */
function wordsOf(name: string): string[] {
  spend(name.length);
  return name
    .split(/[\s_-]|(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/u)
    .filter((word) => word !== '')
    .map((word) => word.toLowerCase());
}

const toUpperCamelCase = (name: string) => wordsOf(name).map(upperFirst).join('');

function trimmedParts(whole: string, separator: string): string[] {
  return splitAt(whole, separator)
    .map((part) => part.trim())
    .filter((part) => part !== '');
}

function numbersOf(whole: string, separator: string, type: 'Integer' | 'Long'): Value[] {
  return trimmedParts(whole, separator).map((part) => convert(part, type));
}

export const STRING_TOOLS_FUNCTIONS: FunctionTable = prefixed('StringTools', {
  listToString: define([list], (items) => join(items, ',')),
  integerListToString: define([list], (items) => join(items, ',')),
  stringToList: define([text], (whole) => (whole === '' ? [] : splitAt(whole, ','))),
  stringTrimToList: define([text], (whole) => trimmedParts(whole, ',')),
  stringToIntegerList: define([text], (whole) => numbersOf(whole, ',', 'Integer')),
  stringToLongList: define([text], (whole) => numbersOf(whole, ',', 'Long')),
  splitIdPath: define([text], (whole) => numbersOf(whole, '/', 'Long')),
  toCamelCase: define([text], (name) => lowerFirst(toUpperCamelCase(name))),
  toUpperCamelCase: define([text], toUpperCamelCase),
  toUnderscoreCase: define([text], (name) => wordsOf(name).join('_')),
  toUpperUnderscoreCase: define([text], (name) => wordsOf(name).join('_').toUpperCase()),
  upperCaseFirstLetter: define([text], upperFirst),
  lowerCaseFirstLetter: define([text], lowerFirst),
  humanize: define([text], (name) => wordsOf(name).map(upperFirst).join(' ')),
  httpToHttps: define([text], (url) => url.replace(/^http:/, 'https:')),
  httpsToHttp: define([text], (url) => url.replace(/^https:/, 'http:')),
});
