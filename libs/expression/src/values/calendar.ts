// Calendar arithmetic and time zones, through luxon.
import { DateTime as Luxon, IANAZone, FixedOffsetZone, type Zone } from 'luxon';
import { evaluationError } from '../errors.js';
import { spend } from '../limits.js';
import { align, DateTime, LocalDate, MS_PER_DAY } from './temporal.js';

export type Moment = LocalDate | DateTime;

/** A unit is so many milliseconds, or so many days or months, whose length varies. */
export interface Unit {
  field: 'milliseconds' | 'days' | 'months';
  size: number;
}

export const UNITS = {
  MILLIS: { field: 'milliseconds', size: 1 },
  SECONDS: { field: 'milliseconds', size: 1000 },
  MINUTES: { field: 'milliseconds', size: 60_000 },
  HOURS: { field: 'milliseconds', size: 3_600_000 },
  DAYS: { field: 'days', size: 1 },
  WEEKS: { field: 'days', size: 7 },
  MONTHS: { field: 'months', size: 1 },
  YEARS: { field: 'months', size: 12 },
} as const satisfies Record<string, Unit>;

/** Named, so that the application's luxon settings do not change our results. */
export const LUXON_OPTIONS = { locale: 'en-US', numberingSystem: 'latn', outputCalendar: 'gregory' } as const;

/** Roughly what a call into luxon costs, against a lambda call. */
const LUXON_STEPS = 100;

export const toDateTime = (moment: Moment) => (moment instanceof LocalDate ? moment.atStartOfDay() : moment);

const zones = new Map<string, Zone>();

/** An IANA name, or an offset such as +05:30. */
export function findZone(name: string): Zone | undefined {
  if (/^[+-][01]\d(?::[0-5]\d)?$/.test(name)) return FixedOffsetZone.parseSpecifier(`UTC${name}`);
  const key = name.toLowerCase();
  // luxon remembers every name it is given, so only real zones may reach it, in one spelling.
  if (!zones.has(key) && IANAZone.isValidZone(key)) zones.set(key, IANAZone.create(key));
  return zones.get(key);
}

/** An instant is read in `zone`, by default the process's. A date or a wall-clock value is read as it stands. */
export function toLuxon(moment: Moment, zone?: Zone): Luxon {
  const { epochMs, isInstant } = toDateTime(moment);
  spend(LUXON_STEPS);
  return Luxon.fromMillis(epochMs, { ...LUXON_OPTIONS, zone: isInstant ? (zone ?? 'system') : 'utc' });
}

/** Changes a value through luxon, and keeps its type and microseconds. */
export function adjust(moment: Moment, change: (time: Luxon) => Luxon): Moment {
  const ms = change(toLuxon(moment)).toMillis();
  if (moment instanceof LocalDate) return new LocalDate(Math.floor(ms / MS_PER_DAY));
  return new DateTime(ms, moment.microOfMs, moment.isInstant);
}

export function plus(moment: Moment, amount: number, { field, size }: Unit): Moment {
  if (field === 'months' || (field === 'days' && toDateTime(moment).isInstant)) {
    return adjust(moment, (time) => time.plus({ [field]: amount * size }));
  }
  if (field === 'days' && moment instanceof LocalDate) return moment.plusDays(amount * size);
  const { epochMs, microOfMs, isInstant } = toDateTime(moment);
  return new DateTime(epochMs + amount * size * (field === 'days' ? MS_PER_DAY : 1), microOfMs, isInstant);
}

/** Whole units from `from` to `to`, counted toward zero. */
export function between({ field, size }: Unit, from: Moment, to: Moment): number {
  const [start, end] = field === 'milliseconds' ? align(from, to) : [wallClockOf(from), wallClockOf(to)];
  const span =
    field === 'months'
      ? wholeMonths(start, end)
      : towardZero(end.epochMs - start.epochMs, end.microOfMs - start.microOfMs) / (field === 'days' ? MS_PER_DAY : 1);
  return Math.trunc(span / size) || 0;
}

const wallClockOf = (moment: Moment) => toDateTime(moment).toWallClock();

/** Drops the last unit of `count` if `rest` shows that it is incomplete. */
function towardZero(count: number, rest: number): number {
  return count * rest < 0 ? count - Math.sign(count) : count;
}

function wholeMonths(start: DateTime, end: DateTime): number {
  const [first, last] = [new Date(start.epochMs), new Date(end.epochMs)];
  const months = (last.getUTCFullYear() - first.getUTCFullYear()) * 12 + last.getUTCMonth() - first.getUTCMonth();
  return towardZero(
    months,
    last.getUTCDate() - first.getUTCDate() || end.toTime().microOfDay - start.toTime().microOfDay,
  );
}

/** What a clock in `zone` shows at that moment. */
export function toZone(moment: Moment, zone?: Zone): DateTime {
  const instant = toDateTime(moment).toInstant();
  if (!zone) return instant.toWallClock();
  spend(LUXON_STEPS);
  return new DateTime(instant.epochMs + Math.round(zone.offset(instant.epochMs) * 60_000), instant.microOfMs, false);
}

/** The instant at which a clock in `zone` shows that reading. */
export function fromZone(moment: Moment, zone?: Zone): DateTime {
  const wall = toDateTime(moment);
  if (!zone) return wall.toInstant();
  if (wall.isInstant)
    throw evaluationError(`${wall.toString()} is an instant already`, 'Read it in a zone with to_zone.');
  return new DateTime(toLuxon(wall).setZone(zone, { keepLocalTime: true }).toMillis(), wall.microOfMs, true);
}
