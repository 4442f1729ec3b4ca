import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { localSecretKey } from '@app/service';
import { apiFlow, node, reply } from '../support/flows.js';
import { serve, startRig } from '../support/service.js';
import { everythingStored, SECRET_KEY, startMock } from './support.js';

const SECRET = 'very/"secret"+Zq9x';
const BASIC = Buffer.from(`ann:${SECRET}`).toString('base64');
const PATH = '/automation/credentials';

let rig, mock, issuer;
beforeAll(async () => {
  [mock, issuer] = await Promise.all([startMock(), startMock()]);
  rig = await startRig('SELECT', '', {
    HEADRACE_SECRET_KEY: SECRET_KEY,
    HEADRACE_HTTP_ALLOW: `${mock.host},${issuer.host}`,
  });
});
afterAll(() => Promise.all([rig.stop(), mock.stop(), issuer.stop()]));
beforeEach(() => mock.answer({}));

const put = (name, credential, service = rig) =>
  service.request('PUT', `${PATH}/${name}`, { hosts: [mock.host], ...credential });
const bearer = { type: 'bearer', token: SECRET };

/** Stores a credential, and publishes a flow of the same name that uses it. */
async function use(name, credential) {
  expect((await put(name, credential)).status).toBe(200);
  const hook = node('hook', 'WebHook', { url: mock.url, credential: name }, { retry: { maxAttempts: 1 } });
  await rig.publish(apiFlow(name, [hook, reply({ hook: '{{ hook }}' })], { debugMode: true }));
}

async function withService(environment, work) {
  const service = await serve({ ...rig.environment, ...environment });
  await work(service).finally(() => service.stop());
}

it.each([
  ['basic', { username: 'ann', password: SECRET }, { authorization: `Basic ${BASIC}` }],
  ['bearer', { token: SECRET }, { authorization: `Bearer ${SECRET}` }],
  ['header', { header: 'X-Key', value: SECRET }, { 'x-key': SECRET }],
])('sends a %s credential, and shows it nowhere even if it is echoed', async (type, fields, sent) => {
  await use(type, { type, ...fields });
  const echo =
    (status, contentType) =>
    ({ headers }) => ({
      status,
      headers: { 'content-type': contentType, 'x-echo': encodeURIComponent(SECRET) },
      body: { headers, [SECRET]: 1 },
    });
  mock.answer(echo(200, 'application/json'), echo(200, 'text/plain'), echo(400, 'application/json'));
  const replies = [await rig.fire(type), await rig.fire(type), await rig.fire(type)];
  expect(mock.requests[0].headers).toMatchObject(sent);
  for (const { text } of replies) expect(text).toContain('[redacted]');

  const shown = [...replies, await rig.get(PATH), await rig.get(`${PATH}/${type}`)].map(({ text }) => text);
  expect([...shown, await everythingStored(rig.db)].join()).not.toMatch(new RegExp(`Zq9x|${BASIC}`));
});

it('hides the password of an SMTP credential, and a key that is given as a user name', async () => {
  const smtp = await put('mail', {
    type: 'smtp',
    hosts: undefined,
    host: 'smtp.example.com',
    username: 'ann',
    password: SECRET,
  });
  expect(smtp.data).toEqual({
    name: 'mail',
    type: 'smtp',
    host: 'smtp.example.com',
    port: 587,
    security: 'starttls',
    username: 'ann',
    key: 'current',
  });
  expect((await put('keyed', { type: 'basic', username: SECRET, password: '' })).data).not.toHaveProperty('username');
});

it('shares one OAuth2 token, and gets another when it is refused', async () => {
  let issued = 0;
  issuer.answer(() => ({ body: { access_token: `access-${++issued}`, token_type: 'Bearer', expires_in: 3600 } }));
  await use('oauth', { type: 'oauth2', tokenUrl: issuer.url, clientId: 'shop', clientSecret: 'a+b', scope: 'read' });
  await Promise.all([rig.fire('oauth'), rig.fire('oauth')]);
  expect(issuer.requests).toMatchObject([
    { body: 'grant_type=client_credentials&scope=read', headers: { authorization: `Basic ${btoa('shop:a%2Bb')}` } },
  ]);

  mock.answer({ status: 401 }, ({ headers }) => ({ body: { echo: headers.authorization } }));
  expect((await rig.fire('oauth')).data.hook.body).toEqual({ echo: 'Bearer [redacted]' });
  expect(mock.requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer access-1', 'Bearer access-2']);
});

it('binds a credential to its hosts, which cannot change without the secret', async () => {
  await use('bound', { ...bearer, hosts: [issuer.host] });
  expect((await rig.fire('bound')).error).toContain('may not be sent to');
  expect(await put('bound', { type: 'bearer' })).toMatchObject({ status: 400, error: 'token: Required' });
  await rig.db.query(
    `UPDATE headrace.credential SET settings = replace(settings::text, '${issuer.host}', '${mock.host}')::json WHERE name = 'bound'`,
  );
  expect((await rig.fire('bound')).error).toContain('cannot be decrypted');
  expect(mock.requests).toEqual([]);
});

it('keeps a credential that an active flow needs', async () => {
  await use('needed', bearer);
  expect((await rig.request('DELETE', `${PATH}/needed`)).status).toBe(409);
  expect((await put('needed', { type: 'signing', secret: SECRET })).status).toBe(409);
  await rig.publish(apiFlow('needed', [reply({ done: true })]));
  await rig.data('DELETE', `${PATH}/needed`);
  expect((await rig.get(`${PATH}/needed`)).status).toBe(404);
});

it('says what is missing without a key, and refuses a short one', async () => {
  await use('keyless', bearer);
  await withService({ HEADRACE_SECRET_KEY: '' }, async (service) => {
    expect((await put('other', bearer, service)).error).toContain('HEADRACE_SECRET_KEY');
    expect((await service.fire('keyless')).error).toContain('HEADRACE_SECRET_KEY is not set');
  });
  await expect(serve({ ...rig.environment, HEADRACE_SECRET_KEY: 'short' })).rejects.toThrow('32 characters');
});

it('moves to a new key', async () => {
  await use('moved', bearer);
  const HEADRACE_SECRET_KEY = `new-${SECRET_KEY}`;
  await withService({ HEADRACE_SECRET_KEY, HEADRACE_EARLIER_SECRET_KEYS: SECRET_KEY }, async (service) => {
    expect((await service.get(`${PATH}/moved`)).data.key).toBe('earlier');
    expect((await service.data('POST', `${PATH}/rotate`)).rotated).toContain('moved');
  });
  await withService({ HEADRACE_SECRET_KEY }, async (service) => expect((await service.fire('moved')).status).toBe(200));
  expect((await rig.get(`${PATH}/moved`)).data.key).toBe('none');
});

it('generates one local key, which only its owner can read', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'headrace-key-'));
  expect(await localSecretKey(folder)).toBe(await localSecretKey(folder));
  expect((await stat(join(folder, 'secret-key'))).mode & 0o777).toBe(0o600);
  await rm(folder, { recursive: true });
});
