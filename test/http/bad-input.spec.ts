import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { apiFlow, reply, rowFlow, validate } from '../support/flows.js';
import { startRig } from '../support/service.js';

let rig;
beforeAll(async () => {
  const schema = `CREATE TYPE size AS ENUM ('S', 'M');
    CREATE TABLE item (
      id int PRIMARY KEY, code varchar(3) UNIQUE, price numeric(4, 2) CHECK (price > 0), size size, day date, uid uuid,
      doc jsonb, raw json, tags text[], ratio float8, bytes bytea, twice int GENERATED ALWAYS AS (id * 2) STORED);
    CREATE TABLE customer (id int PRIMARY KEY, discount numeric);
    CREATE TABLE orders (id int PRIMARY KEY, net numeric, status text);
    CREATE TABLE audit (order_id int, net numeric, note text);
    CREATE MATERIALIZED VIEW frozen AS SELECT 1 AS n;
    CREATE VIEW shouted AS SELECT id, upper(code) AS code FROM item;
    INSERT INTO item (id, code) VALUES (1, 'one')`;
  rig = await startRig(schema, 'Item=item,Customer=customer,Order=orders,Audit=audit,Frozen=frozen,Shouted=shouted');
  await rig.publish(apiFlow('echo', [reply({ it: '{{ TriggerParams.it }}' })], { debugMode: true }));
  await rig.publish(apiFlow('refuse', [validate('no', 'false', 'Not {{ TriggerParams.it }}')]));
  await rig.publish(apiFlow('refuse-later', [validate('no', 'false', 'Not {{ TriggerParams.it }}')], { sync: false }));
  await rig.publish(rowFlow('watch', 'Item', 'ChangedEvent', [], { sync: true }));
});
afterAll(() => rig.stop());

const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
const state = () =>
  rig.db
    .query(`SELECT (SELECT json_agg(item)::text FROM item) AS items, (SELECT json_agg(c)::text FROM headrace.flow_config c) AS flows,
    (SELECT count(*) FROM headrace.flow_node) AS nodes, (SELECT count(*) FROM headrace.flow_version) AS versions`);
const creating = (values) => ['POST /Item/createList', [{ id: 2 }, { id: 3, ...values }], 400];

