import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, open, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { type Account, handOver, launch } from './account.js';
import type { Binaries } from './binaries.js';

export const SUPERUSER = 'postgres';
const DRAFT_PREFIX = 'cluster-draft-';

/** Builds `data` and `password` in a draft folder and renames it, so a cluster is either whole or absent. */
export async function createCluster(cluster: string, binaries: Binaries, account: Account): Promise<void> {
  const directory = dirname(cluster);
  await removeDrafts(directory);

  const draft = await mkdtemp(join(directory, DRAFT_PREFIX));
  await writeFile(join(draft, 'password'), randomBytes(24).toString('hex'), { mode: 0o600, flush: true });
  await handOver(draft, account);

  const initdb = launch({
    program: binaries.initdb,
    args: (folder) => [
      `--pgdata=${folder}/data`,
      `--pwfile=${folder}/password`,
      `--username=${SUPERUSER}`,
      '--auth=scram-sha-256',
      '--encoding=UTF8',
      // Unicode-aware, and independent of the locales that the OS has installed.
      '--locale=C',
      '--locale-provider=builtin',
      '--builtin-locale=C.UTF-8',
    ],
    folder: draft,
    account,
    output: 'pipe',
  });
  initdb.stdout?.resume();
  const [errors] = await Promise.all([initdb.stderr && text(initdb.stderr), once(initdb, 'close')]);
  if (initdb.exitCode !== 0) throw new Error(`initdb failed (${initdb.signalCode ?? initdb.exitCode}).\n${errors}`);

  await rename(draft, cluster);
  const parent = await open(directory);
  await parent.sync().finally(() => parent.close());
}

async function removeDrafts(directory: string): Promise<void> {
  for (const name of await readdir(directory)) {
    // The initdb of an interrupted start may still be writing there, hence the retries.
    if (name.startsWith(DRAFT_PREFIX))
      await rm(join(directory, name), { recursive: true, force: true, maxRetries: 10 });
  }
}
