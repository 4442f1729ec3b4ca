import { DateTime, equals, round, toText, wholePlaceholder, type Evaluator, type Value } from '@app/expression';
import type { Diagnostics } from '../compile/diagnostics.js';
import { HeadraceError, UnknownNameError } from '../errors.js';
import { coerce, toNumeric } from '../model/field-value.js';
import { fieldOf, isDateType, type Field, type FieldType, type Model } from '../model/model.js';
import { ACTOR_NAMES, CLOCK_NAMES } from '../run/context.js';
import { invalidFilter, type FilterLeaf, type FilterTree } from './filter-syntax.js';
import type { Bindings, Comparison, Condition, Slot } from './statement.js';

/** Where a filter's values come from. `undefined` from either method means that the value stands as written. */
export interface ValueSource<Input> {
  template(value: Value): Evaluator<Input> | undefined;
  variable(name: string): Evaluator<Input> | undefined;
}

export interface FilterTarget<Input> {
  model: Model;
  bindings: Bindings<Input>;
  source: ValueSource<Input>;
  /** A missing value matches no row in a read. In a write it is a failure, since it points to a mistake. */
  purpose: 'read' | 'write';
  /** If given, each faulty test is reported here, so that one publish finds them all. */
  diagnostics?: Diagnostics;
}

const COMPARISONS: readonly string[] = ['=', '!=', '<', '<=', '>', '>='] satisfies Comparison[];
const OPERATORS = [
  ...COMPARISONS,
  ...['CONTAINS', 'START WITH', 'IN', 'BETWEEN'].flatMap((operator) => [operator, `NOT ${operator}`]),
  ...['IS SET', 'IS NOT SET', 'PARENT OF', 'CHILD OF'],
];
const TEXT: FieldType = { kind: 'text', sqlType: 'text' };
const BIGINT: FieldType = { kind: 'integer', bits: 64, sqlType: 'int8' };

const isComparison = (operator: string): operator is Comparison => COMPARISONS.includes(operator);
const escapeLike = (text: string): string => text.replace(/[\\%_]/g, '\\$&');

// A number too large for the column is no error in a filter: it just matches nothing.
const operandType = ({ type }: Field): FieldType => (type.kind === 'integer' ? BIGINT : type);

/**
 * Moves the bound of a range to a value that the column can hold: among whole numbers `> 1.5` is `> 1`, and among dates
 * `< NOW` is `< tomorrow`. Saying it that way keeps the column's index usable.
 */
function snapBound({ kind }: FieldType, operator: Comparison, bound: Value): Value {
  if (operator === '=' || operator === '!=') return bound;
  const down = operator === '>' || operator === '<=';
  if (kind === 'date' && bound instanceof DateTime) {
    const day = bound.toDate();
    return down || equals(bound.toWallClock(), day.atStartOfDay()) ? day : day.plusDays(1);
  }
  const number = kind === 'integer' ? toNumeric(bound) : undefined;
  return number === undefined ? bound : round(number, 0, down ? 'floor' : 'ceiling');
}

class LeafCompiler<Input> {
  private readonly field: Field;
  private readonly negated: boolean;
  private readonly dynamic: Evaluator<Input> | undefined;

  constructor(
    private readonly leaf: FilterLeaf,
    private readonly target: FilterTarget<Input>,
  ) {
    this.field = fieldOf(target.model, leaf.field);
    if (!OPERATORS.includes(leaf.operator)) {
      throw new UnknownNameError(
        'INVALID_FILTER',
        `Unknown filter operator "${leaf.operator}"`,
        leaf.operator,
        OPERATORS,
      );
    }
    this.negated = leaf.operator.startsWith('NOT ');
    this.dynamic = this.otherColumn() ? undefined : (this.keyword() ?? target.source.template(leaf.value));
  }

  compile(): Condition {
    const { field, negated } = this;
    const { operator, value } = this.leaf;
    if (operator === 'IS SET' || (operator === '!=' && value === null)) return { kind: 'null', field, negated: true };
    if (operator === 'IS NOT SET' || (operator === '=' && value === null))
      return { kind: 'null', field, negated: false };

    const other = this.otherColumn();
    if (isComparison(operator)) {
      return other ? { kind: 'columns', field, operator, other } : this.compare(operator, (operand) => operand);
    }
    if (other) throw invalidFilter(`${operator} cannot compare two fields; use one of ${COMPARISONS.join(' ')}`);

    switch (operator.replace('NOT ', '')) {
      case 'IN':
        return this.within(field, (operand) => this.list(operand));
      case 'BETWEEN':
        return {
          kind: 'group',
          connective: negated ? 'OR' : 'AND',
          members: [
            this.compare(negated ? '<' : '>=', (operand) => this.ends(operand)[0]!),
            this.compare(negated ? '>' : '<=', (operand) => this.ends(operand)[1]!),
          ],
        };
      case 'PARENT OF':
        return this.within(this.target.model.key[0] ?? field, (operand) =>
          this.paths(operand, (path) => path.split('/')),
        );
      case 'CHILD OF': {
        const patterns = (operand: Value) => this.paths(operand, (path) => [`${escapeLike(path)}/%`]);
        return { kind: 'under', field, slot: this.slot({ type: TEXT, list: true }, patterns) };
      }
      default: {
        const lead = operator.endsWith('CONTAINS') ? '%' : '';
        const pattern = (operand: Value) => `${lead}${escapeLike(this.text(operand))}%`;
        return { kind: 'like', field, negated, slot: this.slot({ type: TEXT, list: false }, pattern) };
      }
    }
  }

