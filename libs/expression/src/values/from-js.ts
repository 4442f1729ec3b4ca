import { evaluationError } from '../errors.js';
import { checkNesting } from '../limits.js';
import { Decimal, fromDouble, parseNumeric } from './decimal.js';
import { DateTime, isTemporal } from './temporal.js';
import { setOwn, type Value, type ValueObject } from './value.js';

/** Turns what application code hands us into a Value. Lists and objects are copied. */
export function fromJs(input: unknown): Value {
  const ancestors: object[] = [];
  const path: (string | number)[] = [];

  function refuse(what: string): never {
    throw evaluationError(`Cannot use ${what} as a value${path.length > 0 ? ` (at ${path.join('.')})` : ''}`);
  }

  function read(x: unknown): Value {
    if (x === undefined || x === null) return null;
    if (typeof x === 'string' || typeof x === 'boolean') return x;
    if (typeof x === 'number') return Number.isFinite(x) ? fromDouble(x) : refuse(String(x));
    if (typeof x === 'bigint') return parseNumeric(x.toString())!;
    if (typeof x !== 'object') return refuse(`a ${typeof x}`);
    if (x instanceof Decimal || isTemporal(x)) return x;

    if (ancestors.includes(x)) refuse('a circular reference');
    checkNesting(ancestors.length);
    ancestors.push(x);
    const value = readObject(x);
    ancestors.pop();
    return value;
  }

  function readAt(key: string | number, x: unknown): Value {
    path.push(key);
    const value = read(x);
    path.pop();
    return value;
  }

  function readEntries(entries: Iterable<[unknown, unknown]>): ValueObject {
    const object: ValueObject = {};
    for (const [key, item] of entries) if (item !== undefined) setOwn(object, String(key), readAt(String(key), item));
    return object;
  }

  function readObject(x: object): Value {
    // Unlike instanceof, the tag also recognises objects of another realm.
    switch (Object.prototype.toString.call(x)) {
      case '[object Array]':
      case '[object Set]':
        return Array.from(x as Iterable<unknown>, (item, index) => readAt(index, item));
      case '[object Map]':
        return readEntries(x as Map<unknown, unknown>);
      case '[object Date]':
        return Number.isNaN(Number(x)) ? refuse('an invalid Date') : DateTime.fromEpochMs(Number(x));
      case '[object Promise]':
        return refuse('a Promise');
      default:
        return hasToJson(x) ? read(x.toJSON()) : readEntries(Object.entries(x));
    }
  }

  return read(input);
}

function hasToJson(x: object): x is { toJSON(): unknown } {
  return 'toJSON' in x && typeof x.toJSON === 'function';
}
