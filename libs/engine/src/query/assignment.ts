import { parseColumnFormula, wholePlaceholder, type ColumnFormula, type Evaluator, type Value } from '@app/expression';
import { HeadraceError } from '../errors.js';
import { coerce, coerceForWrite } from '../model/field-value.js';
import { fieldOf, isNumberType, type Field, type FieldType, type Model } from '../model/model.js';
import type { Assignment, Bindings, Formula } from './statement.js';

const NUMERIC: FieldType = { kind: 'decimal', sqlType: 'numeric' };

interface AssignmentTarget<Input> {
  model: Model;
  bindings: Bindings<Input>;
  source: {
    /** `undefined` means that the value stands as written. */
    template(value: Value): Evaluator<Input> | undefined;
    expression(source: string): Evaluator<Input>;
  };
  kind: 'insert' | 'update';
}

export function writableField(model: Model, name: string, kind: 'insert' | 'update'): Field {
  const field = fieldOf(model, name);
  if (field.generated)
    throw new HeadraceError('INVALID_VALUE', `${field.label} is computed by the database and cannot be set`);
  if (kind === 'update' && model.key.includes(field)) {
    throw new HeadraceError('INVALID_VALUE', `${field.label} is the row's key and cannot be updated`);
  }
  return field;
}

function compileFormula<Input>(field: Field, root: ColumnFormula, target: AssignmentTarget<Input>): Formula {
  const numeric = isNumberType(field.type);
  const type = numeric ? NUMERIC : field.type;

  const compile = (part: ColumnFormula, mayBeNull: boolean): Formula => {
    if (part.kind === 'column') {
      const column = fieldOf(target.model, part.name);
      if (numeric && !isNumberType(column.type)) {
        throw new HeadraceError('INVALID_VALUE', `${column.label} is not a number, so it cannot give ${field.label}`);
      }
      return { kind: 'column', field: column };
    }
    if (part.kind === 'value') {
      // Not as a placeholder, where the 1 of `@qty - 1` would name the node with that id.
      const evaluate = target.source.expression(part.source);
      const getter = (input: Input): Value => {
        const value = coerce(field, evaluate(input), type);
        // In SQL, `qty - NULL` would quietly erase the column.
        if (value === null && !mayBeNull) {
          throw new HeadraceError('MISSING_VALUE', `${field.label} cannot be computed, because ${part.source} is null`);
        }
        return value;
      };
      return { kind: 'slot', slot: target.bindings.add({ type, list: false }, getter) };
    }
    const operator = part.operator === '+' && field.type.kind === 'text' ? '||' : part.operator;
    if (!numeric && operator !== '||' && operator !== '??') {
      throw new HeadraceError('INVALID_VALUE', `${field.label} is not a number, so "${operator}" cannot compute it`);
    }
    const coalesces = operator === '??';
    return {
      kind: 'binary',
      operator,
      left: compile(part.left, coalesces),
      right: compile(part.right, coalesces && mayBeNull),
    };
  };
  return compile(root, true);
}

/** Compiles one entry of a `rowTemplate`. */
export function compileAssignment<Input>(name: string, template: Value, target: AssignmentTarget<Input>): Assignment {
  const field = writableField(target.model, name, target.kind);
  const placeholder = typeof template === 'string' ? wholePlaceholder(template) : undefined;
  const formula = placeholder === undefined ? undefined : parseColumnFormula(placeholder);
  if (formula) {
    if (target.kind === 'insert') throw new HeadraceError('INVALID_VALUE', 'A new row has no @fields to compute from');
    return { field, formula: compileFormula(field, formula, target) };
  }

  const evaluate = target.source.template(template);
  const fixed = evaluate ? null : coerceForWrite(field, template, 'round');
  const getter: Evaluator<Input> = evaluate ? (input) => coerceForWrite(field, evaluate(input), 'round') : () => fixed;
  return { field, formula: { kind: 'slot', slot: target.bindings.add({ type: field.type, list: false }, getter) } };
}
