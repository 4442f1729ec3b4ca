import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** A TCP proxy in front of a test database, to take it away and bring it back. */
export async function startProxy(databaseUrl) {
  const target = new URL(databaseUrl);
  const sockets = new Set();
  let open = true;
  const server = createServer((client) => {
    if (!open) return void client.destroy();
    const upstream = connect(Number(target.port || 5432), target.hostname);
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(from);
      from.setNoDelay().pipe(to);
      from.on('error', () => to.destroy()).on('close', () => sockets.delete(from) && to.destroy());
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  function cut() {
    open = false;
    for (const socket of sockets) socket.destroy();
  }
  return {
    url: Object.assign(new URL(databaseUrl), { host: `127.0.0.1:${server.address().port}` }).href,
    cut,
    restore: () => (open = true),
    async stop() {
      cut();
      await once(server.close(), 'close');
    },
  };
}
