import { serialize, type Value } from '@app/expression';

/** Keeps the first of each value, in order. */
export const distinct = (values: Value[]): Value[] => [
  ...new Map(values.map((value) => [serialize(value), value])).values(),
];
