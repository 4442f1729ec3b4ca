import { parseNumeric, toText } from '@app/expression';
import { UnclearCell, type Readings } from './spelling.js';
import type { SheetNumber } from './table.js';

/** A spreadsheet keeps no more digits of a number than this. */
const SHEET_DIGITS = 15;
/** From here on a spreadsheet shows, and saves to CSV, a rounded number such as 1.23457E+11. */
const ROUNDED_EXPONENT = 11;

/** Only these are normalised, or 10² would become 102. */
const FULL_WIDTH = /[＋-９]/g;

export const CURRENCY = /\p{Sc}/u;

/** Groups are of three digits, or of two before the last as in India. */
const pattern = (group: string, mark: string) =>
  new RegExp(
    `^(\\d*|[1-9]\\d{0,2}(?:[${group}\\s'’]\\d{3})+|[1-9]\\d?(?:[${group}]\\d\\d)+[${group}]\\d{3})(?:[${mark}](\\d+))?(e[+-]?\\d{1,3})?$`,
    'i',
  );
const [WITH_POINT, WITH_COMMA] = [pattern(',', '.'), pattern('.', ',')];

export function numberReadings(text: string): Readings {
  const narrow = text.replace(FULL_WIDTH, (character) => character.normalize('NFKC'));
  const bare = narrow.replace(CURRENCY, '').trim().replace('−', '-');
  // Accountants write (5) and 5- for -5.
  const negative = /^-(.*)$|^\((.*)\)$|^(.*)-$/.exec(bare);
  const unsigned = (negative ? (negative[1] ?? negative[2] ?? negative[3]!) : bare.replace(/^\+/, '')).trim();
  const read = (form: RegExp) => {
    const [, whole, fraction, exponent = ''] = form.exec(unsigned) ?? [];
    if (!whole && !fraction) return undefined;
    return `${negative ? '-' : ''}${whole!.replace(/\D/g, '') || '0'}${fraction ? `.${fraction}` : ''}${exponent}`;
  };
  return { point: read(WITH_POINT), comma: read(WITH_COMMA) };
}

const lostDigits = () =>
  new UnclearCell('may have lost digits in a spreadsheet: format the column as text, and enter it again');

export function assertNotRounded(number: string): void {
  const [, fraction = '', exponent = 0] = /(?:\.(\d+))?e\+?(\d+)$/i.exec(number) ?? [];
  if (Number(exponent) >= ROUNDED_EXPONENT && fraction.length < Number(exponent)) throw lostDigits();
}

/** The number that the sheet shows. Files hold 19.99 as 19.989999999999998, and a long id as some number near it. */
export function exactDigits({ digits }: SheetNumber): string {
  const number = Number(digits);
  if (Math.abs(number) >= 10 ** SHEET_DIGITS) throw lostDigits();
  const shown = Number(number.toPrecision(SHEET_DIGITS));
  const written = digits.replace(/e.*|\D/gi, '').replace(/^0+/, '').length;
  const isBinaryNoise = written <= SHEET_DIGITS + 2 && shown === Number(number.toPrecision(SHEET_DIGITS - 2));
  return toText(parseNumeric(isBinaryNoise ? String(shown) : digits) ?? digits);
}
