import { CronExpressionParser } from 'cron-parser';
import { IANAZone } from 'luxon';
import { HeadraceError, messageOf } from './errors.js';

export const MISSED_TICK_POLICIES = ['latest', 'all', 'skip'] as const;
export const OVERLAP_POLICIES = ['queue', 'skip', 'allow'] as const;
export type MissedTickPolicy = (typeof MISSED_TICK_POLICIES)[number];
export type OverlapPolicy = (typeof OVERLAP_POLICIES)[number];

/** No zone moves its clocks further than this. */
const LONGEST_CLOCK_CHANGE_MS = 3 * 3_600_000;

const invalid = (expression: string, problem: string) =>
  new HeadraceError('INVALID_VALUE', `The cron expression "${expression}" ${problem}`);

/** Quartz counts weekdays from 1 for Sunday, and cron-parser from 0. A number after `#` or `/` is no weekday. */
function fromQuartzWeekdays(field: string, expression: string): string {
  return field.replace(/^L$/i, '7').replace(/(?<![#/\d])\d+/g, (day) => {
    if (Number(day) < 1 || Number(day) > 7)
      throw invalid(expression, 'has a "?", so its weekdays run from 1 (SUN) to 7 (SAT)');
    return String(Number(day) - 1);
  });
}

function normalize(expression: string): string {
  const fields = expression.trim().split(/\s+/);
  if (fields.length === 1 && fields[0]!.startsWith('@')) return fields[0]!;
  if (fields.length === 7 && fields.pop() !== '*')
    throw invalid(expression, 'names a year, which is not supported; use "*"');
  // cron-parser would fill missing fields in, and draw "H" at random in each process.
  if (fields.length < 5 || fields.length > 6)
    throw invalid(expression, 'needs five fields, or six with the seconds first');
  if (/\bH\b/i.test(expression)) throw invalid(expression, 'uses "H", which is not supported');
  if (fields.length === 6 && fields.includes('?')) fields[5] = fromQuartzWeekdays(fields[5]!, expression);
  return fields.join(' ');
}

/** When a cron expression fires in a time zone. Times are epoch milliseconds. */
export class Cron {
  private readonly expression: string;
  private readonly zone: IANAZone;

  constructor(
    expression: string,
    private readonly timezone: string,
  ) {
    this.zone = IANAZone.create(timezone);
    if (!this.zone.isValid)
      throw new HeadraceError('INVALID_VALUE', `Unknown time zone "${timezone}"; use a name such as Europe/Rome`);
    this.expression = normalize(expression);
    try {
      this.from(Date.now()).next();
    } catch (error) {
      throw invalid(expression, `is not valid: ${messageOf(error)}`);
    }
  }

  /** The firings after a moment, in order and without end. */
  *after(ms: number): Generator<number, never> {
    // cron-parser moves a time that the clocks skipped to just after the gap, but only if it searches from before the gap.
    const earlier = ms - LONGEST_CLOCK_CHANGE_MS;
    const justSprang = this.zone.offset(ms) > this.zone.offset(earlier);
    const firings = this.from(justSprang && !this.firesEveryHour() ? earlier : ms);
    for (let last = ms; ;) {
      const next = firings.next().getTime();
      if (next > last) yield (last = next);
    }
  }

  next(ms: number): number {
    return this.after(ms).next().value;
  }

  /** The last firing up to a moment. */
  latest(ms: number): number {
    return this.from(Math.floor(ms / 1000) * 1000 + 1000)
      .prev()
      .getTime();
  }

  private firesEveryHour(): boolean {
    return this.from(0).fields.hour.values.length === 24;
  }

  private from(ms: number) {
    return CronExpressionParser.parse(this.expression, { tz: this.timezone, currentDate: new Date(ms) });
  }
}
