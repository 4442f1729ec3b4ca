// Softa's seq functions. Those that change their argument there give a changed copy here.
import { evaluationError } from '../errors.js';
import { isIn, isSame, itemAt, toKey } from '../values/operators.js';
import { describe, setOwn, type Value, type ValueObject } from '../values/value.js';
import { concat, distinct, testWith, zip } from './collections.js';
import { any, define, defineVariadic, lambda, list, object, optional, prefixed } from './define.js';
import type { FunctionTable, Parameter } from './define.js';

type Container = Value[] | ValueObject;

const container: Parameter<Container> = {
  expects: 'a list or an object',
  read: (value) => list.read(value) ?? object.read(value),
};

const isIndexOf = (items: Value[], key: Value): key is number => typeof key === 'number' && key in items;

function pairsToObject(values: Value[]): ValueObject {
  if (values.length % 2 !== 0) throw evaluationError('seq.map needs a value for every key');
  return zip(
    values.filter((_, index) => index % 2 === 0),
    values.filter((_, index) => index % 2 === 1),
  );
}

function put(target: Container, key: Value, value: Value): Container {
  if (Array.isArray(target)) {
    if (!isIndexOf(target, key)) throw evaluationError(`seq.put needs an index in the list, not ${describe(key)}`);
    return target.with(key, value);
  }
  const copy = { ...target };
  setOwn(copy, toKey(key), value);
  return copy;
}

function add(target: Container, item: Value, value?: Value): Container {
  if (Array.isArray(target) && value === undefined) return concat([target, [item]]);
  if (!Array.isArray(target) && value !== undefined) return put(target, item, value);
  throw evaluationError('seq.add takes a list and an item, or an object, a key and a value');
}

function addAll(target: Container, more: Container): Container {
  if (Array.isArray(target) && Array.isArray(more)) return concat([target, more]);
  if (!Array.isArray(target) && !Array.isArray(more)) return { ...target, ...more };
  throw evaluationError('seq.add_all takes two lists or two objects');
}

function remove(target: Container, item: Value): Container {
  if (Array.isArray(target)) {
    const index = target.findIndex((other) => isSame(item, other));
    return index < 0 ? target : target.toSpliced(index, 1);
  }
  const copy = { ...target };
  delete copy[toKey(item)];
  return copy;
}

export const SEQ_FUNCTIONS: FunctionTable = prefixed('seq', {
  list: defineVariadic(0, (values) => values),
  set: defineVariadic(0, distinct),
  map: defineVariadic(0, pairsToObject),
  get: define([any, any], itemAt),
  put: define([container, any, any], put),
  add: define([container, any, optional(any)], add),
  add_all: define([container, container], addAll),
  remove: define([container, any], remove),
  keys: define([object], Object.keys),
  vals: define([object], (source) => Object.values(source)),
  entries: define([object], (source) => Object.entries(source).map(([key, value]) => ({ key, value }))),
  contains_key: define([container, any], (target, key) =>
    Array.isArray(target) ? isIndexOf(target, key) : isIn(key, target),
  ),
  every: define([list, lambda], (items, test) => items.every(testWith('seq.every', test))),
  some: define([list, lambda], (items, test) => items.find(testWith('seq.some', test)) ?? null),
  not_any: define([list, lambda], (items, test) => !items.some(testWith('seq.not_any', test))),
});
