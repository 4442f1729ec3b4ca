// Java's LocalDate and LocalDateTime methods, with the receiver as first argument, as Softa offers them.
import type { DateTime as Luxon } from 'luxon';
import { evaluationError } from '../errors.js';
import { adjust, between, plus, toDateTime, toLuxon, toZone, UNITS } from '../values/calendar.js';
import type { Moment, Unit } from '../values/calendar.js';
import { compare } from '../values/compare.js';
import { convert } from '../values/convert.js';
import { formatDate, parseDate } from '../values/date-pattern.js';
import { DateTime, LocalDate, MS_PER_DAY } from '../values/temporal.js';
import type { Value } from '../values/value.js';
import { datePattern, moment, unit, zone } from './date-parameters.js';
import { define, defineWithClock, integer, optional, prefixed, text, type FunctionTable } from './define.js';

const toDate = (value: Moment) => (value instanceof LocalDate ? value : value.toDate());
const getter = (read: (time: Luxon) => Value) => define([moment], (value) => read(toLuxon(value)));

function shifts(units: Record<string, Unit>): FunctionTable {
  return Object.fromEntries(
    Object.entries(units).flatMap(([name, step]) => [
      [`plus${name}`, define([moment, integer], (value, amount) => plus(value, amount, step))],
      [`minus${name}`, define([moment, integer], (value, amount) => plus(value, -amount, step))],
    ]),
  );
}

function setter(field: 'year' | 'month' | 'day' | 'ordinal' | 'hour' | 'minute' | 'second') {
  const needsTime = field === 'hour' || field === 'minute' || field === 'second';
  return define([moment, integer], (value, wanted) =>
    adjust(needsTime ? toDateTime(value) : value, (time) => {
      // luxon would carry day 32 over into the next month.
      const changed = time.set({ [field]: wanted });
      if (changed[field] !== wanted)
        throw evaluationError(
          `${value.toString()} cannot have the ${field === 'ordinal' ? 'day of the year' : field} ${wanted}`,
        );
      return changed;
    }),
  );
}

function dateOf(year: number, month: number, day: number): LocalDate {
  const date = LocalDate.of(year, month, day);
  if (!date) throw evaluationError(`There is no date ${year}-${month}-${day}`);
  return date;
}

function atTime(date: Moment, hour: number, minute: number, second = 0): DateTime {
  if (Math.min(hour, minute, second) < 0 || hour > 23 || minute > 59 || second > 59) {
    throw evaluationError(`There is no time ${hour}:${minute}:${second}`);
  }
  return new DateTime(toDate(date).epochDay * MS_PER_DAY + ((hour * 60 + minute) * 60 + second) * 1000, 0, false);
}

function truncatedTo(value: Moment, { field, size }: Unit): DateTime {
  if (field === 'months' || (field === 'days' && size > 1)) {
    throw evaluationError('truncatedTo takes units up to DAYS', 'For the start of a month, use withDayOfMonth(d, 1).');
  }
  const time = toLuxon(value);
  const sinceMidnight = ((time.hour * 60 + time.minute) * 60 + time.second) * 1000 + time.millisecond;
  const ms = field === 'days' ? time.startOf('day').toMillis() : time.toMillis() - (sinceMidnight % size);
  return new DateTime(ms, 0, toDateTime(value).isInstant);
}

const parser = (type: 'Date' | 'DateTime') =>
  define([text, optional(datePattern)], (source, pattern) =>
    convert(pattern ? parseDate(source, pattern) : source, type),
  );

const SHARED: FunctionTable = {
  ...shifts({ Days: UNITS.DAYS, Weeks: UNITS.WEEKS, Months: UNITS.MONTHS, Years: UNITS.YEARS }),
  plus: define([moment, integer, unit], plus),
  minus: define([moment, integer, unit], (value, amount, step) => plus(value, -amount, step)),
  until: define([moment, moment, unit], (from, to, step) => between(step, from, to)),
  format: define([moment, datePattern, optional(zone)], formatDate),
  toString: define([moment], (value) => value.toString()),
  getYear: getter((time) => time.year),
  getMonthValue: getter((time) => time.month),
  getMonth: getter((time) => time.toFormat('MMMM').toUpperCase()),
  getDayOfMonth: getter((time) => time.day),
  getDayOfYear: getter((time) => time.ordinal),
  getDayOfWeek: getter((time) => time.toFormat('EEEE').toUpperCase()),
  withYear: setter('year'),
  withMonth: setter('month'),
  withDayOfMonth: setter('day'),
  withDayOfYear: setter('ordinal'),
  equals: define([moment, moment], (a, b) => compare(a, b) === 0),
  isBefore: define([moment, moment], (a, b) => compare(a, b) < 0),
  isAfter: define([moment, moment], (a, b) => compare(a, b) > 0),
  isEqual: define([moment, moment], (a, b) => compare(a, b) === 0),
  compareTo: define([moment, moment], compare),
};

const LOCAL_DATE: FunctionTable = {
  ...SHARED,
  now: defineWithClock([optional(zone)], (now, where) => toZone(now, where).toDate()),
  parse: parser('Date'),
  of: define([integer, integer, integer], dateOf),
  ofEpochDay: define([integer], (day) => new LocalDate(day)),
  toEpochDay: define([moment], (value) => toDate(value).epochDay),
  atStartOfDay: define([moment], (value) => toDate(value).atStartOfDay()),
  atTime: define([moment, integer, integer, optional(integer)], atTime),
  lengthOfMonth: getter((time) => time.daysInMonth!),
  lengthOfYear: getter((time) => time.daysInYear),
  isLeapYear: getter((time) => time.isInLeapYear),
};

const LOCAL_DATE_TIME: FunctionTable = {
  ...SHARED,
  ...shifts({ Hours: UNITS.HOURS, Minutes: UNITS.MINUTES, Seconds: UNITS.SECONDS }),
  now: defineWithClock([optional(zone)], toZone),
  parse: parser('DateTime'),
  of: define([integer, integer, integer, integer, integer, optional(integer)], (year, month, day, ...time) =>
    atTime(dateOf(year, month, day), ...time),
  ),
  getHour: getter((time) => time.hour),
  getMinute: getter((time) => time.minute),
  getSecond: getter((time) => time.second),
  withHour: setter('hour'),
  withMinute: setter('minute'),
  withSecond: setter('second'),
  truncatedTo: define([moment, unit], truncatedTo),
  toLocalDate: define([moment], toDate),
  toLocalTime: define([moment], (value) => toDateTime(value).toTime()),
};

export const JAVA_TIME_FUNCTIONS: FunctionTable = {
  ...prefixed('LocalDate', LOCAL_DATE),
  ...prefixed('LocalDateTime', LOCAL_DATE_TIME),
};