// prettier-ignore
const CASES = [
  ['Invalid JSON', 'POST /Item/createOne', '{"id": 2,}', 400],
  ['The body: Expected an object', 'POST /Item/createOne', undefined, 400],
  ['Expected an object', 'POST /Item/createOne', '1e400', 400],
  ['expected array', 'POST /Item/createList', { id: 2 }, 400],
  ['64 levels', 'POST /Item/createOne', nested(100_000), 400],
  ['digits', 'POST /Item/createOne', '{"id": 1e999999999}', 400],
  ['10000', 'POST /Item/createList', Array(10_001).fill({}), 400],
  ['Did you mean "Item"', 'POST /Items/count', {}, 404],
  ['Unknown model', 'POST /__proto__/count', {}, 404],
  ['/Item/explode', 'POST /Item/explode', {}, 404],
  ['not a valid url', 'GET /automation/flows/%E0%A4%A', undefined, 400],
  ['max param length', `GET /automation/flows/${'x'.repeat(1001)}`, undefined, 414],
  ['NUL', 'GET /automation/flows/a%00', undefined, 400],
  ['NUL', 'POST /automation/flows/a%00/publish', undefined, 400],
  ['NUL', 'PUT /automation/flows/a%00', {}, 400],
  ['NUL', 'GET /automation/runs?flow=%00', undefined, 400],
  ['There is no flow', 'POST /automation/flows/none/publish', undefined, 404],
  ['no run with the id', 'GET /automation/runs/99999999999999999999', undefined, 404],
  ['Did you mean "status"', 'GET /automation/runs?state=Failed&statos=1', undefined, 400],
  ['limit', 'GET /automation/runs?limit=x', undefined, 400],
  ['64-bit id', 'GET /FlowConfig/getFlowById?id=x', undefined, 400],
  ['no flow with the id 1', 'GET /FlowConfig/getFlowById?id=1', undefined, 400],
  ['Unknown model', 'GET /FlowConfig/getByModel?modelName=None', undefined, 400],
  ['the path says', 'PUT /automation/flows/echo', { name: 'other' }, 400],
  ['nodeList[0]', 'PUT /automation/flows/echo', { nodeList: [null] }, 400],
  ['Unknown node type "Teleport"', 'PUT /automation/flows/echo', { nodeList: [{ nodeType: 'Teleport' }] }, 400],
  ['Did you mean "echo"', 'POST /automation/apiEvent', { triggerId: 'ecko' }, 400],
  ['not to ApiEvent', 'POST /automation/apiEvent', { triggerId: 'watch' }, 400],
  ['eventParams', 'POST /automation/apiEvent', { triggerId: 'echo', eventParams: [] }, 400],
  ['NUL', 'POST /automation/apiEvent', { triggerId: 'echo', sourceRowId: '\0' }, 400],
  ['flowId or triggerId', 'POST /automation/simulateEvent', {}, 400],
  ['read-only', 'POST /FlowInstance/deleteById?id=1', undefined, 403],
  ['cannot be set', 'POST /FlowConfig/updateByFilter', { filters: ['id', '>', 0], values: { publishedVersionId: 1 } }, 400],
  ['no field "constructor"', 'POST /FlowConfig/createOne', { name: 'x', constructor: 1 }, 400],
  ['no field "nodeList"', 'POST /FlowNode/createOne', { nodeList: [] }, 400],
  ['nodeList takes a list', 'POST /FlowConfig/createOne', { name: 'x', nodeList: 5 }, 400],
  ['every Item row', 'POST /Item/updateByFilter', { filters: [[]], values: { code: 'x' } }, 400],
  ['reach every row', 'POST /Item/updateByFilter', { filters: ['id', 'NOT IN', []], values: { code: 'x' } }, 400],
  ['Expected an object', 'POST /Item/count', '1e400', 400],
  ['too many digits', 'POST /Item/searchList', { limitSize: 1e30 }, 400],
  ['named by its id', 'POST /Item/updateOne', { code: 'x' }, 400],
  ['same id twice', 'POST /Item/updateList', [{ id: 1 }, { id: '1' }], 400],
  ['whole number', 'POST /Item/deleteByIds?ids=1,x', undefined, 400],
  ['Invalid JSON', 'POST /Item/count', { filters: '["id",' }, 400],
  ['32 levels', 'POST /Item/count', `{"filters": ${nested(40)}}`, 400],
  ['operator does not exist', 'POST /Item/count', { filters: ['id', '=', '{{ @code }}'] }, 400],
  ['limitSize', 'POST /Item/searchList', { limitSize: 10_001 }, 400],
  ['materialized view', 'POST /Frozen/createOne', { n: 2 }, 400],
  ['of view "shouted"', 'POST /Shouted/createOne', { id: 2, code: 'x' }, 400],
  ['Row 2: Item has no field "cod". Did you mean "code"', ...creating({ cod: 'x' })],
  ['to 2147483647', ...creating({ id: 2 ** 31 })],
  ['at most 3 characters', ...creating({ code: 'four' })],
  ['NUL', ...creating({ code: '\0' })],
  ['valid Unicode', ...creating({ tags: ['\ud800'] })],
  ['duplicate key', ...creating({ code: 'one' })],
  ['2 decimal places', ...creating({ price: 1.005 })],
  ['2 digits before', ...creating({ price: '100' })],
  ['takes a number', ...creating({ price: '1,5' })],
  ['item_price_check', ...creating({ price: 0 })],
  ['one of S, M', ...creating({ size: 'L' })],
  ['yyyy-MM-dd', ...creating({ day: '2023-02-29' })],
  ['a UUID', ...creating({ uid: 'x' })],
  ['Unicode', ...creating({ doc: { a: '\0' } })],
  ['array', ...creating({ tags: [['a'], 'b'] })],
  ['out of range', ...creating({ ratio: '1e400' })],
  ['hexadecimal', ...creating({ bytes: '\\xzz' })],
  ['computed by the database', ...creating({ twice: 1 })],
];

