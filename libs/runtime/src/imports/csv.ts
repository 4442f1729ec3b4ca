import { setImmediate as breathe } from 'node:timers/promises';
import { LIMITS, messageOf } from '@app/engine';
import { HEADER_ROWS, type Headings } from './header.js';
import { badFile, SEPARATORS, tooLarge, type ImportOptions } from './options.js';
import { isBlank, type Line, type Table } from './table.js';

const CHUNK_BYTES = 16 * 1024;
const MAX_ROWS = LIMITS.importRows + HEADER_ROWS + 1;
const LINE_BREAK = /\r\n?/g;

/** Reads in chunks, so that other requests are served meanwhile. It stops once it has `maxRows` rows that are not empty. */
async function readLines(
  bytes: Buffer,
  delimiter: string,
  maxRows: number,
): Promise<{ lines: Line[]; fault?: string }> {
  const { parse } = await import('csv-parse');
  const lines: Line[] = [];
  let line = 1;
  const parser = parse({
    delimiter,
    record_delimiter: '\n',
    relax_column_count: true,
    relax_quotes: true,
    skip_empty_lines: true,
    trim: true,
    on_record: (cells: string[], { empty_lines }) => {
      if (!cells.every(isBlank)) lines.push({ line: line + empty_lines, cells });
      line += cells.join('').split('\n').length;
      return null;
    },
  });
  // Errors reach the callbacks below.
  parser.on('error', () => undefined).resume();
  for (let at = 0; lines.length < maxRows; at += CHUNK_BYTES) {
    const last = at >= bytes.length;
    const error = await new Promise((done) =>
      last ? parser.end(done) : parser.write(bytes.subarray(at, at + CHUNK_BYTES), done),
    );
    // The rest of the parser's message can quote a sensitive value.
    if (error)
      return {
        lines,
        fault: `Line ${line + parser.info.empty_lines} cannot be read as CSV. ${messageOf(error).split(':')[0]}`,
      };
    if (last) break;
    // The parser is slow over rows of another width than the first, so these count even if they are empty.
    if (parser.info.invalid_field_length > MAX_ROWS) throw tooLarge(`${LIMITS.importRows} rows`);
    await breathe();
  }
  return { lines };
}

/** The separator under which the header names the most fields. */
async function separatorOf(bytes: Buffer, headings: Headings): Promise<string> {
  let best = { delimiter: ',', matches: 0 };
  for (const delimiter of Object.values(SEPARATORS)) {
    const { matches } = headings.findHeader((await readLines(bytes, delimiter, HEADER_ROWS)).lines);
    if (matches > best.matches) best = { delimiter, matches };
  }
  return best.delimiter;
}

export async function readCsv(text: string, headings: Headings, { separator }: ImportOptions): Promise<Table> {
  const bytes = Buffer.from(text.replace(LINE_BREAK, '\n'));
  const delimiter = separator ? SEPARATORS[separator] : await separatorOf(bytes, headings);
  const { lines, fault } = await readLines(bytes, delimiter, MAX_ROWS);
  if (fault) throw badFile(fault);
  if (lines.length >= MAX_ROWS) throw tooLarge(`${LIMITS.importRows} rows`);
  return headings.tableOf(lines, delimiter);
}
