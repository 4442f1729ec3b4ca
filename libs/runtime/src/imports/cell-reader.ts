import { coerceForWrite, HeadraceError, isDateType, isNumberType, LIMITS, type Field } from '@app/engine';
import { parseJson, type Value } from '@app/expression';
import { dateReadings, sheetMoment, splitTime } from './dates.js';
import { maskedDigits } from './masks.js';
import { assertNotRounded, CURRENCY, exactDigits, numberReadings } from './numbers.js';
import type { ImportOptions } from './options.js';
import { Spelling, UnclearCell } from './spelling.js';
import { SheetNumber, type Cell } from './table.js';

const TRUE = /^(true|t|yes|y|1|wahr|vrai|verdadero)$/i;
const FALSE = /^(false|f|no|n|0|falsch|faux|falso)$/i;
const FORMULA_ERROR = /^#(N\/A|DIV\/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!)$/;
/** How exporters keep a spreadsheet from dropping leading zeros. */
const KEPT_AS_TEXT = /^="([^"]*)"$/;
/** Which day it means depends on the program that saved it. */
const DAY_NUMBER = /^\d{5}([.,]\d+)?$/;
/** How a spreadsheet saves a long number, and unlike a code such as 12E45. */
const SCIENTIFIC = /^-?\d([.,]\d+)?E\+\d+$/;
const MINOR_UNIT = /[¢￠₥]/;
const SHOWN_LENGTH = 80;

/** Reads cells as their fields' types, in the spelling of one file. */
export class CellReader {
  private readonly numbers: Spelling;
  private readonly dates: Spelling;
  private readonly currencies = new Map<Field, string>();

  constructor({ decimal, dateOrder }: ImportOptions) {
    this.numbers = new Spelling('decimal', decimal);
    this.dates = new Spelling('dateOrder', dateOrder);
  }

  /** To be called with every cell before any is read: 13/02/2024 on the last line settles 01/02/2024 on the first. */
  learn({ type }: Field, cell: Cell): void {
    if (typeof cell !== 'string') return;
    if (isNumberType(type)) this.numbers.learn(numberReadings(cell));
    else if (isDateType(type)) this.dates.learn(dateReadings(splitTime(cell.trim()).date));
  }

  /** Gives a value that fits the column, or throws. */
  read(field: Field, cell: NonNullable<Cell>): Value {
    try {
      const value = this.interpret(field, cell);
      coerceForWrite(field, value, 'refuse');
      // As given, a decimal keeps its trailing zeros.
      return value;
    } catch (error) {
      if (!(error instanceof UnclearCell)) throw error;
      const text = cell instanceof SheetNumber ? cell.digits : typeof cell === 'string' ? cell : 'the date';
      const message = field.sensitive
        ? `the value given ${error.message.replace(/ for [^\s,]+/g, '')}`
        : `"${text.slice(0, SHOWN_LENGTH)}" ${error.message}`;
      throw new HeadraceError('INVALID_VALUE', `${field.label}: ${message}`);
    }
  }

  private interpret(field: Field, cell: NonNullable<Cell>): Value {
    const { kind } = field.type;
    if (typeof cell === 'boolean') return cell;
    if (typeof cell === 'string') {
      if (kind === 'text' && SCIENTIFIC.test(cell)) assertNotRounded(cell.replace(',', '.'));
      return this.fromText(field, cell.replace(KEPT_AS_TEXT, '$1'));
    }
    if (cell instanceof SheetNumber) {
      if (kind === 'float') return cell.digits;
      if (kind === 'text' && cell.mask) return maskedDigits(exactDigits(cell), cell.mask);
      return isNumberType(field.type) ? exactDigits(cell) : this.fromText(field, exactDigits(cell));
    }
    if ('json' in cell) return cell.json;
    const { date, time } = sheetMoment(cell);
    return kind === 'time' ? time : time === '00:00:00' ? date : `${date} ${time}`;
  }

  /** Text that cannot be interpreted is passed on, to be refused in the same words as by the data API. */
  private fromText(field: Field, text: string): Value {
    const { type } = field;
    const word = text.trim();
    if (FORMULA_ERROR.test(word)) throw new UnclearCell("is a formula's error, not a value");
    if (isNumberType(type)) return this.number(field, word);
    if (isDateType(type)) return this.moment(field, word);
    switch (type.kind) {
      case 'boolean':
        return TRUE.test(word) || (FALSE.test(word) ? false : word);
      case 'time': {
        const { date, time } = splitTime(word);
        return date === '' && time ? time : word;
      }
      case 'enum': {
        const [label, rival] = type.labels.filter((known) => known.toLowerCase() === word.toLowerCase());
        return label !== undefined && rival === undefined ? label : word;
      }
      case 'json':
      case 'array':
        try {
          return parseJson(word, LIMITS.bodyDepth);
        } catch {
          throw new UnclearCell('is not JSON, such as ["a", "b"]');
        }
      default:
        return text;
    }
  }

  private number(field: Field, text: string): string {
    const number = this.numbers.choose(numberReadings(text));
    if (number === undefined) return text;
    if (field.type.kind !== 'float') assertNotRounded(number);
    if (MINOR_UNIT.test(text))
      throw new UnclearCell('is in a fraction of a currency: write 50¢ as 0.50, or as 50 if the column counts cents');
    const [currency] = CURRENCY.exec(text) ?? [];
    if (currency) {
      const first = this.currencies.get(field) ?? currency;
      if (first !== currency) throw new UnclearCell(`is in another currency than the ${first} above it`);
      this.currencies.set(field, currency);
    }
    return number;
  }

  private moment({ type }: Field, text: string): string {
    if (DAY_NUMBER.test(text)) throw new UnclearCell("is a spreadsheet's day number: format the column as dates");
    const { date, time } = splitTime(text);
    const day = this.dates.choose(dateReadings(date));
    if (day === undefined) return text;
    return time === undefined || (type.kind === 'date' && /^[0:.]+Z?$/.test(time)) ? day : `${day} ${time}`;
  }
}
