import { startApplication } from '../support/application.js';
import { apiFlow, create, get, node, reply, rowFlow, validate } from '../support/flows.js';
import { startRig } from '../support/service.js';

const SCHEMA = `
  CREATE TABLE region (id int PRIMARY KEY);
  CREATE TABLE dept (id int PRIMARY KEY, name text, parent_id int REFERENCES dept, budget int, tenant text, code text,
    region_id int REFERENCES region);
  CREATE TABLE emp (id serial PRIMARY KEY, name text, dept_id int REFERENCES dept, pay int);
  CREATE TABLE move (id int PRIMARY KEY, from_id int REFERENCES dept, to_id int REFERENCES dept)`;
const ROWS = `SET LOCAL headrace.skip_flows = on; DELETE FROM move; DELETE FROM emp; DELETE FROM dept;
  INSERT INTO dept VALUES (1, 'top', NULL, 100, 'a'), (2, 'sales', 1, 150, 'a'), (3, 'empty', 2, 10, 'b');
  INSERT INTO emp VALUES (1, 'ann', 1, 120), (2, 'bob', 2, 50), (3, 'cy', 2, 110), (4, 'dee', NULL, 70);
  INSERT INTO move VALUES (1, 1, 2); SELECT setval('emp_id_seq', 100)`;

let rig;
beforeAll(async () => {
  rig = await startRig(SCHEMA, 'Dept=dept,Emp=emp,Move=move', { HEADRACE_SENSITIVE_FIELDS: 'Dept.code' });
});
beforeEach(() => rig.db.query(ROWS));
afterAll(() => rig.stop());

const search = async (model, body) => (await rig.data('POST', `/${model}/searchList`, body)).map(({ id }) => +id);
const searchFlow = (model, params, more?) =>
  apiFlow('f', [get('ids', model, 'OneFieldValues', { fields: ['id'], ...params }), reply({ ids: '{{ ids }}' })], more);
const found = async (params?) => (await rig.fire('f', params)).data.ids;

// prettier-ignore
it.each([
  ['Emp', 'deptId.name = "sales"', [2, 3]],
  ['Emp', 'dept.parent.name = "top" or pay = 70', [2, 3, 4]],
  ['Emp', 'dept.name != "sales"', [1]],
  ['Emp', 'dept.parentId IS NOT SET', [1, 4]],
  ['Emp', 'dept.name NOT IN ["top"]', [2, 3]],
  ['Emp', 'dept.name NOT IN []', [1, 2, 3, 4]],
  ['Emp', 'dept = 1', [1]],
  ['Emp', 'dept.empList.name = "bob"', [2, 3]],
  ['Emp', 'dept.empList.name != "bob"', [1, 4]],
  ['Emp', 'dept.empList.dept.parent.name = "top"', [2, 3]],
  ['Emp', 'dept.id PARENT OF ["1/7"]', [1]],
  ['Emp', 'pay > {{ @dept.budget }}', [1]],
  ['Emp', 'dept.budget < {{ @parent.pay }}', [1]],
  ['Emp', 'dept.budget > {{ @parentId.budget }}', [2, 3]],
  ['Emp', '(name, pay) IN [["ann", 120], ["bob", 110], ["cy", 110]]', [1, 3]],
  ['Emp', [['name', 'pay'], 'not in', ['ann', 120]], [2, 3, 4]],
  ['Emp', ['name, pay', 'IN', []], []],
  ['Emp', [['dept.name', 'dept.budget'], 'NOT IN', []], [1, 2, 3, 4]],
  ['Dept', 'budget > {{ @parent.budget }}', [2]],
  ['Dept', 'empList.pay > 100', [1, 2]],
  ['Dept', 'empList.pay > {{ @parent.budget }}', [1]],
  ['Dept', 'empList.pay > {{ @parent.parent.budget }}', [2]],
  ['Dept', 'empList.name NOT CONTAINS "B"', [1, 3]],
  ['Dept', 'empList.pay NOT BETWEEN [40, 60]', [1, 3]],
  ['Dept', 'empList.name = "bob" AND empList.pay = 110', [2]],
  ['Dept', '(empList.name, empList.pay) IN ["bob", 110]', []],
  ['Dept', '(empList.name, empList.pay) NOT IN ["bob", 50]', [1, 3]],
  ['Dept', 'empList IN [1, 4]', [1]],
  ['Dept', 'empList = null', [3]],
  ['Dept', 'moveListByToId IS SET', [2]],
])('finds %s rows by %j, in the data API and in a flow', async (model, filters, ids) => {
  expect(await search(model, { filters })).toEqual(ids);
  await rig.publish(searchFlow(model, { filters }));
  expect(await Promise.all([found(), found(), found()])).toEqual([ids, ids, ids]);
});

