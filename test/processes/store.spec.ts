import { openStore } from '@app/store';
import { createTestDatabase } from '../support/database.js';

let db, stores;
beforeAll(async () => {
  db = await createTestDatabase();
  stores = await Promise.all([1, 2, 3].map(() => openStore({ url: db.url }, 4)));
});
afterAll(async () => {
  await Promise.all(stores.map((store) => store.close()));
  await db.drop();
});

it('has entities that match the migrated tables in columns, types and nullability', async () => {
  const [{ dataSource }] = stores;
  const describe = (table, name, type, nullable) => `${table}.${name} ${type}${nullable ? '' : ' NOT NULL'}`;
  const declared = dataSource.entityMetadatas.flatMap(({ tableName, columns }) =>
    columns.map((column) =>
      describe(
        tableName,
        column.databaseName,
        column.isArray ? 'ARRAY' : dataSource.driver.normalizeType(column),
        column.isNullable,
      ),
    ),
  );
  const migrated = await db.query(
    "SELECT * FROM information_schema.columns WHERE table_schema = 'headrace' AND table_name = ANY($1)",
    [dataSource.entityMetadatas.map(({ tableName }) => tableName)],
  );
  expect(declared).toContain('flow_event.id bigint NOT NULL');
  expect(declared.sort()).toEqual(
    migrated.map((row) => describe(row.table_name, row.column_name, row.data_type, row.is_nullable === 'YES')).sort(),
  );
});

it('refuses a database that a newer release has migrated', async () => {
  await db.query("INSERT INTO headrace.migrations (timestamp, name) VALUES (1898761600000, 'Later1898761600000')");
  await expect(openStore({ url: db.url }, 4)).rejects.toThrow('A newer Headrace has migrated this database');
});
