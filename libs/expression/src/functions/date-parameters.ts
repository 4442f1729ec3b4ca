import type { Zone } from 'luxon';
import { spend } from '../limits.js';
import { findZone, UNITS, type Moment, type Unit } from '../values/calendar.js';
import { compileDatePattern, type DatePattern } from '../values/date-pattern.js';
import { DateTime, LocalDate } from '../values/temporal.js';
import { oneOf, type Parameter } from './define.js';

/** JSON has no dates, so text that spells one will do. */
export const moment: Parameter<Moment> = {
  expects: 'a date or a date-time',
  hint: 'A date is written 2025-12-31, and a date-time 2025-12-31 23:59:00.',
  read(value) {
    spend(10);
    if (typeof value === 'string') return LocalDate.parse(value) ?? DateTime.parse(value);
    return value instanceof LocalDate || value instanceof DateTime ? value : undefined;
  },
};

export const zone: Parameter<Zone> = {
  expects: 'a time zone',
  hint: "Write a name such as 'Europe/Paris', or an offset such as '+05:30'.",
  read: (value) => (typeof value === 'string' ? findZone(value) : undefined),
};

export const datePattern: Parameter<DatePattern> = {
  expects: 'a date pattern',
  read: (value) => (typeof value === 'string' ? compileDatePattern(value) : undefined),
};

export const unit = oneOf<Unit>('a ChronoUnit', UNITS);