it('orders by a related field, with the key for ties', async () => {
  expect(await search('Emp', { orders: 'dept.name' })).toEqual([2, 3, 1, 4]);
  expect(await search('Dept', { orders: '["parent.id", "DESC"]' })).toEqual([1, 3, 2]);
});

it.each([
  [{ filters: 'region.id = 1' }, 'no relation "region" to a listed model'],
  [{ filters: 'moveList IS SET' }, 'no field "moveList"'],
  [{ filters: 'parent.parent.parent.parent.parent.id = 1' }, '4 relations at most'],
  [{ filters: 'budget > {{ @empList.pay }}' }, 'many values'],
  [{ filters: 'name != {{ name }}' }, 'only flows have variables'],
  [{ filters: '(id, name) = [1, "a"]' }, 'IN or NOT IN only'],
  [{ filters: '(id, name) IN [[1]]' }, 'lists of 2 values'],
  [{ filters: '(id, name) IN [[1, null]]' }, 'cannot have null'],
  [{ filters: '(id, parent.name) IN [[1, "a"]]' }, 'one row'],
  [{ orders: 'empList.pay' }, 'many values'],
])('refuses %j', async (body, message) => {
  expect(await rig.post('/Dept/searchList', body)).toMatchObject({
    status: 400,
    error: expect.stringContaining(message),
  });
});

it('refuses to page by a related field', async () => {
  const params = { model: 'Emp', orders: 'dept.name', pageParamNaming: 'page' };
  const flow = apiFlow('f', [node('pages', 'LoopByPage', params, { childNodes: [reply({ page: '{{ page }}' })] })]);
  await expect(rig.publish(flow)).rejects.toThrow('Pages cannot be ordered');
});

it('keeps what a placeholder gives a value', async () => {
  await rig.publish(searchFlow('Emp', { filters: 'name = {{ TriggerParams.name }} AND pay > -1' }));
  expect(await found({ name: 'bob' })).toEqual([2]);
  expect(await found({ name: '"x" OR pay > 0' })).toEqual([]);
});

it.each([
  'empList.name != {{ TriggerParams.none }}',
  'empList.name NOT IN {{ TriggerParams.none }}',
  'empList.name NOT IN ["x", {{ TriggerParams.none }}]',
  'empList.pay NOT BETWEEN [1, {{ TriggerParams.none }}]',
  'parent.name NOT IN {{ TriggerParams.none }}',
  '(id, name) NOT IN {{ TriggerParams.none }}',
  '(id, name) NOT IN [[1, {{ TriggerParams.none }}]]',
  '(id, name) NOT IN [{{ TriggerParams.none }}]',
])('lets the missing value in %s match no row, and fail a write', async (filters) => {
  await rig.publish(searchFlow('Dept', { filters }));
  expect(await found()).toEqual([]);
  await rig.publish(
    apiFlow('f', [node('a', 'UpdateData', { modelName: 'Dept', filters, rowTemplate: { budget: 0 } })]),
  );
  expect(await rig.fire('f')).toMatchObject({ errorCode: 'MISSING_VALUE' });
});

it('updates by a related field', async () => {
  await rig.data('POST', '/Emp/updateByFilter', { filters: 'dept.name = "sales"', values: { pay: 1 } });
  expect(await search('Emp', { filters: 'pay = 1' })).toEqual([2, 3]);
});

