import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Account, launch } from './account.js';
import type { Binaries } from './binaries.js';
import { clusterName } from './leftover-server.js';
import { readPidFile } from './pid-file.js';
import { startWatchdog } from './watchdog.js';

// Someone took the port first, or the backends of a killed server have not exited yet.
const PASSING_FAILURE = /Address already in use|pre-existing shared memory block/;
const ATTEMPTS = 20;
const LOG_TAIL_LINES = 15;

interface ServerOptions {
  cluster: string;
  binaries: Binaries;
  account: Account;
  logFile: string;
  settings?: Record<string, string>;
}

interface Server {
  port: number;
  stop: () => Promise<void>;
}

/** Resolves when the server accepts connections. There is no deadline, since crash recovery takes what it takes. */
export async function startServer(options: ServerOptions): Promise<Server> {
  for (let attempt = 1; ; attempt++) {
    const server = await tryToStart(options);
    if (server) return server;
    const tail = (await readFile(options.logFile, 'utf8')).trim().split('\n').slice(-LOG_TAIL_LINES).join('\n');
    if (attempt === ATTEMPTS || !PASSING_FAILURE.test(tail)) {
      throw new Error(`the server exited. ${options.logFile} ends with:\n${tail}`);
    }
    await sleep(250);
  }
}

async function tryToStart({ cluster, binaries, account, logFile, settings }: ServerOptions) {
  const port = await freePort();
  const flags = Object.entries({
    ...settings,
    port,
    listen_addresses: '127.0.0.1',
    unix_socket_directories: '',
    cluster_name: await clusterName(cluster),
  }).map(([name, value]) => `--${name}=${value}`);

  // A file, not a pipe: the server must be able to log its shutdown after this process is gone.
  const log = openSync(logFile, 'w', 0o600);
  const args = (folder: string) => ['-D', `${folder}/data`, ...flags];
  const child = launch({ program: binaries.postgres, args, folder: cluster, account, output: log });
  closeSync(log);
  if (child.pid === undefined) throw (await once(child, 'error'))[0];
  const exited = once(child, 'exit').then(startWatchdog('kill', '-INT', String(child.pid)));

  const stop = async () => {
    child.ref();
    child.kill('SIGINT');
    await exited;
  };
  while (child.exitCode === null && child.signalCode === null) {
    const { pid, ready } = await readPidFile(cluster);
    if (pid === child.pid && ready) {
      child.unref();
      return { port, stop };
    }
    await sleep(10);
  }
  return undefined;
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}
