import { existsSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { accountFor } from './account.js';
import { findBinaries } from './binaries.js';
import { createCluster, SUPERUSER } from './cluster.js';
import { lockDirectory } from './directory-lock.js';
import { stopLeftoverServer } from './leftover-server.js';
import { startServer } from './server.js';

export interface EmbeddedPostgresOptions {
  /** Holds the data, the password and the server log. Created if absent. */
  directory: string;
  /** Server settings for this start, such as `{ max_connections: '300' }`. */
  settings?: Record<string, string>;
}

export interface EmbeddedPostgres {
  url: string;
  /** A fast shutdown: open transactions roll back, then the server checkpoints and exits. */
  stop(this: void): Promise<void>;
}

/** Starts a private PostgreSQL on a free loopback port. It does not outlive this process. */
export async function startEmbeddedPostgres(options: EmbeddedPostgresOptions): Promise<EmbeddedPostgres> {
  const directory = resolve(options.directory);
  const cluster = join(directory, 'cluster');
  const cleanups: (() => Promise<void>)[] = [];
  const cleanUp = async () => {
    for (const cleanup of cleanups.toReversed()) await cleanup();
  };

  try {
    await mkdir(directory, { recursive: true, mode: 0o700 });
    const lock = await lockDirectory(directory);
    cleanups.push(() => lock.close());

    const account = await accountFor(cluster);
    const binaries = await findBinaries(account);
    if (binaries.removeCopy) cleanups.push(binaries.removeCopy);

    if (existsSync(cluster)) await stopLeftoverServer(cluster);
    else await createCluster(cluster, binaries, account);
    const password = (await readFile(join(cluster, 'password'), 'utf8')).trim();

    const logFile = join(directory, 'server.log');
    const server = await startServer({ cluster, binaries, account, logFile, settings: options.settings });
    cleanups.push(server.stop);

    let stopped: Promise<void> | undefined;
    return {
      url: `postgres://${SUPERUSER}:${password}@127.0.0.1:${server.port}/postgres`,
      stop: () => (stopped ??= cleanUp()),
    };
  } catch (cause) {
    await cleanUp();
    throw new Error(`Cannot start the embedded PostgreSQL in ${directory}: ${(cause as Error).message}`, { cause });
  }
}
