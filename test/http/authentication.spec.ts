import { TOKEN } from '../support/api.js';
import { startRig } from '../support/service.js';

let rig;
beforeAll(async () => (rig = await startRig('CREATE TABLE note (id serial PRIMARY KEY)', 'Note=note')));
afterAll(() => rig.stop());

it.each([undefined, 'Bearer', `Bearer ${TOKEN}x`, TOKEN])(
  'opens only the probes to the authorization %j',
  async (authorization) => {
    const { paths } = await rig.get('/docs-json');
    const routes = Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => [method, path]),
    );
    const undocumented = ['/docs', '/docs-json', '/docs-yaml', '/docs/swagger-ui-init.js', '/none'].map((path) => [
      'get',
      path,
    ]);
    const open = [];
    for (const [method, path] of [...routes, ...undocumented]) {
      const response = await fetch(rig.url + path.replace(/\{\w+\}/, 'Note'), {
        method,
        headers: authorization ? { authorization } : {},
      });
      const { code, data } = JSON.parse(await response.text());
      if (response.status !== 401 || code !== 401) open.push([path, data]);
    }
    expect(routes.length).toBeGreaterThan(20);
    expect(open).toEqual([
      ['/health/live', { status: 'up' }],
      ['/health/ready', { status: 'up', database: { status: 'up' }, broker: { kind: 'postgres', status: 'up' } }],
    ]);
  },
);
