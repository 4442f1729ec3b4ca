import { chmod, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { apiOf } from '../support/api.js';
import { apiFlow, reply } from '../support/flows.js';
import { spawnService } from '../support/process.js';
import { environmentOf } from '../support/service.js';

let folder, service;
beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'headrace-serve-'));
  await chmod(folder, 0o755);
});
afterAll(async () => {
  await service?.stop();
  await rm(folder, { recursive: true });
});

it('keeps its data and its generated token across a restart, and exits 0 on SIGTERM', async () => {
  const start = () => spawnService('serve', environmentOf({ url: '' }, '', { HEADRACE_TOKEN: '' }), folder);
  service = await start();
  const [, token] = await service.printed(/"token":"([^"]+)"/);
  await apiOf(service.url, token).publish(apiFlow('hello', [reply({ said: 'hello' })]));
  expect(await service.stop()).toBe(0);

  service = await start();
  expect(service.output()).not.toContain(token);
  expect((await apiOf(service.url, token).fire('hello')).data).toEqual({ said: 'hello' });
  expect((await apiOf(service.url, 'another').fire('hello')).status).toBe(401);
  expect(await service.stop()).toBe(0);
});
