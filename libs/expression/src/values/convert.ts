import { evaluationError } from '../errors.js';
import { round } from './arithmetic.js';
import { compareNumeric, isNumeric, parseNumeric, type Numeric } from './decimal.js';
import { DateTime, LocalDate, LocalTime, parseTemporal } from './temporal.js';
import { toText } from './text.js';
import { describe, type Value } from './value.js';

export const VALUE_TYPES = [
  'String',
  'Integer',
  'Long',
  'Double',
  'BigDecimal',
  'Boolean',
  'Date',
  'DateTime',
  'Time',
] as const;

export type ValueType = (typeof VALUE_TYPES)[number];

const RANGES = {
  Integer: [-(2 ** 31), 2 ** 31 - 1],
  Long: [parseNumeric('-9223372036854775808')!, parseNumeric('9223372036854775807')!],
} as const;

const BOOLEANS = new Map<Value, boolean>([
  [true, true],
  ['true', true],
  [1, true],
  [false, false],
  ['false', false],
  [0, false],
  [null, false],
]);

/** ComputeData's conversion. Null becomes 0, '' or false, and stays null for the date types. */
export function convert(value: Value, type: ValueType, scale?: number): Value {
  switch (type) {
    case 'String':
      return toText(value);
    case 'Integer':
    case 'Long':
      return toWhole(value, type);
    case 'Double':
      return round(toNumeric(value, type), scale ?? 2);
    case 'BigDecimal':
      return scale === undefined ? toNumeric(value, type) : round(toNumeric(value, type), scale);
    case 'Boolean':
      return BOOLEANS.get(typeof value === 'string' ? value.trim().toLowerCase() : value) ?? refuse(value, type);
    case 'Date':
    case 'DateTime':
    case 'Time':
      return value === null ? null : toTemporal(value, type);
  }
}

function refuse(value: Value, type: ValueType, hint?: string): never {
  throw evaluationError(`Cannot convert ${describe(value)} to ${type}`, hint);
}

function toNumeric(value: Value, type: ValueType): Numeric {
  if (value === null) return 0;
  if (isNumeric(value)) return value;
  return (typeof value === 'string' ? parseNumeric(value.trim()) : undefined) ?? refuse(value, type);
}

function toWhole(value: Value, type: keyof typeof RANGES): Numeric {
  const whole = round(toNumeric(value, type), 0, 'down');
  if (type === 'Long' && typeof whole === 'number') return whole;
  const [min, max] = RANGES[type];
  if (compareNumeric(whole, min) >= 0 && compareNumeric(whole, max) <= 0) return whole;
  throw evaluationError(`Cannot convert ${describe(whole)} to ${type}: it is out of range`);
}

function toTemporal(value: Value, type: 'Date' | 'DateTime' | 'Time'): Value {
  const read = typeof value === 'string' ? parseTemporal(value.trim()) : value;
  if (read instanceof DateTime) return type === 'Date' ? read.toDate() : type === 'Time' ? read.toTime() : read;
  if (read instanceof LocalDate && type !== 'Time') return type === 'Date' ? read : read.atStartOfDay();
  if (read instanceof LocalTime && type === 'Time') return read;
  return refuse(value, type, 'A date is written 2025-12-31, a time 23:59:00, and a date-time 2025-12-31 23:59:00.');
}
