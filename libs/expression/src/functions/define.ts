import { evaluationError } from '../errors.js';
import { spend, spendOnText } from '../limits.js';
import { isNumeric, type Numeric } from '../values/decimal.js';
import { DateTime } from '../values/temporal.js';
import { isObject, type Value, type ValueObject } from '../values/value.js';

/** A compiled lambda. It gets an item and its index, or in `reduce` the result so far and an item. */
export type Callback = (first: Value, second: Value) => Value;

export interface Parameter<T> {
  /** Completes "Argument 1 of f must be …". */
  expects: string;
  /** Undefined refuses the value. A literal argument is read once, while compiling. */
  read(value: Value): T | undefined;
  hint?: string;
  occurs?: 'optional' | 'repeated';
  isLambda?: true;
}

export interface Definition {
  parameters: ParameterList;
  run: (...args: unknown[]) => Value;
  /** `run` gets the scope's NOW ahead of its arguments. */
  readsClock?: true;
}

export type FunctionTable = Record<string, Definition>;

type ParameterList = readonly Parameter<unknown>[];

/** What `run` receives for a list of parameters. */
type Arguments<P extends ParameterList> = { [K in keyof P]: P[K] extends Parameter<infer T> ? T : never };

export function define<P extends ParameterList>(parameters: [...P], run: (...args: Arguments<P>) => Value): Definition {
  return { parameters, run: run as unknown as Definition['run'] };
}

/** A function of any number of values, at least `min`. */
export function defineVariadic(min: number, run: (values: Value[]) => Value): Definition {
  const parameters = [...Array<Parameter<Value>>(min).fill(any), { ...any, occurs: 'repeated' as const }];
  return { parameters, run: (...values) => run(values as Value[]) };
}

/** A function of the current time, which comes from the scope so that evaluation stays pure. */
export function defineWithClock<P extends ParameterList>(
  parameters: [...P],
  run: (now: DateTime, ...args: Arguments<P>) => Value,
): Definition {
  const checked = (now: unknown, ...args: unknown[]) => {
    if (!(now instanceof DateTime)) throw evaluationError('The current time is not available here');
    return run(now.toInstant(), ...(args as unknown as Arguments<P>));
  };
  return { parameters, run: checked, readsClock: true };
}

export function prefixed(prefix: string, table: FunctionTable): FunctionTable {
  return Object.fromEntries(Object.entries(table).map(([name, definition]) => [`${prefix}.${name}`, definition]));
}

export function optional<T>(parameter: Parameter<T>): Parameter<T | undefined> {
  return { ...parameter, occurs: 'optional' };
}

export function oneOf<T>(what: string, choices: Record<string, T>): Parameter<T> {
  return {
    expects: what,
    hint: `Use one of: ${Object.keys(choices).join(', ')}.`,
    read: (value) => (typeof value === 'string' && Object.hasOwn(choices, value) ? choices[value] : undefined),
  };
}

export const any: Parameter<Value> = { expects: 'a value', read: (value) => value };

export const lambda: Parameter<Callback> = { expects: 'a lambda', read: () => undefined, isLambda: true };

export const number: Parameter<Numeric> = {
  expects: 'a number',
  hint: 'Turn text into a number with decimal(x).',
  read: (value) => (isNumeric(value) ? value : undefined),
};

export const integer: Parameter<number> = {
  expects: 'a whole number',
  read: (value) => (Number.isSafeInteger(value) ? (value as number) : undefined),
};

// These three charge for one pass over the argument, so a function that does no more need not count.

export const text: Parameter<string> = {
  expects: 'text',
  hint: 'Turn a value into text with str(x).',
  read(value) {
    if (typeof value !== 'string') return undefined;
    spendOnText(value);
    return value;
  },
};

export const list: Parameter<Value[]> = {
  expects: 'a list',
  read(value) {
    if (!Array.isArray(value)) return undefined;
    spend(value.length >> 2);
    return value;
  },
};

export const object: Parameter<ValueObject> = {
  expects: 'an object',
  read(value) {
    if (!isObject(value)) return undefined;
    spend(4 * Object.keys(value).length);
    return value;
  },
};
