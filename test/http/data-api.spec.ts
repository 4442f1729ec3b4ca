import { startRig } from '../support/service.js';

let rig;
beforeAll(async () => {
  const schema = `CREATE TABLE item (id serial PRIMARY KEY, name text DEFAULT 'unnamed', parent_id int REFERENCES item, pin text);
    CREATE TABLE log (line text);
    CREATE VIEW tally AS SELECT name, count(*) AS items FROM item GROUP BY name`;
  rig = await startRig(schema, 'Item=item,Log=log,Tally=tally', { HEADRACE_SENSITIVE_FIELDS: 'Item.pin' });
});
beforeEach(() =>
  rig.db.query(
    "TRUNCATE item RESTART IDENTITY; INSERT INTO item (name, pin) VALUES ('a', '1234'), ('b', NULL), ('c', NULL)",
  ),
);
afterAll(() => rig.stop());

const call = (path, body?) => rig.data('POST', path, body);
const names = async () => (await rig.db.query('SELECT name FROM item ORDER BY id')).map(({ name }) => name);

it('creates rows in the order of the list, so that one can refer to an earlier one', async () => {
  const rows = [{ name: 'd', parentId: null }, {}, { name: 'f', parentId: 5 }, {}, {}];
  expect(await call('/Item/createList', rows)).toEqual(['4', '5', '6', '7', '8']);
  expect(await call('/Item/getById', { id: 6 })).toEqual({ id: '6', name: 'f', parentId: '5' });
  expect(await call('/Item/createList', [])).toEqual([]);
});

it('updates all of a list or none of it', async () => {
  expect(await call('/Item/updateOne', { id: 9, name: 'x' })).toBe(false);
  expect((await rig.post('/Item/updateList', [{ id: 1, name: 'x' }, { id: 9 }])).status).toBe(404);
  expect(await names()).toEqual(['a', 'b', 'c']);
  expect(await call('/Item/updateList', [{ id: 3, name: 'z' }, { id: '2', name: null }, { id: 1 }])).toBe(true);
  expect(
    await call('/Item/updateByFilter', { filters: ['name', 'IS NOT SET', null], values: { name: '{{ @id }}' } }),
  ).toBe(1);
  expect(await names()).toEqual(['a', '{{ @id }}', 'z']);
});

it('deletes by id', async () => {
  expect([await call('/Item/deleteById?id=2'), await call('/Item/deleteById?id=2')]).toEqual([true, false]);
  expect(await call('/Item/deleteByIds?ids=1,9')).toBe(true);
  expect(await names()).toEqual(['c']);
  expect(await call('/Item/deleteByIds?ids=3&ids=9')).toBe(true);
});

it('reads by ids, by pages and as a count', async () => {
  expect((await call('/Item/getByIds', { ids: [3, 9, '1', 3] })).map(({ name }) => name)).toEqual(['c', 'a']);
  expect(await call('/Item/getById', { id: 9 })).toBeNull();
  expect(await call('/Item/searchPage', { fields: ['pin'], orders: 'name DESC', pageSize: 2, pageNumber: 2 })).toEqual({
    rows: [{ id: '1', pin: '1234' }],
    pageNumber: 2,
    pageSize: 2,
    totalCount: 3,
    totalPages: 2,
  });
  expect(await call('/Item/count')).toEqual({ total: '3', groups: null });
});

it('serves views and tables without a key by filters', async () => {
  expect(await call('/Log/createOne', { line: 'x' })).toBeNull();
  expect(await call('/Log/updateByFilter', { filters: ['line', '=', 'x'], values: { line: 'y' } })).toBe(1);
  expect((await rig.post('/Log/getById', { id: 1 })).error).toContain('no primary key');
  expect(await call('/Tally/searchList', { filters: ['name', '=', 'a'] })).toEqual([{ name: 'a', items: '1' }]);
  expect(await rig.post('/Tally/createOne', { name: 'x' })).toMatchObject({
    status: 400,
    error: expect.stringContaining('view'),
  });
});
