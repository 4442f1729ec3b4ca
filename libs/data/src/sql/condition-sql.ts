import { slotsOf, type Condition, type Field, type Hop, type Model, type Order, type Slot } from '@app/engine';
import { identifier, tableOf } from './literals.js';

// The statement's own table is `t`, and the related ones are `r1`, `r2`, ... by their distance from it.
const aliasAt = (depth: number): string => (depth === 0 ? 't' : `r${depth}`);

export const column = ({ column: name }: Field, depth = 0): string => `${aliasAt(depth)}.${identifier(name)}`;
export const argument = (slot: number): string => `a.v${slot}`;

// `json` has neither equality nor order.
const comparable = (sql: string, { type }: Field, list = false): string =>
  type.sqlType === 'json' ? `${sql}::jsonb${list ? '[]' : ''}` : sql;

function mentions(condition: Condition | undefined, field: Field): boolean {
  if (condition?.kind === 'group') return condition.members.some((member) => mentions(member, field));
  if (condition?.kind === 'tuple') return condition.fields.includes(field);
  return condition !== undefined && 'field' in condition && condition.field === field;
}

/** PostgreSQL sorts nulls last, and first when descending. */
function afterSql({ orders, firstSlot, nullable }: Extract<Condition, { kind: 'after' }>): string {
  const sides = orders.map(
    ({ field }, index) => [comparable(column(field), field), comparable(argument(firstSlot + index), field)] as const,
  );
  if (!nullable && orders.every(({ descending }) => descending === orders[0]!.descending)) {
    // A row comparison can use the key's index.
    return `(${sides.map(([own]) => own).join(', ')}) ${orders[0]!.descending ? '<' : '>'} (${sides.map(([, given]) => given).join(', ')})`;
  }
  return sides.reduceRight((rest, [own, given], index) => {
    const [later, earlier] = orders[index]!.descending ? [given, own] : [own, given];
    return `(${later} > ${earlier} OR (${later} IS NULL AND ${earlier} IS NOT NULL) OR (${own} IS NOT DISTINCT FROM ${given} AND ${rest}))`;
  }, 'false');
}

export interface ConditionShape {
  /** A list of keys in this slot is spread over several argument rows, so that the join can use the index. */
  spreadSlot?: number;
  /** The related models whose matching rows are locked. */
  lockRelatedRows?: readonly Model[];
}

/** Writes the conditions and orders of one statement. */
export class ConditionWriter {
  constructor(
    private readonly slots: readonly Slot[],
    private readonly shape: ConditionShape = {},
  ) {}

  /** Soft-deleted rows are out of sight unless the filter names their marker. */
  visible({ softDelete }: Model, where: Condition | undefined, depth = 0): string {
    const sql = this.test(where, depth);
    return softDelete && !mentions(where, softDelete) ? `(${sql} AND ${column(softDelete, depth)} IS NULL)` : sql;
  }

  order({ field, via, descending }: Order): string {
    return `${this.value(field, via, 0)}${descending ? ' DESC' : ''}`;
  }

  test(condition: Condition | undefined, depth = 0): string {
    if (!condition) return 'true';
    switch (condition.kind) {
      case 'group':
        return `(${condition.members.map((member) => this.test(member, depth)).join(` ${condition.connective} `)})`;
      case 'after':
        return afterSql(condition);
      case 'empty':
        return `cardinality(${argument(condition.slot)}) = 0`;
      case 'tuple':
        return this.tuple(condition, depth);
      case 'related': {
        const { hop, where, negated } = condition;
        const lock = this.shape.lockRelatedRows?.includes(hop.relation.target) ? ' FOR NO KEY UPDATE' : '';
        const exists = `EXISTS (SELECT ${this.relatedRows(hop, depth, where)}${lock})`;
        return negated ? this.not(exists, condition) : exists;
      }
    }
    const { field } = condition;
    const left = comparable(column(field, depth), field);
    switch (condition.kind) {
      case 'compare':
        return `${left} ${condition.operator} ${comparable(argument(condition.slot), field)}`;
      case 'columns': {
        const { other } = condition;
        return `${left} ${condition.operator} ${this.value(other.field, other.via, other.ofParent ? depth - 1 : depth)}`;
      }
      case 'in':
        if (condition.slot === this.shape.spreadSlot) return `${left} = ${argument(condition.slot)}`;
        return `${left} ${condition.negated ? '<> ALL' : '= ANY'}(${comparable(argument(condition.slot), field, true)})`;
      case 'like':
        return `${left}::text ${condition.negated ? 'NOT ' : ''}ILIKE ${argument(condition.slot)}`;
      case 'under':
        return `(${left}::text || '/') LIKE ANY(${argument(condition.slot)})`;
      case 'null':
        return `${column(field, depth)} IS ${condition.negated ? 'NOT ' : ''}NULL`;
    }
  }

  private tuple(condition: Extract<Condition, { kind: 'tuple' }>, depth: number): string {
    const columns = condition.fields.map((field) => comparable(column(field, depth), field));
    const lists = condition.fields.map((field, index) => comparable(argument(condition.slots[index]!), field, true));
    const within = `(${columns.join(', ')}) IN (SELECT * FROM unnest(${lists.join(', ')}))`;
    if (condition.negated) return this.not(`(${within})`, condition);
    // Each column's own test adds nothing but the use of an index.
    return `(${columns.map((own, index) => `${own} = ANY(${lists[index]})`).join(' AND ')} AND ${within})`;
  }

  /** A missing value matches nothing, so a plain NOT would make it match everything. */
  private not(sql: string, condition: Condition): string {
    const given = slotsOf(condition).map((slot) =>
      this.slots[slot]!.list
        ? `${argument(slot)} IS NOT NULL AND NOT EXISTS (SELECT FROM unnest(${argument(slot)}) e(item) WHERE e.item IS NULL)`
        : `${argument(slot)} IS NOT NULL`,
    );
    return `(${[...given, `NOT ${sql}`].join(' AND ')})`;
  }

  /** Null where a relation leads to no row, as in a left join. */
  private value(field: Field, [hop, ...rest]: readonly Hop[], depth: number): string {
    if (!hop) return comparable(column(field, depth), field);
    return `(SELECT ${this.value(field, rest, depth + 1)} ${this.relatedRows(hop, depth)})`;
  }

  private relatedRows({ relation: { target, on }, scope }: Hop, from: number, where?: Condition): string {
    const depth = from + 1;
    const joins = on.map(([own, other]) => `${column(other, depth)} = ${column(own, from)}`);
    const tests = [...joins, this.visible(target, where, depth), this.test(scope, depth)];
    return `FROM ${tableOf(target)} ${aliasAt(depth)} WHERE ${tests.join(' AND ')}`;
  }
}
