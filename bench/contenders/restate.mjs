// A single-node server plus one service whose handler journals one database transaction.
// The server looks for a newer release when it starts, even with telemetry off: see the README.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http2';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import * as restate from '@restatedev/restate-sdk';
import { createPool, orderTransaction } from '../lib/order.mjs';
import { freePort } from '../lib/process.mjs';

if (
  Object.values(networkInterfaces())
    .flat()
    .some(({ internal }) => !internal)
) {
  throw new Error('Run Restate in a network namespace that has only loopback: see the README.');
}

const pool = createPool();
const orders = restate.service({
  name: 'orders',
  handlers: {
    async run(ctx, event) {
      if (!(event.totalAmount > 0)) throw new restate.TerminalError('totalAmount must be positive', { errorCode: 400 });
      return ctx.run('transaction', () => orderTransaction(pool, event));
    },
  },
});
const endpoint = createServer(restate.createEndpointHandler({ services: [orders] })).listen(0, '127.0.0.1');
await once(endpoint, 'listening');

const { HOME, PORT } = process.env;
const admin = `127.0.0.1:${await freePort()}`;
const node = `127.0.0.1:${await freePort()}`;
writeFileSync(
  join(HOME, 'restate.toml'),
  `
  base-dir = ${JSON.stringify(HOME)}
  listen-mode = "tcp"
  bind-ip = "127.0.0.1"
  bind-address = "${node}"
  advertised-host = "127.0.0.1"
  advertised-address = "http://${node}"
  disable-telemetry = true
  disable-prometheus = true
  log-filter = "warn"
  default-num-partitions = 1 # the default of 24 is meant for more cores
  [admin]
  bind-address = "${admin}"
  disable-web-ui = true
  [ingress]
  bind-address = "127.0.0.1:${PORT}"
  [worker.invoker]
  concurrent-invocations-limit = 128
`,
);
const binary = import.meta.resolve(`@restatedev/restate-server-${process.platform}-${process.arch}/bin/restate-server`);
spawn(fileURLToPath(binary), ['--no-logo', '--config-file', join(HOME, 'restate.toml')], { stdio: 'inherit' }).on(
  'exit',
  () => process.exit(1),
);

const register = () =>
  fetch(`http://${admin}/deployments`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ uri: `http://127.0.0.1:${endpoint.address().port}` }),
  }).then(
    (response) => response.ok,
    () => false,
  );
for (let tries = 1; !(await register()); tries++) {
  if (tries === 240) throw new Error('could not register the service');
  await sleep(250);
}
