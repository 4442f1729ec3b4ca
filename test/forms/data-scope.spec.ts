import { get, reply, rowFlow } from '../support/flows.js';
import { startRig } from '../support/service.js';

const BY_TENANT = ['tenantId', '=', 'TENANT_ID'];
const onchange = (name, dataScope, nodes = [reply({ [name]: '{{ TriggerParams.total }}' })]) =>
  rowFlow(name, 'Doc', 'OnchangeEvent', nodes, { flowType: 'OnchangeFlow', dataScope }, { sourceFields: ['total'] });

let rig;
beforeAll(async () => {
  rig = await startRig(
    `CREATE TABLE doc (id int PRIMARY KEY, tenant_id text, total int); INSERT INTO doc VALUES (1, 'a', 111), (2, 'b', 999)`,
    'Doc=doc',
  );
  await rig.publish(onchange('own', BY_TENANT));
  await rig.publish(onchange('sent', ['tenantId', '=', '{{ TriggerParams.tenantId }}']));
});
afterAll(() => rig.stop());

const actor = { tenantId: 'a' };
const change = (sourceRowId, more = {}) =>
  rig.post('/automation/onchange', { sourceModel: 'Doc', triggerId: 'own', sourceRowId, actor, ...more });

it('gives an onchange no row outside its dataScope', async () => {
  expect((await change(1)).data).toEqual({ own: 111 });
  for (const more of [
    {},
    { changedFields: [] },
    { eventParams: { tenantId: 'a' } },
    { actor: null },
    { triggerId: null },
  ])
    expect(await change(2, more)).toMatchObject({ status: 404, error: 'There is no Doc with the id 2' });
});

it('runs only the flows that can see the row, which does not vouch for itself', async () => {
  expect((await change(1, { triggerId: null })).data).toEqual({ own: 111 });
  expect((await change(1, { triggerId: null, eventParams: { tenantId: 'a' } })).data).toEqual({ own: 111, sent: 111 });
});

it("refuses a scope that needs a node's result", async () => {
  const flow = onchange('late', ['total', '=', '{{ count }}'], [get('count', 'Doc', 'Count')]);
  await expect(rig.publish(flow)).rejects.toThrow('before any node runs');
});

it.each([true, false])('gives a button with sync %s no row outside its dataScope', async (sync) => {
  await rig.publish(rowFlow('button', 'Doc', 'ApiEvent', [], { flowType: 'FormFlow', sync, dataScope: BY_TENANT }));
  const press = async (rowId) => (await rig.post('/automation/forms/button/submit', { rowId, actor })).status;
  expect([await press(1), await press(2), await press(3)]).toEqual([200, 404, 404]);
});
