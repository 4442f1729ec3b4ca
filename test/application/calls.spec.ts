import { once } from 'node:events';
import { createServer } from 'node:http';
import { startApplication } from '../support/application.js';
import { apiFlow, node, reply } from '../support/flows.js';

it('stores credentials before the flows that name them, and keeps them out of its logs', async () => {
  const seen = [];
  const server = createServer(({ headers }, response) => {
    seen.push(headers.authorization);
    response.writeHead(400).end(`Refused ${headers.authorization}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${server.address().port}`;
  const call = node('call', 'WebHook', { url: `http://${host}/`, credential: 'carrier' });
  const app = await startApplication({
    secretKey: 'a-key-of-thirty-two-characters-or-more',
    httpAllow: [host],
    credentials: { carrier: { type: 'bearer', hosts: [host], token: 'carrier-s3cret' } },
    flows: [apiFlow('ship', [call, reply({ done: true })], { sync: false })],
  });
  try {
    await app.headrace.fire({ triggerId: 'ship' });
    await app.settled();
    expect(seen).toEqual(['Bearer carrier-s3cret']);
    expect(JSON.stringify(app.lines)).toContain('CALL_FAILED');
    expect(JSON.stringify([app.lines, await app.runs()])).not.toContain('carrier-s3cret');
  } finally {
    await app.stop();
    server.close();
  }
});
