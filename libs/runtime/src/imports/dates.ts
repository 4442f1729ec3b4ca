import { LocalDate } from '@app/expression';
import { Info } from 'luxon';
import { UnclearCell, type Readings } from './spelling.js';

const TIME = /(?:^|T|,?\s+)(\d\d?):(\d\d)(:\d\d(?:\.\d+)?)?\s*(?:([ap])\.?m\.?)?\s*(Z|UTC|[+-]\d\d(?::?\d\d)?)?$/i;
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+/i;
const LONGEST_DATE = 64;
/** As in spreadsheets, 29 is 2029 and 30 is 1930. */
const CENTURY_PIVOT = 30;

let monthNames: string[] | undefined;

function monthNamed(word: string): number {
  monthNames ??= Info.months('long', { locale: 'en' }).map((name) => name.toLowerCase());
  return word.length < 3 ? 0 : monthNames.findIndex((name) => name.startsWith(word.toLowerCase())) + 1;
}

/** Parts a text into its date, as written, and its time of day, in ISO form. */
export function splitTime(text: string): { date: string; time?: string } {
  const match = text.length <= LONGEST_DATE ? TIME.exec(text) : null;
  if (!match) return { date: text };
  const [, hours, minutes, seconds = ':00', half, zone = ''] = match;
  if (half && Number(hours) > 12) return { date: text };
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hours);
  const time = `${String(hour).padStart(2, '0')}:${minutes}${seconds}${zone.replace(/utc|z/i, 'Z')}`;
  return { date: text.slice(0, match.index), time };
}

function dayOf(year: string, month: string, day: string): string | undefined {
  if (!/^(\d\d){1,2}$/.test(year) || !/^\d\d?$/.test(day)) return undefined;
  const century = year.length === 4 ? 0 : Number(year) < CENTURY_PIVOT ? 2000 : 1900;
  return LocalDate.of(century + Number(year), Number(month) || monthNamed(month), Number(day))?.toString();
}

export function dateReadings(text: string): Readings {
  const parts = (/^(\d{4})(\d\d)(\d\d)$/.exec(text)?.slice(1) ?? text.replace(WEEKDAY, '').split(/[\s,./-]+/))
    .filter(Boolean)
    .map((part) => part.replace(/(?<=\d)(st|nd|rd|th)$/, ''));
  if (parts.length !== 3) return {};
  const [a, b, c] = parts as [string, string, string];
  // A year that comes first, or a month by its name, leaves no doubt, and proves nothing about other cells.
  const certain = a.length === 4 && Number(a) ? dayOf(a, b, c) : monthNamed(a) ? dayOf(c, a, b) : undefined;
  const named = certain ?? (monthNamed(b) ? dayOf(c, b, a) : undefined);
  if (named) return { dmy: named, mdy: named, ymd: named };
  return { dmy: dayOf(c, b, a), mdy: dayOf(c, a, b), ymd: dayOf(a, b, c) };
}

/** A spreadsheet's date is a fraction of days, which misses a whole second by up to a millisecond. */
export function sheetMoment(date: Date): { date: string; time: string } {
  const ms = date.getTime();
  const second = Math.round(ms / 1000) * 1000;
  const text = new Date(Math.abs(ms - second) <= 1 ? second : ms).toJSON() as string | null;
  if (text?.length !== 24) throw new UnclearCell('is outside the years 1 to 9999');
  return { date: text.slice(0, 10), time: text.slice(11, -1).replace('.000', '') };
}
