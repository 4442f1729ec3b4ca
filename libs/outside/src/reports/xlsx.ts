// The well-kept XLSX writers hold the whole sheet in memory, and take numbers only as doubles.
import { Zip, ZipDeflate } from 'fflate';
import { cellText, type Renderer, type Row, type Table } from './table.js';
import { cell, headerCell, STYLES, xmlText } from './xlsx-cell.js';

const XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const SCHEMAS = 'http://schemas.openxmlformats.org';
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const SHEET = 'worksheets/sheet1.xml';
const [NARROWEST, WIDEST] = [10, 60];

const relationships = (targets: Record<string, string>): string =>
  `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${Object.entries(targets)
    .map(([type, target], at) => `<Relationship Id="rId${at + 1}" Type="${RELATIONS}/${type}" Target="${target}"/>`)
    .join('')}</Relationships>`;

const contentType = (part: string, type: string): string =>
  `<Override PartName="/xl/${part}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`;

/** Excel refuses a file whose sheet has a longer name, or one of these characters in it. */
const sheetName = (title = ''): string =>
  title
    .slice(0, 31)
    .replace(/[[\]:*?/\\'\p{Cc}\p{Cs}]/gu, ' ')
    .trim()
    .replace(/^history$/i, '') || 'Report';

const fixedParts = (title: string | undefined): Record<string, string> => ({
  '[Content_Types].xml':
    `<Types xmlns="${SCHEMAS}/package/2006/content-types">` +
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>' +
    `${contentType('workbook.xml', 'sheet.main')}${contentType(SHEET, 'worksheet')}${contentType('styles.xml', 'styles')}</Types>`,
  '_rels/.rels': relationships({ officeDocument: 'xl/workbook.xml' }),
  'xl/_rels/workbook.xml.rels': relationships({ worksheet: SHEET, styles: 'styles.xml' }),
  'xl/workbook.xml': `<workbook ${MAIN} xmlns:r="${RELATIONS}"><sheets><sheet name="${xmlText(sheetName(title))}" sheetId="1" r:id="rId1"/></sheets></workbook>`,
  'xl/styles.xml': `<styleSheet ${MAIN}>${STYLES}</styleSheet>`,
});

const letterOf = (index: number): string =>
  (index < 26 ? '' : letterOf(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));

async function* sheet({ columns, batches }: Table): AsyncIterable<string> {
  const letters = columns.map((_, index) => letterOf(index));
  const opening = (sample: readonly Row[]) => {
    const widths = columns.map((column, index) => {
      const lengths = sample.map((row) => cellText(row[index]!, column).length);
      const width = Math.min(WIDEST, Math.max(NARROWEST, column.header.length, ...lengths)) + 2;
      return `<col min="${index + 1}" max="${index + 1}" width="${width}" customWidth="1"/>`;
    });
    const headers = columns.map(({ header }, index) => headerCell(`${letters[index]}1`, header));
    return (
      `${XML}<worksheet ${MAIN}><sheetViews><sheetView workbookViewId="0">` +
      '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>' +
      `<cols>${widths.join('')}</cols><sheetData><row r="1">${headers.join('')}</row>`
    );
  };
  let line = 1;
  const rowXml = (row: Row) =>
    `<row r="${++line}">${columns.map((column, index) => cell(`${letters[index]}${line}`, row[index]!, column)).join('')}</row>`;
  for await (const rows of batches) yield (line === 1 ? opening(rows) : '') + rows.map(rowXml).join('');
  yield `${line === 1 ? opening([]) : ''}</sheetData></worksheet>`;
}

export const render: Renderer = async function* (table) {
  const pieces: Uint8Array[] = [];
  const zip = new Zip((error, piece) => {
    if (error) throw error;
    pieces.push(piece);
  });
  const open = (name: string) => {
    const entry = new ZipDeflate(name);
    zip.add(entry);
    return entry;
  };
  for (const [name, xml] of Object.entries(fixedParts(table.title))) open(name).push(Buffer.from(XML + xml), true);
  const entry = open(`xl/${SHEET}`);
  for await (const xml of sheet(table)) {
    entry.push(Buffer.from(xml));
    yield* pieces.splice(0);
  }
  entry.push(new Uint8Array(), true);
  zip.end();
  yield* pieces;
};