it.each(CASES.map(([cause, ...rest]) => [cause, rest]))(
  'names the cause, %s, and changes nothing',
  async (cause, [route, body, status]) => {
    const before = await state();
    const reply = await rig.request(...String(route).split(' '), body);
    expect(reply).toMatchObject({
      status,
      code: status,
      success: false,
      data: null,
      error: expect.stringContaining(String(cause)),
    });
    expect(await state()).toEqual(before);
  },
);

it('refuses a body that is too large, or a content type that cannot be read', async () => {
  expect(await rig.post('/Item/createOne', ' '.repeat(2 ** 24 + 1))).toMatchObject({
    status: 413,
    errorCode: 'LIMIT_EXCEEDED',
  });
  expect(await rig.post('/Item/count', {}, { 'content-type': 'json' })).toMatchObject({ status: 415, success: false });
});

it.each(['a\0b', '\ud800'])('carries the parameter %j through runs and their history', async (it) => {
  expect((await rig.fire('echo', { it })).data).toEqual({ it });
  expect(await rig.fire('refuse', { it })).toMatchObject({ status: 422, error: `Not ${it}` });
  await rig.fire('refuse-later', { it });
  await rig.settled(5000);
  for (const flow of ['echo', 'refuse', 'refuse-later']) {
    expect((await rig.run((await rig.runs({ flow }))[0].id)).event.triggerParams).toEqual({ it });
  }
});

it('gives back whatever depth of JSON it accepts', async () => {
  const deepest = async (send) => {
    for (let depth = 100; ; depth--) if ((await send(nested(depth))).status === 200) return nested(depth);
  };
  const stored = await deepest((value) => rig.post('/Item/updateOne', `{"id": 1, "doc": ${value}}`));
  expect((await rig.post('/Item/searchPage')).text).toContain(stored);
  const sent = await deepest((value) =>
    rig.post('/automation/apiEvent', `{"triggerId": "echo", "eventParams": {"it": ${value}}}`),
  );
  expect((await rig.get(`/automation/runs/${(await rig.runs({ flow: 'echo' }))[0].id}`)).text).toContain(sent);
  const placed = await deepest((value) =>
    rig.request(
      'PUT',
      '/automation/flows/deep',
      `{"nodeList": [{"nodeType": "ReturnData", "nodeParams": {"dataTemplate": {"a": ${value}}}}]}`,
    ),
  );
  expect((await rig.get('/automation/flows/deep')).text).toContain(placed);
});

it('publishes or names the faults of a document with any value in any place', () => {
  const example = readFileSync('examples/price-order.json', 'utf8');
  const placesOf = (value) =>
    typeof value === 'object' ? Object.keys(value).flatMap((key) => [[value, key], ...placesOf(value[key])]) : [];
  const odd = fc.constantFrom(
    null,
    '',
    ' ',
    '\0',
    '\ud800',
    0,
    -1.5,
    1e300,
    true,
    [],
    [[]],
    [null],
    {},
    '{{',
    '{{ @id }}',
    '__proto__',
  );
  return fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 1, max: placesOf(JSON.parse(example)).length - 1 }),
      odd,
      async (index, value) => {
        const document = JSON.parse(example);
        const [parent, key] = placesOf(document)[index];
        parent[key] = value;
        const { status, errorCode } = await rig.request('PUT', '/automation/flows/price-order', document);
        expect([undefined, 'INVALID_FLOW']).toContain(status === 200 ? undefined : errorCode);
      },
    ),
    { seed: 4, numRuns: 120 },
  );
});
