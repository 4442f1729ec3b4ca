import { isNumberType, type Field } from '@app/engine';
import { numberReadings } from './numbers.js';
import { isBlank, SheetNumber, type Cell, type Line } from './table.js';

const LONGEST_LABEL = 200;
const ONLY_A_TOTAL = /^\W*((sub|grand)\W?totals?|zwischensumme|gesamtsumme|sous-total)\W*$/i;
/** This could also be a name. */
const TOTAL = /^\W*(totals?|sum|summe|gesamt)\W*$/i;
const TOTAL_WORD = /\b((sub)?totals?|sum|summe|gesamt)\b/i;
const NOTES = [
  /^(\w+ )?(exported|printed|generated|created|downloaded|prepared|updated)( by\b|:| (on |at |from )?\D{0,12}\d)/i,
  /^(exported|downloaded|generated) (from|with)\b/i,
  /^(page|seite) \d+( ?(of|von|\/) ?\d+)?$/i,
  /^(source|notes?|totals?):/i,
  /^\W*(\d+ (rows?|records?)( \w+)?|end of (report|file|list|data))\W*$/i,
  /^(©|[*#]+ )/,
];
const CONVENTIONS = ['point', 'comma'] as const;

const textOf = (cell: Cell): string => (typeof cell === 'string' ? cell.trim().slice(0, LONGEST_LABEL) : '');
const filled = ({ cells }: Line): Cell[] => cells.filter((cell) => !isBlank(cell));

function amountOf(cell: Cell, convention: string): number {
  return Number((cell instanceof SheetNumber ? cell.digits : numberReadings(textOf(cell))[convention]) ?? 0);
}

/** The running sums of one column under one convention, worked out only if a row looks like a total. */
function runningSums(rows: readonly Line[]): (column: number, convention: string) => number[] {
  const known = new Map<string, number[]>();
  return (column, convention) => {
    let sums = known.get(`${column} ${convention}`);
    if (!sums) {
      known.set(`${column} ${convention}`, (sums = [0]));
      for (const { cells } of rows) sums.push(sums.at(-1)! + amountOf(cells[column], convention));
    }
    return sums;
  };
}

/** The label of a row that has one with a word such as "Total", and else only amounts. */
function totalsLabel({ cells }: Line, columns: ReadonlyMap<number, Field>): string | undefined {
  const at = cells.findIndex((cell) => TOTAL_WORD.test(textOf(cell)));
  if (at < 0) return undefined;
  const isAmount = ({ type, isId }: Field) => isNumberType(type) && !isId;
  const rest = [...columns].filter(([column]) => column !== at && !isBlank(cells[column]));
  return rest.every(([, field]) => isAmount(field)) ? textOf(cells[at]) : undefined;
}

/** The indexes of the rows of totals. Those from `end` on are notes. */
function findTotals(rows: readonly Line[], columns: ReadonlyMap<number, Field>, end: number): number[] {
  const sumsOf = runningSums(rows);
  const amounts = [...columns].filter(([, { type }]) => isNumberType(type)).map(([column]) => column);
  const addsUp = (from: number, at: number) =>
    amounts.some((column) =>
      CONVENTIONS.some((convention) => {
        const sums = sumsOf(column, convention);
        const [sum, stated] = [sums[at]! - sums[from]!, sums[at + 1]! - sums[at]!];
        // The subtotals above a total count its rows a second time.
        return (
          stated !== 0 &&
          [1, from === 0 && totals.length > 0 ? 2 : 1].some((times) => Math.abs(sum / times - stated) < 0.005)
        );
      }),
    );

  const totals: number[] = [];
  rows.forEach((row, at) => {
    const label = totalsLabel(row, columns);
    if (label === undefined || at === 0) return;
    const from = (totals.at(-1) ?? -1) + 1;
    // As in "Fruit Total". Without such a sign, to equal one row above is chance.
    const group = label.replace(TOTAL_WORD, '').trim();
    const namesGroup = group !== '' && rows[at - 1]!.cells.some((cell) => textOf(cell) === group);
    const sumsUp = (start: number) => (at - start > 1 || namesGroup || TOTAL.test(label)) && addsUp(start, at);
    if (ONLY_A_TOTAL.test(label) || (TOTAL.test(label) && at >= end - 1) || sumsUp(from) || sumsUp(0)) totals.push(at);
  });
  return totals;
}

/** By line, the totals and notes among the rows. In a text column they would pass for data. */
export function footerFaults(
  header: Line,
  rows: readonly Line[],
  columns: ReadonlyMap<number, Field>,
): Map<number, string> {
  const faults = new Map<number, string>();
  if (filled(header).length < 2) return faults;
  const isLone = (row: Line) => filled(row).length === 1;
  const readsAsNote = (row: Line) => {
    const [first, ...rest] = filled(row);
    return rest.length === 0 && NOTES.some((note) => note.test(textOf(first)));
  };
  const end = rows.findLastIndex((row) => !isLone(row)) + 1;
  const totals = findTotals(rows, columns, end || rows.length);

  // One cell may be a whole row, so it takes a second sign: its words, or its place under the table's end.
  const linesOf = ({ cells }: Line) =>
    cells
      .map((cell) => (typeof cell === 'string' ? cell : ''))
      .join('')
      .split('\n').length;
  const firstGap =
    end > 1 ? rows.findIndex((row, at) => at > 0 && row.line > rows[at - 1]!.line + linesOf(rows[at - 1]!)) : -1;
  const setApart = firstGap >= end && !rows.slice(0, firstGap).some(isLone);
  const footer = Math.min(totals.find((at) => at >= end - 1) ?? Infinity, setApart ? firstGap : Infinity);
  rows.forEach((row, at) => {
    if (at >= footer || readsAsNote(row))
      faults.set(row.line, 'This looks like a note and not a row. Remove it, or fill another cell if it is data');
  });
  for (const at of totals)
    faults.set(rows[at]!.line, 'This looks like a row of totals. Remove it, or make it the first row if it is data');
  return faults;
}
