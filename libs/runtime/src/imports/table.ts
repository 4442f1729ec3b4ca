import type { Field } from '@app/engine';
import type { Value } from '@app/expression';

/** A spreadsheet's number, in the digits that its file holds. */
export class SheetNumber {
  /** `mask` is its format, if that adds zeros or other characters to the digits. */
  constructor(
    readonly digits: string,
    readonly mask?: string,
  ) {}
}

/** Text is as a person typed it. `json` needs no interpretation, and `undefined` is an empty cell. */
export type Cell = string | boolean | Date | SheetNumber | { json: Value } | undefined;

export interface Line {
  /** Where the row begins, counted from 1 as an editor or a spreadsheet does. */
  readonly line: number;
  readonly cells: readonly Cell[];
  /** Why the line is no row at all. */
  readonly fault?: string;
}

/** A file of any format, with one cell for each field in each row. */
export interface Table {
  readonly fields: readonly Field[];
  readonly rows: readonly Line[];
}

/** The rows of a sheet, empty ones included. */
export const LAST_LINE = 2 ** 20;

export const isBlank = (cell: Cell): boolean => cell === undefined || (typeof cell === 'string' && cell.trim() === '');
