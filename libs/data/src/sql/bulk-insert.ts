import type { Connection, Parameter } from '../connection.js';
import { arrayLiteral } from './literals.js';

export interface BulkColumn<Item> {
  type: string;
  value: (item: Item) => Parameter | undefined;
  /** SQL that turns the given value, written `?`, into the stored one. */
  stored?: string;
}

// unnest pads a missing array with nulls, so an empty column need not be sent.
const columnOf = (values: (Parameter | undefined)[]): Parameter =>
  values.every((value) => value === undefined) ? null : arrayLiteral(values);

/** Prepares an insert of any number of items by one statement, in their order. */
export function bulkInsert<Item>(table: string, columns: Record<string, BulkColumn<Item>>, suffix = '') {
  const entries = Object.entries(columns);
  const names = entries.map(([name]) => name).join(', ');
  const stored = entries.map(([name, column]) => column.stored?.replaceAll('?', `given.${name}`) ?? `given.${name}`);
  const arrays = entries.map(([, { type }], index) => `$${index + 1}::${type}[]`);
  const text = `INSERT INTO ${table} (${names}) SELECT ${stored.join(', ')} FROM unnest(${arrays.join(', ')}) AS given(${names}) ${suffix}`;
  return (connection: Connection, items: readonly Item[]) =>
    connection.prepared(
      text,
      entries.map(([, { value }]) => columnOf(items.map(value))),
    );
}
