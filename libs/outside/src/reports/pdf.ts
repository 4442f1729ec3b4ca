import { setImmediate as letOthersRun } from 'node:timers/promises';
import { HeadraceError } from '@app/engine';
import { isNumeric } from '@app/expression';
import PDFDocument from 'pdfkit';
import { Typesetter, type Line } from './pdf-text.js';
import { cellText, type Renderer, type RenderOptions, type Row, type Table } from './table.js';

const MAX_COLUMNS = 30;
const PAGES = { A4: [595.28, 841.89], LETTER: [612, 792] } as const;
const [MARGIN, PADDING, FONT_SIZE, TITLE_SIZE, LEADING] = [36, 3, 8, 14, 1.45];
const LINE = FONT_SIZE * LEADING;
const [SAMPLED_ROWS, SAMPLED_CHARACTERS] = [200, 200];

interface Cell {
  lines: Line[];
  flushRight: boolean;
}

const sum = (numbers: readonly number[]): number => numbers.reduce((total, number) => total + number, 0);
const depthOf = (cells: readonly Cell[]): number => Math.max(...cells.map(({ lines }) => lines.length));

/** Narrow columns get what they want, and the wide ones share the rest. */
function fit(wanted: readonly number[], available: number): number[] {
  const spare = available - sum(wanted);
  if (spare >= 0) return wanted.map((width) => width + spare / wanted.length);
  let [left, cap] = [available, 0];
  for (const [index, width] of wanted.toSorted((a, b) => a - b).entries()) {
    cap = left / (wanted.length - index);
    if (width > cap) break;
    left -= width;
  }
  return wanted.map((width) => Math.min(width, cap));
}

/** Lays a table out on pages. The first rows decide the widths of the columns, and whether the pages lie on their side. */
class TablePages {
  readonly document: PDFKit.PDFDocument;
  readonly typesetter = new Typesetter();
  private readonly widths: number[];
  private readonly header: Cell[];
  private readonly bottom: number;
  private pages = 0;
  private y = 0;
  private rowsOnPage = 0;

  constructor(
    private readonly table: Table,
    sample: readonly Row[],
    { pageSize }: RenderOptions,
  ) {
    const { columns, title } = table;
    const wanted = columns.map((column, index) => {
      const texts = [column.header, ...sample.slice(0, SAMPLED_ROWS).map((row) => cellText(row[index]!, column))];
      const lines = texts.flatMap((text) => this.typesetter.lines(text.slice(0, SAMPLED_CHARACTERS).toWellFormed()));
      return (Math.max(...lines.map(({ width }) => width)) + 2) * FONT_SIZE + 2 * PADDING;
    });
    const [short, long] = PAGES[pageSize];
    const size = sum(wanted) > short - 2 * MARGIN ? ([long, short] as const) : ([short, long] as const);
    this.widths = fit(wanted, size[0] - 2 * MARGIN);
    this.bottom = size[1] - MARGIN;
    this.header = this.cells(columns.map(({ header }) => header)).map((cell, index) => ({
      ...cell,
      flushRight: cell.flushRight || sample.some((row) => isNumeric(row[index])),
    }));
    this.document = new PDFDocument({
      size: [...size],
      margin: 0,
      autoFirstPage: false,
      // It would keep every word of the document.
      fontLayoutCache: false,
      info: { Creator: 'Headrace', ...(title && { Title: title }) },
    });
    this.addPage();
  }

  add(row: Row): void {
    let cells = this.cells(row);
    if (depthOf(cells) > this.linesLeft && this.rowsOnPage > 0) this.addPage();
    // A row that is higher than a page goes on over the next ones.
    while (depthOf(cells) > this.linesLeft) {
      const fitting = this.linesLeft;
      this.draw(cells.map((cell) => ({ ...cell, lines: cell.lines.slice(0, fitting) })));
      cells = cells.map((cell) => ({ ...cell, lines: cell.lines.slice(fitting) }));
      this.addPage();
    }
    this.draw(cells, this.rowsOnPage++ % 2 === 1 ? '#f3f4f6' : undefined);
  }

  /** What has been finished since the last call. */
  *output(): Iterable<Uint8Array> {
    for (let piece; (piece = this.document.read() as Uint8Array | null);) yield piece;
  }

  private get linesLeft(): number {
    return Math.floor((this.bottom - this.y - PADDING) / LINE);
  }

  private cells(row: Row): Cell[] {
    return this.table.columns.map((column, index) => {
      const value = row[index]!;
      const lines = this.typesetter.lines(cellText(value, column), (this.widths[index]! - 2 * PADDING) / FONT_SIZE);
      return { lines, flushRight: isNumeric(value) || lines[0]!.rightToLeft };
    });
  }

  private addPage(): void {
    const width = sum(this.widths);
    this.document.addPage();
    [this.y, this.rowsOnPage] = [MARGIN, 0];
    if (++this.pages === 1 && this.table.title) {
      for (const line of this.typesetter.lines(this.table.title, width / TITLE_SIZE)) {
        const indent = line.rightToLeft ? width - line.width * TITLE_SIZE : 0;
        this.write(line, MARGIN + indent, this.y + TITLE_SIZE, TITLE_SIZE);
        this.y += TITLE_SIZE * LEADING;
      }
      this.y += LINE;
    }
    const number = this.typesetter.lines(String(this.pages))[0]!;
    this.write(number, MARGIN + width - number.width * FONT_SIZE, this.bottom + 2 * FONT_SIZE, FONT_SIZE);
    this.draw(this.header, '#d5dae1');
    if (this.linesLeft < 1)
      throw new HeadraceError('LIMIT_EXCEEDED', 'The title and the headers leave no room for rows on a page');
  }

  private draw(cells: readonly Cell[], background?: string): void {
    const height = depthOf(cells) * LINE + PADDING;
    if (background) this.document.rect(MARGIN, this.y, sum(this.widths), height).fill(background).fillColor('black');
    let left = MARGIN;
    cells.forEach(({ lines, flushRight }, index) => {
      const width = this.widths[index]!;
      lines.forEach((line, depth) => {
        const x = left + (flushRight ? width - PADDING - line.width * FONT_SIZE : PADDING);
        this.write(line, x, this.y + PADDING / 2 + FONT_SIZE * 1.1 + depth * LINE, FONT_SIZE);
      });
      left += width;
    });
    this.y += height;
  }

  private write({ spans }: Line, x: number, baseline: number, size: number): void {
    for (const { font, text, features, width } of spans) {
      // With `features`, even none, PDFKit lays the span out as a whole, and not word by word from the left.
      const options = { features, lineBreak: false, baseline: 'alphabetic' } as PDFKit.Mixins.TextOptions;
      this.document.font(font as unknown as Buffer, size).text(text, x, baseline, options);
      x += width * size;
    }
  }
}

export const render: Renderer = async function* (table, options) {
  if (table.columns.length > MAX_COLUMNS)
    throw new HeadraceError('LIMIT_EXCEEDED', `A PDF can have ${MAX_COLUMNS} columns at most`);
  let pages: TablePages | undefined;
  for await (const rows of table.batches) {
    pages ??= new TablePages(table, rows, options);
    for (const row of rows) {
      pages.add(row);
      if (pages.document.readableLength === 0) continue;
      yield* pages.output();
      await letOthersRun();
    }
  }
  const { document, typesetter } = pages ?? new TablePages(table, [], options);
  document.end();
  yield* document as AsyncIterable<Uint8Array>;
  if (typesetter.missing) options.warn(`Characters that no font has are spelt out, such as [${typesetter.missing}]`);
};
