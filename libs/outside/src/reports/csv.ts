import { isNumeric, type Value } from '@app/expression';
import { stringify } from 'csv-stringify/sync';
import { cellText, looksLikeFormula, type Column, type Renderer, type Row } from './table.js';

// The library's own `escape_formulas` would turn negative numbers into text too.
function field(value: Value, column: Column): string {
  const text = cellText(value, column);
  return !isNumeric(value) && looksLikeFormula(text) ? `'${text}` : text;
}

export const render: Renderer = async function* ({ columns, batches }, { delimiter }) {
  const lines = (rows: readonly Row[], bom = false) =>
    Buffer.from(
      stringify(
        rows.map((row) => columns.map((column, index) => field(row[index]!, column))),
        // A spreadsheet that expects another delimiter must not find the start of a cell inside a text.
        { bom, delimiter, record_delimiter: 'windows', quoted_match: /[\r\n,;\t]/, quoted_empty: columns.length === 1 },
      ),
    );
  // Without the byte-order mark, Excel does not read the file as UTF-8.
  yield lines([columns.map(({ header }) => header)], true);
  for await (const rows of batches) yield lines(rows);
};
