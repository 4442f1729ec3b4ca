import {
  compare,
  isObject,
  setOwn,
  toText,
  VALUE_TYPES,
  type Value,
  type ValueObject,
  type ValueType,
} from '@app/expression';
import { z } from 'zod';
import { InvalidInputError, suggest, toHeadraceError, HeadraceError, type Problem } from '../errors.js';
import { LIMITS } from '../limits.js';
import { coerce } from '../model/field-value.js';
import type { Field, FieldType } from '../model/model.js';
import { strictObject, valueSchema, withoutNulls } from './schema-parts.js';

const FIELD_TYPES: Record<ValueType, FieldType> = {
  String: { kind: 'text', sqlType: 'text' },
  Integer: { kind: 'integer', bits: 32, sqlType: 'int4' },
  Long: { kind: 'integer', bits: 64, sqlType: 'int8' },
  Double: { kind: 'float', sqlType: 'float8' },
  BigDecimal: { kind: 'decimal', sqlType: 'numeric' },
  Boolean: { kind: 'boolean', sqlType: 'bool' },
  Date: { kind: 'date', sqlType: 'date' },
  DateTime: { kind: 'timestamptz', sqlType: 'timestamptz' },
  Time: { kind: 'time', sqlType: 'time' },
};

const optionSchema = z.preprocess(
  (option) => (isObject(option) ? option : { value: option }),
  strictObject({ value: valueSchema, label: z.string().max(200).optional() }),
);

export const formInputSchema = z.preprocess(
  withoutNulls,
  strictObject({
    name: z.string().regex(/^[A-Za-z]\w{0,63}$/, 'A name is a letter followed by letters, digits or "_"'),
    label: z.string().max(200).optional(),
    description: z.string().max(1000).optional(),
    type: z.enum(VALUE_TYPES).default('String'),
    required: z.boolean().default(false),
    default: valueSchema.optional(),
    options: z.array(optionSchema).min(1).max(1000).optional().describe('Values, or {value, label}'),
    min: valueSchema.optional(),
    max: valueSchema.optional(),
    minLength: z.int().min(0).optional(),
    maxLength: z.int().min(1).optional(),
  }),
);

export type FormInput = z.output<typeof formInputSchema>;

/** Lets an input be read by the same rules as a column. */
export const fieldOfInput = ({ name, label = name, type }: FormInput): Field => ({
  name,
  column: name,
  label,
  type: FIELD_TYPES[type],
  generated: false,
  sensitive: false,
  isId: false,
});

/** A browser sends a field that was left alone as empty text. */
export const isUnfilled = (value: Value | undefined): value is null | undefined | '' =>
  value === undefined || value === null || (typeof value === 'string' && value.trim() === '');

/** Gives the value in the input's type, or throws. */
export function readInput(input: FormInput, given: Value | undefined): Value {
  const field = fieldOfInput(input);
  const { required, options, min, max, minLength = 0, maxLength = Infinity } = input;
  const refuse = (problem: string) => new HeadraceError('INVALID_VALUE', `${field.label} ${problem}`);
  const filled = isUnfilled(given) ? input.default : given;
  if (isUnfilled(filled)) {
    if (required) throw refuse('is required');
    return null;
  }
  const value = coerce(field, typeof filled === 'string' && input.type !== 'String' ? filled.trim() : filled);
  if (typeof value === 'string' && input.type !== 'String') throw refuse(`cannot be ${value}`);
  if (options && !options.some((option) => toText(coerce(field, option.value)) === toText(value)))
    throw refuse(`must be one of ${options.map((option) => toText(option.value)).join(', ')}`);
  if (min !== undefined && compare(value, coerce(field, min)) < 0) throw refuse(`must be at least ${toText(min)}`);
  if (max !== undefined && compare(value, coerce(field, max)) > 0) throw refuse(`must be at most ${toText(max)}`);
  const { length } = [...toText(value)];
  if (length < minLength) throw refuse(`needs at least ${minLength} characters`);
  if (length > maxLength) throw refuse(`can have at most ${maxLength} characters`);
  return value;
}

/** Gives every declared input its typed value, its default or null. Throws all that is wrong at once. */
export function readInputs(inputs: readonly FormInput[], given: ValueObject): ValueObject {
  const values: ValueObject = {};
  const problems: Problem[] = [];
  const names = inputs.map(({ name }) => name);
  for (const input of inputs) {
    try {
      setOwn(values, input.name, readInput(input, Object.hasOwn(given, input.name) ? given[input.name] : undefined));
    } catch (error) {
      problems.push({ field: input.name, message: toHeadraceError(error).message });
    }
  }
  const unknown = Object.keys(given).filter((name) => !names.includes(name));
  for (const field of unknown.slice(0, LIMITS.inputsPerForm))
    problems.push({ field, message: `The form has no input "${field}". ${suggest(field, names)}` });
  if (problems.length > 0) throw new InvalidInputError(problems);
  return values;
}
