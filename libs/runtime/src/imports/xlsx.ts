import { HeadraceError, messageOf, suggest } from '@app/engine';
import type { Headings } from './header.js';
import { sheetNumberOf } from './masks.js';
import { badFile, type ImportOptions } from './options.js';
import { isBlank, type Cell, type Line, type Table } from './table.js';
import { checkedWorkbook } from './xlsx-archive.js';

async function readSheets(bytes: Buffer): Promise<Map<string, Line[]>> {
  const { default: readWorkbook } = await import('read-excel-file/node');
  try {
    const { archive, masks } = await checkedWorkbook(bytes);
    const sheets = await readWorkbook(archive, { parseNumber: (value: string) => sheetNumberOf(value, masks) });
    return new Map(
      sheets.map(({ sheet, data }) => [
        sheet,
        data
          .map((row, index) => ({ line: index + 1, cells: row.map((cell) => (cell ?? undefined) as Cell) }))
          .filter(({ cells }) => !cells.every(isBlank)),
      ]),
    );
  } catch (error) {
    throw error instanceof HeadraceError ? error : badFile(`The file cannot be read as XLSX. ${messageOf(error)}`);
  }
}

export async function readXlsx(bytes: Buffer, headings: Headings, { sheet }: ImportOptions): Promise<Table> {
  const sheets = await readSheets(bytes);
  if (sheet !== undefined) {
    const lines = sheets.get(sheet);
    if (!lines) throw badFile(`There is no sheet "${sheet}". ${suggest(sheet, sheets.keys())}`);
    return headings.tableOf(lines);
  }
  const scored = [...sheets].map(([name, lines]) => ({ name, lines, matches: headings.findHeader(lines).matches }));
  const most = Math.max(1, ...scored.map(({ matches }) => matches));
  // One word on a cover sheet may be a field's name by chance.
  const fitting = scored.filter(({ matches }) => matches >= Math.min(most, 2));
  if (fitting.length > 1) {
    const choices = fitting.map(({ name }) => `sheet=${name}`).join(' or ');
    throw badFile(`Several sheets have a header that fits. Add ${choices}`);
  }
  return headings.tableOf(fitting[0]?.lines ?? []);
}
