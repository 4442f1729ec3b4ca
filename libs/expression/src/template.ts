import { checkNesting, checkTextLength } from './limits.js';
import { findClose, splitPlaceholders } from './syntax/placeholders.js';
import { toText } from './values/text.js';
import { isObject, setOwn, type Value, type ValueObject } from './values/value.js';

export type Evaluator<S> = (input: S) => Value;
type Compile<S> = (source: string) => Evaluator<S>;

/** What a null does to the text around it: it leaves a gap, or makes the whole text null. */
export type NullInText = 'empty' | 'null';

/** Resolves placeholders at any depth. Each call builds new lists and objects, which the caller may change. */
export function compileTemplate<S>(
  template: Value,
  compile: Compile<S>,
  nullInText: NullInText = 'empty',
): Evaluator<S> {
  const compileString = (text: string) => {
    const source = wholePlaceholder(text);
    return source === undefined ? compileMixed(text, compile, nullInText) : compile(source);
  };
  return compileAt(template, compileString, 0);
}

function compileAt<S>(template: Value, compileString: Compile<S>, depth: number): Evaluator<S> {
  if (typeof template === 'string') return compileString(template);
  if (Array.isArray(template)) {
    checkNesting(depth);
    const items = template.map((item) => compileAt(item, compileString, depth + 1));
    return (input) => items.map((item) => item(input));
  }
  if (!isObject(template)) return () => template;

  checkNesting(depth);
  const fields = Object.entries(template).map(([key, item]) => ({
    key,
    read: compileAt(item, compileString, depth + 1),
  }));
  return (input) => {
    const object: ValueObject = {};
    for (const { key, read } of fields) setOwn(object, key, read(input));
    return object;
  };
}

export function compileText<S>(text: string, compile: Compile<S>): (input: S) => string {
  return compileMixed(text, compile, 'empty') as (input: S) => string;
}

function compileMixed<S>(text: string, compile: Compile<S>, nullInText: NullInText): Evaluator<S> {
  const { texts, sources } = splitPlaceholders(text);
  const head = texts[0]!;
  const parts = sources.map((source, index) => ({ read: compile(source), tail: texts[index + 1]! }));
  return (input) => {
    let result = head;
    for (const { read, tail } of parts) {
      const value = read(input);
      if (value === null && nullInText === 'null') return null;
      result += toText(value) + tail;
      checkTextLength(result.length);
    }
    return result;
  };
}

/** The trimmed source, if `text` is exactly one placeholder. */
export function wholePlaceholder(text: string): string | undefined {
  return text.startsWith('{{') && findClose(text, 2) === text.length - 2 ? text.slice(2, -2).trim() : undefined;
}

/** An unclosed `{{` counts, so that compiling reports it. */
export function hasPlaceholder(value: Value): boolean {
  if (typeof value === 'string') return value.includes('{{');
  if (Array.isArray(value)) return value.some(hasPlaceholder);
  return isObject(value) && Object.values(value).some(hasPlaceholder);
}
