import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, existsSync, openSync, statSync } from 'node:fs';
import { run } from './run.js';

/** The OS user that PostgreSQL runs as. Undefined means our own. */
export type Account = { uid: number; gid: number } | undefined;

/** PostgreSQL refuses to run as root, so root runs it as the owner of the data, or else as `nobody`. */
export async function accountFor(cluster: string): Promise<Account> {
  if (process.getuid?.() !== 0) return undefined;
  const owner = existsSync(cluster) ? statSync(cluster) : undefined;
  if (owner && owner.uid !== 0) return { uid: owner.uid, gid: owner.gid };

  const idOf = async (flag: string) => Number((await run('id', [flag, 'nobody'])).stdout) | 0;
  const account = { uid: await idOf('-u'), gid: await idOf('-g') };
  if (owner) await handOver(cluster, account); // Restored from a backup by root.
  return account;
}

export async function handOver(folder: string, account: Account): Promise<void> {
  if (account) await run('chown', ['-R', `${account.uid}:${account.gid}`, folder]);
}

interface Launch {
  program: string;
  /** Receives the path by which the program can reach `folder`. */
  args: (folder: string) => string[];
  folder: string;
  account: Account;
  output: number | 'pipe';
}

/**
 * Starts a PostgreSQL program in its own process group, out of reach of a terminal's Ctrl-C.
 *
 * The account may be unable to pass through the parents of `folder` (/root, for one). It then inherits the open folder
 * and names it through /proc, which skips the parents without a change to anyone's permissions.
 */
export function launch({ program, args, folder, account, output }: Launch): ChildProcess {
  const descriptor = openSync(folder, 'r');
  try {
    return spawn(program, args(account && process.platform === 'linux' ? '/proc/self/fd/3' : folder), {
      ...account,
      cwd: '/',
      detached: true,
      // Keeps our secrets and any PG* variables from the server, and its messages in English.
      env: { LC_ALL: 'C', TZ: 'UTC' },
      stdio: ['ignore', output, output, descriptor],
    });
  } finally {
    closeSync(descriptor);
  }
}