  private otherColumn(): Field | undefined {
    const { value } = this.leaf;
    const name =
      typeof value === 'string' ? /^@([\p{L}\p{N}_]+)$/u.exec(wholePlaceholder(value) ?? '')?.[1] : undefined;
    return name === undefined ? undefined : fieldOf(this.target.model, name);
  }

  /** `NOW` is the clock only beside a date field, so that text which happens to say so stays text. */
  private keyword(): Evaluator<Input> | undefined {
    const { operator, value } = this.leaf;
    if (typeof value !== 'string' || !isComparison(operator)) return undefined;
    const applies = ACTOR_NAMES.includes(value) || (CLOCK_NAMES.includes(value) && isDateType(this.field.type));
    return applies ? this.target.source.variable(value) : undefined;
  }

  private slot(slot: Slot, prepare: (operand: Value) => Value): number {
    const { dynamic, target, leaf } = this;
    if (!dynamic) {
      if (leaf.value === null) throw invalidFilter(`${this.describe()} needs a value, not null`);
      const fixed = prepare(leaf.value);
      if (target.purpose === 'write' && this.isMissing(fixed, slot))
        throw invalidFilter(`${this.describe()} has an empty list, which would let the write reach every row`);
      return target.bindings.add(slot, () => fixed);
    }
    return target.bindings.add(slot, (input) => {
      const operand = dynamic(input);
      const prepared = operand === null ? null : prepare(operand);
      if (target.purpose === 'write' && this.isMissing(prepared, slot)) {
        throw new HeadraceError(
          'MISSING_VALUE',
          `The filter ${this.describe()} ${toText(leaf.value)} is missing a value`,
        );
      }
      return prepared;
    });
  }

  private isMissing(prepared: Value, { list }: Slot): boolean {
    if (!list || !Array.isArray(prepared)) return prepared === null;
    return prepared.includes(null) || (this.negated && prepared.length === 0);
  }

  private compare(operator: Comparison, pick: (operand: Value) => Value): Condition {
    const { field } = this;
    const type = operandType(field);
    const prepare = (operand: Value) => coerce(field, snapBound(type, operator, pick(operand)), type);
    return { kind: 'compare', field, operator, slot: this.slot({ type, list: false }, prepare) };
  }

  private within(field: Field, items: (operand: Value) => Value[]): Condition {
    const type = operandType(field);
    if (type.kind === 'array') throw invalidFilter(`${this.describe()} cannot be used, as the field is itself a list`);
    const prepare = (operand: Value) => items(operand).map((item) => coerce(field, item, type));
    return { kind: 'in', field, negated: this.negated, slot: this.slot({ type, list: true }, prepare) };
  }

  private list(operand: Value): Value[] {
    if (!Array.isArray(operand)) throw invalidFilter(`${this.describe()} needs a list`);
    if (!this.dynamic && operand.includes(null)) throw invalidFilter(`${this.describe()} cannot have null in its list`);
    return operand;
  }

  private ends(operand: Value): Value[] {
    const ends = this.list(operand);
    if (ends.length !== 2) throw invalidFilter(`${this.describe()} needs a list of two values`);
    return ends;
  }

  private text(operand: Value): string {
    const text = toText(coerce(this.field, operand, TEXT));
    if (text.trim() === '') throw invalidFilter(`${this.describe()} needs text that is not blank`);
    return text;
  }

  /** A missing path stays null, as in any other list. */
  private paths(operand: Value, expand: (path: string) => Value[]): Value[] {
    return this.list(operand).flatMap((path) => (path === null ? [null] : expand(this.text(path).replace(/\/$/, ''))));
  }

  private describe(): string {
    return `${this.field.label} ${this.leaf.operator}`;
  }
}

export function compileFilter<Input>(tree: FilterTree | undefined, target: FilterTarget<Input>): Condition | undefined {
  const compile = (part: FilterTree): Condition | undefined => {
    if ('members' in part) {
      const members = part.members.flatMap((member) => compile(member) ?? []);
      return { kind: 'group', connective: part.connective, members };
    }
    const leaf = () => new LeafCompiler(part, target).compile();
    return target.diagnostics ? target.diagnostics.attempt(leaf) : leaf();
  };
  return tree && compile(tree);
}
