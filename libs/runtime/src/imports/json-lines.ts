import { LIMITS, messageOf, type Field } from '@app/engine';
import { isObject, parseJson, type Value } from '@app/expression';
import type { Headings } from './header.js';
import { badFile, tooLarge } from './options.js';
import type { Cell, Line, Table } from './table.js';

export function readJsonLines(text: string, headings: Headings): Table {
  const fields: Field[] = [];
  const columns = new Map<string, number | undefined>();
  const columnOf = (name: string, line: number): number | undefined => {
    if (!columns.has(name)) {
      const field = headings.ignores(name) ? undefined : headings.fieldOf(name, line);
      if (field && !fields.includes(field)) fields.push(field);
      columns.set(name, field && fields.indexOf(field));
    }
    return columns.get(name);
  };

  const readLine = (source: string, line: number): Line => {
    let row: Value;
    try {
      row = parseJson(source, LIMITS.bodyDepth);
    } catch (error) {
      // The parser's own message can quote the line, sensitive fields included.
      const reason = messageOf(error).startsWith('Invalid JSON') ? 'This line is not valid JSON' : messageOf(error);
      return { line, cells: [], fault: `${reason}; JSON Lines has one whole object on each line` };
    }
    if (!isObject(row)) return { line, cells: [], fault: 'JSON Lines has one object on each line' };
    const cells: Cell[] = [];
    for (const [name, json] of Object.entries(row)) {
      const column = columnOf(name, line);
      if (column === undefined) continue;
      if (cells[column]) return { line, cells: [], fault: `This line gives ${fields[column]!.name} twice` };
      cells[column] = { json };
    }
    return { line, cells };
  };

  if (/^\s*\[/.test(text)) throw badFile('This is a JSON list. Put one object on each line, or send it to createList');
  const rows: Line[] = [];
  for (const [index, source] of text.split(/\r\n?|\n/).entries()) {
    if (source.trim() !== '' && rows.push(readLine(source, index + 1)) > LIMITS.importRows)
      throw tooLarge(`${LIMITS.importRows} rows`);
  }
  return { fields, rows };
}
