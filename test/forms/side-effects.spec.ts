import { startMock } from '../calls/support.js';
import { apiFlow, node, reply, rowFlow } from '../support/flows.js';
import { startRig } from '../support/service.js';

let rig, mock;
beforeAll(async () => {
  mock = await startMock();
  rig = await startRig('CREATE TABLE doc (id int PRIMARY KEY)', 'Doc=doc', { HEADRACE_HTTP_ALLOW: mock.host });
  await rig.publish(apiFlow('later', [], { sync: false }));
});
beforeEach(() => mock.answer({}));
afterAll(() => Promise.all([rig.stop(), mock.stop()]));

const subflow = (subflowTriggerId) => node('go', 'TriggerSubflow', { subflowTriggerId });
const message = (params) => node('send', 'SendMessage', { message: 'Hi', ...params });
const call = (method) => node('call', 'WebHook', { url: mock.url, method });

const EFFECTS = {
  'an inbox message': () => message({ recipient: 'ann' }),
  'a topic message': () => message({ messageType: 'Topic', topic: 'news' }),
  'a chat message': () => message({ messageType: 'IMMsg', url: mock.url }),
  'a report': () => node('report', 'GenerateReport', { modelName: 'Doc' }),
};

const validation = (nodes) => apiFlow('check', nodes, { flowType: 'ValidationFlow' });
const onchange = (nodes) => rowFlow('change', 'Doc', 'OnchangeEvent', nodes, { flowType: 'OnchangeFlow' });
const change = () => rig.post('/automation/onchange', { sourceModel: 'Doc' });
const faultsOf = async (flow) => (await rig.request('PUT', `/automation/flows/${flow.name}`, flow)).faults;

async function nested(inner) {
  await rig.publish(apiFlow('inner', [inner]));
  await rig.publish(apiFlow('outer', [subflow('inner')]));
  return [subflow('outer')];
}

describe.each([
  ['a ValidationFlow', validation, () => rig.fire('check')],
  ['an OnchangeFlow', onchange, change],
])('%s', (_, flowOf, run) => {
  it.each(Object.entries(EFFECTS))('is refused at publish with %s', async (_, make) => {
    expect(await faultsOf(flowOf([make()]))).toMatchObject([{ code: 'READONLY_FLOW' }]);
  });

  it('is refused at publish with a task', async () => {
    const faults = await faultsOf(flowOf([node('task', 'AsyncTask', { asyncTaskHandlerCode: 'any' })]));
    expect(faults.map(({ code }) => code)).toContain('READONLY_FLOW');
  });

  it.each(Object.entries({ ...EFFECTS, 'an async subflow': () => subflow('later') }))(
    'fails at %s in its subflows',
    async (_, make) => {
      await rig.publish(flowOf(await nested(make())));
      expect(await run()).toMatchObject({ status: 422, errorCode: 'READONLY_FLOW' });
      for (const table of ['inbox_message', 'report', 'message', 'flow_event'])
        expect(await rig.db.query(`SELECT FROM headrace.${table}`)).toEqual([]);
    },
  );
});

it('lets an OnchangeFlow call with GET and HEAD only, also in its subflows', async () => {
  for (const method of ['POST', 'PUT', 'PATCH', 'DELETE'])
    expect(await faultsOf(onchange([call(method)]))).toMatchObject([{ code: 'READONLY_FLOW' }]);
  await rig.publish(onchange(await nested(call('DELETE'))));
  expect((await change()).errorCode).toBe('READONLY_FLOW');

  await rig.publish(onchange([call('GET'), ...(await nested(call('HEAD'))), reply({ id: '{{ call.status }}' })]));
  expect((await change()).data).toEqual({ id: 200 });
  expect(mock.requests.map(({ method }) => method)).toEqual(['GET', 'HEAD']);
});

it('lets a ValidationFlow ask with a POST', async () => {
  await rig.publish(validation([call('POST')]));
  expect((await rig.fire('check')).status).toBe(200);
});

it('lets a flow that is only readonly store, send and start work', async () => {
  const nodes = [...Object.values(EFFECTS).map((make) => make()), subflow('later')];
  const keyed = nodes.map((each, index) => ({ ...each, key: `n${index}` }));
  await rig.publish(apiFlow('reader', keyed, { readonly: true }));
  expect((await rig.fire('reader')).status).toBe(200);
  await rig.settled();
  expect(mock.requests).toHaveLength(1);
});
