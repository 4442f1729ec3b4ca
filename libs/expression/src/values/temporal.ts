import { evaluationError } from '../errors.js';

export const MS_PER_DAY = 86_400_000;
const MIN_MS = Date.parse('0001-01-01T00:00:00Z');
const MAX_MS = Date.parse('9999-12-31T23:59:59.999Z');

const DATE = /^(\d{4})-(\d\d)-(\d\d)$/;
const TIME = /^(\d\d):([0-5]\d)(?::([0-5]\d)(?:\.(\d{1,9}))?)?$/;
const DATE_TIME = /^(.{10})[T ]([\d:.]{5,18})(?:(Z)|([+-])([01]\d)(?::?([0-5]\d)(?::([0-5]\d))?)?)?$/;

const isInRange = (ms: number) => ms >= MIN_MS && ms <= MAX_MS;

function checkRange(ms: number): void {
  if (!isInRange(ms)) throw evaluationError('The date is outside the years 1 to 9999');
}

const pad = (value: number, width: number) => String(value).padStart(width, '0');

/** A calendar day without a zone. */
export class LocalDate {
  constructor(readonly epochDay: number) {
    checkRange(epochDay * MS_PER_DAY);
  }

  static parse(text: string): LocalDate | undefined {
    const match = DATE.exec(text);
    return match ? LocalDate.of(Number(match[1]), Number(match[2]), Number(match[3])) : undefined;
  }

  static of(year: number, month: number, day: number): LocalDate | undefined {
    // Date.UTC would read the years 0 to 99 as 1900 to 1999.
    const date = new Date(0);
    const ms = date.setUTCFullYear(year, month - 1, day);
    const exists = isInRange(ms) && date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
    return exists ? new LocalDate(ms / MS_PER_DAY) : undefined;
  }

  plusDays(days: number): LocalDate {
    if (!Number.isInteger(days)) throw evaluationError(`Cannot add ${days} days to a date`);
    return new LocalDate(this.epochDay + days);
  }

  atStartOfDay(): DateTime {
    return new DateTime(this.epochDay * MS_PER_DAY, 0, false);
  }

  toString(): string {
    const date = new Date(this.epochDay * MS_PER_DAY);
    return `${pad(date.getUTCFullYear(), 4)}-${pad(date.getUTCMonth() + 1, 2)}-${pad(date.getUTCDate(), 2)}`;
  }

  toJSON(): string {
    return this.toString();
  }
}

/** A time of day, to the microsecond. As in PostgreSQL, it can be 24:00:00. */
export class LocalTime {
  constructor(readonly microOfDay: number) {}

  static parse(text: string): LocalTime | undefined {
    const match = TIME.exec(text);
    if (!match) return undefined;
    const seconds = Number(match[1]) * 3600 + Number(match[2]) * 60 + Number(match[3] ?? 0);
    const micros = seconds * 1e6 + Number((match[4] ?? '').padEnd(6, '0').slice(0, 6));
    return micros <= MS_PER_DAY * 1000 ? new LocalTime(micros) : undefined;
  }

  toString(): string {
    const seconds = Math.floor(this.microOfDay / 1e6);
    const micros = this.microOfDay % 1e6;
    const fraction = micros === 0 ? '' : `.${micros % 1000 === 0 ? pad(micros / 1000, 3) : pad(micros, 6)}`;
    const minutes = Math.floor(seconds / 60);
    return `${pad(Math.floor(minutes / 60), 2)}:${pad(minutes % 60, 2)}:${pad(seconds % 60, 2)}${fraction}`;
  }

  toJSON(): string {
    return this.toString();
  }
}

/** An instant (`timestamptz`) or a wall-clock reading (`timestamp`), to the microsecond. */
export class DateTime {
  constructor(
    /** For a wall-clock value, its reading taken as UTC. */
    readonly epochMs: number,
    readonly microOfMs: number,
    readonly isInstant: boolean,
  ) {
    checkRange(epochMs);
  }

  static parse(text: string): DateTime | undefined {
    const match = DATE_TIME.exec(text);
    if (!match) return undefined;
    const [, dateText = '', timeText = '', utc, sign, hours = 0, minutes = 0, seconds = 0] = match;
    const date = LocalDate.parse(dateText);
    const time = LocalTime.parse(timeText);
    if (!date || !time || time.microOfDay === MS_PER_DAY * 1000) return undefined;
    const offset = (sign === '-' ? -1000 : 1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
    const ms = date.epochDay * MS_PER_DAY + Math.floor(time.microOfDay / 1000) - offset;
    return isInRange(ms) ? new DateTime(ms, time.microOfDay % 1000, (utc ?? sign) !== undefined) : undefined;
  }

  static fromEpochMs(ms: number): DateTime {
    return new DateTime(Math.floor(ms), 0, true);
  }

  /** Reads a wall-clock value in the process's time zone. */
  toInstant(): DateTime {
    if (this.isInstant) return this;
    // ISO text without a zone is local time.
    return new DateTime(Date.parse(new Date(this.epochMs).toISOString().slice(0, -1)), this.microOfMs, true);
  }

  /** What a clock in the process's time zone shows at this instant. */
  toWallClock(): DateTime {
    if (!this.isInstant) return this;
    const local = new Date(this.epochMs);
    const wall = new Date(0);
    wall.setUTCFullYear(local.getFullYear(), local.getMonth(), local.getDate());
    wall.setUTCHours(local.getHours(), local.getMinutes(), local.getSeconds(), local.getMilliseconds());
    return new DateTime(wall.getTime(), this.microOfMs, false);
  }

  toDate(): LocalDate {
    return dateOf(this.toWallClock());
  }

  toTime(): LocalTime {
    return timeOf(this.toWallClock());
  }

  toString(): string {
    const [date, time] = [dateOf(this).toString(), timeOf(this).toString()];
    return this.isInstant ? `${date}T${time}Z` : `${date} ${time}`;
  }

  toJSON(): string {
    return this.toString();
  }
}

function dateOf({ epochMs }: DateTime): LocalDate {
  return new LocalDate(Math.floor(epochMs / MS_PER_DAY));
}

function timeOf({ epochMs, microOfMs }: DateTime): LocalTime {
  return new LocalTime((epochMs - Math.floor(epochMs / MS_PER_DAY) * MS_PER_DAY) * 1000 + microOfMs);
}

export type Temporal = LocalDate | LocalTime | DateTime;

export function isTemporal(value: unknown): value is Temporal {
  return value instanceof DateTime || value instanceof LocalDate || value instanceof LocalTime;
}

export function parseTemporal(text: string): Temporal | undefined {
  return LocalDate.parse(text) ?? DateTime.parse(text) ?? LocalTime.parse(text);
}

/** Puts two values on one time line. A date stands for the start of its day. */
export function align(a: LocalDate | DateTime, b: LocalDate | DateTime): [DateTime, DateTime] {
  const first = a instanceof LocalDate ? a.atStartOfDay() : a;
  const second = b instanceof LocalDate ? b.atStartOfDay() : b;
  return first.isInstant === second.isInstant ? [first, second] : [first.toInstant(), second.toInstant()];
}

/** Undefined when a time of day meets a date. */
export function compareTemporal(a: Temporal, b: Temporal): number | undefined {
  if (a instanceof LocalTime || b instanceof LocalTime) {
    return a instanceof LocalTime && b instanceof LocalTime ? Math.sign(a.microOfDay - b.microOfDay) : undefined;
  }
  const [first, second] = align(a, b);
  return Math.sign(first.epochMs - second.epochMs || first.microOfMs - second.microOfMs);
}
