import { tableOf, type Connection } from '@app/data';
import { isDateType, type Model } from '@app/engine';
import { parseJson, setOwn, type ValueObject } from '@app/expression';
import type { TypedRow } from './typed-rows.js';

const DEFAULTS = `
  SELECT a.attname, format_type(a.atttypid, a.atttypmod), CASE
      WHEN a.attidentity <> '' THEN format('nextval(%L)', pg_get_serial_sequence($1, a.attname))
      ELSE coalesce(pg_get_expr(d.adbin, d.adrelid), pg_get_expr(t.typdefaultbin, 0)) END
  FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
    LEFT JOIN pg_attrdef d ON (d.adrelid, d.adnum) = (a.attrelid, a.attnum)
  WHERE a.attrelid = $1::text::regclass AND a.attnum > 0 AND NOT a.attisdropped`;

/** Values that stay free for their row although the transaction that drew them is rolled back. */
const OUTLIVES_ROLLBACK = /^(nextval|gen_random_uuid|uuid_generate_v\d|uuidv\d)\(/;

/** Gives the rows their ids in advance, so that the outside is told the same id by every pass. */
export async function withIds(
  connection: Connection,
  model: Model,
  rows: readonly TypedRow[],
): Promise<readonly TypedRow[]> {
  const [key, more] = model.key;
  if (!key || more || key.generated) return rows;
  const defaults = await connection.query<[string, string, string | null]>(DEFAULTS, [tableOf(model)]);
  const expression = defaults.find(([column]) => column === key.column)?.[2];
  if (!expression || !OUTLIVES_ROLLBACK.test(expression)) return rows;
  const filled = rows.map(({ line, values }) => ({ line, values: { ...values } }));
  const empty = filled.filter(({ values }) => !Object.hasOwn(values, key.name));
  const ids = await connection.query<[string]>(`SELECT (${expression})::text FROM generate_series(1, $1::int)`, [
    empty.length,
  ]);
  empty.forEach(({ values }, index) => setOwn(values, key.name, ids[index]![0]));
  return filled;
}

/**
 * Gives empty cells their columns' defaults. Rows that each left out other fields would need a statement each,
 * or could not be inserted in the order of the file.
 */
export async function withDefaults(
  connection: Connection,
  model: Model,
  rows: readonly TypedRow[],
): Promise<TypedRow[]> {
  const filled = rows.map(({ line, values }) => ({ line, values: { ...values } }));
  let defaults: [column: string, type: string, expression: string | null][] | undefined;
  for (const { name, column, type } of model.fields.values()) {
    const empty: ValueObject[] = filled.map(({ values }) => values).filter((values) => !Object.hasOwn(values, name));
    if (empty.length === 0 || empty.length === rows.length) continue;
    defaults ??= await connection.query<[string, string, string | null]>(DEFAULTS, [tableOf(model)]);
    const [, sqlType, expression] = defaults.find(([known]) => known === column) ?? [];
    const form = isDateType(type) || type.kind === 'json' || type.kind === 'array' ? '' : '::text';
    const drawn = expression
      ? await connection.query(`SELECT to_json((${expression})::${sqlType}${form}) FROM generate_series(1, $1::int)`, [
          empty.length,
        ])
      : [];
    empty.forEach((values, index) => setOwn(values, name, parseJson(drawn[index]?.[0] ?? 'null')));
  }
  return filled;
}
