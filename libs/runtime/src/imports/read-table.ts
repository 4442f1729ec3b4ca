import { LIMITS, type Model } from '@app/engine';
import { readCsv } from './csv.js';
import { Headings } from './header.js';
import { readJsonLines } from './json-lines.js';
import { badFile, tooLarge, type ImportOptions } from './options.js';
import { LAST_LINE, type Table } from './table.js';
import { readXlsx } from './xlsx.js';

const ZIP = '504b0304';
const OLD_OFFICE = 'd0cf11e0';
/** Also after one line of something else, which is then rejected as a line, and not as bad CSV. */
const JSON_START = /^\s*(?:\[\s*)?\{|^.*\r?\n\{ ?"\w+": ?/;

function decode(bytes: Buffer, encoding: string): string {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw badFile(
      `The file cannot be read as ${encoding}. Save it as UTF-8, or name its encoding, as in encoding=windows-1252 or encoding=utf-16le`,
    );
  }
}

function assertFewLines(text: string): void {
  const lineBreak = /\r\n?|\n/g;
  for (let lines = 1; lineBreak.test(text); lines++) if (lines > LAST_LINE) throw tooLarge(`${LAST_LINE} lines`);
}

async function readFormat(bytes: Buffer, headings: Headings, options: ImportOptions): Promise<Table> {
  const { format, encoding } = options;
  const magic = bytes.toString('hex', 0, 4);
  if (magic === OLD_OFFICE) throw badFile('This is an XLS file, or has a password. Save it as XLSX without one');
  if (format ? format === 'xlsx' : magic === ZIP) return readXlsx(bytes, headings, options);
  const text = decode(bytes, encoding);
  assertFewLines(text);
  const isJson = format ? format === 'jsonl' : JSON_START.test(text);
  return isJson ? readJsonLines(text, headings) : readCsv(text, headings, options);
}

export async function readTable(bytes: Buffer, model: Model, options: ImportOptions): Promise<Table> {
  if (bytes.length === 0) throw badFile('The file is empty. Send it as the body of the request');
  const table = await readFormat(bytes, new Headings(model, options.ignore), options);
  if (table.rows.length > LIMITS.importRows) throw tooLarge(`${LIMITS.importRows} rows`);
  if (table.rows.length * table.fields.length > LIMITS.importCells) throw tooLarge(`${LIMITS.importCells} cells`);
  return table;
}
