import { strToU8, zipSync } from 'fflate';
import { TOKEN } from '../support/api.js';

export async function upload(rig, model, body, query = '') {
  const headers = { authorization: `Bearer ${TOKEN}` };
  const response = await fetch(`${rig.url}/${model}/import?${query}`, { method: 'POST', headers, body });
  const reply = JSON.parse(await response.text());
  const rejected = (reply.report ?? reply.data)?.rejected.map(({ line, message }) => [line, message]);
  return { status: response.status, ...reply, rejected };
}

export const number = (digits) => ({ attributes: '', xml: `<v>${digits}</v>` });
export const date = (days) => ({ attributes: 's="1"', xml: `<v>${days}</v>` });

function cellXml(cell, address) {
  const { attributes, xml } =
    typeof cell === 'string' ? { attributes: 't="inlineStr"', xml: `<is><t>${cell}</t></is>` } : cell;
  return `<c r="${cell.address ?? address}" ${attributes}>${xml}</c>`;
}

const rowXml = (cells, row) =>
  `<row r="${row + 1}">${cells.map((cell, column) => cellXml(cell, String.fromCharCode(65 + column) + (row + 1))).join('')}</row>`;

/** Written by hand, since a library would choose the digits of numbers itself. */
export function workbook(sheets: Record<string, unknown[][]>, moreFiles = {}) {
  const names = Object.keys(sheets);
  const type = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  const files = {
    'xl/workbook.xml': `<workbook xmlns:r="${type}"><sheets>${names.map((name) => `<sheet name="${name}" r:id="${name}"/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships><Relationship Id="s" Type="${type}/styles" Target="styles.xml"/>${names.map((name) => `<Relationship Id="${name}" Type="${type}/worksheet" Target="worksheets/${name}.xml"/>`).join('')}</Relationships>`,
    'xl/styles.xml': '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>',
  };
  for (const name of names)
    files[`xl/worksheets/${name}.xml`] =
      `<worksheet><sheetData>${sheets[name]!.map(rowXml).join('')}</sheetData></worksheet>`;
  const parts = Object.fromEntries(Object.entries(files).map(([name, xml]) => [name, strToU8(xml)]));
  return zipSync({ ...parts, ...moreFiles }, { level: 1 });
}
