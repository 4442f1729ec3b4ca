import type { Model } from '@app/engine';
import pg from 'pg';

export const { escapeIdentifier: identifier, escapeLiteral: literal } = pg;

export const tableOf = ({ schema, table }: Pick<Model, 'schema' | 'table'>): string =>
  `${identifier(schema)}.${identifier(table)}`;

type Element = string | number | boolean | null | undefined | readonly Element[];

/** PostgreSQL's text form of an array. pg's own cannot be nested inside another array's element. */
export function arrayLiteral(elements: readonly Element[]): string {
  let text = '';
  for (const element of elements) {
    if (element === null || element === undefined) text += ',NULL';
    else if (typeof element === 'string') text += `,"${element.replace(/[\\"]/g, '\\$&')}"`;
    else text += `,${typeof element === 'object' ? arrayLiteral(element) : element}`;
  }
  return `{${text.slice(1)}}`;
}