it('keeps related rows inside the dataScope', async () => {
  const dataScope = 'tenant = {{ TriggerParams.tenant }}';
  await rig.publish(searchFlow('Dept', { filters: 'deptList.name = "empty" OR parent.name = "sales"' }, { dataScope }));
  expect([await found({ tenant: 'a' }), await found({ tenant: 'b' })]).toEqual([[], []]);
  await rig.publish(searchFlow('Emp', { orders: 'dept.name' }, { dataScope }));
  expect(await found({ tenant: 'b' })).toEqual([1, 2, 3, 4]);
});

it('checks a new row against a dotted dataScope', async () => {
  const hire = create('a', 'Emp', { deptId: '{{ TriggerParams.dept }}' });
  await rig.publish(apiFlow('f', [hire], { dataScope: 'dept.tenant = "a"' }));
  expect(await rig.fire('f', { dept: 1 })).toMatchObject({ status: 200 });
  expect(await rig.fire('f', { dept: 3 })).toMatchObject({ errorCode: 'OUT_OF_SCOPE' });
});

it("keeps a value that is compared with a related model's sensitive field out of the history", async () => {
  const nodes = [
    get('n', 'Emp', 'Count', { filters: 'dept.code = {{ TriggerParams.guess }}' }),
    validate('v', 'n > 0'),
  ];
  await rig.publish(apiFlow('secret', nodes));
  await rig.fire('secret', { guess: 'open-sesame' });
  const [{ id }] = await rig.runs({ flow: 'secret' });
  expect(JSON.stringify(await rig.run(id))).not.toContain('open-sesame');
});

it('creates one row when concurrent runs look for it through a relation', async () => {
  const hire = { ...create('hire', 'Emp', { deptId: 3 }), nodeCondition: 'vacant' };
  await rig.publish(apiFlow('f', [get('vacant', 'Dept', 'Exist', { filters: 'id = 3 AND empList IS NOT SET' }), hire]));
  const replies = await Promise.all(Array.from({ length: 12 }, () => rig.fire('f')));
  expect(replies.map(({ status }) => status)).toEqual(Array(12).fill(200));
  expect(await search('Emp', { filters: 'deptId = 3' })).toHaveLength(1);
});

it('loses no update of a model that concurrent runs read through a relation', async () => {
  const spend = { modelName: 'Dept', filters: 'id = 2', rowTemplate: { budget: '{{ @budget - 50 }}' } };
  const nodes = [
    get('emp', 'Emp', 'SingleRow', { filters: 'dept.id = 2 AND dept.budget >= 50' }),
    node('spend', 'UpdateData', spend, { nodeCondition: 'emp != null' }),
  ];
  await rig.publish(apiFlow('f', nodes));
  await Promise.all(Array.from({ length: 12 }, () => rig.fire('f')));
  expect(await search('Dept', { filters: 'budget = 0' })).toEqual([2]);
});

it("uses an entity's relation names, and hides soft-deleted related rows", async () => {
  const app = await startApplication({}, 'ALTER TABLE customer ADD FOREIGN KEY (id) REFERENCES doc');
  try {
    await app.db.query(`INSERT INTO doc (title, deleted_at) VALUES ('a', now()), ('a', NULL);
      INSERT INTO customer (id) VALUES (1), (2); INSERT INTO orders (customer_id, total) VALUES (1, 5), (2, 7)`);
    const ids = (key, model, filters) => get(key, model, 'OneFieldValues', { fields: ['id'], filters });
    const nodes = [
      ids('a', 'Customer', 'orders.total = 7'),
      ids('b', 'Order', 'customer.id.title = "a"'),
      ids('c', 'Order', 'customer.id.deletedAt IS SET'),
      create('log', 'Log', { text: '{{ a }} {{ b }} {{ c }}' }),
    ];
    await app.publish(rowFlow('f', 'Doc', 'CreateEvent', nodes));
    await app.docs.insert({ title: 'b' });
    expect(await app.logged()).toEqual(['[2] [2] [1]']);
  } finally {
    await app.stop();
  }
});
