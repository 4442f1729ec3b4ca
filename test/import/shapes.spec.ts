import { strToU8 } from 'fflate';
import { startRig } from '../support/service.js';
import { number, upload, workbook } from './upload.js';

let rig;
beforeAll(async () => {
  rig = await startRig(
    'CREATE TABLE item (id serial PRIMARY KEY, name text, code text, price numeric, note text)',
    'Item=item',
  );
});
beforeEach(() => rig.db.query('TRUNCATE item'));
afterAll(() => rig.stop());

const send = (file, query?) => upload(rig, 'Item', file, query);
const stored = async () =>
  (await rig.db.query(`SELECT concat_ws('|', name, code, price, note) AS row FROM item ORDER BY id`)).map(
    ({ row }) => row,
  );

function formatted(format, digits, column = 'code') {
  const styles = `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="${format.replaceAll('"', '&quot;')}"/></numFmts>
    <cellStyleXfs><xf numFmtId="0"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>`;
  return workbook(
    { S: [[column], [{ ...number(digits), attributes: 's="1"' }]] },
    { 'xl/styles.xml': strToU8(styles) },
  );
}

it.each([
  ['empty trailing cells', 'name,price,note\nA,1,x\nB,2,\nPrinted mug,,', ['A|1|x', 'B|2', 'Printed mug']],
  ['one column', 'name\nA\nSubtotal\n\nExported by Ann', ['A', 'Subtotal', 'Exported by Ann']],
  ['names like totals', 'name,price\nA,1\nTotal Care,1\nTotal,7\nB,2', ['A|1', 'Total Care|1', 'Total|7', 'B|2']],
  ['a separator after every row', 'name,price\nA,1,\nB,2,', ['A|1', 'B|2']],
  ['an empty line after every row', 'name,price\n\nA,1\n\nB,2\n\nC,\n', ['A|1', 'B|2', 'C']],
  ['codes with an E', 'code\n12E45\n="1.2E+15"', ['12E45', '1.2E+15']],
  ['a postcode', formatted('00000', 1234), ['01234']],
  ['a long postcode', formatted('00000\\-0000', 12345678), ['01234-5678']],
  ['an invoice number', formatted('"INV-"000', 1234), ['INV-1234']],
  ['a padded amount', formatted('00000', 12.5, 'price'), ['12.5']],
])('reads %s', async (_, file, rows) => {
  expect((await send(file)).status).toBe(200);
  expect(await stored()).toEqual(rows);
});

it.each([
  ['a padded note', 'name,price,note\nA,1,x\nExported by Ann,,', { 3: 'a note' }],
  ['a note in a sheet', workbook({ S: [['name', 'price'], ['A', number(1)], ['Exported by Ann']] }), { 3: 'a note' }],
  ['a note set apart', 'name,price\nA,1\nB,2\n,\nAsk Ann,', { 5: 'a note' }],
  [
    'totals and a footer',
    'name,price\nA,1\nSubtotal,1\nB,2\nTotal,3\nAsk Ann,',
    { 3: 'totals', 5: 'totals', 6: 'a note' },
  ],
  ['totals of groups', 'name,price\nA,1\nB,2\nFruit Total,3\nTea,4\nTea Total,4\nC,1', { 4: 'totals', 6: 'totals' }],
  ['a long row', 'name,price,note\nA,1,234.50,\nB,2,', { 2: '4 cells and the header has 3' }],
  ['only long rows', 'name,price,note\nA,1,234.50,', { 2: '4 cells' }],
  ['a short row', 'name,code,price\nA,x,5\nB,7', { 3: '2 cells and the header has 3' }],
  ['rounded codes', 'name;code\nA;1.23457E+15\nB;1,23457E+15', { 2: 'lost digits', 3: 'lost digits' }],
  ['cents', 'name,price\nA,50¢', { 2: 'a fraction of a currency' }],
  ['a code in a format that is not followed', formatted('000.00', 1.5), { 2: 'its format 000.00' }],
])('names the line of %s', async (_, file, causes) => {
  expect((await send(file)).rejected).toEqual(
    Object.entries(causes).map(([line, cause]) => [Number(line), expect.stringContaining(cause)]),
  );
});

it('is quick over empty lines and endless tags, and limits lines', async () => {
  const startMs = Date.now();
  expect((await send(`name,price\nA,1\n${'\n'.repeat(200_000)}B,x`)).rejected[0][0]).toBe(200_003);
  const endless = { 'x.xml': strToU8(`<c${' r="A1"'.repeat(100_000)}`) };
  expect((await send(workbook({ S: [['name'], ['A']] }, endless))).status).toBe(200);
  expect((await send(`name\n${'\n'.repeat(2 ** 20)}`)).error).toContain('1048576 lines at most');
  expect(Date.now() - startMs).toBeLessThan(10_000);
});
