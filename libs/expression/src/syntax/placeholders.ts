import { quote, syntaxError } from '../errors.js';
import { LIMITS } from '../limits.js';
import { REGEX, STRING } from './parser.js';

export interface SplitText {
  /** The text around the placeholders: always one more than `sources`. */
  texts: string[];
  sources: string[];
}

export function splitPlaceholders(text: string): SplitText {
  const split: SplitText = { texts: [], sources: [] };
  let from = 0;
  for (let open = text.indexOf('{{'); open >= 0; open = text.indexOf('{{', from)) {
    const close = findClose(text, open + 2);
    if (close < 0) {
      throw syntaxError(
        `Unclosed {{ in ${quote(text.slice(open))}`,
        "Close it with }}, or write {{ '{{' }} for braces.",
      );
    }
    split.texts.push(text.slice(from, open));
    split.sources.push(text.slice(open + 2, close).trim());
    from = close + 2;
  }
  split.texts.push(text.slice(from));
  return split;
}

/** The index of the `}}` that ends the expression beginning at `start`, or -1. */
export function findClose(text: string, start: number): number {
  let braces = 0;
  let previous = '(';
  for (let index = start; index < text.length; index++) {
    const char = text[index]!;
    // After an operator or an opening bracket, a slash cannot be a division.
    if (char === "'" || char === '"' || (char === '/' && '(,[~?:>'.includes(previous))) {
      const pattern = char === '/' ? REGEX : STRING;
      pattern.lastIndex = 0;
      if (!pattern.test(text.slice(index, index + LIMITS.sourceLength))) return -1;
      index += pattern.lastIndex - 1;
    } else if (char === '{') braces++;
    else if (char === '}' && braces > 0) braces--;
    else if (char === '}' && text[index + 1] === '}') return index;
    if (char > ' ') previous = char;
  }
  return -1;
}
